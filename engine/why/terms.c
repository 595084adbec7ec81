/* The words for symptoms, findings and places. */
#include "base/file.h"
#include "base/function_name.h"
#include "engine/why/why.h"
#include <inttypes.h>

const lp_term lp_seen_terms[] = {LP_SYMPTOMS(LP_AS_TERM)};
const lp_term lp_finding_terms[] = {LP_FINDING_KINDS(LP_AS_TERM)};
const lp_term lp_fixer_terms[] = {{"programmer", "A programmer can"},
                                  {"architect", "An architect can"},
                                  {"either", "No one fix gains, but one can"}};

lp_spot lp_spot_of(const lp_code *code, int64_t instruction)
{
    if (!lp_present(instruction)) return (lp_spot){0};
    const lp_instruction *found = lp_code_at(code, (uint32_t)instruction);
    const lp_place *place = lp_code_place(code, (uint32_t)instruction);
    lp_frame frame = place->frame_count ? place->frames[0] : (lp_frame){0};
    return (lp_spot){found->pc, found->text, frame.function, frame.file, frame.line};
}

char *lp_spot_text(const lp_spot *spot)
{
    if (!spot->text) return lp_strdup("an unknown place");
    if (!spot->function) return lp_format("0x%" PRIx64, spot->pc);
    char *function = lp_function_plain_name(spot->function);
    char *text = spot->file && spot->line ? lp_format("%s (%s:%" PRIu32 ")", function,
                                                      lp_path_name(spot->file), spot->line)
                                          : lp_format("%s (0x%" PRIx64 ")", function, spot->pc);
    free(function);
    return text;
}
