#pragma once

namespace dwell::agent {

// dyld binds every other image's uses of `original` to `replacement`. It leaves this library's own alone.
struct Interposition {
  const void* replacement;
  const void* original;
};

}  // namespace dwell::agent

#define DWELL_INTERPOSITIONS [[gnu::used, gnu::section("__DATA,__interpose")]] const dwell::agent::Interposition
#define DWELL_REPLACE(original, ...) \
  {reinterpret_cast<const void*>(__VA_ARGS__), reinterpret_cast<const void*>(original)}
