#include "tracer/host/image.h"
#include "base/file.h"
#include "base/symbols/symbols.h"
#include "base/text.h"
#include "tracer/host/registers.h"
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

struct lp_host_image {
    char *label;
    bool with_inlined;
    lp_elf *elf; /* NULL when unreadable. */
    Elf *vdso;
    void *vdso_bytes;
    Dwarf_CFI *unwind_table;
    lp_names names;
    LP_ARRAY(lp_code_site) sites;
    lp_map site_numbers; /* From an address, counted from 1. */
};

/* The kernel gives every process the same vDSO, so ours stands for the target's. */
static Elf *copy_vdso(lp_host_image *image)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header) return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    image->vdso_bytes = lp_duplicate(header, size);
    elf_version(EV_CURRENT);
    return elf_memory(image->vdso_bytes, size);
}

/* Every stack passes through the C library, and where its debug package is installed, inflating
 * that costs more than sampling several seconds of the target. */
static bool is_c_library(const char *path)
{
    return lp_starts_with(lp_path_name(path), "libc.so");
}

lp_host_image *lp_host_image_open(const char *path, bool with_inlined)
{
    lp_host_image *image = LP_NEW(lp_host_image);
    bool is_file = path[0] == '/' && path[1] != '/'; /* perf calls anonymous memory //anon. */
    image->label = path[0] == '['
                       ? lp_strdup(path)
                       : lp_format("[%s]", is_file ? lp_path_name(path) : "generated code");
    image->with_inlined = with_inlined && !is_c_library(path);
    if (is_file) image->elf = lp_elf_open(path);
    if (strcmp(path, "[vdso]") == 0) image->vdso = copy_vdso(image);
    image->unwind_table = dwarf_getcfi_elf(image->elf ? lp_elf_handle(image->elf) : image->vdso);
    return image;
}

void lp_host_image_close(lp_host_image *image)
{
    for (size_t i = 0; i < image->sites.count; i++) {
        free(image->sites.items[i].names.items);
        free(image->sites.items[i].rules);
    }
    free(image->sites.items);
    lp_map_free(&image->site_numbers);
    lp_names_free(&image->names);
    dwarf_cfi_end(image->unwind_table);
    lp_elf_close(image->elf);
    elf_end(image->vdso);
    free(image->vdso_bytes);
    free(image->label);
    free(image);
}

uint64_t lp_host_image_bias(const lp_host_image *image, uint64_t start, uint64_t file_offset)
{
    uint64_t address = 0;
    if (image->elf) lp_elf_address_of_offset(image->elf, file_offset, &address);
    return address - start;
}

static bool is_spin_hint(const lp_elf *elf, uint64_t address)
{
    size_t size, length = strlen(LP_HOST_SPIN_HINT);
    const uint8_t *code = lp_elf_bytes(elf, address, &size);
    return size >= length && memcmp(code, LP_HOST_SPIN_HINT, length) == 0;
}

static void name_site(lp_host_image *image, uint64_t address, lp_code_site *site)
{
    size_t count = 0;
    const lp_elf_frame *frames =
        image->with_inlined ? lp_elf_frames(image->elf, address, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        LP_PUSH(site->names, lp_names_intern(&image->names, frames[i].function));
    const lp_elf_function *function = lp_elf_function_at(image->elf, address);
    if (function && !count) LP_PUSH(site->names, lp_elf_function_name(image->elf, function));
}

static lp_code_site describe_site(lp_host_image *image, uint64_t address)
{
    lp_code_site site = {0};
    if (image->elf) {
        name_site(image, address, &site);
        /* The timer mostly lands just after a slow instruction. */
        site.at_spin_hint = is_spin_hint(image->elf, address) ||
                            is_spin_hint(image->elf, address - strlen(LP_HOST_SPIN_HINT));
    }
    if (!site.names.count) LP_PUSH(site.names, image->label);
    if (dwarf_cfi_addrframe(image->unwind_table, address, &site.rules) != 0) site.rules = NULL;
    return site;
}

const lp_code_site *lp_host_image_site(lp_host_image *image, uint64_t address)
{
    if (!image->elf && !image->vdso) address = 0; /* Generated code would add sites for ever. */
    uint64_t *number = lp_map_at(&image->site_numbers, address);
    if (!*number) {
        LP_PUSH(image->sites, describe_site(image, address));
        *number = image->sites.count;
    }
    return &image->sites.items[*number - 1];
}
