#include "agent/macos/entry/insertion.h"

#include <algorithm>

namespace dwell::agent {

bool has_insertion(char* const* environment) {
  const auto has = [&](size_t index, std::string_view prefix) {
    return environment[index] != nullptr && std::string_view(environment[index]).starts_with(prefix);
  };
  return environment != nullptr && has(0, kLibraryPrefix) && has(1, kMailboxPrefix);
}

size_t room_to_insert(char* const* environment) {
  size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  return count + 3;
}

char** insert(const Insertion& insertion, char* const* environment, std::span<char*> room) {
  room[0] = const_cast<char*>(insertion.library);
  room[1] = const_cast<char*>(insertion.mailbox);
  std::copy_n(environment, room.size() - 3, &room[2]);
  room.back() = nullptr;
  return room.data();
}

char** hide_insertion(char** environment) {
  // main() gets the whole array, and some runtimes look past its end, so it must keep its length.
  environment[0] = environment[1] = environment[2] != nullptr ? environment[2] : const_cast<char*>("");
  return environment + 2;
}

}  // namespace dwell::agent
