#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace dwell::test {

// The frames of "main;Parser.run@parser.ml:12;caml_compare", root first. A name that starts with a capital and has a
// dot is OCaml's, and one that ends in "@NAME.so" is in that system library.
StackId add_stack(Profile& profile, std::string_view frames);

// `count` samples of one millisecond each, to a profile of CPU time.
void add_milliseconds(Profile& profile, std::string_view frames, uint64_t count, Sample sample = {});

// The first function with this name. Throws if there is none.
FunctionId function_named(const Profile& profile, std::string_view name);

// Stacks of the functions f0, f1 and so on, with every kind of recursion.
Profile random_profile(std::mt19937& random, int function_count, int sample_count, int deepest);

}  // namespace dwell::test
