#include "sim/core/relay.h"
#include "base/alloc.h"
#include "mfir/schema/record.h"
#include "sim/guest/batch_message.h"
#include "sim/guest/mirror.h"
#include <assert.h>
#include <pthread.h>
#include <string.h>

enum { MAX_SETTINGS = 16 };

/* Its texts are constants of this program, so they are at the same addresses in both processes. */
typedef struct {
    const char *domain_text;
    mtrace_setting settings[MAX_SETTINGS];
    size_t setting_count;
} header_message;

struct lp_relay {
    lp_guest *guest;
    lp_channel *parent;
    pthread_mutex_t lock; /* The simulator and the trace writer share the channel. */

    lp_mfir_writer *recording;
    lp_source *program;
    lp_recorder *recorder;
};

lp_relay *lp_relay_new(lp_mfir_writer *recording, lp_source *program)
{
    lp_relay *relay = LP_NEW(lp_relay);
    *relay =
        (lp_relay){.lock = PTHREAD_MUTEX_INITIALIZER, .recording = recording, .program = program};
    return relay;
}

void lp_relay_free(lp_relay *relay)
{
    if (!relay) return;
    lp_recorder_free(relay->recorder);
    free(relay);
}

lp_status lp_relay_send(lp_relay *relay, uint32_t kind, const void *bytes, size_t size,
                        lp_error *err)
{
    pthread_mutex_lock(&relay->lock);
    lp_status status = lp_channel_send(relay->parent, kind, bytes, size, err);
    pthread_mutex_unlock(&relay->lock);
    return status;
}

static lp_status send_header(void *context, const mtrace_header *header, lp_error *err)
{
    assert(header->setting_count <= MAX_SETTINGS);
    header_message message = {header->domain_text, .setting_count = header->setting_count};
    memcpy(message.settings, header->settings, header->setting_count * sizeof *header->settings);
    return lp_relay_send(context, LP_MESSAGE_TRACE_HEADER, &message, sizeof message, err);
}

static lp_status send_events(void *context, const uint64_t *words, size_t count, lp_error *err)
{
    return lp_relay_send(context, LP_MESSAGE_EVENTS, words, count * sizeof *words, err);
}

/* The parent ends the trace itself, once it has the guest's last facts. */
static lp_status send_nothing(void *context, uint64_t dropped_events, lp_error *err)
{
    (void)context, (void)dropped_events, (void)err;
    return LP_OK;
}

static lp_status send_flows(void *context, const lp_batch *batch, lp_error *err)
{
    lp_relay *relay = context;
    pthread_mutex_lock(&relay->lock);
    lp_status status = lp_send_batch(relay->parent, batch, err);
    pthread_mutex_unlock(&relay->lock);
    return status;
}

static lp_status send_code(void *context, lp_error *err)
{
    lp_relay *relay = context;
    pthread_mutex_lock(&relay->lock);
    lp_status status = lp_mirror_send_code(relay->guest, relay->parent, err);
    pthread_mutex_unlock(&relay->lock);
    return status;
}

lp_recorder lp_relay_connect(lp_relay *relay, lp_guest *guest, lp_channel *parent)
{
    relay->guest = guest;
    relay->parent = parent;
    return (lp_recorder){{send_header, send_events, send_nothing, relay}, send_flows, send_code};
}

static lp_status take_header(lp_relay *relay, const header_message *message, lp_error *err)
{
    relay->program->facts.holds |= LP_HOLDS_WRONG_PATH;
    relay->recorder = lp_recorder_new(relay->recording, relay->program);
    const mtrace_sink *sink = &relay->recorder->events;
    mtrace_header header = {message->domain_text, message->settings, message->setting_count};
    return sink->begin(sink->context, &header, err);
}

static lp_status take_events(lp_relay *relay, const lp_message *message, lp_error *err)
{
    const mtrace_sink *sink = &relay->recorder->events;
    return sink->records(sink->context, message->bytes, message->size / sizeof(uint64_t), err);
}

static lp_status take_flows(lp_relay *relay, const lp_message *message, lp_error *err)
{
    lp_batch batch = lp_flows_of_message(message);
    return relay->recorder->add_flows(relay->recorder->events.context, &batch, err);
}

lp_status lp_relay_take(lp_relay *relay, const lp_message *message, lp_error *err)
{
    switch (message->kind) {
    case LP_MESSAGE_TRACE_HEADER: return take_header(relay, message->bytes, err);
    case LP_MESSAGE_EVENTS: return take_events(relay, message, err);
    default: return take_flows(relay, message, err);
    }
}

lp_status lp_relay_finish(lp_relay *relay, lp_error *err)
{
    if (!relay->recorder) return LP_OK;
    return relay->recorder->events.end(relay->recorder->events.context, 0, err);
}
