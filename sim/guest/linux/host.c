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
    char paths[2][PATH_MAX];
    size_t path_count = 0;
    uint64_t host[6];
    memcpy(host, arguments, sizeof host);
    for (size_t i = 0; rule->shape[i]; i++) {
        char letter = rule->shape[i];
        if (letter == 'f') host[i] = (uint64_t)lp_host_fd(kernel, arguments[i]);
        if (letter == 'd') host[i] = (uint64_t)lp_host_folder_fd(kernel, arguments[i]);
        const char *path = letter == 'p' ? lp_syscall_string(kernel, arguments[i]) : NULL;
        if (path) host[i] = (uintptr_t)lp_host_path(kernel, path, paths[path_count++]);
    }
    int64_t result =
        lp_host_result(syscall(rule->number, host[0], host[1], host[2], host[3], host[4], host[5]));
    if (result < 0) return result;
    note_outputs(kernel, rule, arguments, result);
    if (!strchr(rule->shape, '>')) return result;
    return lp_file_adopt(kernel, result, lp_file_kind_of((int)result),
                         fcntl((int)result, F_GETFD) & FD_CLOEXEC);
}

#define HOST_WITH_OUTPUT(call, letters, bytes) \
    { \
        .name = #call, .external = true, .number = SYS_##call, .shape = (letters), \
        .output_bytes = (bytes) \
    }
#define HOST(call, letters) HOST_WITH_OUTPUT(call, letters, 0)

const lp_syscall_rule lp_host_calls[] = {
#ifdef SYS_access /* Newer instruction sets have only the `at` forms. */
    HOST(access, "p"),
    HOST(chmod, "p"),
    HOST(chown, "p"),
    HOST(lchown, "p"),
    HOST(futimesat, "dp"),
    HOST(link, "pp"),
    HOST(mkdir, "p"),
    HOST(mknod, "p"),
    HOST(readlink, "pb"),
    HOST(rename, "pp"),
    HOST(rmdir, "p"),
    HOST(symlink, ".p"),
    HOST(unlink, "p"),
    HOST(utime, "p"),
    HOST(utimes, "p"),
    HOST(getdents, "fb"),
#endif
    HOST(chdir, "p"),
    HOST(faccessat, "dp"),
    HOST(faccessat2, "dp"),
    HOST(fchdir, "f"),
    HOST(fchmod, "f"),
    HOST(fchmodat, "dp"),
    HOST(fchown, "f"),
    HOST(fchownat, "dp"),
    HOST(getcwd, "b"),
    HOST(getdents64, "fb"),
    HOST(linkat, "dpdp"),
    HOST(mkdirat, "dp"),
    HOST(mknodat, "dp"),
    HOST(readlinkat, "dpb"),
    HOST(renameat, "dpdp"),
    HOST(renameat2, "dpdp"),
    HOST(symlinkat, ".dp"),
    HOST(truncate, "p"),
    HOST(umask, ""),
    HOST(unlinkat, "dp"),
    HOST(utimensat, "dp"),
    HOST_WITH_OUTPUT(statfs, "po", sizeof(struct statfs)),
    HOST_WITH_OUTPUT(fstatfs, "fo", sizeof(struct statfs)),

    HOST(getxattr, "p.b"),
    HOST(lgetxattr, "p.b"),
    HOST(fgetxattr, "f.b"),
    HOST(listxattr, "pb"),
    HOST(llistxattr, "pb"),
    HOST(flistxattr, "fb"),
    HOST(setxattr, "p"),
    HOST(lsetxattr, "p"),
    HOST(fsetxattr, "f"),
    HOST(removexattr, "p"),
    HOST(lremovexattr, "p"),
    HOST(fremovexattr, "f"),

    HOST(fadvise64, "f"),
    HOST(fallocate, "f"),
    HOST(fdatasync, "f"),
    HOST(flock, "f"),
    HOST(fsync, "f"),
    HOST(ftruncate, "f"),
    HOST(memfd_create, "..>"),
    HOST(msync, ""),
    HOST(pread64, "fb"),
    HOST(pwrite64, "f"),
    HOST(pwritev, "f"),
    HOST(readahead, "f"),
    HOST(sync, ""),
    HOST(sync_file_range, "f"),
    HOST(syncfs, "f"),
    HOST_WITH_OUTPUT(sendfile, "ffo", sizeof(off_t)),

    HOST(bind, "f"),
    HOST(connect, "f"),
    HOST(listen, "f"),
    HOST(setsockopt, "f"),
    HOST(shutdown, "f"),
    HOST(socket, "...>"),

    HOST(getegid, ""),
    HOST(geteuid, ""),
    HOST(getgid, ""),
    HOST(getuid, ""),
    HOST(setgid, ""),
    HOST(setregid, ""),
    HOST(setresgid, ""),
    HOST(setresuid, ""),
    HOST(setreuid, ""),
    HOST(setuid, ""),
    HOST_WITH_OUTPUT(getresgid, "ooo", sizeof(gid_t)),
    HOST_WITH_OUTPUT(getresuid, "ooo", sizeof(uid_t)),

    /* Programs expect older kernels to lack these, and fall back on calls that are modelled. */
    LP_CONSTANT(bpf, -ENOSYS),
    LP_CONSTANT(capget, -ENOSYS),
    LP_CONSTANT(clone3, -ENOSYS),
    LP_CONSTANT(copy_file_range, -ENOSYS),
    LP_CONSTANT(epoll_pwait2, -ENOSYS),
    LP_CONSTANT(execveat, -ENOSYS),
    LP_CONSTANT(futex_waitv, -ENOSYS),
    LP_CONSTANT(get_mempolicy, -ENOSYS),
    LP_CONSTANT(get_robust_list, -ENOSYS),
    LP_CONSTANT(inotify_init, -ENOSYS),
    LP_CONSTANT(inotify_init1, -ENOSYS),
    LP_CONSTANT(io_setup, -ENOSYS),
    LP_CONSTANT(io_uring_setup, -ENOSYS),
    LP_CONSTANT(kcmp, -ENOSYS),
    LP_CONSTANT(keyctl, -ENOSYS),
    LP_CONSTANT(landlock_create_ruleset, -ENOSYS),
    LP_CONSTANT(mbind, -ENOSYS),
    LP_CONSTANT(move_pages, -ENOSYS),
    LP_CONSTANT(name_to_handle_at, -ENOSYS),
    LP_CONSTANT(openat2, -ENOSYS),
    LP_CONSTANT(perf_event_open, -ENOSYS),
    LP_CONSTANT(pidfd_open, -ENOSYS),
    LP_CONSTANT(pkey_alloc, -ENOSYS),
    LP_CONSTANT(pkey_mprotect, -ENOSYS),
    LP_CONSTANT(preadv2, -ENOSYS),
    LP_CONSTANT(process_vm_readv, -ENOSYS),
    LP_CONSTANT(pwritev2, -ENOSYS),
    LP_CONSTANT(recvmmsg, -ENOSYS),
    LP_CONSTANT(rseq, -ENOSYS),
    LP_CONSTANT(sched_getattr, -ENOSYS),
    LP_CONSTANT(sched_setattr, -ENOSYS),
    LP_CONSTANT(seccomp, -ENOSYS),
    LP_CONSTANT(sendmmsg, -ENOSYS),
    LP_CONSTANT(set_mempolicy, -ENOSYS),
    LP_CONSTANT(splice, -ENOSYS),
    LP_CONSTANT(statx, -ENOSYS),
    LP_CONSTANT(tee, -ENOSYS),
    LP_CONSTANT(userfaultfd, -ENOSYS),
    LP_CONSTANT(vmsplice, -ENOSYS),
    {0}};
