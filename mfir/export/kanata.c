/* Kanata logs, for Konata. Time may never go back in one, so the lines of each window of flows wait
 * until no later flow can come before them. */
#include "mfir/export/export.h"
#include "mfir/export/walk.h"
#include "mfir/import/kanata_stages.h"
#include <inttypes.h>
#include <string.h>

enum { REMEMBERED_FLOWS = 1 << 14 };

/* Konata has room for two or three letters, and hangs its arrows on the stage called X. */
static const char *const short_names[LP_AT_COUNT] = {
    [LP_AT_PREDICT] = "Np", [LP_AT_LINE] = "Ln",       [LP_AT_FETCH] = "F",
    [LP_AT_DECODE] = "Dc",  [LP_AT_RENAME] = "Rn",     [LP_AT_DISPATCH] = "Ds",
    [LP_AT_ISSUE] = "X",    [LP_AT_TRANSLATED] = "Tl", [LP_AT_COMPLETE] = "Wb",
    [LP_AT_COMMIT] = "Rt",  [LP_AT_SQUASH] = "Sq"};

typedef struct {
    int64_t cycle;
    uint64_t order;
    char *text;
} waiting_lines;

typedef struct {
    lp_walk walk;
    FILE *file;
    bool from_kanata;  /* Its events are stages already. */
    bool *is_labelled; /* By event name. */
    int64_t now, last_opened, first_flow;
    uint64_t order, next_id, retired, micro_op;
    size_t next_event, next_edge;
    lp_text text;
    LP_ARRAY(waiting_lines) waiting;
    LP_ARRAY(int64_t) openings; /* By flow of the window. */
    uint64_t ids[REMEMBERED_FLOWS];
} exporter;

static void post(exporter *self, int64_t cycle)
{
    LP_PUSH(self->waiting, (waiting_lines){LP_MAX(cycle, self->last_opened), self->order++,
                                           lp_strdup(self->text.bytes)});
    lp_text_clear(&self->text);
}

static int by_time(const void *a, const void *b)
{
    const waiting_lines *left = a, *right = b;
    if (left->cycle != right->cycle) return left->cycle < right->cycle ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

static void write_until(exporter *self, int64_t cycle)
{
    if (!self->waiting.count) return;
    waiting_lines *lines = self->waiting.items;
    qsort(lines, self->waiting.count, sizeof *lines, by_time);
    size_t done = 0;
    for (; done < self->waiting.count && lines[done].cycle < cycle; done++) {
        if (!lp_present(self->now))
            fprintf(self->file, "C=\t%" PRId64 "\n", lines[done].cycle);
        else if (lines[done].cycle > self->now)
            fprintf(self->file, "C\t%" PRId64 "\n", lines[done].cycle - self->now);
        self->now = lines[done].cycle;
        fputs(lines[done].text, self->file);
        free(lines[done].text);
    }
    self->waiting.count -= done;
    memmove(lines, lines + done, self->waiting.count * sizeof *lines);
}

static void add_labels(exporter *self, const lp_timed_flow *flow, uint64_t id)
{
    lp_text *text = &self->text;
    const lp_instruction *instruction = lp_walk_instruction(&self->walk, flow);
    const char *function = lp_walk_function(&self->walk, flow);
    const char *class_name = lp_present(flow->op_class) ? lp_op_class_name(flow->op_class) : NULL;
    if (!instruction) return;
    const bool is_first =
        flow->kind == LP_KIND_INSTRUCTION && !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
    self->micro_op = is_first ? 0 : self->micro_op + 1;
    lp_text_printf(text, "L\t%" PRIu64 "\t0\t", id);
    if (instruction->pc) lp_text_printf(text, "%08" PRIx64, instruction->pc);
    if (instruction->pc && !is_first) lp_text_printf(text, ".%" PRIu64, self->micro_op);
    if (instruction->pc) lp_text_add(text, ": ");
    lp_text_add_terminal(text, is_first || !class_name ? instruction->text : class_name);
    lp_text_add(text, "\n");
    if (!class_name && !function) return;
    lp_text_printf(text, "L\t%" PRIu64 "\t1\t", id);
    if (class_name) lp_text_printf(text, "class=%s\\n", class_name);
    if (function) {
        lp_text_add(text, "function=");
        lp_text_add_terminal(text, function);
        lp_text_add(text, "\\n");
    }
    if (instruction->branch && flow->op_class == LP_OP_BRANCH)
        lp_text_printf(text, "branch=%s\\n", lp_branch_kind_name(instruction->branch));
    if ((flow->marks & (LP_MARK_MISPREDICTED | LP_MARK_WRONG_PATH)) == LP_MARK_MISPREDICTED)
        lp_text_add(text, "mispredicted\\n");
    if (lp_present(flow->address))
        lp_text_printf(text, "address=0x%" PRIx64 "\\n", (uint64_t)flow->address);
    lp_text_add(text, "\n");
}

static void add_change(exporter *self, char command, uint64_t id, int64_t lane, const char *stage)
{
    lp_text_printf(&self->text, "%c\t%" PRIu64 "\t%" PRId64 "\t", command, id, lane);
    lp_text_add_terminal(&self->text, stage);
    lp_text_add(&self->text, "\n");
}

/* Says once what a stage stands for, as mfir/import/kanata_stages.h reads it. */
static void add_meaning(exporter *self, uint64_t id, const lp_timed_event *event, lp_moment moment)
{
    if (self->is_labelled[event->name]) return;
    self->is_labelled[event->name] = true;
    lp_text_printf(&self->text, "L\t%" PRIu64 "\t2\t", id);
    if (moment != LP_AT_COUNT) lp_text_printf(&self->text, "moment=%s ", lp_moment_words[moment]);
    lp_text_add(&self->text, "event=");
    lp_text_add_terminal(&self->text, lp_timed_event_name(self->walk.timed, event->name));
    lp_text_add(&self->text, "\n");
}

static void post_stage_again(exporter *self, uint64_t id, const lp_timed_event *event,
                             const char *name)
{
    char *stage = lp_strdup(name);
    const bool ends = lp_ends_with(name, LP_KANATA_END);
    if (ends) stage[strlen(name) - strlen(LP_KANATA_END)] = '\0';
    add_change(self, ends ? 'E' : 'S', id, lp_present(event->values[0]) ? event->values[0] : 0,
               stage);
    post(self, event->cycle);
    free(stage);
}

/* Moments are the pipeline's stages, and any other event is a mark of one cycle above them. */
static void post_event(exporter *self, uint64_t id, const lp_timed_event *event, int64_t end)
{
    const char *name = lp_timed_event_name(self->walk.timed, event->name);
    const lp_moment moment = lp_walk_moment(&self->walk, event->name);
    const bool is_moment = moment != LP_AT_COUNT;
    const char *said_by_end = moment == LP_AT_COMMIT   ? LP_KANATA_RETIRE
                              : moment == LP_AT_SQUASH ? LP_KANATA_FLUSH
                                                       : "";
    if (event->cycle == end && strcmp(name, said_by_end) == 0) return;
    if (self->from_kanata && !is_moment) {
        post_stage_again(self, id, event, name);
        return;
    }
    add_change(self, 'S', id, !is_moment,
               is_moment && strlen(name) > 3 ? short_names[moment] : name);
    add_meaning(self, id, event, moment);
    post(self, event->cycle);
    if (is_moment || (lp_present(end) && event->cycle >= end)) return;
    add_change(self, 'E', id, 1, name);
    post(self, event->cycle + 1);
}

static void post_wake_ups(exporter *self, const lp_timed_flow *flow, uint64_t id)
{
    const lp_timed_window *window = &self->walk.window;
    for (; self->next_edge < window->edges.count &&
           window->edges.items[self->next_edge].target <= flow->id;
         self->next_edge++) {
        const lp_timed_edge *edge = &window->edges.items[self->next_edge];
        if (edge->target != flow->id || edge->kind != LP_LINK_DEPENDENCE ||
            edge->source < self->first_flow || edge->source >= flow->id ||
            flow->id - edge->source >= REMEMBERED_FLOWS)
            continue;
        lp_text_printf(&self->text, "W\t%" PRIu64 "\t%" PRIu64 "\t0\n", id,
                       self->ids[edge->source % REMEMBERED_FLOWS]);
        post(self, LP_MAX(flow->start, flow->at[LP_AT_ISSUE]));
    }
}

static void post_flow(exporter *self, const lp_timed_flow *flow, int64_t opened)
{
    const lp_flow_events events = lp_walk_events(&self->walk, flow->id, &self->next_event);
    const uint64_t id = self->ids[flow->id % REMEMBERED_FLOWS] = self->next_id++;
    const bool squashed = lp_present(flow->at[LP_AT_SQUASH]);
    int64_t end = LP_MAX(flow->at[LP_AT_COMMIT], flow->at[LP_AT_SQUASH]);
    if (lp_present(end)) end = LP_MAX(end, flow->end);
    if (lp_present(end) && events.count) end = LP_MAX(end, events.items[events.count - 1].cycle);

    self->last_opened = LP_MAX(self->last_opened, opened);
    lp_text_printf(&self->text, "I\t%" PRIu64 "\t%" PRId64 "\t0\n", id, flow->id);
    add_labels(self, flow, id);
    post(self, opened);
    for (size_t i = 0; i < events.count; i++) post_event(self, id, &events.items[i], end);
    post_wake_ups(self, flow, id);
    if (!lp_present(end)) return;
    lp_text_printf(&self->text, "R\t%" PRIu64 "\t%" PRIu64 "\t%d\n", id, self->retired, squashed);
    post(self, end);
    self->retired += !squashed;
}

/* Instructions must open in their order, so each does by the first event of any later one. */
static void find_openings(exporter *self)
{
    const lp_timed_window *window = &self->walk.window;
    LP_RESERVE(self->openings, window->flows.count + 1);
    int64_t *openings = self->openings.items;
    size_t cursor = 0;
    for (size_t i = 0; i < window->flows.count; i++) {
        const lp_timed_flow *flow = &window->flows.items[i];
        const lp_flow_events events = lp_walk_events(&self->walk, flow->id, &cursor);
        openings[i] =
            flow->kind <= LP_KIND_MICRO_OP && lp_present(flow->start) ? flow->start : INT64_MAX;
        if (flow->kind <= LP_KIND_MICRO_OP && events.count)
            openings[i] = LP_MIN(openings[i], events.items[0].cycle);
    }
    openings[window->flows.count] = INT64_MAX;
    for (size_t i = window->flows.count; i--;) openings[i] = LP_MIN(openings[i], openings[i + 1]);
}

static void post_window(exporter *self)
{
    const lp_timed_window *window = &self->walk.window;
    find_openings(self);
    self->next_event = self->next_edge = 0;
    for (size_t i = 0; i < window->flows.count; i++)
        if (window->flows.items[i].kind <= LP_KIND_MICRO_OP && self->openings.items[i] != INT64_MAX)
            post_flow(self, &window->flows.items[i], self->openings.items[i]);
    write_until(self, self->last_opened);
}

static lp_status write_all(exporter *self, lp_output *output, lp_error *err)
{
    self->file = lp_output_file(output);
    self->from_kanata = strcmp(self->walk.facts->domain, "kanata") == 0;
    self->is_labelled = LP_NEW_ARRAY(bool, self->walk.facts->event_name_count);
    self->now = self->last_opened = LP_ABSENT;
    self->first_flow = self->walk.ids.min;
    fputs("Kanata\t0004\n", self->file);
    lp_status status;
    while ((status = lp_walk_next(&self->walk, LP_WINDOW_EVENTS | LP_WINDOW_EDGES, err)) == LP_OK &&
           self->walk.window.flows.count && (status = lp_output_check(output, err)) == LP_OK)
        post_window(self);
    write_until(self, INT64_MAX);
    return status;
}

lp_status lp_write_kanata(lp_mfir_file *file, const lp_region *region, lp_output *output,
                          lp_error *err)
{
    exporter *self = LP_NEW(exporter);
    lp_status status = lp_walk_open(file, region, &self->walk, err);
    if (status == LP_OK) status = write_all(self, output, err);
    lp_walk_close(&self->walk);
    lp_text_free(&self->text);
    free(self->waiting.items);
    free(self->openings.items);
    free(self->is_labelled);
    free(self);
    return status;
}
