/* mfir/import/o3pipeview_line.h: one line of O3PipeView output, as gem5 writes it or as other cores
 * do. Those pad their numbers, and BOOM starts each line with its instruction's sequence number:
 *
 *     O3PipeView:fetch:5000:0x00010430:0:17:addi a0, a0, 8
 *        17; O3PipeView:retire:    9000:store: 0 */
#ifndef LP_MFIR_IMPORT_O3PIPEVIEW_LINE_H
#define LP_MFIR_IMPORT_O3PIPEVIEW_LINE_H
#include "mfir/import/text/lines.h"

#define LP_O3_MARK "O3PipeView:"

typedef struct {
    const char *stage;
    bool is_keyed;
    uint64_t key;
    char *fields; /* What follows the stage's name. */
} lp_o3_line;

typedef struct {
    uint64_t tick, pc, micro_pc, sequence;
    const char *text;
} lp_o3_fetch;

/* False for any other line. It writes into the line. */
bool lp_o3_line_read(char *line, lp_o3_line *out);
/* The same and faster, but only for a line that starts as gem5's of that stage does. */
static inline bool lp_o3_line_is(char *line, const char *stage, lp_o3_line *out)
{
    if (!lp_take_text(&line, LP_O3_MARK) || !lp_take_text(&line, stage) ||
        !lp_take_char(&line, ':') || !lp_is_digit(*line))
        return false;
    *out = (lp_o3_line){.stage = stage, .fields = line};
    return true;
}

/* Each is false if a field is missing or is no number. `store_tick` is 0 when there is none. */
bool lp_o3_read_fetch(char *fields, lp_o3_fetch *out);
bool lp_o3_read_ticks(char *fields, uint64_t *tick, uint64_t *store_tick);
#endif
