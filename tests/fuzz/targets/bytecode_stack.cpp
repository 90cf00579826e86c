#include <array>
#include <vector>

#include "base/byte_reader.h"
#include "fuzz/targets/parts.h"
#include "unwind/ocaml/stack_scan.h"

namespace dwell::fuzz {
namespace {

// Each two bytes of the input are a word of memory, so that most words point into it. Half is code, and half stack.
class SmallProcess final : public unwind::Memory {
 public:
  explicit SmallProcess(std::string_view bytes) {
    for (ByteReader reader(bytes); reader.remaining() >= 2;) words_.push_back(reader.read<uint16_t>());
  }

  unwind::Bytes bytes_around(uint64_t /*address*/) override {
    return {reinterpret_cast<const uint8_t*>(words_.data()), 8 * words_.size(), 0};
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace

void try_bytecode_stack(const Trial& trial) {
  constexpr int32_t kPushReturnAddress = 31, kStop = 143;
  SmallProcess process(trial.bytes);
  const unwind::Bytes all = process.bytes_around(0);
  const uint64_t middle = all.size / 16 * 8;
  if (middle < 64) fail("it is too short");
  size_t found = 0;
  for (const bool has_fibers : {false, true}) {
    for (const std::optional<uint64_t> pc : {std::optional<uint64_t>(), std::optional<uint64_t>(16)}) {
      const unwind::LoadedBytecode program = {{all.data, middle, 0}, kPushReturnAddress, kStop, has_fibers};
      unwind::StackScan scan(process, program, {middle - 8, all.size - 32}, middle, pc);
      std::array<uint64_t, 256> positions;
      for (const bool stops_at_callback : {true, true, false}) found += scan.read_run(positions, stops_at_callback);
    }
  }
  if (found == 0) fail("its stack has no frames");
}

}  // namespace dwell::fuzz
