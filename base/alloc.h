/* base/alloc.h: allocation that never returns NULL, and growable arrays. Release with free().
 * Running out of memory calls lp_out_of_memory(), so check any size that comes from input against
 * a stated limit first. */
#ifndef LP_BASE_ALLOC_H
#define LP_BASE_ALLOC_H
#include "base/error.h"
#include <stddef.h>
#include <stdlib.h>

/* Aborts. It is a weak symbol: the command line replaces it with a message and a clean exit. */
_Noreturn void lp_out_of_memory(size_t bytes);

void *lp_alloc(size_t count, size_t size);         /* Zeroed. */
void *lp_alloc_aligned(size_t count, size_t size); /* Zeroed, on a cache-line boundary. */
void *lp_resize(void *items, size_t count, size_t size);
void *lp_duplicate(const void *bytes, size_t size);
char *lp_strdup(const char *text); /* NULL stays NULL. */
char *lp_format(const char *format, ...) LP_PRINTF(1, 2);

/* Makes room for `needed` items by doubling. New items are zeroed. */
void *lp_grow(void *items, size_t *capacity, size_t needed, size_t size);

#define LP_NEW(type) ((type *)lp_alloc(1, sizeof(type)))
#define LP_NEW_ARRAY(type, count) ((type *)lp_alloc((count), sizeof(type)))

/* A growable array, empty when zeroed. Release with free(array.items). */
#define LP_ARRAY(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }
#define LP_RESERVE(array, needed) \
    ((needed) > (array).capacity \
         ? (void)((array).items = \
                      lp_grow((array).items, &(array).capacity, (needed), sizeof *(array).items)) \
         : (void)0)
#define LP_PUSH(array, ...) \
    (LP_RESERVE(array, (array).count + 1), (void)((array).items[(array).count] = (__VA_ARGS__)), \
     (void)(array).count++)

#define LP_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define LP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LP_MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
