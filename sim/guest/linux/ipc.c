/* System V messages, semaphores and shared memory. They are the host's, and outlive the program as
 * files do. */
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SEGMENT_PATH "/SYSV (deleted)"

static int64_t make_object(lp_linux *kernel, long number, const uint64_t *arguments, uint64_t flags)
{
    bool may_create = flags & IPC_CREAT || (key_t)arguments[0] == IPC_PRIVATE;
    if (may_create) lp_change_begin(kernel);
    int64_t id = lp_host_result(syscall(number, arguments[0], arguments[1], arguments[2]));
    if (id >= 0 && may_create) lp_change_note(kernel, "a System V IPC object");
    return id;
}

static int64_t call_msgget(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return make_object(kernel, SYS_msgget, arguments, arguments[1]);
}

static int64_t call_semget(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return make_object(kernel, SYS_semget, arguments, arguments[2]);
}

static int64_t call_shmget(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return make_object(kernel, SYS_shmget, arguments, arguments[2]);
}

static int64_t call_msgsnd(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = lp_host_result(
        syscall(SYS_msgsnd, arguments[0], arguments[1], arguments[2], arguments[3] | IPC_NOWAIT));
    bool waits = result == -EAGAIN && !(arguments[3] & IPC_NOWAIT);
    return waits ? lp_syscall_poll(kernel, LP_SYSCALL_WAITS) : result;
}

static int64_t call_msgrcv(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t size = lp_host_result(syscall(SYS_msgrcv, arguments[0], arguments[1], arguments[2],
                                          arguments[3], arguments[4] | IPC_NOWAIT));
    if (size >= 0) lp_syscall_wrote(kernel, arguments[1], sizeof(long) + (uint64_t)size);
    bool waits = size == -ENOMSG && !(arguments[4] & IPC_NOWAIT);
    return waits ? lp_syscall_poll(kernel, LP_SYSCALL_WAITS) : size;
}

/* Without the commands that walk the kernel's tables, which only ipcs(1) uses. */
static int64_t control(lp_linux *kernel, long number, const uint64_t *arguments,
                       size_t status_bytes)
{
    int command = (int)arguments[1];
    if (command > IPC_STAT && command != SHM_LOCK && command != SHM_UNLOCK) return -EINVAL;
    if (command > IPC_STAT) return number == SYS_shmctl ? 0 : -EINVAL;
    int64_t result = lp_host_result(syscall(number, arguments[0], command, arguments[2]));
    if (result == 0 && command == IPC_STAT) lp_syscall_wrote(kernel, arguments[2], status_bytes);
    return result;
}

static int64_t call_msgctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return control(kernel, SYS_msgctl, arguments, sizeof(struct msqid_ds));
}

static int64_t call_shmctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return control(kernel, SYS_shmctl, arguments, sizeof(struct shmid_ds));
}

/* The newer instruction sets have no gaps after the two times. */
static int64_t put_semaphores_status(lp_linux *kernel, const struct semid_ds *status,
                                     uint64_t address)
{
    if (!kernel->isa->convert_stat) return lp_syscall_put(kernel, address, status, sizeof *status);
    struct {
        struct ipc_perm permissions;
        int64_t used, changed;
        uint64_t count, unused[2];
    } generic = {status->sem_perm, status->sem_otime, status->sem_ctime, status->sem_nsems, {0}};
    return lp_syscall_put(kernel, address, &generic, sizeof generic);
}

static int64_t call_semctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int command = (int)arguments[2];
    struct semid_ds status;
    if (command == IPC_INFO || command > SETALL) return -EINVAL;
    if ((command == IPC_STAT || command == GETALL) &&
        syscall(SYS_semctl, arguments[0], 0, IPC_STAT, &status) != 0)
        return -errno;
    if (command == IPC_STAT) return put_semaphores_status(kernel, &status, arguments[3]);
    int64_t result =
        lp_host_result(syscall(SYS_semctl, arguments[0], arguments[1], command, arguments[3]));
    if (result == 0 && command == GETALL)
        lp_syscall_wrote(kernel, arguments[3], status.sem_nsems * sizeof(unsigned short));
    return result;
}

static int64_t call_semtimedop(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = lp_syscall_set_deadline(kernel, &thread->call, arguments[3], false, 0);
    if (result == 0)
        result = lp_host_result(syscall(SYS_semtimedop, arguments[0], arguments[1], arguments[2],
                                        &(struct timespec){0}));
    if (result != -EAGAIN || kernel->task.clock >= thread->call.deadline) return result;
    for (uint32_t i = 0; i < (uint32_t)arguments[2]; i++) {
        struct sembuf operation = {0};
        lp_syscall_get(kernel, arguments[1] + i * sizeof operation, &operation, sizeof operation);
        if (operation.sem_op <= 0 && operation.sem_flg & IPC_NOWAIT) return result;
    }
    return lp_syscall_poll(kernel, LP_SYSCALL_WAITS);
}

static int64_t call_semop(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_semtimedop(kernel, thread,
                           (const uint64_t[]){arguments[0], arguments[1], arguments[2], 0});
}

static int64_t size_of_segment(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct shmid_ds status;
    return shmctl((int)arguments[0], IPC_STAT, &status) == 0 ? (int64_t)lp_page_up(status.shm_segsz)
                                                             : -errno;
}

static int64_t attach_on_host(lp_linux *kernel, lp_area *area, int id, int flags)
{
    lp_number_mapping(kernel, area,
                      (lp_mapped_file){(dev_t)-1, (ino_t)id, area->end - area->start});
    int64_t result = lp_memory_map(&kernel->memory, area, MAP_PRIVATE | MAP_NORESERVE, -1, 0);
    if (result == 0)
        result =
            lp_host_result(syscall(SYS_shmat, id, area->start, (flags & SHM_RDONLY) | SHM_REMAP));
    if (result < 0) lp_memory_unmap(&kernel->memory, area->start, area->end);
    return result;
}

static int64_t call_shmat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int flags = (int)arguments[2];
    int64_t result = lp_syscall_ask(kernel, thread, size_of_segment);
    if (result < 0) return result;
    uint64_t size = (uint64_t)result,
             start = flags & SHM_RND ? lp_page_down(arguments[1]) : arguments[1];
    if (!start)
        start = lp_memory_place(&kernel->memory, size, false);
    else if (start % LP_PAGE_BYTES || !lp_memory_is_free(&kernel->memory, start, start + size))
        return -EINVAL;
    lp_area area = {.start = start,
                    .end = start + size,
                    .protection = PROT_READ | (flags & SHM_RDONLY ? 0 : PROT_WRITE),
                    .shared = true,
                    .path = SEGMENT_PATH};
    bool replays = lp_log_is_replaying(&kernel->log);
    if (!replays) result = attach_on_host(kernel, &area, (int)arguments[0], flags);
    LP_LOG_VALUE(&kernel->log, result);
    LP_LOG_VALUE(&kernel->log, area.file);
    if (result < 0) return result;
    if (replays && lp_stand_ins_map(&kernel->stand_ins, &kernel->memory, &area) < 0) return -ENOMEM;
    lp_log_mapped_contents(kernel, (lp_address_range){area.start, area.end}, LP_EFFECT_PATCHED);
    return (int64_t)start;
}

/* Its protection may have been changed in parts. */
static int64_t call_shmdt(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t start = arguments[0], end = start;
    for (const lp_area *area; (area = lp_memory_area(&kernel->memory, end)) && area->path &&
                              strcmp(area->path, SEGMENT_PATH) == 0 && area->start == end &&
                              area->offset == end - start;)
        end = area->end;
    return lp_memory_unmap(&kernel->memory, start, end);
}

const lp_syscall_rule lp_ipc_calls[] = {LP_EXTERNAL(msgctl, call_msgctl),
                                        LP_EXTERNAL(msgget, call_msgget),
                                        LP_EXTERNAL(msgrcv, call_msgrcv),
                                        LP_EXTERNAL(msgsnd, call_msgsnd),
                                        LP_EXTERNAL(semctl, call_semctl),
                                        LP_EXTERNAL(semget, call_semget),
                                        LP_EXTERNAL(semop, call_semop),
                                        LP_EXTERNAL(semtimedop, call_semtimedop),
                                        LP_INTERNAL(shmat, call_shmat),
                                        LP_EXTERNAL(shmctl, call_shmctl),
                                        LP_INTERNAL(shmdt, call_shmdt),
                                        LP_EXTERNAL(shmget, call_shmget),
                                        {0}};
