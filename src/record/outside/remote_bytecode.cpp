#include "record/outside/remote_bytecode.h"

#include <filesystem>

#include "base/error.h"
#include "base/file_stamp.h"
#include "binary/bytecode.h"
#include "binary/guard.h"
#include "unwind/cursor.h"

namespace dwell {
namespace {

uint64_t remote_word(unwind::Memory& memory, uint64_t address) {
  uint64_t word = 0;
  return memory.read(address, word) ? word : 0;
}

// As the runtime opened it.
std::string bytecode_file_name(const unwind::OCamlSymbols& runtime, unwind::Memory& memory) {
  constexpr size_t kLongestPath = 4096;
  const auto word_at = [&](uint64_t address) { return remote_word(memory, address); };
  std::string name;
  for (uint64_t at = word_at(runtime.file_name_slot(word_at)); name.size() < kLongestPath; ++at) {
    const auto letter = static_cast<char>(word_at(at & -8) >> at % 8 * 8);
    if (letter == '\0') break;
    name += letter;
  }
  return name;
}

std::optional<BytecodeLayout> layout_of_file(const std::string& path) try {
  std::optional<BytecodeLayout> layout;
  const SharedBytes file = SharedBytes::map(path);
  guarded([&] {
    if (const std::optional<Bytecode> bytecode = Bytecode::find(file)) layout = bytecode->layout();
  });
  return layout;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

void RemoteBytecode::load(const unwind::OCamlSymbols& runtime, unwind::Memory& memory, const ProcessPaths& paths,
                          Collector& collector) {
  namespace fs = std::filesystem;
  const std::string name = bytecode_file_name(runtime, memory);
  std::error_code ignored;
  // The process may have changed its folder since, and dwell's own is then the best guess.
  for (const fs::path& guess : {paths.folder / fs::path(name), fs::absolute(name, ignored), fs::path(paths.program)}) {
    const std::string reachable = paths.root + guess.string();
    const std::optional<BytecodeLayout> layout = layout_of_file(reachable);
    if (!layout || layout->size != size_) continue;

    code_.resize((size_ + 7) / 8);
    for (size_t index = 0; index < code_.size(); ++index) code_[index] = remote_word(memory, start_ + 8 * index);
    const unwind::Bytes code = {reinterpret_cast<const uint8_t*>(code_.data()), size_, start_};
    const auto opcode_at = [&](uint64_t offset) { return unwind::Cursor(code.from(start_ + offset)).read<int32_t>(); };
    // A program ends with STOP, which also stands in for an instruction that it never uses.
    const uint64_t stop = size_ - 4;
    program_ = {code, opcode_at(layout->push_return_address.value_or(stop)), opcode_at(stop), runtime.has_domains()};

    const FileStamp stamp = stamp_of(reachable).value_or(FileStamp());
    module_ = collector.add_module({.path = guess.lexically_normal(),
                                    .file_size = stamp.size,
                                    .modified_ns = stamp.modified_ns,
                                    .address_kind = AddressKind::kBytecode,
                                    .is_program = true},
                                   reachable);
    return;
  }
  collector.add_note(fmt::format(
      "The bytecode of {} is shown as the interpreter: that file has been replaced, or is in neither the program's "
      "folder nor dwell's.",
      name));
}

const std::optional<unwind::LoadedBytecode>& RemoteBytecode::current(const unwind::OCamlSymbols& runtime,
                                                                     unwind::Memory& memory,
                                                                     const std::function<ProcessPaths()>& paths,
                                                                     Collector& collector) {
  // Nothing else tells of an exec of the same runtime.
  const uint64_t size = remote_word(memory, runtime.caml_code_size.address);
  const uint64_t start = remote_word(memory, runtime.caml_start_code.address);
  if (start == start_ && size == size_) return program_;
  program_.reset();
  start_ = start;
  size_ = size;
  if (start != 0 && size != 0) load(runtime, memory, paths(), collector);
  return program_;
}

std::optional<Location> RemoteBytecode::locate(uint64_t address) const {
  if (!program_ || !program_->code.contains(address)) return std::nullopt;
  return Location{.module = module_, .address = address - start_};
}

}  // namespace dwell
