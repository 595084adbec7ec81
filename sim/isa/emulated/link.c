#include "sim/isa/emulated/link.h"
#include "sim/guest/companion.h"
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* `given` has the runner's descriptors, in order. */
static lp_status spawn(lp_link *link, const int *given, lp_error *err)
{
    enum { COUNT = LP_RUNNER_FD_END - LP_RUNNER_BELL_FD };
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int clear[COUNT]; /* Copies that cannot have the number that another is to get. */
    for (int i = 0; i < COUNT; i++) {
        clear[i] = fcntl(given[i], F_DUPFD_CLOEXEC, LP_RUNNER_FD_END);
        posix_spawn_file_actions_adddup2(&actions, clear[i], LP_RUNNER_BELL_FD + i);
    }
    /* It must not keep the guest's pipes open. */
    posix_spawn_file_actions_addclosefrom_np(&actions, LP_RUNNER_FD_END);
    char *words[] = {lp_find_companion(LP_RUNNER_NAME), NULL};
    /* Nor may it get the signals that are sent to the guest's process group. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(&link->runner, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    for (int i = 0; i < COUNT; i++) close(clear[i]);
    posix_spawn_file_actions_destroy(&actions);
    free(words[0]);
    if (!error) return LP_OK;
    link->runner = 0;
    errno = error;
    return lp_fail_errno(err, "cannot start " LP_RUNNER_NAME
                              ", which belongs beside longpole or on the PATH");
}

static lp_status start(lp_link *link, lp_error *err)
{
    int bells[2], shared = memfd_create("exchange", MFD_CLOEXEC);
    void *exchange = MAP_FAILED;
    if (shared >= 0 && ftruncate(shared, sizeof(lp_exchange)) == 0)
        exchange = mmap(NULL, sizeof(lp_exchange), PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0);
    lp_status status;
    if (exchange == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, bells) != 0) {
        status = lp_fail_errno(err, "cannot make a channel to " LP_RUNNER_NAME);
        if (exchange != MAP_FAILED) munmap(exchange, sizeof(lp_exchange));
    } else {
        link->turns = (lp_turns){.exchange = exchange, .side = LP_ENGINE_SIDE, .bell = bells[0]};
        link->turns.exchange->elf_machine = link->elf_machine;
        link->owner = getpid();
        link->map_is_current = false;
        status = spawn(link, (const int[]){bells[1], shared, link->host->memory->backing}, err);
        close(bells[1]);
    }
    if (shared >= 0) close(shared);
    return status;
}

void lp_link_close(lp_link *link)
{
    if (!link->turns.exchange) return;
    bool ours = link->owner == getpid(); /* A forked guest has closed the bell already. */
    if (ours) close(link->turns.bell);
    munmap(link->turns.exchange, sizeof(lp_exchange));
    if (ours && link->runner) {
        kill(link->runner, SIGKILL);
        while (waitpid(link->runner, NULL, 0) < 0 && errno == EINTR) continue;
    }
    link->turns.exchange = NULL;
    link->runner = 0;
}

static lp_status publish_map(lp_link *link, lp_error *err)
{
    const lp_memory *memory = link->host->memory;
    const lp_map *stops = link->host->stops;
    lp_exchange *exchange = link->turns.exchange;
    if (memory->areas.count > LP_MAX_EXCHANGED_AREAS || stops->count > LP_MAX_EXCHANGED_STOPS)
        return lp_fail(err, LP_UNSUPPORTED,
                       "an emulated program may have at most %d mappings and %d region boundaries",
                       LP_MAX_EXCHANGED_AREAS, LP_MAX_EXCHANGED_STOPS);
    memcpy(exchange->areas, memory->areas.items, memory->areas.count * sizeof(lp_area));
    exchange->area_count = (uint32_t)memory->areas.count;
    exchange->stop_count = 0;
    for (size_t i = 0; i < stops->capacity; i++)
        if (stops->entries[i].used) exchange->stops[exchange->stop_count++] = stops->entries[i].key;
    exchange->code_version = memory->code_version;
    exchange->map_version++;
    link->memory_version = memory->version;
    link->map_is_current = true;
    return LP_OK;
}

static lp_status prepare(lp_link *link, lp_error *err)
{
    if (link->runner && link->map_is_current && link->memory_version == link->host->memory->version)
        return LP_OK;
    /* A forked guest, whose memory has changed its version, needs a runner of its own. */
    if (!link->runner || link->owner != getpid()) {
        lp_link_close(link);
        lp_status status = start(link, err);
        if (status != LP_OK) return status;
    }
    return publish_map(link, err);
}

static bool take_turn(lp_link *link, lp_runner_request request)
{
    link->turns.exchange->request = request;
    lp_turn_give(&link->turns);
    return lp_turn_await(&link->turns);
}

/* Lends the runner a copy of the bytes, for one instruction. */
static bool execute_shared(lp_link *link, lp_runner_request request)
{
    lp_runner_reply wanted = link->turns.exchange->reply;
    int backing = link->host->memory->backing;
    void *bytes = lp_guest_pointer(wanted.address);
    ssize_t size = wanted.access.bytes;
    request.instructions = 1;
    request.shared_is_copied = true;
    return pwrite(backing, bytes, (size_t)size, (off_t)wanted.address) == size &&
           take_turn(link, request) &&
           (!wanted.access.writes ||
            pread(backing, bytes, (size_t)size, (off_t)wanted.address) == size);
}

lp_status lp_link_execute(lp_link *link, lp_runner_request request, lp_cpu_state *state,
                          lp_error *err)
{
    lp_status status = prepare(link, err);
    if (status != LP_OK) return status;
    lp_exchange *exchange = link->turns.exchange;
    exchange->state = *state;
    if (!take_turn(link, request))
        return lp_fail(err, LP_SYSTEM,
                       LP_RUNNER_NAME
                       " has ended early; the machine may have run out of memory, or "
                       "of address space under `ulimit -v`");
    if (exchange->reply.halt == LP_HALT_SHARED && !exchange->reply.instructions &&
        !request.wrong_path && !execute_shared(link, request))
        return lp_fail(err, LP_SYSTEM, "cannot reach the program's shared memory");
    *state = exchange->state;
    return LP_OK;
}
