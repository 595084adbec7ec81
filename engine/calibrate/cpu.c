#include "engine/calibrate/cpu.h"
#include "base/alloc.h"
#include "model/form_table.h"
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

enum { EAX, EBX, ECX, EDX };

static bool ask(uint32_t leaf, uint32_t part, uint32_t *answer)
{
    return __get_cpuid_count(leaf, part, &answer[EAX], &answer[EBX], &answer[ECX], &answer[EDX]);
}

static uint32_t bits(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

/* Intel and AMD describe caches alike, under leaves of their own. */
static void read_caches(uint32_t leaf, lp_cpu *cpu)
{
    enum { MOST_CACHES = 8, INSTRUCTIONS = 2 };
    uint32_t answer[4];
    for (uint32_t part = 0;
         part < MOST_CACHES && ask(leaf, part, answer) && bits(answer[EAX], 0, 5); part++) {
        uint32_t level = bits(answer[EAX], 5, 3) - 1, ways = bits(answer[EBX], 22, 10) + 1;
        if (bits(answer[EAX], 0, 5) == INSTRUCTIONS || level >= LP_LEVEL_DRAM) continue;
        uint64_t sets = (answer[ECX] + UINT64_C(1)) * (bits(answer[EBX], 12, 10) + 1);
        cpu->caches[level].bytes = sets * ways * LP_LINE_BYTES;
        cpu->caches[level].ways = ways;
    }
}

lp_cpu lp_host_cpu(void)
{
    lp_cpu cpu = {0};
    uint32_t answer[4] = {0}, brand[12] = {0};
    ask(0, 0, answer);
    memcpy(cpu.vendor, (uint32_t[]){answer[EBX], answer[EDX], answer[ECX]}, 3 * sizeof *answer);
    ask(1, 0, answer);
    cpu.family = bits(answer[EAX], 8, 4) + bits(answer[EAX], 20, 8);
    cpu.model = bits(answer[EAX], 4, 4) | bits(answer[EAX], 16, 4) << 4;
    cpu.stepping = bits(answer[EAX], 0, 4);
    cpu.is_virtual = bits(answer[ECX], 31, 1);
    cpu.has_avx512 = __builtin_cpu_supports("avx512bw");
    for (size_t i = 0; i < 3; i++) ask(0x80000002 + (uint32_t)i, 0, brand + 4 * i);
    memcpy(cpu.brand, brand, sizeof brand);
    read_caches(strcmp(cpu.vendor, "GenuineIntel") == 0 ? 4 : 0x8000001d, &cpu);
    return cpu;
}
#else
lp_cpu lp_host_cpu(void)
{
    return (lp_cpu){0};
}
#endif

#define INTEL "GenuineIntel"
#define AMD "AuthenticAMD"

/* The first row that fits counts. Those with `has_same_core` come first. */
static const struct {
    const char *vendor;
    uint32_t family, first_model, last_model;
    const char *machine;
    bool has_same_core;
} cpus[] = {
    {INTEL, 6, 0x4e, 0x4e, "skylake", true},
    {INTEL, 6, 0x5e, 0x5e, "skylake", true},
    {INTEL, 6, 0x8e, 0x8e, "skylake", true}, /* Kaby Lake and Coffee Lake. */
    {INTEL, 6, 0x9e, 0x9e, "skylake", true},
    {INTEL, 6, 0xa5, 0xa6, "skylake", true}, /* Comet Lake. */
    {INTEL, 6, 0x6a, 0x6c, "icelake", true},
    {INTEL, 6, 0x7d, 0x7e, "icelake", true},
    {INTEL, 6, 0x8c, 0x8d, "icelake", true},     /* Tiger Lake. */
    {INTEL, 6, 0xa7, 0xa7, "icelake", true},     /* Rocket Lake. */
    {INTEL, 6, 0x8f, 0x8f, "golden-cove", true}, /* Sapphire Rapids. */
    {INTEL, 6, 0x97, 0x97, "golden-cove", true}, /* Alder Lake. */
    {INTEL, 6, 0x9a, 0x9a, "golden-cove", true},
    {INTEL, 6, 0xb7, 0xb7, "golden-cove", true}, /* Raptor Lake. */
    {INTEL, 6, 0xba, 0xba, "golden-cove", true},
    {INTEL, 6, 0xbf, 0xbf, "golden-cove", true},
    {INTEL, 6, 0xcf, 0xcf, "golden-cove", true}, /* Emerald Rapids. */
    {AMD, 0x19, 0x00, 0x0f, "zen3", true},
    {AMD, 0x19, 0x20, 0x5f, "zen3", true},
    {AMD, 0x19, 0x00, 0xff, "zen4", true},
    {AMD, 0x1a, 0x00, 0x4f, "zen5", true},
    {AMD, 0x1a, 0x60, 0x7f, "zen5", true},
    {INTEL, 6, 0x00, 0x69, "skylake", false},
};

bool lp_is_skylake_server(const lp_cpu *cpu)
{
    return strcmp(cpu->vendor, INTEL) == 0 && cpu->family == 6 && cpu->model == 0x55;
}

/* A table has either all of AVX-512 or none of it, so one form tells. */
const char *lp_avx512_choice(const lp_cpu *cpu, const lp_machine *machine)
{
    if (!cpu->has_avx512) return "absent";
    lp_form_table table;
    lp_steps unused;
    lp_form_table_open(machine->x86_forms, &table);
    return lp_form_table_find(&table, "kmovb", "k_k", &unused) ? "announced" : "hidden";
}

const char *lp_nearest_machine(const lp_cpu *cpu, bool *has_same_core)
{
    enum { FIRST_ZEN3_FAMILY = 0x19 };
    for (size_t i = 0; i < LP_COUNT_OF(cpus); i++) {
        *has_same_core = cpus[i].has_same_core;
        if (strcmp(cpu->vendor, cpus[i].vendor) == 0 && cpu->family == cpus[i].family &&
            cpu->model >= cpus[i].first_model && cpu->model <= cpus[i].last_model)
            return cpus[i].machine;
    }
    *has_same_core = false;
    if (strcmp(cpu->vendor, AMD) != 0 && strcmp(cpu->vendor, "HygonGenuine") != 0)
        return LP_DEFAULT_MACHINE;
    return cpu->family < FIRST_ZEN3_FAMILY ? "zen3" : "zen5";
}
