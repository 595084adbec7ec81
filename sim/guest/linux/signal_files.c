/* signalfd. An event counter of the host's stands for each, and is ready whenever a signal of its
 * mask is pending, so that it can be polled with any other descriptor. */
#include "sim/guest/linux/calls.h"
#include <sys/eventfd.h>
#include <sys/signalfd.h>

static int next_for(const lp_linux *kernel, const lp_thread *thread, const lp_file *file)
{
    return lp_lowest_signal((thread->pending | kernel->task.pending) & file->signals);
}

void lp_signal_files_refresh(const lp_linux *kernel, const lp_thread *thread)
{
    for (uint32_t fd = 0; fd < kernel->file_count; fd++) {
        const lp_file *file = lp_file_at(kernel, fd);
        if (!file || !file->takes_signals) continue;
        bool is_ready = poll(&(struct pollfd){file->host_fd, POLLIN, 0}, 1, 0) > 0;
        bool is_pending = next_for(kernel, thread, file);
        if (is_pending && !is_ready) eventfd_write(file->host_fd, 1);
        if (is_ready && !is_pending) eventfd_read(file->host_fd, &(eventfd_t){0});
    }
}

static struct signalfd_siginfo as_record(const siginfo_t *info)
{
    struct signalfd_siginfo record = {.ssi_signo = (uint32_t)info->si_signo,
                                      .ssi_code = info->si_code,
                                      .ssi_pid = (uint32_t)info->si_pid,
                                      .ssi_uid = info->si_uid};
    if (info->si_signo == SIGCHLD) {
        record.ssi_status = info->si_status;
    } else {
        record.ssi_int = info->si_value.sival_int;
        record.ssi_ptr = (uintptr_t)info->si_value.sival_ptr;
    }
    return record;
}

int64_t lp_signal_file_read(lp_linux *kernel, lp_thread *thread, const lp_file *file,
                            uint64_t address, uint64_t size)
{
    struct signalfd_siginfo record;
    if (size < sizeof record) return -EINVAL;
    uint64_t done = 0;
    for (int number; size - done >= sizeof record && (number = next_for(kernel, thread, file));
         done += sizeof record) {
        siginfo_t info = lp_signal_take(kernel, thread, number);
        lp_syscall_effect(kernel, LP_EFFECT_TOOK_SIGNAL, (uint64_t)number, 0);
        record = as_record(&info);
        if (lp_syscall_put(kernel, address + done, &record, sizeof record) < 0) return -EFAULT;
    }
    if (done) return (int64_t)done;
    return lp_file_await(kernel, file, POLLIN) == -EAGAIN ? -EAGAIN : LP_SYSCALL_RESTARTS;
}

static int64_t call_signalfd4(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t mask;
    int flags = (int)arguments[3];
    if (lp_syscall_get(kernel, arguments[1], &mask, sizeof mask) < 0) return -EFAULT;
    int64_t fd = (int)arguments[0];
    if (fd == -1) {
        fd = lp_file_adopt(kernel, lp_host_result(eventfd(0, flags)), LP_FILE_INTERNAL,
                           flags & SFD_CLOEXEC);
        if (fd < 0) return fd;
        kernel->has_signal_files = kernel->files[fd].takes_signals = true;
    }
    lp_file *file = lp_file_at(kernel, (uint64_t)fd);
    if (!file || !file->takes_signals) return file ? -EINVAL : -EBADF;
    file->signals = mask & ~(lp_signal_bit(SIGKILL) | lp_signal_bit(SIGSTOP));
    return fd;
}

static int64_t call_signalfd(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_signalfd4(kernel, thread,
                          (const uint64_t[]){arguments[0], arguments[1], arguments[2], 0});
}

const lp_syscall_rule lp_signal_file_calls[] = {
    LP_QUIET(signalfd, call_signalfd), LP_QUIET(signalfd4, call_signalfd4), {0}};
