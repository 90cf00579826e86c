// Plays the part of libmalloc that Linux's C library lacks. As in the real one, reallocf and some of the typed
// functions call the interposable ones, and the rest do not.

#include "libmalloc.h"

void* raw_realloc(void* block, size_t size);

static void* raw(size_t size) { return raw_realloc(0, size); }

void* reallocf(void* block, size_t size) {
  void* resized = realloc(block, size);
  if (resized == 0) free(block);
  return resized;
}

// Most of these never give an address again, so a block whose end went unseen stays live.
void vfree(void* block) {}

void* malloc_zone_malloc(Zone* zone, size_t size) { return raw(size); }
void* malloc_zone_calloc(Zone* zone, size_t count, size_t size) { return raw(count * size); }
void* malloc_zone_valloc(Zone* zone, size_t size) { return raw(size); }
void* malloc_zone_memalign(Zone* zone, size_t alignment, size_t size) { return raw(size); }
void* malloc_zone_realloc(Zone* zone, void* block, size_t size) { return raw_realloc(block, size); }
void malloc_zone_free(Zone* zone, void* block) {
  if (zone == 0) raw_realloc(block, 0);
}
void malloc_destroy_zone(Zone* zone) {}

// It may give fewer than were asked for.
unsigned malloc_zone_batch_malloc(Zone* zone, size_t size, void** blocks, unsigned count) {
  for (unsigned index = 0; index < count - 1; ++index) blocks[index] = raw(size);
  return count - 1;
}

void malloc_zone_batch_free(Zone* zone, void** blocks, unsigned count) {}

void* malloc_type_malloc(size_t size, Type type) { return type == NESTED ? malloc(size) : raw(size); }
void* malloc_type_calloc(size_t count, size_t size, Type type) { return raw(count * size); }
void* malloc_type_valloc(size_t size, Type type) { return raw(size); }
void* malloc_type_aligned_alloc(size_t alignment, size_t size, Type type) { return raw(size); }
int malloc_type_posix_memalign(void** block, size_t alignment, size_t size, Type type) { return !(*block = raw(size)); }
void* malloc_type_realloc(void* block, size_t size, Type type) { return raw_realloc(block, size); }
void malloc_type_free(void* block, Type type) {}
void* malloc_type_zone_malloc(Zone* zone, size_t size, Type type) { return raw(size); }
void* malloc_type_zone_calloc(Zone* zone, size_t count, size_t size, Type type) { return raw(count * size); }
void* malloc_type_zone_valloc(Zone* zone, size_t size, Type type) { return raw(size); }
void* malloc_type_zone_memalign(Zone* zone, size_t alignment, size_t size, Type type) { return raw(size); }
void* malloc_type_zone_realloc(Zone* zone, void* block, size_t size, Type type) { return raw_realloc(block, size); }
void malloc_type_zone_free(Zone* zone, void* block, Type type) {}

// These fail unless their last two arguments have come through.
#define DEFINE(name)                                                               \
  void* name(Zone* zone, size_t alignment, size_t size, long fourth, long fifth) { \
    return fourth == 4 && fifth == 5 ? raw(size) : 0;                              \
  }
WITH_OPTIONS(DEFINE)
