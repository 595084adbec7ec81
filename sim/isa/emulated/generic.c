#include "sim/isa/emulated/generic.h"
#include <string.h>

const char *const lp_generic_call_names[LP_GENERIC_CALL_COUNT] = {
#include "generic_call_names.inc"
    /* Those that the header names by macros, and RISC-V's own. */
    [25] = "fcntl",     [43] = "statfs", [44] = "fstatfs",    [45] = "truncate",
    [46] = "ftruncate", [62] = "lseek",  [71] = "sendfile",   [79] = "newfstatat",
    [80] = "fstat",     [222] = "mmap",  [223] = "fadvise64", [259] = "riscv_flush_icache"};

typedef struct {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, gap;
    int64_t size;
    int32_t block_size, second_gap;
    int64_t blocks;
    struct timespec accessed, modified, changed;
    uint64_t unused;
} generic_stat;

size_t lp_generic_stat(const struct stat *host, void *guest)
{
    generic_stat status = {.device = host->st_dev,
                           .inode = host->st_ino,
                           .mode = host->st_mode,
                           .links = (uint32_t)host->st_nlink,
                           .user = host->st_uid,
                           .group = host->st_gid,
                           .special_device = host->st_rdev,
                           .size = host->st_size,
                           .block_size = (int32_t)host->st_blksize,
                           .blocks = host->st_blocks,
                           .accessed = host->st_atim,
                           .modified = host->st_mtim,
                           .changed = host->st_ctim};
    memcpy(guest, &status, sizeof status);
    return sizeof status;
}
