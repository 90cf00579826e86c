#include <array>
#include <vector>

#include "base/byte_reader.h"
#include "fuzz/targets/parts.h"
#include "unwind/ocaml/stack_scan.h"

namespace dwell::fuzz {
namespace {

constexpr uint64_t kSmallProcessAt = 0x10000;

// Each two bytes of the input are a word of memory, and an even one points into it. Half is code, and half stack.
class SmallProcess final : public unwind::Memory {
 public:
  explicit SmallProcess(std::string_view bytes) {
    for (ByteReader reader(bytes); reader.remaining() >= 2;) {
      const auto word = reader.read<uint16_t>();
      words_.push_back(word % 2 == 0 && word != 0 ? kSmallProcessAt + word : word);
    }
  }

  unwind::Bytes bytes_around(uint64_t /*address*/) override {
    return {reinterpret_cast<const uint8_t*>(words_.data()), 8 * words_.size(), kSmallProcessAt};
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace

void try_bytecode_stack(const Trial& trial) {
  constexpr int32_t kPushReturnAddress = 31, kStop = 143;
  SmallProcess process(trial.bytes);
  const unwind::Bytes all = process.bytes_around(0);
  const uint64_t half = all.size / 16 * 8;
  const uint64_t middle = all.address + half;
  if (half < 64) fail("it is too short");
  size_t found = 0;
  for (const bool has_fibers : {false, true}) {
    for (const std::optional<uint64_t> pc : {std::optional<uint64_t>(), std::optional<uint64_t>(all.address + 16)}) {
      const unwind::LoadedBytecode program = {{all.data, half, all.address}, kPushReturnAddress, kStop, has_fibers};
      unwind::StackScan scan(process, program, {middle - 8, all.end() - 32}, middle, pc);
      std::array<uint64_t, 256> positions;
      for (const bool stops_at_callback : {true, true, false}) found += scan.read_run(positions, stops_at_callback);
    }
  }
  if (found == 0) fail("its stack has no frames");
}

}  // namespace dwell::fuzz
