#pragma once

// The library travels as the first two variables of the environment. dyld joins lists that have one name, so the
// program's own DYLD_INSERT_LIBRARIES still counts. The library hides the two as it starts, so that they reach no child
// but through insert().

#include <cstddef>
#include <span>
#include <string_view>

namespace dwell::agent {

inline constexpr std::string_view kLibraryPrefix = "DYLD_INSERT_LIBRARIES=";
inline constexpr std::string_view kMailboxPrefix = "DWELL_MAILBOX=";

// Each is a whole variable, with its prefix.
struct Insertion {
  const char* library;
  const char* mailbox;
};

bool has_insertion(char* const* environment);

// How many pointers insert() needs.
size_t room_to_insert(char* const* environment);
char** insert(const Insertion& insertion, char* const* environment, std::span<char*> room);

// For an environment that has an insertion: returns the program's own part.
char** hide_insertion(char** environment);

}  // namespace dwell::agent
