#include "base/alloc.h"
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { CACHE_LINE_BYTES = 64, FIRST_CAPACITY = 8 };

__attribute__((weak)) _Noreturn void lp_out_of_memory(size_t bytes)
{
    (void)bytes;
    abort();
}

static size_t total_bytes(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        lp_out_of_memory(SIZE_MAX);
    return bytes ? bytes : 1;
}

static void *checked(void *memory, size_t bytes)
{
    if (!memory) lp_out_of_memory(bytes);
    return memory;
}

void *lp_alloc(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return checked(calloc(1, bytes), bytes);
}

void *lp_alloc_aligned(size_t count, size_t size)
{
    size_t bytes = (total_bytes(count, size) + CACHE_LINE_BYTES - 1) & -(size_t)CACHE_LINE_BYTES;
    return memset(checked(aligned_alloc(CACHE_LINE_BYTES, bytes), bytes), 0, bytes);
}

void *lp_resize(void *items, size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return checked(realloc(items, bytes), bytes);
}

void *lp_duplicate(const void *bytes, size_t size)
{
    void *copy = lp_resize(NULL, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *lp_strdup(const char *text)
{
    return text ? lp_duplicate(text, strlen(text) + 1) : NULL;
}

char *lp_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, strlen(format));
}

void *lp_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity) return items;
    size_t larger = LP_MAX(LP_MAX(*capacity * 2, FIRST_CAPACITY), needed);
    char *grown = lp_resize(items, larger, size);
    memset(grown + *capacity * size, 0, (larger - *capacity) * size);
    *capacity = larger;
    return grown;
}
