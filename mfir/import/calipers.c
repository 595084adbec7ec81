/* Calipers' RISC-V traces (its src/trace/riscv_stream.cpp), with their recorded costs. */
#include "mfir/import/formats.h"
#include "mfir/import/text/lines.h"
#include "mfir/import/text/listing.h"

enum { TICKS_PER_CYCLE = 500, UNRECORDED_ACCESS_CYCLES = 1 };
/* The lines that may follow an instruction's. */
enum { FETCH = 1 << 0, PREDICTION = 1 << 1, ACCESS = 1 << 2 };

typedef struct {
    lp_importer importer;
    lp_lines lines;
    lp_listing listing;
    unsigned kinds; /* Of the lines that this file has. */
    bool open;
    lp_step step;
    unsigned owed; /* The lines that the open instruction has yet to get. */
} calipers_importer;

static bool recognize(const uint8_t *prefix, size_t size)
{
    return lp_some_line_starts(prefix, size, "@I 0x");
}

static lp_status close_instruction(calipers_importer *self, lp_error *err)
{
    if (!self->open) return LP_OK;
    self->open = false;
    if (self->owed & (FETCH | PREDICTION))
        return lp_lines_damaged(&self->lines,
                                self->owed & FETCH ? "the instruction before this line has no @F"
                                                   : "the instruction before this line has no @B",
                                err);
    if (self->owed)
        lp_facts_warn(&self->importer.source.facts,
                      "%s: some loads or stores have no @M line, and take 1 cycle",
                      self->importer.stream->name);
    return lp_listing_add(&self->listing, &self->step, err);
}

static lp_status open_instruction(calipers_importer *self, char *at, lp_error *err)
{
    lp_status status = close_instruction(self, err);
    if (status != LP_OK) return status;
    lp_step *step = &self->step;
    *step = (lp_step){.access_cycles = UNRECORDED_ACCESS_CYCLES};
    if (!lp_take_hex(&at, &step->pc) || !lp_take_blanks(&at) || !*at)
        return lp_lines_damaged(&self->lines, "@I needs a PC in hexadecimal and a mnemonic", err);
    char *end = strchrnul(at, '@'), *address = end;
    if (*end && !(lp_take_text(&address, "@A") && lp_take_blanks(&address) &&
                  lp_take_hex(&address, &step->address) && lp_take_end(&address)))
        return lp_lines_damaged(&self->lines, "@A needs an address in hexadecimal", err);
    self->owed = self->kinds & (*end ? ~0U : ~(unsigned)ACCESS);
    self->open = true;
    lp_end_text(at, end);
    step->operation = lp_listing_read(&self->listing, at);
    return LP_OK;
}

static unsigned kind_of(char letter)
{
    return letter == 'F' ? FETCH : letter == 'B' ? PREDICTION : letter == 'M' ? ACCESS : 0;
}

static lp_status read_line(calipers_importer *self, char *line, lp_error *err)
{
    if (line[0] != '@') return LP_OK;
    if (!line[1] || !lp_is_blank(line[2]))
        return lp_lines_damaged(&self->lines, "a line starts with @I, @F, @B or @M", err);
    const unsigned kind = kind_of(line[1]);
    char *at = line + 2;
    uint64_t number;
    lp_take_blanks(&at);
    if (line[1] == 'I') return open_instruction(self, at, err);
    if (!kind) return lp_lines_damaged(&self->lines, "a line starts with @I, @F, @B or @M", err);
    if (!lp_take_decimal(&at, &number) || !lp_take_end(&at) || (kind == PREDICTION && number > 1))
        return lp_lines_damaged(&self->lines, "@F and @M take ticks, and @B takes 0 or 1", err);
    if (kind != ACCESS && self->open && self->kinds & ~self->owed & kind)
        return lp_lines_damaged(&self->lines, "no @I line comes before this one", err);
    const uint16_t cycles = (uint16_t)LP_MIN(number / TICKS_PER_CYCLE, UINT16_MAX);
    if (kind == FETCH) self->step.fetch_cycles = cycles;
    if (kind == PREDICTION) self->step.mispredicted = !number;
    if (kind == ACCESS) self->step.access_cycles = cycles;
    self->owed &= ~kind;
    return LP_OK;
}

static lp_status finish(calipers_importer *self, lp_error *err)
{
    if (self->open && self->owed) {
        lp_lines_cut_short(&self->lines);
        self->open = false;
    }
    lp_lines_finish(&self->lines);
    lp_status status = close_instruction(self, err);
    return status == LP_OK ? lp_listing_finish(&self->listing, err) : status;
}

static lp_status read_lines(lp_importer *importer, lp_error *err)
{
    calipers_importer *self = (calipers_importer *)importer;
    lp_status status = LP_OK;
    for (char *line; status == LP_OK && lp_importer_wants_more(importer);)
        if ((status = lp_lines_next(&self->lines, &line, err)) == LP_OK)
            status = line ? read_line(self, line, err) : finish(self, err);
    return status;
}

static bool note_kind(void *kinds, char *line)
{
    if (line[0] == '@') *(unsigned *)kinds |= kind_of(line[1]);
    return line[0] == '@';
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    calipers_importer *self = (calipers_importer *)importer;
    lp_source_facts *facts = &importer->source.facts;
    self->lines.importer = importer;
    self->listing.lengths_are_sure = true;
    lp_status status = lp_survey_lines(importer, note_kind, &self->kinds, err);
    if (status != LP_OK) return status;
    importer->batch.columns = (self->kinds & FETCH ? LP_COLUMN_FETCH_CYCLES : 0) |
                              (self->kinds & ACCESS ? LP_COLUMN_ACCESS_CYCLES : 0);
    facts->holds = importer->batch.columns | LP_HOLDS_PCS | LP_HOLDS_ADDRESSES | LP_HOLDS_BRANCHES |
                   (self->kinds & PREDICTION ? LP_HOLDS_PREDICTIONS : 0);
    lp_listing_start(&self->listing, importer, &lp_riscv_dialect);
    lp_facts_assume(facts, "no branch outcomes: they follow from the next PC");
    if (self->kinds)
        lp_facts_assume(facts, "500 ticks make a cycle; the recorded costs count where l1i.model, "
                               "l1d.model or branch.predictor is `recorded`");
    return LP_OK;
}

static void release(lp_importer *importer)
{
    lp_listing_free(&((calipers_importer *)importer)->listing);
}

const lp_trace_format lp_calipers_format = {.name = "calipers",
                                            .title = "a Calipers trace",
                                            .state_bytes = sizeof(calipers_importer),
                                            .recognize = recognize,
                                            .start = start,
                                            .read = read_lines,
                                            .release = release};
