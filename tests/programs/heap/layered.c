// An allocator whose functions are built on one another, over the C library's.

#include <malloc.h>
#include <string.h>

void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* block);

void* memalign(size_t alignment, size_t size) { return __libc_memalign(alignment, size); }
void* malloc(size_t size) { return memalign(16, size); }
void free(void* block) { __libc_free(block); }

void* calloc(size_t count, size_t size) {
  void* block = malloc(count * size);
  return block != NULL ? memset(block, 0, count * size) : NULL;
}

void* realloc(void* old_block, size_t size) {
  void* block = malloc(size);
  if (block == NULL || old_block == NULL) return block;
  const size_t old_size = malloc_usable_size(old_block);
  memcpy(block, old_block, old_size < size ? old_size : size);
  free(old_block);
  return block;
}
