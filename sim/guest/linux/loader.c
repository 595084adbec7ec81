#include "sim/guest/linux/loader.h"
#include "base/file.h"
#include "sim/guest/linux/calls.h"
#include "sim/guest/linux/image.h"
#include "sim/guest/linux/origin.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { AVX512_STATE_BYTES = 1856 }; /* That it adds to a signal frame. */
enum {
    MAX_SCRIPT_DEPTH = 4,
    USUAL_STACK_BYTES = 8 << 20,
    MAX_ARGUMENT_BYTES = 4 << 20,
    /* The start-up data is padded to this, so that the size of the environment moves no address. */
    START_BLOCK_BYTES = 64 << 10,
    RANDOM_BYTES = 16
};

typedef struct {
    lp_word_list arguments, environment;
    char *name;               /* As it was asked for. */
    lp_image program, linker; /* The ELF files. The linker's path is empty if there is none. */
    const lp_image *culprit;  /* The one that could not be opened. */
} launch;

static launch *new_launch(const char *name)
{
    launch *job = LP_NEW(launch);
    job->name = lp_strdup(name);
    job->program.fd = job->linker.fd = -1;
    return job;
}

static void free_launch(launch *job)
{
    lp_word_list_free(&job->arguments);
    lp_word_list_free(&job->environment);
    free(job->name);
    lp_image_close(&job->program);
    lp_image_close(&job->linker);
    free(job);
}

static void prepend(lp_word_list *list, const char *word)
{
    LP_PUSH(*list, NULL);
    memmove(list->items + 1, list->items, (list->count - 1) * sizeof *list->items);
    list->items[0] = lp_strdup(word);
}

static void open_image(lp_linux *kernel, lp_image *image, const char *path, const char *host_path)
{
    lp_image_open(image, &kernel->log, path, host_path);
    if (*host_path) lp_reads_note(&kernel->reads, AT_FDCWD, host_path, true);
}

/* Follows #! lines down to an ELF file. Returns an errno or 0. */
static int open_images(lp_linux *kernel, launch *job, const char *path, const char *host_path)
{
    lp_image *program = &job->program;
    job->culprit = program;
    if (!job->arguments.count) prepend(&job->arguments, "");
    open_image(kernel, program, path, host_path);
    for (int depth = 0; !program->error && program->is_script; depth++) {
        if (depth == MAX_SCRIPT_DEPTH) return program->error = ELOOP;
        free(job->arguments.items[0]);
        job->arguments.items[0] = lp_strdup(program->path);
        if (*program->script_argument) prepend(&job->arguments, program->script_argument);
        prepend(&job->arguments, program->interpreter);
        lp_image_close(program);
        open_image(kernel, program, job->arguments.items[0], job->arguments.items[0]);
    }
    if (program->error || !*program->interpreter) return program->error;
    job->culprit = &job->linker;
    char buffer[PATH_MAX];
    const lp_isa *isa = lp_isa_of(program->header.e_machine);
    const char *linker = lp_sysroot_path(isa, program->interpreter, buffer);
    open_image(kernel, &job->linker, linker, linker);
    return job->linker.is_script ? job->linker.error = ELIBBAD : job->linker.error;
}

static uint64_t total_bytes(const lp_word_list *list)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < list->count; i++) bytes += strlen(list->items[i]) + 1;
    return bytes;
}

static uint64_t round_to_block(uint64_t bytes)
{
    return (bytes + START_BLOCK_BYTES - 1) / START_BLOCK_BYTES * START_BLOCK_BYTES;
}

static uint64_t push_text(uint64_t *at, const char *text)
{
    uint64_t start = *at;
    *at += strlen(text) + 1;
    memcpy(lp_guest_pointer(start), text, *at - start);
    return start;
}

static uint64_t *push_list(uint64_t *vector, uint64_t *text_at, const lp_word_list *list)
{
    for (size_t i = 0; i < list->count; i++) *vector++ = push_text(text_at, list->items[i]);
    *vector++ = 0;
    return vector;
}

static uint64_t headers_address(const lp_image *image)
{
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD &&
            image->header.e_phoff - segment->p_offset < segment->p_filesz)
            return segment->p_vaddr + image->header.e_phoff - segment->p_offset;
    }
    return 0;
}

/* Returns the stack pointer. There is no vDSO, so every reading of the clock is a system call. */
static uint64_t fill_stack(lp_linux *kernel, const launch *job, uint64_t linker_bias)
{
    enum { SPARE_BYTES = 2 * PATH_MAX, TICKS_PER_SECOND = 100 };
    uint64_t bias = kernel->task.executable_bias;
    uint64_t text_at = LP_HIGH_END - round_to_block(total_bytes(&job->arguments) +
                                                    total_bytes(&job->environment) + SPARE_BYTES);
    size_t word_count = job->arguments.count + job->environment.count;
    uint64_t stack = text_at - round_to_block(word_count * sizeof(uint64_t) + SPARE_BYTES);

    uint64_t random = text_at;
    lp_draw_random(kernel, lp_guest_pointer(random), RANDOM_BYTES);
    text_at += RANDOM_BYTES;
    uint64_t platform = push_text(&text_at, kernel->isa->machine);
    uint64_t *vector = lp_guest_pointer(stack);
    *vector++ = job->arguments.count;
    kernel->task.command_line.begin = text_at;
    vector = push_list(vector, &text_at, &job->arguments);
    kernel->task.command_line.end = text_at;
    vector = push_list(vector, &text_at, &job->environment);
    kernel->task.environment = (lp_address_range){kernel->task.command_line.end, text_at};
    uint64_t file_name = push_text(&text_at, job->program.path);

    uint64_t owner[] = {getuid(), getgid()};
    LP_LOG_VALUE(&kernel->log, owner);
    const uint64_t auxiliary[][2] = {
        {AT_HWCAP, kernel->isa->hardware_capabilities},
        {AT_PAGESZ, LP_PAGE_BYTES},
        {AT_CLKTCK, TICKS_PER_SECOND},
        {AT_PHDR, bias + headers_address(&job->program)},
        {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PHNUM, job->program.header.e_phnum},
        {AT_BASE, linker_bias},
        {AT_ENTRY, bias + job->program.header.e_entry},
        {AT_UID, owner[0]},
        {AT_EUID, owner[0]},
        {AT_GID, owner[1]},
        {AT_EGID, owner[1]},
        {AT_SECURE, 0},
        {AT_RANDOM, random},
        {AT_EXECFN, file_name},
        {AT_PLATFORM, platform},
        {AT_MINSIGSTKSZ, kernel->isa->least_signal_stack_bytes +
                             (kernel->host.announces_avx512 ? AVX512_STATE_BYTES : 0)},
        {AT_HWCAP2, kernel->isa->more_capabilities},
        {AT_NULL, 0}};
    /* A log of version 2 has not the last two. The zeros of the stack end the list then. */
    size_t size = sizeof auxiliary - (kernel->log.is_version_2 ? 3 * sizeof *auxiliary : 0);
    memcpy(vector, auxiliary, size);
    kernel->task.auxiliary_vector = (lp_address_range){(uintptr_t)vector, (uintptr_t)vector + size};
    return lp_current_thread(kernel)->stack_top = stack;
}

static int64_t map_stack(lp_linux *kernel, const lp_image *program)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    LP_LOG_VALUE(&kernel->log, limit);
    uint64_t bytes = LP_MAX(LP_MAX(limit.rlim_cur, USUAL_STACK_BYTES), kernel->task.stack_bytes);
    kernel->task.stack_bytes = 0;
    int64_t result = lp_grow_stack(kernel, bytes);
    for (unsigned i = 0; i < program->header.e_phnum && result == 0; i++)
        if (program->segments[i].p_type == PT_GNU_STACK && program->segments[i].p_flags & PF_X)
            result = lp_memory_protect(&kernel->memory, LP_HIGH_END - kernel->task.stack_bytes,
                                       LP_HIGH_END, PROT_READ | PROT_WRITE | PROT_EXEC);
    return result;
}

static int64_t map_restorer(lp_linux *kernel)
{
    if (!kernel->isa->restorer) return 0;
    lp_area page = {.start = LP_RESTORER_ADDRESS,
                    .end = LP_RESTORER_ADDRESS + LP_PAGE_BYTES,
                    .protection = PROT_WRITE};
    int result = lp_memory_map(&kernel->memory, &page, MAP_PRIVATE, -1, 0);
    if (result < 0) return result;
    memcpy(lp_guest_pointer(page.start), kernel->isa->restorer, kernel->isa->restorer_bytes);
    return lp_memory_protect(&kernel->memory, page.start, page.end, PROT_READ | PROT_EXEC);
}

static void take_name(lp_linux *kernel, launch *job)
{
    lp_task *task = &kernel->task;
    if (job->program.fd >= 0 && !lp_name_of_fd(job->program.fd, task->executable))
        snprintf(task->executable, sizeof task->executable, "%s", job->program.path);
    LP_LOG_VALUE(&kernel->log, task->executable);
    if (kernel->executable_fd >= 0) close(kernel->executable_fd);
    kernel->executable_fd = job->program.fd;
    job->program.fd = -1;
    lp_thread *thread = lp_current_thread(kernel);
    snprintf(thread->name, sizeof thread->name, "%s", lp_path_name(job->name));
    LP_LOG_VALUE(&kernel->log, thread->name);
    task->executable[sizeof task->executable - 1] = thread->name[sizeof thread->name - 1] = '\0';
}

static bool is_too_long(const launch *job)
{
    return total_bytes(&job->arguments) + total_bytes(&job->environment) +
               (job->arguments.count + job->environment.count) * sizeof(uint64_t) >
           MAX_ARGUMENT_BYTES;
}

/* Replaces all memory and registers. */
static lp_status start(lp_linux *kernel, launch *job, lp_error *err)
{
    if (is_too_long(job))
        return lp_fail(err, LP_BAD_INPUT, "cannot run %s: its arguments and environment pass 4 MiB",
                       job->name);
    lp_memory_clear(&kernel->memory);
    lp_pages_forget_all(&kernel->pages);
    bool linked = *job->linker.path;
    int64_t bias = lp_image_map(kernel, &job->program, true);
    int64_t linker_bias = linked && bias >= 0 ? lp_image_map(kernel, &job->linker, false) : 0;
    int64_t failure = LP_MIN(bias, linker_bias);
    if (failure < 0 || (failure = map_stack(kernel, &job->program)) < 0 ||
        (failure = map_restorer(kernel)) < 0) {
        errno = (int)-failure;
        return lp_fail_errno(err, "cannot load %s at the addresses that it asks for", job->name);
    }
    kernel->task.executable_bias = (uint64_t)bias;
    kernel->task.heap_end = LP_HEAP_START;
    kernel->task.exec_count++;
    lp_engine *engine = kernel->engine;
    engine->reset(engine);
    engine->set(engine, LP_ABI_STACK, fill_stack(kernel, job, (uint64_t)linker_bias));
    engine->set(engine, LP_ABI_PC,
                linked ? (uint64_t)linker_bias + job->linker.header.e_entry
                       : (uint64_t)bias + job->program.header.e_entry);
    take_name(kernel, job);
    return LP_OK;
}

static lp_status explain_failure(const launch *job, lp_error *err)
{
    const lp_image *culprit = job->culprit;
    const char *cause = culprit->error == ENOEXEC ? culprit->problem : strerror(culprit->error);
    if (!*culprit->path)
        return lp_fail(
            err, LP_BAD_INPUT, "cannot run %s: there is no such program on PATH%s", job->name,
            access(job->name, F_OK) == 0 ? "; put ./ before the name of a file here" : "");
    if (strcmp(lp_path_name(culprit->path), lp_path_name(job->name)) == 0)
        return lp_fail(err, LP_BAD_INPUT, "cannot run %s: %s", job->name, cause);
    const lp_isa *isa = lp_isa_of(job->program.header.e_machine);
    return lp_fail(err, LP_BAD_INPUT, "cannot run %s: its interpreter %s: %s%s", job->name,
                   culprit->path, cause,
                   isa && isa->sysroot ? "; set " LP_SYSROOT_VARIABLE " to the folder that holds "
                                         "its lib/, or link it with -static"
                                       : "");
}

lp_status lp_load_program(lp_linux *kernel, const lp_program *program, lp_error *err)
{
    launch *job = new_launch(program->argv[0]);
    lp_word_list_add_all(&job->arguments, program->argv);
    lp_word_list_add_all(&job->environment, program->environment ? program->environment : environ);
    char path[PATH_MAX];
    lp_find_program(job->name, path);
    lp_status status = lp_log_origin(&kernel->log, path, &job->arguments, &job->environment, err);
    int error = status == LP_OK ? open_images(kernel, job, path, path) : 0;
    if (status == LP_OK) status = lp_log_check(&kernel->log, err);
    if (status == LP_OK && !job->program.error &&
        (status = lp_linux_start_engine(kernel, job->program.header.e_machine, err)) != LP_OK)
        lp_fail_at(err, status, "cannot run %s", job->name);
    if (status == LP_OK) status = error ? explain_failure(job, err) : start(kernel, job, err);
    free_launch(job);
    return kernel->log.diverged ? lp_log_check(&kernel->log, err) : status;
}

static bool copy_list(const lp_linux *kernel, uint64_t address, lp_word_list *list)
{
    for (uint64_t pointer; address; address += sizeof pointer) {
        if (lp_syscall_get(kernel, address, &pointer, sizeof pointer) < 0) return false;
        if (!pointer) break;
        const char *word = lp_syscall_string(kernel, pointer);
        if (!word) return false;
        LP_PUSH(*list, lp_strdup(word));
    }
    return true;
}

/* What does not survive an exec. */
static void forget_old_program(lp_linux *kernel, lp_thread *thread)
{
    for (size_t i = 0; i < kernel->threads.count; i++) {
        lp_thread *other = &kernel->threads.items[i];
        lp_release_robust_futexes(kernel, other);
        lp_release_held_fd(other);
        other->exited = other != thread;
        other->waiting = false;
    }
    if (!kernel->log.is_version_2) kernel->task.leader = (uint32_t)(thread - kernel->threads.items);
    thread->signal_stack = (lp_signal_stack){0};
    thread->clear_tid_address = 0;
    for (size_t i = 0; i < LP_SIGNAL_COUNT; i++)
        if (kernel->task.actions[i].handler != (uintptr_t)SIG_IGN)
            kernel->task.actions[i] = (lp_signal_action){0};
    for (size_t i = 0; i < LP_MAX_TIMERS; i++)
        if (kernel->task.timers[i].used) kernel->task.timers[i] = (lp_timer){0};
    lp_files_close(kernel, true);
}

int64_t lp_exec(lp_linux *kernel, lp_thread *thread, const char *path, const char *host_path,
                uint64_t argv, uint64_t environment)
{
    launch *job = new_launch(path);
    int64_t result = -EFAULT;
    if (copy_list(kernel, argv, &job->arguments) &&
        copy_list(kernel, environment, &job->environment))
        result = -open_images(kernel, job, job->name, host_path);
    if (result == 0 && is_too_long(job)) result = -E2BIG;
    if (result == 0 && job->program.header.e_machine != kernel->isa->elf_machine)
        result = kernel->is_child ? -ENOEXEC
                                  : lp_syscall_unsupported(
                                        kernel, "an exec of %s, of another instruction set,", path);
    if (result == 0) {
        forget_old_program(kernel, thread);
        kernel->status = start(kernel, job, &kernel->error);
        result = LP_SYSCALL_NO_RESULT;
    }
    free_launch(job);
    return result;
}
