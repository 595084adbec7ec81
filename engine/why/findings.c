/* Making a finding and its remedies. */
#include "engine/why/findings.h"
#include "base/file.h"
#include "engine/breakdown.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

void lp_text_add_spot(lp_text *text, const lp_code *code, int64_t instruction)
{
    lp_spot spot = lp_spot_of(code, instruction);
    char *words = lp_spot_text(&spot);
    lp_text_add(text, words);
    free(words);
}

lp_finding *lp_add_finding(lp_why *why, lp_causal_walk *walk, lp_finding_kind kind, int64_t cycles,
                           int64_t instruction, const lp_pattern *example, lp_text *explanation)
{
    LP_PUSH(why->findings,
            (lp_finding){.kind = kind,
                         .explanation = lp_text_take(explanation),
                         .cycles = cycles,
                         .path_cycles = cycles,
                         .spot = lp_spot_of(why->code, instruction),
                         .chain = example ? lp_pattern_worst_chain(example, walk) : (lp_chain){0}});
    lp_finding *finding = &why->findings.items[why->findings.count - 1];
    lp_add_place(finding, instruction);
    return finding;
}

void lp_add_place(lp_finding *finding, int64_t instruction)
{
    finding->place_count++;
    if (finding->places.count < LP_NAMED_LINES) LP_PUSH(finding->places, instruction);
}

void lp_add_remedy(lp_finding *finding, lp_fixer by, const char *action, const char *keys)
{
    lp_text scenario = {0};
    lp_text_printf(&scenario, "[scenario %s 0x%" PRIx64, lp_finding_terms[finding->kind].name,
                   finding->spot.pc);
    if (finding->remedies.count) lp_text_printf(&scenario, " fix %zu", finding->remedies.count + 1);
    lp_text_printf(&scenario, "]\n%s\n", keys);
    LP_PUSH(finding->remedies,
            (lp_remedy){.by = by, .action = action, .scenario = scenario.bytes, .speedup = NAN});
}

static void add_selector(lp_text *keys, const lp_spot *spot)
{
    bool has_line = spot->file && spot->line && !strpbrk(lp_path_name(spot->file), "\"\r\n*?[\\");
    lp_hot_place place = {
        .name = has_line ? lp_format("%s:%" PRIu32, lp_path_name(spot->file), spot->line)
                         : lp_format("0x%" PRIx64, spot->pc)};
    char *where = lp_hot_place_where(&place, has_line ? LP_BY_LINE : LP_BY_PC);
    lp_text_add(keys, where);
    free(where);
    free(place.name);
}

/* Appends a line such as `where = ...`, unless no place is known. Returns how many it lists. */
static size_t add_places(lp_text *keys, const char *key, const lp_why *why,
                         const lp_finding *finding)
{
    size_t count = 0;
    for (size_t i = 0; i < finding->places.count; i++) {
        const lp_spot spot = lp_spot_of(why->code, finding->places.items[i]);
        if (!spot.text) continue;
        if (count++)
            lp_text_add(keys, ", ");
        else
            lp_text_printf(keys, "\n%s = ", key);
        add_selector(keys, &spot);
    }
    return count;
}

void lp_add_remedy_there(const lp_why *why, lp_finding *finding, lp_fixer by, const char *action,
                         const char *edit)
{
    lp_text keys = {0};
    lp_text_add(&keys, edit);
    const size_t lines = add_places(&keys, "where", why, finding);
    lp_add_remedy(finding, by, action, keys.bytes);
    finding->remedies.items[finding->remedies.count - 1].lines = lines;
    lp_text_free(&keys);
}

void lp_add_remedy_among(const lp_why *why, lp_finding *finding, lp_fixer by, const char *action,
                         const char *edit)
{
    lp_text keys = {0};
    lp_text_add(&keys, edit);
    add_places(&keys, "from", why, finding);
    lp_add_remedy_there(why, finding, by, action, keys.bytes);
    lp_text_free(&keys);
}

void lp_add_last_resort(lp_finding *finding, const char *action, const char *keys)
{
    lp_add_remedy(finding, LP_BY_EITHER, action, keys);
    finding->last_resort = finding->remedies.items[--finding->remedies.count];
}

void lp_finding_release(lp_finding *finding)
{
    for (size_t i = 0; i < finding->remedies.count; i++) {
        free(finding->remedies.items[i].scenario);
        free(finding->remedies.items[i].no_speedup);
    }
    free(finding->last_resort.scenario);
    free(finding->last_resort.no_speedup);
    free(finding->remedies.items);
    free(finding->places.items);
    free(finding->explanation);
    lp_chain_release(&finding->chain);
}

void lp_why_add_findings(lp_why *why, lp_causal_walk *walk)
{
    lp_add_stall_findings(why, walk);
    lp_add_penalty_findings(why, walk);
    lp_add_work_findings(why, walk);
    lp_settle_findings(why, false);
}
