/* System calls that the host carries out as they are, once descriptors and paths are its own. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static void note_outputs(lp_linux *kernel, const lp_syscall_rule *rule, const uint64_t *arguments,
                         int64_t result)
{
    for (size_t i = 0; rule->shape[i]; i++) {
        if (rule->shape[i] == 'o') lp_syscall_wrote(kernel, arguments[i], rule->output_bytes);
        if (rule->shape[i] == 'b') lp_syscall_wrote(kernel, arguments[i], (uint64_t)result);
    }
}

int64_t lp_syscall_host(lp_linux *kernel, const lp_syscall_rule *rule, const uint64_t *arguments)
{
    lp_path paths[2], *path = paths;
    const char *name = NULL;
    uint64_t host[6], folder = (uint64_t)AT_FDCWD;
    memcpy(host, arguments, sizeof host);
    for (size_t i = 0; rule->shape[i]; i++) {
        char letter = rule->shape[i];
        if (letter == 'd') folder = arguments[i];
        if (letter == 'f' || (letter == 'd' && (int)folder != AT_FDCWD))
            host[i] = (uint64_t)lp_host_fd(kernel, arguments[i]);
        if (letter != 'p' || !(name = lp_syscall_string(kernel, arguments[i]))) continue;
        lp_path_resolve(kernel, folder, name, path);
        host[i] = (uintptr_t)(path++)->host;
    }
    if (rule->changes) lp_change_begin(kernel);
    int64_t result =
        lp_host_result(syscall(rule->number, host[0], host[1], host[2], host[3], host[4], host[5]));
    if (result < 0) return result;
    if (rule->changes && name && *name)
        lp_change_note(kernel, name);
    else if (rule->changes)
        lp_change_note_file(kernel, lp_file_at(kernel, arguments[0]));
    note_outputs(kernel, rule, arguments, result);
    if (!strchr(rule->shape, '>')) return result;
    return lp_file_adopt(kernel, result,
                         rule->number == SYS_memfd_create ? LP_FILE_PLAIN : LP_FILE_EXTERNAL,
                         fcntl((int)result, F_GETFD) & FD_CLOEXEC);
}

#define HOST_WITH_OUTPUT(call, letters, bytes) \
    { \
        .name = #call, .external = true, .number = SYS_##call, .shape = (letters), \
        .output_bytes = (bytes) \
    }
#define HOST(call, letters) HOST_WITH_OUTPUT(call, letters, 0)
#define CHANGE(call, letters) \
    { \
        .name = #call, .external = true, .changes = true, .number = SYS_##call, .shape = (letters) \
    }

const lp_syscall_rule lp_host_calls[] = {
#ifdef SYS_access /* Newer instruction sets have only the `at` forms. */
    HOST(access, "p"),
    CHANGE(chmod, "p"),
    CHANGE(chown, "p"),
    CHANGE(lchown, "p"),
    CHANGE(futimesat, "dp"),
    CHANGE(link, "pp"),
    CHANGE(mkdir, "p"),
    CHANGE(mknod, "p"),
    CHANGE(rename, "pp"),
    CHANGE(rmdir, "p"),
    CHANGE(symlink, ".p"),
    CHANGE(unlink, "p"),
    CHANGE(utime, "p"),
    CHANGE(utimes, "p"),
    HOST(getdents, "fb"),
    HOST(inotify_init, ">"),
#endif
    HOST(chdir, "p"),
    HOST(faccessat, "dp"),
    HOST(faccessat2, "dp"),
    HOST(fchdir, "f"),
    CHANGE(fchmod, "f"),
    CHANGE(fchmodat, "dp"),
    CHANGE(fchown, "f"),
    CHANGE(fchownat, "dp"),
    HOST(getcwd, "b"),
    CHANGE(linkat, "dpdp"),
    CHANGE(mkdirat, "dp"),
    CHANGE(mknodat, "dp"),
    CHANGE(renameat, "dpdp"),
    CHANGE(renameat2, "dpdp"),
    CHANGE(symlinkat, ".dp"),
    HOST(umask, ""),
    CHANGE(unlinkat, "dp"),
    CHANGE(utimensat, "dp"),
    HOST_WITH_OUTPUT(statfs, "po", sizeof(struct statfs)),
    HOST_WITH_OUTPUT(fstatfs, "fo", sizeof(struct statfs)),

    HOST(getxattr, "p.b"),
    HOST(lgetxattr, "p.b"),
    HOST(fgetxattr, "f.b"),
    HOST(listxattr, "pb"),
    HOST(llistxattr, "pb"),
    HOST(flistxattr, "fb"),
    CHANGE(setxattr, "p"),
    CHANGE(lsetxattr, "p"),
    CHANGE(fsetxattr, "f"),
    CHANGE(removexattr, "p"),
    CHANGE(lremovexattr, "p"),
    CHANGE(fremovexattr, "f"),

    HOST(fadvise64, "f"),
    HOST(fdatasync, "f"),
    HOST(fsync, "f"),
    HOST(inotify_add_watch, "fp"),
    HOST(inotify_init1, ".>"),
    HOST(inotify_rm_watch, "f"),
    HOST(mbind, ""),
    HOST(memfd_create, "..>"),
    HOST(msync, ""),
    HOST(readahead, "f"),
    HOST(set_mempolicy, ""),
    HOST(sync, ""),
    HOST(sync_file_range, "f"),
    HOST(syncfs, "f"),

    HOST(listen, "f"),
    HOST(setsockopt, "f"),
    HOST(shutdown, "f"),
    HOST(socket, "...>"),

    HOST(getegid, ""),
    HOST(geteuid, ""),
    HOST(getgid, ""),
    HOST(getuid, ""),
    HOST(setfsgid, ""),
    HOST(setfsuid, ""),
    HOST(setgid, ""),
    HOST(setgroups, ""),
    HOST(setregid, ""),
    HOST(setresgid, ""),
    HOST(setresuid, ""),
    HOST(setreuid, ""),
    HOST(setuid, ""),
    HOST_WITH_OUTPUT(getresgid, "ooo", sizeof(gid_t)),
    HOST_WITH_OUTPUT(getresuid, "ooo", sizeof(uid_t)),

    /* Programs expect older kernels to lack these, and fall back on calls that are modelled. */
    LP_CONSTANT(bpf, -ENOSYS),
    LP_CONSTANT(io_setup, -ENOSYS),
    LP_CONSTANT(kcmp, -ENOSYS),
    LP_CONSTANT(keyctl, -ENOSYS),
    LP_CONSTANT(move_pages, -ENOSYS),
    LP_CONSTANT(name_to_handle_at, -ENOSYS),
    LP_CONSTANT(perf_event_open, -ENOSYS),
    LP_CONSTANT(pkey_alloc, -ENOSYS),
    LP_CONSTANT(pkey_mprotect, -ENOSYS),
    LP_CONSTANT(preadv2, -ENOSYS),
    LP_CONSTANT(process_vm_readv, -ENOSYS),
    LP_CONSTANT(pwritev2, -ENOSYS),
    LP_CONSTANT(rseq, -ENOSYS),
    LP_CONSTANT(sched_getattr, -ENOSYS),
    LP_CONSTANT(sched_setattr, -ENOSYS),
    LP_CONSTANT(seccomp, -ENOSYS),
    LP_CONSTANT(statx, -ENOSYS),
    LP_CONSTANT(userfaultfd, -ENOSYS),
    LP_CONSTANT(vmsplice, -ENOSYS),
    {0}};
