#include "base/memory.h"

void *memory_grow(void *items, size_t count, size_t size) {
    if ((count & (count - 1)) == 0)
        items = xrealloc(items, (count ? 2 * count : 1) * size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void memory_release(void *variable) {
    free(*(void **)variable);
}
