#include "tracer/host/events.h"
#include "base/alloc.h"
#include "base/clock.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NANOSECONDS_PER_SECOND 1000000000
enum {
    LARGEST_RING_BYTES = 4 << 20,
    SMALLEST_RING_BYTES = 128 << 10,
    MAX_RECORD_BYTES = 1 << 16,
    WAIT_MILLISECONDS = 50,
    IDLE_MILLISECONDS = 2,
    /* Enough of the innermost frame to tell whether its variables change. */
    FRAME_POINTER_STACK_BYTES = 256
};

/* The kernel lets an inherited event have a ring only if it is bound to one processor. */
typedef struct {
    int fd;
    struct perf_event_mmap_page *control;
} event_ring;

struct lp_host_events {
    bool frame_pointers;
    size_t ring_bytes, page_bytes;
    LP_ARRAY(event_ring) rings;
    LP_ARRAY(struct pollfd) handles; /* The fd of one that has ended is complemented. */
    size_t live_handles;
    double horizon; /* Every ring is complete up to this time. */
    uint64_t record[MAX_RECORD_BYTES / sizeof(uint64_t)];
};

static struct perf_event_attr describe(const lp_sampling *sampling, bool from_exec,
                                       size_t ring_bytes)
{
    uint64_t stack_bytes =
        sampling->frame_pointers ? FRAME_POINTER_STACK_BYTES : sampling->stack_bytes;
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = NANOSECONDS_PER_SECOND / sampling->rate,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER |
                       (sampling->frame_pointers ? PERF_SAMPLE_CALLCHAIN : 0),
        .sample_regs_user = LP_HOST_REGISTER_MASK,
        .sample_stack_user = (uint32_t)(stack_bytes - stack_bytes % sizeof(uint64_t)),
        .disabled = from_exec,
        .enable_on_exec = from_exec,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .exclude_callchain_kernel = 1,
        .mmap = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = (uint32_t)(ring_bytes / 4)};
}

static lp_status explain_refusal(pid_t thread, lp_error *err)
{
    int cause = errno;
    if (cause != EACCES && cause != EPERM && cause != ENOSYS)
        return lp_fail_errno(err, "cannot sample process %d", thread);
    char setting[16] = "unreadable";
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    if (file && fgets(setting, sizeof setting, file)) setting[strcspn(setting, "\n")] = '\0';
    if (file) fclose(file);
    return lp_fail(
        err, LP_SYSTEM,
        "the kernel refuses to sample process %d (%s). kernel.perf_event_paranoid is %s, and "
        "must be 2 or less: sudo sysctl kernel.perf_event_paranoid=2. The process must also "
        "be your own, and a container's seccomp profile must allow perf_event_open",
        thread, strerror(cause), setting);
}

/* Returns LP_UNSUPPORTED when the ring is more memory than may be locked. */
static lp_status open_processor(lp_host_events *events, struct perf_event_attr *attributes,
                                const pid_t *threads, size_t count, int processor, lp_error *err)
{
    event_ring ring = {0};
    for (size_t i = 0; i < count; i++) {
        int fd = (int)syscall(SYS_perf_event_open, attributes, threads[i], processor, -1,
                              PERF_FLAG_FD_CLOEXEC);
        if (fd < 0 && (errno == ESRCH || errno == ENODEV)) continue; /* It ended, or is offline. */
        if (fd < 0) return explain_refusal(threads[i], err);
        LP_PUSH(events->handles, (struct pollfd){.fd = fd, .events = POLLIN});
        if (ring.control) {
            if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring.fd) == 0) continue;
            return lp_fail_errno(err, "cannot sample thread %d", threads[i]);
        }
        ring = (event_ring){fd, mmap(NULL, events->page_bytes + events->ring_bytes,
                                     PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)};
        if (ring.control == MAP_FAILED)
            return lp_fail(err, LP_UNSUPPORTED,
                           "cannot lock memory for samples (%s); raise "
                           "kernel.perf_event_mlock_kb or ulimit -l",
                           strerror(errno));
        LP_PUSH(events->rings, ring);
    }
    return LP_OK;
}

/* Each thread needs a descriptor for each processor. */
static void allow_many_files(size_t needed)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || needed < limit.rlim_cur / 2) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

lp_status lp_host_events_open(const lp_sampling *sampling, const pid_t *threads, size_t count,
                              bool from_exec, lp_host_events **out, lp_error *err)
{
    int processors = (int)sysconf(_SC_NPROCESSORS_CONF);
    allow_many_files(count * (size_t)processors);
    lp_status status = LP_UNSUPPORTED;
    for (size_t bytes = LARGEST_RING_BYTES;
         status == LP_UNSUPPORTED && bytes >= SMALLEST_RING_BYTES; bytes /= 2) {
        lp_host_events *events = LP_NEW(lp_host_events);
        events->frame_pointers = sampling->frame_pointers;
        events->ring_bytes = bytes;
        events->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
        struct perf_event_attr attributes = describe(sampling, from_exec, bytes);
        status = LP_OK;
        for (int processor = 0; processor < processors && status == LP_OK; processor++)
            status = open_processor(events, &attributes, threads, count, processor, err);
        events->live_handles = events->handles.count;
        if (status == LP_OK && !events->live_handles)
            status = lp_fail(err, LP_BAD_INPUT, "the process has already ended");
        if (status == LP_OK)
            *out = events;
        else
            lp_host_events_close(events);
    }
    return status;
}

void lp_host_events_close(lp_host_events *events)
{
    if (!events) return;
    for (size_t i = 0; i < events->rings.count; i++)
        munmap(events->rings.items[i].control, events->page_bytes + events->ring_bytes);
    for (size_t i = 0; i < events->handles.count; i++) {
        int fd = events->handles.items[i].fd;
        close(fd < 0 ? ~fd : fd);
    }
    free(events->rings.items);
    free(events->handles.items);
    free(events);
}

bool lp_host_events_wait(lp_host_events *events)
{
    int ready = poll(events->handles.items, events->handles.count,
                     events->live_handles ? WAIT_MILLISECONDS : IDLE_MILLISECONDS);
    for (size_t i = 0; ready > 0 && i < events->handles.count; i++) {
        struct pollfd *handle = &events->handles.items[i];
        if (!(handle->revents & POLLHUP)) continue;
        handle->fd = ~handle->fd;
        events->live_handles--;
    }
    events->horizon = lp_wall_seconds();
    return events->live_handles > 0;
}

/* Copies from `offset` bytes into the ring's oldest record, which may wrap around. */
static void peek(const lp_host_events *events, const event_ring *ring, size_t offset, void *out,
                 size_t size)
{
    const char *data = (const char *)ring->control + events->page_bytes;
    size_t start = (ring->control->data_tail + offset) % events->ring_bytes;
    size_t first = LP_MIN(size, events->ring_bytes - start);
    memcpy(out, data + start, first);
    memcpy((char *)out + first, data, size - first);
}

static bool peek_oldest(const lp_host_events *events, const event_ring *ring,
                        struct perf_event_header *header, double *seconds)
{
    if (__atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) == ring->control->data_tail)
        return false;
    peek(events, ring, 0, header, sizeof *header);
    /* The time follows a sample's thread, and ends any other record. */
    uint64_t time;
    size_t offset =
        header->type == PERF_RECORD_SAMPLE ? 2 * sizeof time : header->size - sizeof time;
    peek(events, ring, offset, &time, sizeof time);
    *seconds = (double)time / NANOSECONDS_PER_SECOND;
    return true;
}

static void decode_sample(const uint64_t *word, bool has_chain, lp_host_sample *sample)
{
    if (has_chain) {
        sample->chain_length = *word++;
        sample->chain = word;
        word += sample->chain_length;
        for (; sample->chain_length && *sample->chain >= PERF_CONTEXT_MAX; sample->chain++)
            sample->chain_length--;
    }
    uint64_t abi = *word++;
    sample->has_registers = abi == PERF_SAMPLE_REGS_ABI_64;
    for (unsigned i = 0; abi != PERF_SAMPLE_REGS_ABI_NONE && i < LP_HOST_REGISTERS; i++)
        sample->registers[lp_host_dwarf_number(i)] = *word++;
    uint64_t reserved_bytes = *word++;
    sample->stack = (const unsigned char *)word;
    if (reserved_bytes) sample->stack_bytes = word[reserved_bytes / sizeof *word];
}

/* The layouts are those of perf_event_open(2). */
static void decode(const lp_host_events *events, const struct perf_event_header *header,
                   lp_host_event *event)
{
    const uint64_t *words = events->record + 1;
    pid_t ids[4];
    memcpy(ids, words, sizeof ids);
    event->pid = ids[0];
    event->tid = ids[1];
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        event->type = LP_HOST_SAMPLE;
        decode_sample(words + 2, events->frame_pointers, &event->sample);
        break;
    case PERF_RECORD_MMAP:
        event->type = LP_HOST_MAP;
        event->mapping =
            (lp_host_mapping){words[1], words[1] + words[2], words[3], (const char *)&words[4]};
        break;
    case PERF_RECORD_COMM:
        if (header->misc & PERF_RECORD_MISC_COMM_EXEC) event->type = LP_HOST_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event->type = header->type == PERF_RECORD_FORK ? LP_HOST_FORK : LP_HOST_EXIT;
        event->parent = ids[1];
        event->tid = ids[2];
        break;
    case PERF_RECORD_LOST:
        event->type = LP_HOST_LOST;
        event->lost = words[1];
        break;
    default: break;
    }
}

bool lp_host_events_next(lp_host_events *events, lp_host_event *event)
{
    event_ring *oldest = NULL;
    struct perf_event_header header = {0};
    *event = (lp_host_event){.seconds = events->horizon};
    for (size_t i = 0; i < events->rings.count; i++) {
        struct perf_event_header candidate;
        double seconds;
        if (!peek_oldest(events, &events->rings.items[i], &candidate, &seconds) ||
            seconds > event->seconds)
            continue;
        oldest = &events->rings.items[i];
        header = candidate;
        event->seconds = seconds;
    }
    if (!oldest) return false;
    peek(events, oldest, 0, events->record, header.size);
    __atomic_store_n(&oldest->control->data_tail, oldest->control->data_tail + header.size,
                     __ATOMIC_RELEASE);
    decode(events, &header, event);
    return true;
}
