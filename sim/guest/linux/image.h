/* sim/guest/linux/image.h: the headers of a file that is to be executed. */
#ifndef LP_SIM_GUEST_LINUX_IMAGE_H
#define LP_SIM_GUEST_LINUX_IMAGE_H
#include "sim/guest/linux/kernel.h"
#include <elf.h>

enum { LP_MAX_SEGMENTS = 64, LP_SCRIPT_LINE_BYTES = 256 };

/* It holds no pointer, and passes through the log whole. */
typedef struct {
    int error;         /* An errno, or 0. */
    char problem[120]; /* With ENOEXEC: what is wrong with the file. */
    int fd;            /* -1 in a replay. */
    char path[PATH_MAX];
    bool is_script;
    char interpreter[PATH_MAX]; /* Empty for none. */
    char script_argument[LP_SCRIPT_LINE_BYTES];
    Elf64_Ehdr header;
    Elf64_Phdr segments[LP_MAX_SEGMENTS];
} lp_image;

/* Fills PATH_MAX bytes. A name without a slash is looked for on PATH, and gives "" if absent. */
void lp_find_program(const char *name, char *found);

void lp_image_open(lp_image *image, lp_log *log, const char *path, const char *host_path);
void lp_image_close(lp_image *image);
/* Maps an ELF file's segments, and returns what was added to their addresses or a negated errno. */
int64_t lp_image_map(lp_linux *kernel, const lp_image *image, bool is_main);
#endif
