#include "record/heap/code_roles.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "binary/frametables.h"
#include "binary/function_index.h"
#include "binary/guard.h"
#include "symbolize/module_file.h"

namespace dwell {

struct RoleRange {
  AddressRange range;
  CodeRole role;
};

namespace {

template <size_t kCount>
bool is_one_of(std::string_view name, const std::string_view (&names)[kCount]) {
  return std::ranges::find(names, name) != std::end(names);
}

bool passes_requests_on(std::string_view name) {
  if (name.starts_with("_Znwm") || name.starts_with("_Znam")) return true;
  // Newer Rust compilers mangle these, with the same ending.
  return std::ranges::any_of(std::array{"alloc", "alloc_zeroed", "realloc"}, [&](std::string_view ending) {
    if (!name.ends_with(ending)) return false;
    const std::string_view rest = name.substr(0, name.size() - ending.size());
    return rest.ends_with("__rust_") || rest.ends_with("__rdl_");
  });
}

bool grows_ocaml_heap(std::string_view name) {
  // Clang inlines OCaml 4's caml_alloc_for_heap into these.
  if (name.starts_with("caml_alloc_shr") || name == "expand_heap") return true;
  return is_one_of(
      name, {"caml_alloc_for_heap", "caml_set_minor_heap_size", "caml_set_minor_heap_wsz", "caml_shared_try_alloc"});
}

bool is_allocator_entry(std::string_view name) {
  return is_one_of(name, {"malloc", "je_malloc", "_rjem_malloc", "_rjem_mallocx", "mi_malloc", "mi_malloc_aligned",
                          "tc_malloc", "rpmalloc", "sn_rust_alloc", "wrap_malloc"});
}

// Mach-O's have no sizes.
std::vector<Symbol> sized_symbols(const Binary& binary) {
  std::vector<Symbol> symbols = binary.symbols();
  if (binary.format() != BinaryFormat::kMachO) return symbols;
  const FunctionIndex functions(binary, symbols);
  for (Symbol& symbol : symbols) {
    const auto extent = symbol.kind == SymbolKind::kCode ? functions.at(symbol.address) : std::nullopt;
    if (extent) symbol.size = extent->range.end - symbol.address;
  }
  return symbols;
}

// Most of Memprof's functions are static, and may have no symbols. They lie between its global ones and their
// neighbours.
void add_memprof_ranges(std::vector<Symbol> globals, std::vector<RoleRange>& ranges) {
  std::ranges::sort(globals, {}, &Symbol::address);
  for (size_t index = 1; index + 1 < globals.size(); ++index) {
    if (!globals[index].name.starts_with("caml_memprof_")) continue;
    const Symbol& before = globals[index - 1];
    const Symbol& own = globals[index];
    const uint64_t start = before.size != 0 ? before.address + before.size : own.address;
    ranges.push_back({{start, own.address + own.size}, CodeRole::kOCamlHeapStore});
  }
}

std::optional<CodeRole> role_of_whole(const Module& module) {
  if (module.address_kind == AddressKind::kBytecode) return CodeRole::kOCaml;
  // macOS has malloc and operator new in these, which have no files to tell their functions apart by.
  if (is_one_of(base_name(module.path), {"libsystem_malloc.dylib", "libc++abi.dylib"})) return CodeRole::kAllocator;
  return std::nullopt;
}

// In pieces, so that dwell itself does not pass for one.
bool has_ocaml_messages(const Binary& binary) {
  const std::string_view text = binary.section_bytes(binary.format() == BinaryFormat::kMachO ? "cstring" : "rodata");
  const auto has = [&](std::string start, const char* end) { return text.find(start.append(end)) != text.npos; };
  return has("OCAMLRUN", "PARAM") && has("Fatal error: ", "exception %s");
}

}  // namespace

struct CodeRoles::ModuleRoles {
  void read(const Profile& profile, ModuleId module);
  CodeRole find_role(uint64_t address) const;

  std::optional<CodeRole> role_of_all;
  ModuleFile file;
  std::optional<Frametables> frametables;
  std::vector<RoleRange> ranges;
  std::optional<std::string> hidden_runtime;
  std::string allocator;
  std::unordered_map<uint64_t, CodeRole> known;
};

void CodeRoles::ModuleRoles::read(const Profile& profile, ModuleId module) {
  file = open_module(profile, module, {});
  if (file.binary == nullptr) return;
  const std::vector<Symbol> symbols = sized_symbols(*file.binary);
  std::vector<Symbol> globals;
  bool has_ocaml = false;
  for (const Symbol& symbol : symbols) {
    has_ocaml |= symbol.name.starts_with("caml");
    if (symbol.kind != SymbolKind::kCode) continue;
    const AddressRange range = {symbol.address, symbol.address + symbol.size};
    if (passes_requests_on(symbol.name)) ranges.push_back({range, CodeRole::kAllocator});
    if (grows_ocaml_heap(symbol.name)) ranges.push_back({range, CodeRole::kOCamlHeapStore});
    if (is_allocator_entry(symbol.name)) allocator = symbol.name;
    if (symbol.binding == Binding::kGlobal && symbol.name.starts_with("caml")) globals.push_back(symbol);
    if (symbol.name == "caml_leave_blocking_section") {
      hidden_runtime = profile.modules()[module].is_program ? "the runtime's symbols are hidden"
                                                            : "its runtime was loaded late, or hides its symbols";
    }
  }
  if (!has_ocaml && has_ocaml_messages(*file.binary)) hidden_runtime = "it is stripped, and exports no symbols";
  if (!has_ocaml) return;
  add_memprof_ranges(std::move(globals), ranges);
  frametables = Frametables::find(*file.binary, symbols);
}

CodeRole CodeRoles::ModuleRoles::find_role(uint64_t address) const {
  if (frametables && !frametables->sites_in({address, address + 1}).empty()) return CodeRole::kOCaml;
  const auto found = std::ranges::find_if(ranges, [&](const RoleRange& item) { return item.range.contains(address); });
  return found != ranges.end() ? found->role : CodeRole::kOther;
}

CodeRoles::CodeRoles(const Profile& profile) : profile_(profile) {}
CodeRoles::~CodeRoles() = default;

CodeRoles::ModuleRoles& CodeRoles::roles_in(ModuleId module) {
  if (module >= modules_.size()) modules_.resize(module + 1);
  std::unique_ptr<ModuleRoles>& roles = modules_[module];
  if (roles != nullptr) return *roles;
  roles = std::make_unique<ModuleRoles>();
  roles->role_of_all = role_of_whole(profile_.modules()[module]);
  try {
    if (!roles->role_of_all) guarded([&] { roles->read(profile_, module); });
  } catch (const Error&) {
    // Naming will say what is wrong with the file.
    *roles = {};
  }
  return *roles;
}

CodeRole CodeRoles::role_of(const Location& location) {
  ModuleRoles& roles = roles_in(location.module);
  if (roles.role_of_all) return *roles.role_of_all;
  const auto [known, is_new] = roles.known.try_emplace(location.address);
  if (is_new) known->second = roles.find_role(location.address);
  return known->second;
}

std::optional<std::string> CodeRoles::hidden_ocaml_runtime(ModuleId module) { return roles_in(module).hidden_runtime; }

std::string CodeRoles::allocator_in(ModuleId module) { return roles_in(module).allocator; }

bool CodeRoles::is_mach_o(ModuleId module) {
  const auto& binary = roles_in(module).file.binary;
  return binary != nullptr && binary->format() == BinaryFormat::kMachO;
}

}  // namespace dwell
