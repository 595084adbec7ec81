/* Who the guest is, what machine it runs on, and its random bytes. */
#include "base/hash.h"
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

/* IDs of our making lie beyond Linux's largest PID, so that they name no real process, and within
 * the 28 bits that a thread's clock has for them. */
enum { FIXED_PID = 5000000, FIXED_CHILD_PIDS = 6000000 };
enum { FIRST_SPARE_ID = 1 << 23, SPARE_IDS = (1 << 28) - (1 << 24) };
#define FIXED_DATE (UINT64_C(1767225600) * LP_NANOSECONDS) /* 2026-01-01 00:00 UTC */
#define FIXED_UPTIME (1000 * LP_NANOSECONDS)

static pid_t spare_id(uint64_t key)
{
    return FIRST_SPARE_ID + (pid_t)(key % SPARE_IDS);
}

/* Two processes of a family may share a lock that holds its owner's ID, so their threads differ. */
static void take_pid(lp_identity *identity, pid_t pid)
{
    identity->pid = pid;
    identity->thread_ids = pid == FIXED_PID ? pid : spare_id(lp_mix((uint64_t)pid));
    identity->child_pids = pid == FIXED_PID ? FIXED_CHILD_PIDS : spare_id(lp_mix(~(uint64_t)pid));
}

/* The three sources are far apart on one sequence. */
static void take_seed(lp_linux *kernel, uint64_t seed)
{
    kernel->task.identity.seed = kernel->task.random_state = seed;
    kernel->device_random_state = seed + UINT64_MAX / 2;
}

void lp_identity_choose(lp_linux *kernel, const lp_program *program)
{
    lp_task *task = &kernel->task;
    lp_identity *identity = &task->identity;
    bool is_old = kernel->log.is_version_2;
    uint32_t variant = is_old ? 0 : program->variant;
    *identity = (lp_identity){.repeatable = true,
                              .parent_pid = FIXED_PID - 1,
                              .user = is_old ? 0 : getuid(),
                              .calendar = FIXED_DATE,
                              .uptime = FIXED_UPTIME,
                              .node_name = "localhost"};
    take_pid(identity, variant ? spare_id(variant) : FIXED_PID);
    take_seed(kernel, lp_mix(variant));
    if (is_old) return;
    if (!program->repeatable && !lp_log_is_replaying(&kernel->log)) {
        /* The clock itself starts at the host's, since the time-stamp counter reads it. */
        task->clock = lp_host_clock(CLOCK_MONOTONIC);
        identity->repeatable = false;
        /* Longpole stands where the program would, so its parent is the program's. */
        identity->parent_pid = lp_host_parent_of(getppid());
        identity->calendar = lp_host_clock(CLOCK_REALTIME) - task->clock;
        identity->uptime = 0;
        gethostname(identity->node_name, sizeof identity->node_name - 1);
        take_pid(identity, getpid());
        kernel->threads.items[0].niceness = getpriority(PRIO_PROCESS, 0);
    }
    LP_LOG_VALUE(&kernel->log, *identity);
    LP_LOG_VALUE(&kernel->log, task->clock);
    LP_LOG_VALUE(&kernel->log, kernel->threads.items[0].niceness);
    task->slept = task->clock;
    take_seed(kernel, identity->seed);
}

void lp_identity_fork(lp_linux *kernel, pid_t pid)
{
    lp_task *task = &kernel->task;
    take_pid(&task->identity, pid);
    take_seed(kernel, lp_mix(lp_mix(task->identity.seed + 1) + task->child_count));
}

void lp_fill_random(uint64_t *state, void *bytes, uint64_t size)
{
    for (uint64_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = lp_mix(++*state);
        memcpy((char *)bytes + done, &word, LP_MIN(size - done, sizeof word));
    }
}

void lp_draw_random(lp_linux *kernel, void *bytes, uint64_t size)
{
    if (lp_is_repeatable(kernel)) {
        lp_fill_random(&kernel->task.random_state, bytes, size);
        return;
    }
    for (uint64_t done = 0; done < size && !lp_log_is_replaying(&kernel->log);) {
        ssize_t got = getrandom((char *)bytes + done, size - done, 0);
        if (got < 0 && errno != EINTR) abort(); /* No program may get fewer and not know. */
        done += (uint64_t)LP_MAX(got, 0);
    }
    lp_log_bytes(&kernel->log, bytes, size);
}

uint64_t lp_instruction_random(void *context, uint64_t nanoseconds)
{
    lp_linux *kernel = context;
    uint64_t bits = lp_mix(kernel->task.identity.seed + nanoseconds);
    if (!lp_is_repeatable(kernel)) lp_draw_random(kernel, &bits, sizeof bits);
    return bits;
}

static int64_t call_getrandom(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    enum { KNOWN_FLAGS = 7 };
    if ((uint32_t)arguments[2] > KNOWN_FLAGS && !kernel->log.is_version_2) return -EINVAL;
    if (lp_memory_extent(&kernel->memory, arguments[0], arguments[1], PROT_WRITE) != arguments[1])
        return -EFAULT;
    lp_draw_random(kernel, lp_guest_pointer(arguments[0]), arguments[1]);
    return (int64_t)arguments[1];
}

static int64_t call_getpid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_guest_pid(kernel);
}

static int64_t call_getppid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_parent_pid(kernel);
}

static int64_t call_getgroups(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t count = lp_host_result(syscall(SYS_getgroups, arguments[0], arguments[1]));
    if (count > 0 && arguments[0])
        lp_syscall_wrote(kernel, arguments[1], (size_t)count * sizeof(gid_t));
    return count;
}

static int64_t call_uname(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct utsname names = {.sysname = "Linux", .release = "6.1.0", .version = "#1 SMP"};
    memcpy(names.nodename, kernel->task.identity.node_name, sizeof names.nodename - 1);
    snprintf(names.machine, sizeof names.machine, "%s", kernel->isa->machine);
    return lp_syscall_put(kernel, arguments[0], &names, sizeof names);
}

static int64_t call_sysinfo(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct sysinfo facts;
    memset(&facts, 0, sizeof facts); /* Its padding too. */
    facts.uptime = (long)(kernel->task.clock / LP_NANOSECONDS);
    facts.totalram = facts.freeram = LP_GUEST_MEMORY_BYTES;
    facts.procs = 1;
    facts.mem_unit = 1;
    return lp_syscall_put(kernel, arguments[0], &facts, sizeof facts);
}

const lp_syscall_rule lp_identity_calls[] = {LP_EXTERNAL(getgroups, call_getgroups),
                                             LP_INTERNAL(getpid, call_getpid),
                                             LP_INTERNAL(getppid, call_getppid),
                                             LP_INTERNAL(getrandom, call_getrandom),
                                             LP_INTERNAL(sysinfo, call_sysinfo),
                                             LP_INTERNAL(uname, call_uname),
                                             LP_CONSTANT(ioprio_get, 0),
                                             LP_CONSTANT(ioprio_set, 0),
                                             LP_CONSTANT(personality, 0),
                                             {0}};
