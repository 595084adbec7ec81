/* sim/guest/parcel.h: values on their way to another process of the same build. The code that packs
 * and the code that unpacks is the same: each call adds its argument to the parcel, or fills it
 * from there. So a structure crosses whole, as its bytes and then each thing that it points to. */
#ifndef LP_SIM_GUEST_PARCEL_H
#define LP_SIM_GUEST_PARCEL_H
#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"

/* One that is zeroed packs. */
typedef struct {
    lp_text packed;
    const char *next;       /* While unpacking. */
    LP_ARRAY(void *) owned; /* What has been unpacked by pointer. */
} lp_parcel;

static inline lp_parcel lp_parcel_to_unpack(const void *bytes)
{
    return (lp_parcel){.next = bytes};
}

/* Also frees the arrays and strings that came out of it. */
void lp_parcel_free(lp_parcel *parcel);

void lp_parcel_bytes(lp_parcel *parcel, void *bytes, size_t size);
#define LP_PARCEL_VALUE(parcel, value) lp_parcel_bytes((parcel), &(value), sizeof(value))

/* These take what is to be packed, and return it, or else what is unpacked. NULL stays NULL. */
void *lp_parcel_array(lp_parcel *parcel, const void *items, size_t size_bytes);
char *lp_parcel_string(lp_parcel *parcel, const char *string);
char **lp_parcel_words(lp_parcel *parcel, char *const *words); /* They end with NULL. */

/* Unpacking adds to the names. */
void lp_parcel_names(lp_parcel *parcel, lp_names *names);

/* For an LP_ARRAY, which stays its holder's. Unpacking replaces its items. */
#define LP_PARCEL_LIST(parcel, list) \
    (LP_PARCEL_VALUE(parcel, (list).count), LP_RESERVE(list, (list).count), \
     lp_parcel_bytes((parcel), (list).items, (list).count * sizeof *(list).items))
#endif
