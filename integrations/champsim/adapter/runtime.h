/* What any ChampSim module expects of the program around it. Each adapter includes this once, and
 * each instance has its own copy of the library, so globals are safe. */
#pragma once
#include <longpole/plugin.h>

#include <cstdarg>
#include <exception>
#include <iostream>
#include <random>

/* The parts of ChampSim that its headers call. */
#include "address.cc"
#include "chrono.cc"
#include "extent.cc"
#include "instruction.h"
#include "operable.cc"

const std::size_t NUM_CPUS = 1;
const unsigned BLOCK_SIZE = LP_PLUGIN_LINE_BYTES, LOG2_BLOCK_SIZE = 6;
const unsigned PAGE_SIZE = 4096, LOG2_PAGE_SIZE = 12;

/* Standard output may carry a report, so what a module prints goes to standard error. And rand() is
 * the instance's own, so that instances on other threads cannot change its numbers. The linker's
 * --wrap sends the module's references here. */
namespace
{
std::minstd_rand generator;
}

extern "C" {
std::ostream __wrap__ZSt4cout{std::cerr.rdbuf()};
FILE *__wrap_stdout = stderr;

int __wrap_vprintf(const char *format, va_list arguments)
{
    return vfprintf(stderr, format, arguments);
}

int __wrap_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(stderr, format, arguments);
    va_end(arguments);
    return length;
}

int __wrap___printf_chk(int, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(stderr, format, arguments);
    va_end(arguments);
    return length;
}

int __wrap_puts(const char *line)
{
    return fprintf(stderr, "%s\n", line);
}

int __wrap_putchar(int character)
{
    return fputc(character, stderr);
}

int __wrap_rand()
{
    return static_cast<int>(generator());
}

void __wrap_srand(unsigned seed)
{
    generator.seed(seed);
}
}

namespace
{
/* ChampSim's usual 4 GHz. A module sees time only as a count of these. */
constexpr champsim::chrono::picoseconds period{250};

void set_cycle(champsim::operable &unit, uint64_t cycle)
{
    unit.current_time =
        champsim::chrono::clock::time_point{} + period * static_cast<int64_t>(cycle);
}

[[maybe_unused]] uint8_t type_of(lp_plugin_branch_kind kind)
{
    switch (kind) {
    case LP_PLUGIN_CONDITIONAL: return BRANCH_CONDITIONAL;
    case LP_PLUGIN_JUMP: return BRANCH_DIRECT_JUMP;
    case LP_PLUGIN_INDIRECT_JUMP: return BRANCH_INDIRECT;
    case LP_PLUGIN_CALL: return BRANCH_DIRECT_CALL;
    case LP_PLUGIN_INDIRECT_CALL: return BRANCH_INDIRECT_CALL;
    default: return BRANCH_RETURN;
    }
}

/* ChampSim gives a branch that is not taken no target. */
[[maybe_unused]] champsim::address target_of(const lp_plugin_branch &branch)
{
    return champsim::address{branch.taken ? branch.next_pc : 0};
}

/* A module that throws as it starts is refused with its reason. */
template <typename Adapter> void *create(const lp_plugin_setup *setup, lp_error *err)
{
    try {
        generator.seed(setup->seed);
        return new Adapter{*setup};
    } catch (const std::exception &failure) {
        snprintf(err->message, sizeof err->message, "%s", failure.what());
        return nullptr;
    }
}

template <typename Adapter> void destroy(void *self)
{
    delete static_cast<Adapter *>(self);
}
} // namespace
