#include "record/macos/loaded_image.h"

#include "base/error.h"
#include "base/text.h"
#include "symbolize/demangle.h"
#include "unwind/macho/symbols.h"

namespace dwell {
namespace {

xnu::Block copy_range(const TaskMemory& memory, const unwind::AddressRange& range) {
  return xnu::copy_memory(memory.task(), range.address, range.size);
}

unwind::Bytes bytes_of(const xnu::Block& block, uint64_t address = 0) { return {block.data(), block.size(), address}; }

uint32_t next_image_identity() {
  static uint32_t last = 0;
  return ++last;
}

}  // namespace

LoadedImage::LoadedImage(const TaskMemory& memory, const unwind::MachImage& image, std::string path)
    : path_(std::move(path)),
      text_(copy_range(memory, image.text)),
      code_(image, bytes_of(text_, image.text.address), bytes_of(copy_range(memory, image.function_starts)),
            next_image_identity()) {
  if (image.is_in_shared_cache) return;
  unwind::OCamlSymbols runtime = unwind::ocaml_symbols_in(
      bytes_of(copy_range(memory, image.symbols)), bytes_of(copy_range(memory, image.symbol_names)), image.slide);
  for (unwind::OCamlSymbols::Symbol* loop : {&runtime.caml_interprete, &runtime.caml_bytecode_interpreter}) {
    loop->size = code_.function_around(loop->address).size;
  }
  if (runtime.is_bytecode()) bytecode_runtime_ = runtime;
}

std::string LoadedImage::symbol_at(uint64_t address, const TaskMemory& memory) {
  if (!name_offsets_) {
    name_offsets_.emplace();
    const xnu::Block table = copy_range(memory, image().symbols);
    for (unwind::Cursor cursor(bytes_of(table)); !cursor.at_end();) {
      const auto symbol = cursor.read<unwind::MachSymbol>();
      if (symbol.is_defined() && (symbol.is_exported() || !name_offsets_->contains(symbol.address))) {
        (*name_offsets_)[symbol.address] = symbol.name_offset;
      }
    }
  }
  const auto found = name_offsets_->find(address);
  if (found == name_offsets_->end() || found->second >= image().symbol_names.size) return "";
  const std::string name = memory.text_at(image().symbol_names.address + found->second);
  if (name == "<redacted>") return "";
  return name.starts_with('_') ? name.substr(1) : name;
}

Location LoadedImage::locate(uint64_t address, const TaskMemory& memory, Collector& collector) {
  if (module_ == kNone) {
    const std::string uuid(image().uuid.begin(), image().uuid.end());
    const bool has_uuid = uuid.find_first_not_of('\0') != std::string::npos;
    module_ = collector.add_module(
        {.path = path_, .build_id = has_uuid ? to_hex(uuid) : "", .is_program = image().is_program});
  }
  Location location = {.module = module_, .address = address - image().slide};
  if (!image().is_in_shared_cache) return location;

  const unwind::Bytes function = code_.function_around(address);
  const uint64_t start = (function.size != 0 ? function.address : address) - image().slide;
  FunctionId& id = functions_[start];
  if (id == kNone) {
    SourceName name = demangle(symbol_at(start, memory));
    if (name.name.empty())
      name.name = fmt::format("{}+{:#x}", base_name(path_), start + image().slide - image().text.address);
    id = collector.profile().add_function({.name = name.name, .module = module_, .language = name.language});
  }
  location.function = id;
  return location;
}

}  // namespace dwell
