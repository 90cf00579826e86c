/* Marks regions of a C or C++ program for the dwell profiler. There is nothing to link: the first call looks for dwell
 * in the process, and without it each later one is a load and a branch. With glibc before 2.34, link with -ldl.
 * Define DWELL_DISABLE to compile the marks away.
 *
 *   void parse(void) {
 *     DWELL_REGION("parse");
 *     dwell_count("tokens", read_tokens());
 *   }
 *
 * Names are copied, and cut at 1,024 bytes. Any thread may call any of these. */

#ifndef DWELL_H
#define DWELL_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(modernize-*): this is C too. */

/* One entry into a region. */
typedef uint64_t dwell_region;

/* What dwell's function dwell_hooks_v1() returns. Built programs depend on this layout.
 * `allocated` is how many bytes a garbage-collected language has allocated so far, or 0. */
struct dwell_hooks {
  dwell_region (*begin)(const char* name, size_t size, uint64_t allocated);
  void (*end)(dwell_region region, uint64_t allocated);
  void (*count)(const char* name, size_t size, uint64_t amount);
  void (*pause)(int paused, uint64_t allocated);
};

#ifdef __cplusplus
#define DWELL_NULL_ nullptr
#define DWELL_CAST_(type, value) reinterpret_cast<type>(value)
#else
#define DWELL_NULL_ NULL
#define DWELL_CAST_(type, value) ((type)(value))
#endif

static __attribute__((cold, noinline, unused)) const struct dwell_hooks* dwell_look_for_hooks_(void) {
  const struct dwell_hooks* (*get_hooks)(void);
#ifdef RTLD_DEFAULT
  void* const symbol = dlsym(RTLD_DEFAULT, "dwell_hooks_v1");
#else
  void* const symbol = dlsym(DWELL_NULL_, "dwell_hooks_v1");
#endif
  if (symbol == DWELL_NULL_) {
    (void)dlerror();
    return DWELL_NULL_;
  }
  memcpy(&get_hooks, &symbol, sizeof symbol); /* NOLINT(bugprone-*) */
  return get_hooks();
}

static __inline__ const struct dwell_hooks* dwell_hooks_(void) {
#ifdef DWELL_DISABLE
  return DWELL_NULL_;
#else
  static uintptr_t known = 1; /* Not looked for yet. */
  uintptr_t hooks = __atomic_load_n(&known, __ATOMIC_ACQUIRE);
  if (__builtin_expect(hooks == 0, 1)) return DWELL_NULL_;
  if (hooks == 1) {
    hooks = DWELL_CAST_(uintptr_t, dwell_look_for_hooks_());
    __atomic_store_n(&known, hooks, __ATOMIC_RELEASE);
  }
  return DWELL_CAST_(const struct dwell_hooks*, hooks);
#endif
}

/* Whether dwell is recording this program, for skipping work that only a mark needs. */
static __inline__ int dwell_is_profiling(void) { return dwell_hooks_() != DWELL_NULL_; }

/* Enters a region, inside whichever the calling thread is in. */
static __inline__ dwell_region dwell_begin(const char* name) {
  const struct dwell_hooks* const hooks = dwell_hooks_();
  return hooks != DWELL_NULL_ ? hooks->begin(name, strlen(name), 0) : 0;
}

/* Leaves it, on the same thread, with any inside it that a longjmp left open. To end it again does nothing. */
static __inline__ void dwell_end(dwell_region region) {
  const struct dwell_hooks* const hooks = region != 0 ? dwell_hooks_() : DWELL_NULL_;
  if (hooks != DWELL_NULL_) hooks->end(region, 0);
}

/* Adds to a counter, in the current region. */
static __inline__ void dwell_count(const char* name, uint64_t amount) {
  const struct dwell_hooks* const hooks = dwell_hooks_();
  if (hooks != DWELL_NULL_) hooks->count(name, strlen(name), amount);
}

/* Leaves all that the process does out of the profile, until dwell_resume(). These do not nest. */
static __inline__ void dwell_pause(void) {
  const struct dwell_hooks* const hooks = dwell_hooks_();
  if (hooks != DWELL_NULL_) hooks->pause(1, 0);
}

static __inline__ void dwell_resume(void) {
  const struct dwell_hooks* const hooks = dwell_hooks_();
  if (hooks != DWELL_NULL_) hooks->pause(0, 0);
}

#define DWELL_PASTE_(a, b) a##b
#define DWELL_GUARD_(number) DWELL_PASTE_(dwell_guard_, number)

/* DWELL_REGION(name) is a region from there to the end of its scope. */
#ifdef __cplusplus
namespace dwell {

class ScopedRegion {
 public:
  explicit ScopedRegion(const char* name) : region_(dwell_begin(name)) {}
  ScopedRegion(const ScopedRegion&) = delete;
  ScopedRegion& operator=(const ScopedRegion&) = delete;
  ~ScopedRegion() { dwell_end(region_); }

 private:
  dwell_region region_;
};

} /* namespace dwell */

#define DWELL_REGION(name) const ::dwell::ScopedRegion DWELL_GUARD_(__COUNTER__)(name)
#else
static __inline__ void dwell_end_scope_(const dwell_region* region) { dwell_end(*region); }

#define DWELL_REGION(name) \
  const dwell_region DWELL_GUARD_(__COUNTER__) __attribute__((cleanup(dwell_end_scope_), unused)) = dwell_begin(name)
#endif

/* NOLINTEND(modernize-*) */

#endif
