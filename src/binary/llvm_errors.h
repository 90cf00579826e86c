#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <utility>

#include "base/error.h"

namespace dwell {

template <typename T>
T or_fail(llvm::Expected<T> result) {
  if (!result) fail("it is damaged: {}", llvm::toString(result.takeError()));
  return std::move(*result);
}

// For a part whose loss leaves the rest of the file useful.
template <typename T>
T or_empty(llvm::Expected<T> result) {
  if (result) return std::move(*result);
  llvm::consumeError(result.takeError());
  return {};
}

}  // namespace dwell
