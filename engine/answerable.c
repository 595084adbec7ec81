#include "engine/answerable.h"
#include "base/text.h"
#include "mfir/schema/source.h"
#include "scenarios/edits.h"
#include "scenarios/where.h"
#include <fnmatch.h>
#include <string.h>

/* Beside lp_holds: a statistical model stands in for what the input lacks. */
enum { MODELS_DATA = 1 << 28, MODELS_FETCH = 1 << 29, MODELS_BRANCHES = 1 << 30 };

typedef struct {
    const char *pattern; /* Of a key, of edit.NAME or of scale.KIND. The first that fits counts. */
    unsigned any_of;     /* 0 for nothing. */
    const char *words;
} need;

#define ADDRESSES "data addresses"
#define PCS "instruction addresses"
#define OUTCOMES "branch outcomes"
#define WRONG_PATHS "wrong-path instructions"

static const need needs[] = {
    {"*.@(model|hit_rate|accuracy)", 0, ""},
    {"l1[di].latency", 0, ""},
    {"@(kernel.*|scale.kernel)", LP_HOLDS_KERNEL, "system calls and page faults"},
    {"@(edge.*|*.block_*)", LP_HOLDS_BLOCKS, "EDGE blocks"},
    {"@(l1d|l2|llc).@(latency|mshrs)", LP_HOLDS_ADDRESSES | MODELS_DATA, ADDRESSES},
    {"dram.*", LP_HOLDS_ADDRESSES | MODELS_DATA, ADDRESSES},
    {"scale.@(l2|llc|dram|dram_queue|mshr)", LP_HOLDS_ADDRESSES | MODELS_DATA, ADDRESSES},
    {"edit.ideal_memory", LP_HOLDS_ADDRESSES | MODELS_DATA | LP_COLUMN_ACCESS_CYCLES, ADDRESSES},
    {"@(edit.ideal_fetch|scale.icache)", LP_HOLDS_PCS | MODELS_FETCH | LP_COLUMN_FETCH_CYCLES, PCS},
    {"@(l1i.*|tlb.itlb)", LP_HOLDS_PCS, PCS},
    {"@(l1d|l2|llc|tlb).*", LP_HOLDS_ADDRESSES, ADDRESSES},
    {"@(core.forward_*|scale.tlb|scale.store_forward)", LP_HOLDS_ADDRESSES, ADDRESSES},
    {"@(edit.ideal_branch|branch.penalty|scale.mispredict)",
     LP_HOLDS_BRANCHES | LP_HOLDS_PREDICTIONS | MODELS_BRANCHES, OUTCOMES},
    {"edit.@(ras_fix|wp_throttle|no_wrong_path)", LP_HOLDS_WRONG_PATH, WRONG_PATHS},
    {"@(branch.ras_repair|core.squash_width|scale.recovery)", LP_HOLDS_WRONG_PATH, WRONG_PATHS},
    {"branch.predictor", LP_HOLDS_BRANCHES | MODELS_BRANCHES, OUTCOMES},
    {"branch.*", LP_HOLDS_BRANCHES, OUTCOMES},
    {"edit.prefetch", LP_HOLDS_ADDRESSES, ADDRESSES},
    {"@(edit.@(value_predict|fuse|replace)|scale.data|core.*_regs)", LP_HOLDS_REGISTERS,
     "registers"},
    {"@(latency|units|ports).@(int_alu|load|store|store_data|branch)", 0, ""},
    {"@(latency|units|ports|interval).*", LP_HOLDS_CLASSES, "operation classes"},
    {"scale.@(int_mul|int_div|fp|fp_div|divider)", LP_HOLDS_CLASSES, "operation classes"},
};

static unsigned stand_ins(const lp_machine *machine)
{
    const char *predictor = machine->branch_predictor.name;
    bool needs_no_outcomes =
        strcmp(predictor, "statistical") == 0 || strcmp(predictor, "perfect") == 0;
    return (machine->l1d_model == LP_MODEL_STATISTICAL ? MODELS_DATA : 0) |
           (machine->l1i_model == LP_MODEL_STATISTICAL ? MODELS_FETCH : 0) |
           (needs_no_outcomes ? MODELS_BRANCHES : 0);
}

static char *explain(const char *what, const char *words)
{
    return lp_format("%s needs %s, which this input lacks; `longpole run` and `longpole record` "
                     "give them",
                     what, words);
}

static char *check(const char *prefix, const char *name, unsigned holds)
{
    char *full_name = lp_format("%s%s", prefix, name);
    const need *found = needs, *end = needs + LP_COUNT_OF(needs);
    while (found < end && fnmatch(found->pattern, full_name, FNM_EXTMATCH) != 0) found++;
    free(full_name);
    bool informed = found == end || !found->any_of || found->any_of & holds;
    return informed ? NULL : explain(name, found->words);
}

bool lp_scenario_reads_values(const lp_scenario *scenario)
{
    return lp_scenario_has(scenario, LP_EDIT_VALUE_PREDICT) &&
           scenario->machine.value_predict_predictor != LP_VALUE_ORACLE;
}

static char *check_machine(const lp_machine *machine, unsigned holds)
{
    if (machine->core_kind == LP_CORE_EDGE && !(holds & LP_HOLDS_BLOCKS))
        return lp_strdup("core.kind = edge needs an EDGE trace, which docs/edge.md describes");
    const char *source = "this input lacks; a cycle-level recording or trace has them";
    if (machine->l1d_model == LP_MODEL_RECORDED && !(holds & LP_COLUMN_ACCESS_CYCLES))
        return lp_format("l1d.model = recorded needs load latencies, which %s", source);
    if (strcmp(machine->branch_predictor.name, "recorded") == 0 && !(holds & LP_HOLDS_PREDICTIONS))
        return lp_format("branch.predictor = recorded needs predictions, which %s", source);
    return NULL;
}

/* What a recording measured stays as it is, whatever the machine's parameters. */
static char *check_fixed_by_recording(const lp_scenario *scenario)
{
    const lp_machine *machine = &scenario->machine;
    const struct {
        bool recorded;
        const char *pattern, *words;
    } fixed[] = {{machine->l1d_model == LP_MODEL_RECORDED,
                  "@(@(l1d|l2|llc|dram).!(model)|tlb.!(itlb)|scale.@(mshr|tlb|dram_queue))",
                  "load latencies"},
                 {machine->l1i_model == LP_MODEL_RECORDED, "@(l1i.!(model|latency)|tlb.itlb)",
                  "fetch delays"},
                 {strcmp(machine->branch_predictor.name, "recorded") == 0,
                  "branch.!(predictor|penalty)", "predictions"}};
    for (size_t s = 0; s < scenario->setting_count; s++) {
        const char *key = scenario->settings[s].key;
        for (size_t i = 0; i < LP_COUNT_OF(fixed); i++)
            if (fixed[i].recorded && fnmatch(fixed[i].pattern, key, FNM_EXTMATCH) == 0)
                return lp_format("%s cannot change %s that are taken as recorded", key,
                                 fixed[i].words);
    }
    return NULL;
}

static char *check_selector(const char *key, const lp_where *where, unsigned holds)
{
    const unsigned reads = lp_where_needs(where);
    if (where && !(holds & LP_HOLDS_PCS)) return explain(key, PCS);
    if (reads & LP_NEEDS_LEVELS && !(holds & LP_HOLDS_ADDRESSES))
        return explain("level:", ADDRESSES);
    if (reads & LP_NEEDS_PREDICTIONS && !(holds & (LP_HOLDS_BRANCHES | LP_HOLDS_PREDICTIONS)))
        return explain("mispredicted", OUTCOMES);
    if (reads & LP_NEEDS_STACKS && !(holds & LP_HOLDS_BRANCHES)) return explain("calls:", OUTCOMES);
    return NULL;
}

char *lp_why_unanswerable(const lp_scenario *scenario, unsigned holds)
{
    holds |= stand_ins(&scenario->machine);
    char *why = check_machine(&scenario->machine, holds);
    for (size_t i = 0; !why && i < scenario->setting_count; i++)
        why = check("", scenario->settings[i].key, holds);
    for (lp_edit edit = 0; !why && edit < LP_EDIT_COUNT; edit++)
        if (lp_scenario_has(scenario, edit)) why = check("edit.", lp_edit_name(edit), holds);
    for (lp_edge_kind kind = 0; !why && kind < LP_EDGE_KIND_COUNT; kind++)
        if ((scenario->scaled_edges | scenario->delayed_edges) >> kind & 1)
            why = check(LP_SCALE_PREFIX, lp_edge_kind_name(kind), holds);
    if (!why) why = check_fixed_by_recording(scenario);
    if (why) return why;
    if (lp_scenario_reads_values(scenario) && !(holds & LP_COLUMN_VALUES))
        return lp_strdup("a real value predictor needs the values that loads read, which this "
                         "input lacks; `longpole run` and `longpole record --values` give them");
    why = check_selector("where", scenario->where, holds);
    return why ? why : check_selector("from", scenario->from, holds);
}

/* Those that act on mask registers alone have no EVEX prefix, and no other mnemonic starts with k.
 */
static bool is_avx512(const lp_instruction *instruction)
{
    enum { EVEX = 0x62 };
    static const char prefixes[] = "\x26\x2e\x36\x3e\x64\x65\x67";
    for (size_t at = 0; at < instruction->length; at++)
        if (!memchr(prefixes, instruction->bytes[at], sizeof prefixes - 1))
            return instruction->bytes[at] == EVEX ||
                   (*instruction->text == 'k' && !lp_is_pseudo_instruction(instruction));
    return false;
}

static const lp_instruction *executed_avx512(const lp_source *source, const uint64_t *executions,
                                             size_t count)
{
    if (strcmp(source->facts.isa, "x86-64") != 0) return NULL;
    for (uint32_t id = 0; id < count; id++)
        if (executions[id] && is_avx512(lp_code_at(source->code, id)))
            return lp_code_at(source->code, id);
    return NULL;
}

char *lp_why_cannot_execute(const lp_machine *machine, const lp_source *source,
                            const uint64_t *executions, size_t count)
{
    if (machine->x86_avx512 != LP_AVX512_ABSENT) return NULL;
    const lp_instruction *found = executed_avx512(source, executions, count);
    if (!found) return NULL;
    return lp_format("this machine lacks AVX-512, and `%s` ran; glibc and other libraries choose "
                     "such code by CPUID, "
                     "which a run or a recording on a baseline without AVX-512 avoids (-c skylake, "
                     "or --set x86.avx512=hidden); "
                     "if the code is the program's own, build it with -march=x86-64-v3",
                     found->text);
}
