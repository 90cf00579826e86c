#pragma once

typedef unsigned long size_t;
typedef unsigned long long Type;
typedef struct Zone Zone;
#define NESTED 1

void* malloc(size_t size);
void* calloc(size_t count, size_t size);
void* valloc(size_t size);
void* aligned_alloc(size_t alignment, size_t size);
int posix_memalign(void** block, size_t alignment, size_t size);
void* realloc(void* block, size_t size);
void* reallocf(void* block, size_t size);
void free(void* block);
void vfree(void* block);

void* malloc_zone_malloc(Zone* zone, size_t size);
void* malloc_zone_calloc(Zone* zone, size_t count, size_t size);
void* malloc_zone_valloc(Zone* zone, size_t size);
void* malloc_zone_memalign(Zone* zone, size_t alignment, size_t size);
void* malloc_zone_realloc(Zone* zone, void* block, size_t size);
void malloc_zone_free(Zone* zone, void* block);
unsigned malloc_zone_batch_malloc(Zone* zone, size_t size, void** blocks, unsigned count);
void malloc_zone_batch_free(Zone* zone, void** blocks, unsigned count);
void malloc_destroy_zone(Zone* zone);

#define LATER __attribute__((weak_import))
LATER void* malloc_type_malloc(size_t size, Type type);
LATER void* malloc_type_calloc(size_t count, size_t size, Type type);
LATER void* malloc_type_valloc(size_t size, Type type);
LATER void* malloc_type_aligned_alloc(size_t alignment, size_t size, Type type);
LATER int malloc_type_posix_memalign(void** block, size_t alignment, size_t size, Type type);
LATER void* malloc_type_realloc(void* block, size_t size, Type type);
LATER void malloc_type_free(void* block, Type type);
LATER void* malloc_type_zone_malloc(Zone* zone, size_t size, Type type);
LATER void* malloc_type_zone_calloc(Zone* zone, size_t count, size_t size, Type type);
LATER void* malloc_type_zone_valloc(Zone* zone, size_t size, Type type);
LATER void* malloc_type_zone_memalign(Zone* zone, size_t alignment, size_t size, Type type);
LATER void* malloc_type_zone_realloc(Zone* zone, void* block, size_t size, Type type);
LATER void malloc_type_zone_free(Zone* zone, void* block, Type type);

#define WITH_OPTIONS(F)                      \
  F(malloc_zone_malloc_with_options)         \
  F(malloc_zone_malloc_with_options_np)      \
  F(malloc_type_zone_malloc_with_options)    \
  F(malloc_type_zone_malloc_with_options_np) \
  F(malloc_type_zone_malloc_with_options_internal)
#define DECLARE(name) LATER void* name(Zone* zone, size_t alignment, size_t size, long fourth, long fifth);
WITH_OPTIONS(DECLARE)

// operator new(size_t), from operators.c.
void* _Znwm(size_t size);
