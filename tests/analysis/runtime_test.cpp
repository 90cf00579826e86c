#include <gtest/gtest.h>

#include "analysis/filter.h"
#include "analysis/runtime_costs.h"
#include "support/folded.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

std::string class_of(const std::string& frames) {
  Profile profile;
  const StackId stack = add_stack(profile, frames);
  return std::string(describe(stack_classes(profile)[stack]));
}

TEST(RuntimeClass, IsThatOfTheInnermostListedFrame) {
  const std::string ocaml = "main;caml_main;caml_startup_common;caml_start_program;caml_program;M.entry;M.f";
  const std::string gc = ocaml + ";caml_call_gc;caml_garbage_collection";
  EXPECT_EQ(class_of(ocaml), "OCaml code");
  EXPECT_EQ(class_of(ocaml + ";caml_apply2"), "OCaml code");
  EXPECT_EQ(class_of(ocaml + ";caml_curry3_1"), "OCaml code");
  EXPECT_EQ(class_of(gc), "GC entry and polls");
  EXPECT_EQ(class_of(gc + ";caml_empty_minor_heap;caml_oldify_one;caml_alloc_shr_for_minor_gc"), "minor GC");
  EXPECT_EQ(class_of(gc + ";caml_major_collection_slice;mark_slice.part.0;caml_darken"), "major GC");
  EXPECT_EQ(class_of(gc + ";caml_stw_empty_minor_heap;caml_plat_barrier_wait;syscall@libc.so"), "domain barriers");
  EXPECT_EQ(class_of(gc + ";caml_final_do_calls;caml_callback_exn;caml_start_program;M.finalise"), "OCaml code");
  EXPECT_EQ(class_of(ocaml + ";caml_modify;caml_darken"), "write barrier");
  EXPECT_EQ(class_of(ocaml + ";caml_c_call;caml_lessequal;compare_val;memcmp@libc.so"), "polymorphic compare");
  EXPECT_EQ(class_of(ocaml + ";caml_hash;caml_hash_mix_string"), "polymorphic hash");
  EXPECT_EQ(class_of(ocaml + ";caml_c_call;ephe_get_field;caml_alloc_small"), "weak tables");
  EXPECT_EQ(class_of(ocaml + ";caml_raise_exn;caml_stash_backtrace"), "exceptions");
  EXPECT_EQ(class_of(ocaml + ";caml_runstack;M.fiber;caml_perform"), "effects and stacks");
  EXPECT_EQ(class_of(ocaml + ";caml_c_call;caml_format_float;vsnprintf@libc.so"), "other primitives");
  EXPECT_EQ(class_of("start_thread;backup_thread_func;caml_plat_wait;pthread_cond_wait@libc.so"),
            "idle backup threads");
  EXPECT_EQ(class_of("main;caml_main;caml_startup_common;caml_init_gc"), "outside OCaml");
}

TEST(RuntimeClass, LeavesTheUsersCAlone) {
  EXPECT_EQ(class_of("M.f;caml_c_call"), "calls to and from C");
  EXPECT_EQ(class_of("M.f;caml_c_call;my_stub"), "C code");
  EXPECT_EQ(class_of("M.f;caml_c_call;my_stub;mark"), "C code");
  EXPECT_EQ(class_of("M.f;caml_c_call;my_stub;caml_modify"), "write barrier");
  EXPECT_EQ(class_of("main;mark"), "outside OCaml");
  EXPECT_EQ(class_of("mark"), "outside OCaml");
}

TEST(RuntimeClass, KnowsAProfilingBuildInAnyLanguage) {
  EXPECT_EQ(class_of("main;f;mcount@libc.so;helper@libc.so"), "-p or -pg build");
  EXPECT_EQ(class_of("M.f;moncount"), "-p or -pg build");
}

Profile slow_lookup() {
  Profile profile;
  add_milliseconds(profile, "M.run@m.ml:3;M.find@m.ml:12;Stdlib.List.assoc;caml_c_call;caml_compare;compare_val", 60);
  add_milliseconds(profile, "M.run@m.ml:4;caml_equal;compare_val", 10);
  add_milliseconds(profile, "M.run@m.ml:5;caml_apply2;M.step@m.ml:20", 25);
  add_milliseconds(profile, "M.run@m.ml:6;caml_c_call;my_stub", 5);
  return profile;
}

TEST(RuntimeCosts, AreChargedToTheUsersLine) {
  const Profile profile = slow_lookup();
  const std::vector<RuntimeCost> costs = runtime_costs(profile, function_kinds(profile));
  ASSERT_EQ(costs.size(), 3);
  EXPECT_EQ(costs[0].runtime_class, RuntimeClass::kCompare);
  EXPECT_EQ(costs[0].cost.samples, 70);
  ASSERT_EQ(costs[0].causes.size(), 2);
  const RuntimeCause& cause = costs[0].causes[0];
  EXPECT_EQ(cause.place.function, function_named(profile, "M.find"));
  EXPECT_EQ(cause.place.line, 12);
  EXPECT_EQ(cause.through, function_named(profile, "Stdlib.List.assoc"));
  EXPECT_EQ(cause.cost.samples, 60);
}

TEST(RuntimeCosts, FoldIntoTheirOCamlCallers) {
  Profile profile = slow_lookup();
  apply_filter(profile, {.fold_runtime = true});
  EXPECT_EQ(fold(profile), (Folded{{"M.run;M.find;Stdlib.List.assoc", 60'000'000},
                                   {"M.run", 10'000'000},
                                   {"M.run;M.step", 25'000'000},
                                   {"M.run;my_stub", 5'000'000}}));
}

TEST(Kinds, TellOwnCodeFromLibrariesAndTheRuntime) {
  Profile profile = slow_lookup();
  add_stack(profile, "[kernel];std::vector<int>::size;memcpy@libc.so");
  const std::vector<FunctionKind> kinds = function_kinds(profile);
  const auto kind_of = [&](const char* name) { return describe(kinds[function_named(profile, name)].kind); };
  for (const char* name : {"M.find", "my_stub"}) EXPECT_EQ(kind_of(name), "own") << name;
  for (const char* name : {"Stdlib.List.assoc", "std::vector<int>::size", "memcpy"})
    EXPECT_EQ(kind_of(name), "library") << name;
  for (const char* name : {"compare_val", "caml_apply2"}) EXPECT_EQ(kind_of(name), "runtime") << name;
  EXPECT_EQ(kind_of("[kernel]"), "label");
}

}  // namespace
}  // namespace dwell::test
