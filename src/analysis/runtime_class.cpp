#include "analysis/runtime_class.h"

#include <algorithm>
#include <array>

namespace dwell {
namespace {

struct ClassNames {
  RuntimeClass runtime_class;
  std::string_view description;
  std::string_view patterns;  // Separated by spaces. A * at either end stands for any text.
};

constexpr std::array<ClassNames, kRuntimeClassCount> kClassNames = {{
    {RuntimeClass::kOCamlCode, "OCaml code", ""},
    {RuntimeClass::kCCode, "C code", ""},
    {RuntimeClass::kMinorGc, "minor GC",
     "caml_empty_minor_heap* caml_minor_collection caml_oldify_* oldify_* caml_stw_empty_minor_heap* "
     "caml_try_empty_minor_heap* caml_try_stw_empty_minor_heap*"},
    {RuntimeClass::kMajorGc, "major GC",
     "caml_major_collection_slice caml_opportunistic_major_collection_slice major_collection_slice "
     "caml_finish_major_cycle stw_finish_major_cycle stw_cycle_all_domains do_some_marking mark_slice* mark ephe_mark "
     "sweep_slice clean_slice caml_sweep pool_sweep caml_compact_heap* do_compaction compact_update_*"},
    {RuntimeClass::kGcEntry, "GC entry and polls",
     "caml_call_gc* caml_garbage_collection caml_gc_dispatch caml_poll_gc_work caml_alloc_small_dispatch"},
    {RuntimeClass::kWriteBarrier, "write barrier", "caml_modify caml_initialize"},
    {RuntimeClass::kCompare, "polymorphic compare",
     "caml_compare caml_equal caml_notequal caml_less* caml_greater* compare_val do_compare_val"},
    {RuntimeClass::kHash, "polymorphic hash", "caml_hash*"},
    {RuntimeClass::kWeak, "weak tables", "caml_weak_* caml_ephe* ephe_get_field* ephe_set_field ephe_check_field"},
    {RuntimeClass::kExceptions, "exceptions", "caml_raise* caml_reraise_exn caml_stash_backtrace"},
    {RuntimeClass::kEffects, "effects and stacks",
     "caml_perform caml_reperform caml_resume caml_runstack caml_continuation_* caml_alloc_stack caml_free_stack "
     "caml_try_realloc_stack caml_call_realloc_stack"},
    {RuntimeClass::kDomainWait, "domain barriers",
     "caml_plat_barrier* caml_plat_latch* caml_plat_futex* caml_plat_spin* *global_barrier* stw_api_barrier "
     "stw_wait_for_running"},
    {RuntimeClass::kIdle, "idle backup threads", "backup_thread_func"},
    {RuntimeClass::kGlue, "calls to and from C", "caml_c_call* caml_callback*"},
    {RuntimeClass::kPrimitives, "other primitives", ""},
    {RuntimeClass::kInterpreter, "bytecode interpreter", "caml_interprete caml_bytecode_interpreter"},
    {RuntimeClass::kProfilingBuild, "-p or -pg build",
     "mcount _mcount __mcount __mcount_internal _mcount_internal __fentry__ moncount _moncount"},
    {RuntimeClass::kOutside, "outside OCaml", ""},
}};

bool matches_pattern(std::string_view name, std::string_view pattern) {
  if (!pattern.ends_with('*')) return name == pattern;
  pattern.remove_suffix(1);
  return pattern.starts_with('*') ? name.find(pattern.substr(1)) != std::string_view::npos : name.starts_with(pattern);
}

bool matches_any(std::string_view name, std::string_view patterns) {
  while (!patterns.empty()) {
    const size_t end = std::min(patterns.find(' '), patterns.size());
    if (matches_pattern(name, patterns.substr(0, end))) return true;
    patterns.remove_prefix(std::min(end + 1, patterns.size()));
  }
  return false;
}

// Without what a compiler or dwell adds to a C name: .part.0, .cold, @plt, a namesake's file.
std::string_view c_identifier(std::string_view name) { return name.substr(0, name.find_first_of(".@ ")); }

}  // namespace

std::string_view describe(RuntimeClass runtime_class) {
  return kClassNames[static_cast<size_t>(runtime_class)].description;
}

std::optional<RuntimeClass> listed_class(std::string_view name) {
  name = c_identifier(name);
  if (name.find(':') != std::string_view::npos) return std::nullopt;
  for (const ClassNames& entry : kClassNames) {
    if (matches_any(name, entry.patterns)) return entry.runtime_class;
  }
  return std::nullopt;
}

bool is_closure_helper(std::string_view name) {
  const size_t digit = name.find_first_of("0123456789");
  return digit != std::string_view::npos &&
         matches_any(name.substr(0, digit), "caml_apply caml_curry caml_tuplify caml_send");
}

bool is_runtime_startup(std::string_view name) {
  return matches_any(c_identifier(name), "caml_main caml_startup* caml_start_program caml_program");
}

}  // namespace dwell
