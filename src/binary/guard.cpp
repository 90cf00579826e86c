#include "binary/guard.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstdlib>
#include <exception>
#include <mutex>

#include "base/error.h"

namespace dwell {

void guarded(const std::function<void()>& work) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::CrashRecoveryContext::Enable();
    // The default handlers would print before they abort.
    const auto give_up = [](void*, const char*, bool) {
      if (auto* guard = llvm::CrashRecoveryContext::GetCurrent()) guard->HandleExit(1);
      std::abort();
    };
    llvm::install_fatal_error_handler(give_up);
    llvm::install_bad_alloc_error_handler(give_up);
  });

  std::exception_ptr thrown;
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    // LLVM is built without exceptions, so none may pass through RunSafely.
    try {
      work();
    } catch (const Error&) {
      thrown = std::current_exception();
    } catch (const std::exception& error) {
      thrown = std::make_exception_ptr(Error(fmt::format("it is damaged or too large: {}", error.what())));
    }
  });
  if (!survived) fail("it is damaged");
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace dwell
