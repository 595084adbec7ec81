#include "longpole/microtracer.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/suggest.h"
#include "tracer/queue.h"
#include "tracer/raw_file.h"
#include "tracer/registry.h"
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum { DEFAULT_QUEUE_BYTES = 2 << 20, MAX_QUEUE_BYTES = 1 << 30, RECENT_NAME_BITS = 8 };

mtrace *mtrace_default;

struct mtrace {
    uint64_t *block;
    size_t used_words, block_events;
    bool lossy, threads, midway, block_has_text, has_submitted;
    /* A call site passes the same address every time, which saves comparing names. */
    struct {
        const char *name;
        const lp_event_rules *rules;
    } recent[1 << RECENT_NAME_BITS];
    lp_map events_by_address, described;
    lp_domain *domain;
    lp_registries registries;
    lp_event_rules *rules; /* By event. */
    lp_record_queue *queue;
    mtrace_sink sink;
    lp_raw_file *file;
    uint64_t dropped;
    lp_status status; /* The simulator's first mistake. */
    lp_error error;
    pthread_mutex_t lock;
};

static void enter(mtrace *tracer)
{
    if (tracer->threads) pthread_mutex_lock(&tracer->lock);
}

static void leave(mtrace *tracer)
{
    if (tracer->threads) pthread_mutex_unlock(&tracer->lock);
}

static void submit_block(mtrace *tracer, bool wait)
{
    if (!lp_record_queue_submit(tracer->queue, tracer->used_words, wait)) {
        tracer->dropped += tracer->block_events;
        if (tracer->block_has_text) lp_map_free(&tracer->described);
    }
    tracer->block = lp_record_queue_block(tracer->queue);
    tracer->used_words = tracer->block_events = 0;
    tracer->block_has_text = false;
    tracer->has_submitted = true;
}

static uint64_t *room_for_record(mtrace *tracer, size_t parameters)
{
    if (tracer->used_words + LP_RECORD_PARAMETERS + parameters > LP_RAW_BLOCK_WORDS)
        submit_block(tracer, !tracer->lossy);
    return tracer->block + tracer->used_words;
}

static const lp_event_rules *find_event(mtrace *tracer, const char *name, uint64_t cycle)
{
    const uint64_t *known = lp_map_find(&tracer->events_by_address, (uintptr_t)name);
    if (known) return &tracer->rules[*known];
    const lp_domain *domain = tracer->domain;
    for (size_t i = 0; i < domain->events.count; i++)
        if (lp_same_name(domain->events.items[i].name, name)) {
            *lp_map_at(&tracer->events_by_address, (uintptr_t)name) = i;
            return &tracer->rules[i];
        }
    if (tracer->status != LP_OK) return NULL;
    lp_suggestion nearest = {.wanted = name};
    for (size_t i = 0; i < domain->events.count; i++)
        lp_suggest(&nearest, domain->events.items[i].name);
    tracer->status = lp_fail(&tracer->error, LP_BAD_USAGE,
                             "cycle %" PRIu64 ": event %s is not declared in the domain %s; add "
                             "[event %s], or did you mean %s?",
                             cycle, name, domain->name, name, nearest.name);
    return NULL;
}

static void report_dead_key(mtrace *tracer, const lp_event_rules *rules,
                            const struct lp_registry_step *step, const uint64_t *values)
{
    const lp_domain_event *event = &tracer->domain->events.items[rules->event];
    int key = step->action == LP_RULE_LINK ? step->linked_to : step->parameter;
    tracer->status = lp_fail(&tracer->error, LP_BAD_USAGE,
                             "cycle %" PRIu64 ": event %s: %s of %s 0x%" PRIx64
                             ", a key that was freed or never allocated",
                             values[0], event->name, lp_rule_words[step->action],
                             event->parameters[key].name, values[1 + key]);
}

static inline size_t recent_slot(const char *name)
{
    return lp_spread_bits((uintptr_t)name, RECENT_NAME_BITS);
}

static inline void copy_values(uint64_t *record, const uint64_t *values, size_t parameters)
{
    record[LP_RECORD_CYCLE] = values[0];
    for (size_t i = 0; i < parameters; i++) record[LP_RECORD_PARAMETERS + i] = values[1 + i];
}

static void add_record(mtrace *tracer, const char *name, const uint64_t *values, size_t parameters)
{
    size_t slot = recent_slot(name);
    if (tracer->recent[slot].name != name) {
        tracer->recent[slot].name = name;
        tracer->recent[slot].rules = find_event(tracer, name, values[0]);
    }
    const lp_event_rules *rules = tracer->recent[slot].rules;
    if (!rules) return;
    if (parameters != rules->parameter_count) {
        if (tracer->status == LP_OK)
            tracer->status = lp_fail(&tracer->error, LP_BAD_USAGE,
                                     "cycle %" PRIu64
                                     ": event %s has %zu parameters, but the domain declares %zu",
                                     values[0], name, parameters, rules->parameter_count);
        return;
    }
    uint64_t *record = room_for_record(tracer, parameters);
    copy_values(record, values, parameters);
    const struct lp_registry_step *failed =
        lp_registries_apply(&tracer->registries, rules, values + 1, record);
    if (failed) {
        if (tracer->status == LP_OK && !tracer->midway)
            report_dead_key(tracer, rules, failed, values);
        return;
    }
    tracer->used_words += LP_RECORD_PARAMETERS + parameters;
    tracer->block_events++;
}

/* The usual event, with no call. False if it needs anything more. */
static inline bool add_plain_record(mtrace *tracer, const char *name, const uint64_t *values,
                                    size_t parameters)
{
    size_t slot = recent_slot(name), end = tracer->used_words + LP_RECORD_PARAMETERS + parameters;
    const lp_event_rules *rules = tracer->recent[slot].rules;
    if (tracer->recent[slot].name != name || !rules || !rules->is_plain ||
        parameters != rules->parameter_count || end > LP_RAW_BLOCK_WORDS)
        return false;
    uint64_t *record = tracer->block + tracer->used_words;
    copy_values(record, values, parameters);
    if (!lp_registries_apply_plain(&tracer->registries, rules, values + 1, record)) return false;
    tracer->used_words = end;
    tracer->block_events++;
    return true;
}

__attribute__((noinline)) static void emit_any(mtrace *tracer, const char *event,
                                               const uint64_t *values, size_t parameters)
{
    enter(tracer);
    add_record(tracer, event, values, parameters);
    leave(tracer);
}

void mtrace_emit(mtrace *tracer, const char *event, const uint64_t *values, size_t count)
{
    if (tracer->threads || !add_plain_record(tracer, event, values, count - 1))
        emit_any(tracer, event, values, count - 1);
}

enum { RECORD_TEXT_BYTES = LP_RECORD_TEXT_WORDS * sizeof(uint64_t) - 1 };

static void add_text(mtrace *tracer, size_t kind, uint64_t subject, const char *text)
{
    size_t length = strnlen(text, RECORD_TEXT_BYTES), words = length / sizeof(uint64_t) + 1;
    uint64_t *record = room_for_record(tracer, words);
    memset(record, 0, (LP_RECORD_PARAMETERS + words) * sizeof *record);
    record[LP_RECORD_HEAD] = lp_record_head(kind, words, 0);
    record[LP_RECORD_CYCLE] = subject;
    memcpy(record + LP_RECORD_PARAMETERS, text, length);
    tracer->used_words += LP_RECORD_PARAMETERS + words;
}

void mtrace_describe(mtrace *tracer, uint64_t pc, const char *text)
{
    if (!tracer) return;
    enter(tracer);
    if (!lp_map_find(&tracer->described, pc)) {
        add_text(tracer, LP_RECORD_TEXT, pc, text);
        tracer->block_has_text = true;
        lp_map_at(&tracer->described, pc);
    }
    leave(tracer);
}

static void add_machine(mtrace *tracer, const char *text)
{
    const bool lossy = tracer->lossy;
    tracer->lossy = false;
    for (size_t left = strlen(text), length; left; text += length) {
        left -= length = LP_MIN(left, (size_t)RECORD_TEXT_BYTES);
        add_text(tracer, LP_RECORD_MACHINE, left, text);
    }
    if (tracer->used_words) submit_block(tracer, true);
    tracer->lossy = lossy;
}

void mtrace_describe_machine(mtrace *tracer, const char *text)
{
    if (!tracer) return;
    enter(tracer);
    if (!tracer->has_submitted && !tracer->block_events && strlen(text) <= LP_INI_MAX_BYTES)
        add_machine(tracer, text);
    else if (tracer->status == LP_OK)
        tracer->status = lp_fail(&tracer->error, LP_BAD_USAGE,
                                 "call mtrace_describe_machine once, before any event, and with at "
                                 "most %d MiB",
                                 (int)(LP_INI_MAX_BYTES >> 20));
    leave(tracer);
}

static void free_tracer(mtrace *tracer, bool keep_partial)
{
    lp_raw_file_free(tracer->file, keep_partial);
    if (tracer->domain) lp_registries_free(&tracer->registries, tracer->domain);
    lp_domain_free(tracer->domain);
    lp_map_free(&tracer->events_by_address);
    lp_map_free(&tracer->described);
    pthread_mutex_destroy(&tracer->lock);
    free(tracer->rules);
    free(tracer);
}

static lp_status start_tracer(mtrace *tracer, const mtrace_options *options, const char *text,
                              lp_error *err)
{
    lp_status status =
        lp_domain_parse(options->domain_path ? options->domain_path : "domain", text,
                        options->settings, options->setting_count, &tracer->domain, err);
    if (status != LP_OK) return status;
    tracer->registries = lp_registries_new(tracer->domain);
    tracer->rules = LP_NEW_ARRAY(lp_event_rules, tracer->domain->events.count);
    for (size_t i = 0; i < tracer->domain->events.count; i++)
        tracer->rules[i] = lp_registries_plan(&tracer->registries, tracer->domain, i);

    if (options->path && (status = lp_raw_file_open(options->path, &tracer->file, err)) != LP_OK)
        return status;
    tracer->sink = options->sink ? *options->sink : lp_raw_file_sink(tracer->file);
    mtrace_header header = {text, options->settings, options->setting_count};
    if ((status = tracer->sink.begin(tracer->sink.context, &header, err)) != LP_OK) return status;

    size_t queue_bytes = options->queue_bytes ? options->queue_bytes : DEFAULT_QUEUE_BYTES;
    status = lp_record_queue_new(queue_bytes, tracer->sink, &tracer->queue, err);
    if (status == LP_OK) tracer->block = lp_record_queue_block(tracer->queue);
    return status;
}

lp_status mtrace_open(const mtrace_options *options, mtrace **out, lp_error *err)
{
    if (!options->domain_path == !options->domain_text || !options->path == !options->sink)
        return lp_fail(err, LP_BAD_USAGE,
                       "mtrace_open needs one of domain_path and domain_text, and one of path and "
                       "sink");
    if (options->queue_bytes > MAX_QUEUE_BYTES)
        return lp_fail(err, LP_BAD_USAGE, "queue_bytes is out of range; use at most 1 GiB");
    char *loaded = NULL;
    lp_status status = LP_OK;
    if (options->domain_path)
        status = lp_read_file(options->domain_path, LP_INI_MAX_BYTES, &loaded, NULL, err);
    if (status != LP_OK) return status;

    mtrace *tracer = LP_NEW(mtrace);
    tracer->lossy = options->lossy;
    tracer->threads = options->threads;
    tracer->midway = options->midway;
    pthread_mutex_init(&tracer->lock, NULL);
    status = start_tracer(tracer, options, loaded ? loaded : options->domain_text, err);
    free(loaded);
    if (status == LP_OK)
        *out = tracer;
    else
        free_tracer(tracer, false);
    return status;
}

lp_status mtrace_status(mtrace *tracer, lp_error *err)
{
    enter(tracer);
    lp_status status = tracer->status;
    if (status != LP_OK) *err = tracer->error;
    leave(tracer);
    return status != LP_OK ? status : lp_record_queue_status(tracer->queue, err);
}

uint64_t mtrace_dropped(mtrace *tracer)
{
    enter(tracer);
    uint64_t dropped = tracer->dropped;
    leave(tracer);
    return dropped;
}

lp_status mtrace_close(mtrace *tracer, lp_error *err)
{
    if (!tracer) return LP_OK;
    if (tracer->used_words) submit_block(tracer, true);
    lp_status status = lp_record_queue_finish(tracer->queue, err);
    if (status == LP_OK && (status = tracer->status) != LP_OK) *err = tracer->error;
    if (status == LP_OK) status = tracer->sink.end(tracer->sink.context, tracer->dropped, err);
    const char *partial = lp_raw_file_partial_path(tracer->file);
    if (status != LP_OK && partial) {
        const lp_error cause = *err;
        lp_fail(err, status, "%s (what was written is in %s)", cause.message, partial);
    }
    free_tracer(tracer, true);
    return status;
}

void mtrace_abandon(mtrace *tracer)
{
    if (!tracer) return;
    lp_error ignored;
    lp_record_queue_finish(tracer->queue, &ignored);
    free_tracer(tracer, false);
}

lp_status mtrace_start(const mtrace_options *options, lp_error *err)
{
    if (mtrace_default) return lp_fail(err, LP_BAD_USAGE, "tracing has already been started");
    return mtrace_open(options, &mtrace_default, err);
}

lp_status mtrace_stop(lp_error *err)
{
    mtrace *tracer = mtrace_default;
    mtrace_default = NULL;
    return mtrace_close(tracer, err);
}
