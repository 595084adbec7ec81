/* Kanata logs (Konata's docs/kanata-log-format.md). Commands come in the order of time, so each
 * instruction is gathered in a window, and passed on when it is the oldest there. */
#include "base/hash.h"
#include "mfir/import/formats.h"
#include "mfir/import/kanata_labels.h"
#include "mfir/import/kanata_stages.h"
#include "mfir/import/text/lines.h"
#include "mfir/timed/stored.h"
#include <inttypes.h>
#include <xxhash.h>

enum { WINDOW = 1 << 14, MOST_LABEL_BYTES = 256, STAND_IN_REGISTERS = 255 };
enum { MAIN_LABEL, DETAIL_LABEL, STAGE_LABEL };

typedef struct {
    int64_t cycle;
    int stage;
    bool is_end;
} stage_change;

typedef struct {
    uint64_t id;
    int64_t flow; /* 0 for another thread's. */
    int64_t opened, closed;
    lp_step_fate fate;
    lp_kanata_details details;
    LP_ARRAY(int64_t) producers;
    lp_text label;
    LP_ARRAY(stage_change) changes;
} instruction;

typedef struct {
    lp_importer importer;
    lp_lines lines;
    lp_pipeline pipeline;
    lp_kanata_stages stages;
    lp_names functions;
    bool began, drained, depends_on_wake_ups;
    bool is_spaced; /* Its writer puts blanks where the format has tabs. */
    int64_t cycle, flow_count;
    int64_t latest_cycle; /* Of an I or an R. Some cores step back from it to date a stage. */
    int64_t add_cycles;   /* The least from issue to completion of an integer operation; or 0. */
    uint64_t thread;
    uint64_t oldest, count; /* The window holds the instructions from one to the other. */
    instruction window[WINDOW];
    lp_map stand_ins; /* By static instruction: the register that it is said to write. */
    lp_reg recent_results[WINDOW]; /* By flow. */
} kanata_importer;

static bool is_header(void *context, char *line)
{
    (void)context;
    uint64_t version;
    if (lp_starts_with(line, "Kanata\t")) return true;
    return lp_take_text(&line, "Kanata") && lp_take_blanks(&line) &&
           lp_take_decimal(&line, &version) && lp_take_end(&line);
}

static bool recognize(const uint8_t *prefix, size_t size)
{
    return memmem(prefix, size, "Kanata", strlen("Kanata")) &&
           lp_find_line(prefix, size, is_header, NULL);
}

/* Each unit may have a stage of its own, such as ALU and LSU, of which only one can be the issue.
 */
static void fill_from_like_stages(kanata_importer *self, const instruction *in, lp_timed_flow *row)
{
    for (size_t i = 0; i < in->changes.count; i++) {
        const stage_change *change = &in->changes.items[i];
        const lp_kanata_stage *stage = &self->stages.all.items[change->stage];
        if (change->is_end || stage->like != LP_AT_ISSUE || lp_present(row->at[LP_AT_ISSUE]))
            continue;
        /* The moment needs a name, which the stage that holds it has not given if it is yet to
         * come. */
        for (size_t holder = 0; holder < self->stages.all.count; holder++)
            if (self->stages.all.items[holder].moment == LP_AT_ISSUE)
                lp_kanata_stage_event(&self->stages.all.items[holder], false, &self->pipeline);
        row->at[LP_AT_ISSUE] = change->cycle;
    }
}

/* A replayed instruction's issue and completion are its last. Other repeats are mere events. */
static void find_times(kanata_importer *self, const instruction *in, lp_timed_flow *row)
{
    for (size_t i = 0; i < in->changes.count; i++) {
        stage_change change = in->changes.items[i];
        lp_kanata_stage *stage = &self->stages.all.items[change.stage];
        if (change.is_end && stage->only_marks) continue;
        const int64_t name = lp_kanata_stage_event(stage, change.is_end, &self->pipeline);
        if (!change.is_end && stage->moment != LP_AT_COUNT &&
            (!lp_present(row->at[stage->moment]) || stage->moment >= LP_AT_ISSUE)) {
            const int64_t earlier = row->at[stage->moment];
            row->at[stage->moment] = change.cycle;
            change.cycle = earlier;
        }
        if (lp_present(change.cycle))
            lp_pipeline_add_event(&self->pipeline, row->id, name, change.cycle,
                                  stage->lane && !stage->only_marks ? stage->lane : LP_ABSENT);
    }
    if (in->fate == LP_STEP_COMMITTED) fill_from_like_stages(self, in, row);
    const lp_moment last = in->fate == LP_STEP_SQUASHED ? LP_AT_SQUASH : LP_AT_COMMIT;
    row->at[last == LP_AT_SQUASH ? LP_AT_COMMIT : LP_AT_SQUASH] = LP_ABSENT;
    if (!lp_present(row->at[last])) row->at[last] = in->closed;
    row->start = lp_present(row->at[LP_AT_FETCH]) ? row->at[LP_AT_FETCH] : in->opened;
    row->end = in->closed;
    for (size_t i = 0; i < in->producers.count; i++)
        lp_pipeline_add_producer(&self->pipeline, row, in->producers.items[i]);
}

/* The models know dependences only as registers, so each static instruction is given one. */
static uint64_t read_wake_ups(kanata_importer *self, const instruction *in, uint64_t site,
                              lp_operation *operation)
{
    uint64_t *result = lp_map_at(&self->stand_ins, site);
    if (!*result) *result = 1 + self->stand_ins.count % STAND_IN_REGISTERS;
    self->recent_results[in->flow % WINDOW] = (lp_reg)*result;
    lp_registers_add(&operation->dests, (lp_reg)*result);
    /* The last wake-up is the one that it waited for. */
    for (size_t i = in->producers.count; i--;) {
        if (in->producers.items[i] >= in->flow) continue;
        const lp_reg source = self->recent_results[in->producers.items[i] % WINDOW];
        lp_registers_add(&operation->sources, source);
        if (source && !lp_registers_have(&operation->sources, source))
            lp_facts_warn(&self->importer.source.facts,
                          "%s: some instructions have more than %d producers, and the models "
                          "follow the last %d",
                          self->importer.stream->name, LP_MAX_LISTED_REGISTERS,
                          LP_MAX_LISTED_REGISTERS);
        site = lp_mix(site) + source;
    }
    return site;
}

/* The rest of a label may hold the values of one execution, so only its first word tells two
 * instructions at one PC apart. */
static uint32_t find_operation(kanata_importer *self, const instruction *in, const lp_step *step,
                               const char *text)
{
    lp_listing *listing = &self->pipeline.listing;
    const lp_kanata_details *details = &in->details;
    uint64_t key = XXH3_64bits_withSeed(text, step->pc ? strcspn(text, " \t") : strlen(text),
                                        lp_mix(step->pc) + step->micro_pc);
    lp_operation woken = {.op_class = LP_OP_INT_ALU};
    if (self->depends_on_wake_ups) key = read_wake_ups(self, in, key, &woken);
    key = lp_mix(key) + (details->op_class << 8 | details->branch);
    uint32_t number;
    if (lp_listing_knows(listing, key, &number)) return number;
    lp_operation operation = listing->dialect ? lp_read_operation(listing->dialect, text) : woken;
    if (details->has_class) lp_operation_set_class(&operation, details->op_class);
    if (details->branch) operation.branch = details->branch;
    return lp_listing_define(listing, key, &operation, text);
}

/* Of its last stage with that meaning. */
static int64_t cycle_at(const kanata_importer *self, const instruction *in, int moment)
{
    for (size_t i = in->changes.count; i--;) {
        const stage_change *change = &in->changes.items[i];
        if (!change->is_end && (int)self->stages.all.items[change->stage].moment == moment)
            return change->cycle;
    }
    return LP_ABSENT;
}

/* An add takes one cycle, so the rest of its time is in stages that a consumer need not wait for.
 */
static uint16_t load_to_use(kanata_importer *self, const instruction *in, const lp_step *step)
{
    const int op_class =
        self->pipeline.listing.operations.items[step->operation].operation.op_class;
    const int64_t issue = cycle_at(self, in, LP_AT_ISSUE),
                  complete = cycle_at(self, in, LP_AT_COMPLETE);
    if (in->fate != LP_STEP_COMMITTED || !lp_present(issue) || complete <= issue) return 0;
    if (op_class == LP_OP_INT_ALU && (!self->add_cycles || complete - issue < self->add_cycles))
        self->add_cycles = complete - issue;
    const int64_t cycles = complete - issue - LP_MAX(self->add_cycles - 1, 0);
    return op_class == LP_OP_LOAD && cycles > 0 ? (uint16_t)LP_MIN(cycles, UINT16_MAX) : 0;
}

static lp_status release_oldest(kanata_importer *self, lp_error *err)
{
    instruction *in = &self->window[self->oldest++ % WINDOW];
    if (!in->flow) return LP_OK;
    if (in->fate == LP_STEP_UNFINISHED && !self->drained)
        lp_facts_warn(&self->importer.source.facts,
                      "%s: some instructions have no R command within %d others, and are left open",
                      self->importer.stream->name, WINDOW);
    lp_step step = {.address = in->details.address,
                    .function = in->details.function,
                    .fate = in->fate,
                    .mispredicted = in->details.mispredicted};
    char no_label[] = "";
    const char *text = lp_kanata_read_heading(in->label.bytes ? in->label.bytes : no_label, &step);
    step.operation = find_operation(self, in, &step, text);
    step.access_cycles = load_to_use(self, in, &step);
    lp_timed_flow row = lp_pipeline_row(&self->pipeline);
    if (self->pipeline.timed) {
        find_times(self, in, &row);
    } else {
        row.start = in->opened;
        row.at[LP_AT_COMMIT] = in->closed;
    }
    return lp_pipeline_add(&self->pipeline, &step, &row, err);
}

/* Ids count up, and nearly always by one. NULL for one that is not in the window. */
static instruction *find(kanata_importer *self, uint64_t id)
{
    if (self->oldest == self->count) return NULL;
    const uint64_t back = self->window[(self->count - 1) % WINDOW].id - id;
    instruction *guess = &self->window[(self->count - 1 - back) % WINDOW];
    if (back < self->count - self->oldest && guess->id == id) return guess;
    for (uint64_t low = self->oldest, high = self->count; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        instruction *found = &self->window[middle % WINDOW];
        if (found->id == id) return found;
        if (found->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* Verilog's %d pads a number with blanks. */
static bool take_tab(char **at)
{
    if (!lp_take_char(at, '\t')) return false;
    while (**at == ' ') ++*at;
    return true;
}

static bool take_number(char **at, uint64_t *number)
{
    if (!lp_take_decimal(at, number)) return false;
    while (**at == ' ') ++*at;
    return !**at || **at == '\t';
}

static bool take_field(char **at, uint64_t *number)
{
    return take_tab(at) && take_number(at, number);
}

/* Kept for reuse, each place in the window would grow as large as the busiest instruction. */
static void forget(instruction *in)
{
    lp_text_free(&in->label);
    free(in->changes.items);
    free(in->producers.items);
}

/* Each command returns what is wrong with its line, or NULL. */

static const char *move_time(kanata_importer *self, char *at)
{
    const bool sets = lp_take_char(&at, '=');
    const bool has_field = take_tab(&at) || sets, negative = lp_take_char(&at, '-');
    uint64_t number;
    if (!has_field || !take_number(&at, &number)) return "C takes a number of cycles";
    const int64_t cycle =
        (sets ? 0 : self->cycle) + (negative ? -(int64_t)number : (int64_t)number);
    if (cycle <= -LP_MAX_CYCLE || cycle >= LP_MAX_CYCLE) return "the cycle is past 2^48";
    self->cycle = cycle;
    return NULL;
}

static const char *open_instruction(kanata_importer *self, uint64_t id, char *at)
{
    uint64_t thread = 0;
    if (!lp_take_char(&at, '\t')) return "I takes two ids and a thread";
    at = strchrnul(at, '\t');
    if (!take_field(&at, &thread)) return "I takes two ids and a thread";
    if (self->count && id <= self->window[(self->count - 1) % WINDOW].id)
        return "the ids of instructions must count up";
    if (!self->count) self->thread = thread;
    if (thread != self->thread)
        lp_facts_warn(&self->importer.source.facts, "%s: only thread %" PRIu64 " is read",
                      self->importer.stream->name, self->thread);
    instruction *added = &self->window[self->count++ % WINDOW];
    forget(added);
    *added = (instruction){.id = id,
                           .flow = thread == self->thread ? ++self->flow_count : 0,
                           .opened = self->cycle,
                           .closed = LP_ABSENT,
                           .fate = LP_STEP_UNFINISHED};
    return NULL;
}

static const char *add_label(kanata_importer *self, instruction *to, char *at)
{
    uint64_t type;
    if (!take_field(&at, &type)) return "L takes an id, a type and a text";
    lp_take_char(&at, '\t');
    if (type == MAIN_LABEL)
        lp_text_add_bytes(&to->label, at,
                          LP_MIN(strcspn(at, "\t"), MOST_LABEL_BYTES - to->label.length));
    else if (type == DETAIL_LABEL)
        lp_kanata_read_details(at, &self->functions, &to->details);
    else if (type == STAGE_LABEL && to->changes.count)
        lp_kanata_stage_label(&self->stages, to->changes.items[to->changes.count - 1].stage, at);
    return NULL;
}

/* An end says nothing when the next stage of its lane, or the whole instruction's end, is in the
 * same cycle. `lane` is absent for every lane. */
static void drop_implied_ends(const kanata_importer *self, instruction *in, int64_t lane)
{
    stage_change *changes = in->changes.items;
    for (size_t i = in->changes.count; i-- && changes[i].cycle == self->cycle;) {
        if (!changes[i].is_end ||
            (lp_present(lane) && self->stages.all.items[changes[i].stage].lane != lane))
            continue;
        for (size_t later = i + 1; later < in->changes.count; later++)
            changes[later - 1] = changes[later];
        in->changes.count--;
    }
}

static bool is_under_way(const kanata_importer *self, const instruction *in, int stage)
{
    const lp_kanata_stage *stages = self->stages.all.items;
    for (size_t i = in->changes.count; i-- && in->fate == LP_STEP_UNFINISHED;) {
        const stage_change *change = &in->changes.items[i];
        if (stages[change->stage].lane == stages[stage].lane)
            return change->stage == stage && !change->is_end;
    }
    return false;
}

static const char *change_stage(kanata_importer *self, instruction *in, bool is_end, char *at)
{
    const int stage = take_tab(&at) ? lp_kanata_stage_take(&self->stages, at) : LP_NO_STAGE;
    if (stage == LP_NO_STAGE) return "S and E take an id, a lane and one of at most 4,096 stages";
    if (is_end && !is_under_way(self, in, stage)) return NULL;
    if (!is_end) drop_implied_ends(self, in, self->stages.all.items[stage].lane);
    LP_PUSH(in->changes, (stage_change){self->cycle, stage, is_end});
    return NULL;
}

static const char *close_instruction(kanata_importer *self, instruction *in, char *at)
{
    uint64_t type;
    if (lp_take_char(&at, '\t')) at = strchrnul(at, '\t');
    if (!take_field(&at, &type) || type > 1)
        return "R takes two ids, and 0 to retire or 1 to flush";
    if (in->fate != LP_STEP_UNFINISHED) return NULL;
    drop_implied_ends(self, in, LP_ABSENT);
    in->closed = self->cycle;
    in->fate = type ? LP_STEP_SQUASHED : LP_STEP_COMMITTED;
    return NULL;
}

static const char *add_wake_up(kanata_importer *self, instruction *consumer, char *at)
{
    uint64_t id;
    if (!take_field(&at, &id)) return "W takes the ids of a consumer and a producer";
    const instruction *producer = find(self, id);
    if (producer && producer->flow) LP_PUSH(consumer->producers, producer->flow);
    return NULL;
}

static const char *obey(kanata_importer *self, char *line)
{
    const char command = *line++;
    uint64_t id;
    if (command == 'C') return move_time(self, line);
    if (!take_field(&line, &id)) return "an instruction's id should follow the command";
    if (command == 'I' || command == 'R') {
        if (self->count && self->cycle < self->latest_cycle)
            return "time has gone back since the last I or R command";
        self->latest_cycle = self->cycle;
    }
    if (command == 'I') return open_instruction(self, id, line);
    instruction *subject = find(self, id);
    if (!subject)
        return self->oldest && id < self->window[self->oldest % WINDOW].id
                   ? NULL
                   : "no I command has opened this instruction";
    switch (command) {
    case 'L': return add_label(self, subject, line);
    case 'S':
    case 'E': return change_stage(self, subject, command == 'E', line);
    case 'R': return close_instruction(self, subject, line);
    case 'W': return add_wake_up(self, subject, line);
    default: return "the commands are C, C=, I, L, S, E, R and W";
    }
}

static bool is_command(const char *line)
{
    return line[0] >= 'A' && line[0] <= 'Z' &&
           (line[1] == '\t' || (line[0] == 'C' && line[1] == '='));
}

/* Whether it is a whole C, I or R command with blanks for its tabs, which no other output would be.
 */
static bool is_spaced_command(const char *line)
{
    const char *fields = line + 1 + (line[0] == 'C' && line[1] == '=');
    return *line && strchr("CIR", *line) && *fields == ' ' && strpbrk(fields, "0123456789") &&
           !fields[strspn(fields, " \t0123456789")];
}

/* Each run of blanks between the fields starts with a tab. The last field may have blanks of its
 * own. */
static void put_tabs(char *line)
{
    enum { SEPARATORS = 3 };
    if (!*line) return;
    char *at = line + 1 + (line[0] == 'C' && line[1] == '=');
    if (!strchr("CILSERW", *line) || !lp_is_blank(*at) ||
        !strchr("-0123456789", at[strspn(at, " \t")]))
        return;
    for (int i = 0; i < SEPARATORS && *(at += strcspn(at, " \t")); i++) {
        const size_t length = strspn(at, " \t");
        memset(at, ' ', length);
        *at = '\t';
        at += length;
    }
}

static lp_status advance(kanata_importer *self, lp_error *err)
{
    if (self->count - self->oldest == WINDOW || (self->drained && self->oldest < self->count))
        return release_oldest(self, err);
    if (self->drained) return lp_pipeline_finish(&self->pipeline, err);
    char *line;
    lp_status status = lp_lines_next(&self->lines, &line, err);
    if (status != LP_OK) return status;
    if (!line) {
        lp_lines_finish(&self->lines);
        self->drained = true;
        return LP_OK;
    }
    self->began = self->began || is_header(NULL, line);
    if (self->is_spaced) put_tabs(line);
    const char *problem = self->began && is_command(line) ? obey(self, line) : NULL;
    return problem ? lp_lines_damaged(&self->lines, problem, err) : LP_OK;
}

static lp_status read_lines(lp_importer *importer, lp_error *err)
{
    lp_status status = LP_OK;
    while (status == LP_OK && lp_importer_wants_more(importer))
        status = advance((kanata_importer *)importer, err);
    return status;
}

typedef struct {
    kanata_importer *importer;
    lp_dialect_poll poll;
    lp_kanata_details details;
    bool has_header, has_pcs, has_wake_ups;
} survey;

static bool survey_line(void *context, char *line)
{
    survey *found = context;
    uint64_t id, type;
    char *at = line + 1;
    const bool heads = is_header(NULL, line);
    found->has_header |= heads;
    found->importer->is_spaced |=
        (heads && !strchr(line, '\t')) || (found->has_header && is_spaced_command(line));
    if (found->importer->is_spaced) put_tabs(line);
    if (!is_command(line) || !take_field(&at, &id)) return false;
    found->has_wake_ups |= *line == 'W';
    if (*line == 'S' && take_tab(&at)) lp_kanata_stage_take(&found->importer->stages, at);
    if (*line != 'L' || !take_field(&at, &type) || !lp_take_char(&at, '\t')) return true;
    lp_step step = {0};
    if (type == DETAIL_LABEL)
        lp_kanata_read_details(at, &found->importer->functions, &found->details);
    if (type == MAIN_LABEL) lp_dialect_vote(&found->poll, lp_kanata_read_heading(at, &step));
    found->has_pcs |= step.pc != 0;
    return true;
}

static void state_facts(kanata_importer *self, const survey *found, lp_source_facts *facts)
{
    const unsigned from_pcs =
        LP_HOLDS_PCS | LP_HOLDS_BRANCHES | LP_HOLDS_WRONG_PATH | LP_HOLDS_PREDICTIONS;
    facts->holds |= (found->has_pcs ? from_pcs : 0) |
                    (found->details.address ? LP_HOLDS_ADDRESSES : 0) |
                    (found->details.function ? LP_HOLDS_SYMBOLS : 0) |
                    (found->details.has_class ? LP_HOLDS_CLASSES : 0) |
                    (self->depends_on_wake_ups ? LP_HOLDS_REGISTERS : 0);
    if (self->depends_on_wake_ups)
        lp_facts_assume(facts, "dependences from the W commands: the trace lists no registers");
    else if (!self->pipeline.listing.dialect)
        lp_facts_assume(facts, LP_UNKNOWN_DIALECT);
    lp_pipeline_offer_load_latencies(&self->pipeline);
    lp_text stages = {0}, unknown = {0};
    bool has_issue = false;
    for (size_t i = 0; i < self->stages.all.count; i++) {
        const lp_kanata_stage *stage = &self->stages.all.items[i];
        has_issue |= stage->moment == LP_AT_ISSUE;
        if (stage->moment != LP_AT_COUNT)
            lp_text_printf(&stages, "%s is %s, ", stage->name, lp_moment_words[stage->moment]);
        else if (!stage->lane && stage->like == LP_AT_COUNT)
            lp_text_printf(&unknown, "%s%.20s", unknown.length ? ", " : "", stage->name);
    }
    lp_facts_assume(facts, "stages are known by their names: %sR is commit",
                    lp_text_string(&stages));
    if (!has_issue && unknown.length && !self->stages.stated && !found->details.has_class)
        lp_facts_warn(facts,
                      "%s: none of the stages %.100s is known to be the issue; name it, as in "
                      "--from kanata:NAME=issue",
                      self->importer.stream->name, unknown.bytes);
    lp_text_free(&stages);
    lp_text_free(&unknown);
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    kanata_importer *self = (kanata_importer *)importer;
    survey found = {.importer = self};
    self->stages.stated = importer->stream->stated_stages;
    lp_status status = lp_survey_lines(importer, survey_line, &found, err);
    if (status != LP_OK) return status;
    const lp_dialect *dialect = found.details.has_class ? NULL : lp_dialect_winner(&found.poll);
    self->lines.importer = importer;
    self->began = !found.has_header;
    self->depends_on_wake_ups = found.has_wake_ups && !dialect;
    self->pipeline.lists_producers = found.has_wake_ups;
    lp_pipeline_start(&self->pipeline, importer, dialect);
    state_facts(self, &found, &importer->source.facts);
    if (!self->pipeline.timed) return LP_OK;
    lp_pipeline_name_moment(&self->pipeline, LP_AT_COMMIT, LP_KANATA_RETIRE);
    lp_pipeline_name_moment(&self->pipeline, LP_AT_SQUASH, LP_KANATA_FLUSH);
    return LP_OK;
}

static void release(lp_importer *importer)
{
    kanata_importer *self = (kanata_importer *)importer;
    for (size_t i = 0; i < WINDOW; i++) forget(&self->window[i]);
    lp_pipeline_free(&self->pipeline);
    lp_kanata_stages_free(&self->stages);
    lp_names_free(&self->functions);
    lp_map_free(&self->stand_ins);
}

const lp_trace_format lp_kanata_format = {.name = "kanata",
                                          .title = "a Kanata log",
                                          .timed = true,
                                          .state_bytes = sizeof(kanata_importer),
                                          .recognize = recognize,
                                          .start = start,
                                          .read = read_lines,
                                          .release = release};
