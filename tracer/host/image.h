/* tracer/host/image.h: one executable file or library, and what is known of each address in it
 * that a sample has touched. */
#ifndef LP_TRACER_HOST_IMAGE_H
#define LP_TRACER_HOST_IMAGE_H
#include "base/names.h"
#include <elfutils/libdw.h>

typedef struct {
    LP_ARRAY(const char *) names; /* The innermost inlined function first. Never empty. */
    Dwarf_Frame *rules;           /* NULL when the file has none for it. */
    bool at_spin_hint;
} lp_code_site;

typedef struct lp_host_image lp_host_image;

/* A path that cannot be read gives an image whose sites all bear its name. */
lp_host_image *lp_host_image_open(const char *path, bool with_inlined);
void lp_host_image_close(lp_host_image *image);
/* What to add to an address in a mapping of this offset, to get the file's own address. */
uint64_t lp_host_image_bias(const lp_host_image *image, uint64_t start, uint64_t file_offset);
/* The site lasts until the next call, and its names as long as the image. */
const lp_code_site *lp_host_image_site(lp_host_image *image, uint64_t address);
#endif
