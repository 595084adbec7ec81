/* longpole-unicorn: executes AArch64 code for `longpole`, which starts it. */
#include "sim/isa/emulated/runner/runner.h"
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static const lp_unicorn_target *const targets[] = {&lp_aarch64_target};

static bool map_guest_range(uint64_t start, uint64_t end)
{
    return mmap(lp_guest_pointer(start), end - start, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_FIXED_NOREPLACE, LP_RUNNER_BACKING_FD, (off_t)start) != MAP_FAILED;
}

static lp_exchange *map_exchange(void)
{
    struct stat file;
    if (fstat(LP_RUNNER_EXCHANGE_FD, &file) != 0 || file.st_size != sizeof(lp_exchange))
        return NULL;
    void *exchange = mmap(NULL, sizeof(lp_exchange), PROT_READ | PROT_WRITE, MAP_SHARED,
                          LP_RUNNER_EXCHANGE_FD, 0);
    return exchange == MAP_FAILED ? NULL : exchange;
}

static bool serve(const lp_unicorn_target *target, lp_exchange *exchange)
{
    lp_turns turns = {.exchange = exchange, .side = LP_RUNNER_SIDE, .bell = LP_RUNNER_BELL_FD};
    lp_runner *runner = lp_runner_new(target, exchange);
    bool served = true;
    while (lp_turn_await(&turns) && (served = lp_runner_serve(runner))) lp_turn_give(&turns);
    lp_runner_free(runner);
    return served;
}

int main(void)
{
    lp_exchange *exchange = map_exchange();
    if (!exchange) {
        fputs(LP_RUNNER_NAME " is started by the longpole that it was built with; try "
                             "`longpole run -- PROGRAM`\n",
              stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!map_guest_range(LP_LOW_START, LP_LOW_END) || !map_guest_range(LP_FILES_START, LP_HIGH_END))
        return 1;
    for (size_t i = 0; i < LP_COUNT_OF(targets); i++)
        if (targets[i]->cpu->elf_machine == exchange->elf_machine)
            return !serve(targets[i], exchange);
    return 1;
}
