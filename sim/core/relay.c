#include "sim/core/relay.h"
#include "base/alloc.h"
#include "mfir/schema/record.h"
#include "sim/guest/batch_message.h"
#include "sim/guest/mirror.h"

struct lp_relay {
    lp_mfir_writer *recording;
    lp_source *program;
    lp_recorder *recorder;
    lp_parcel header; /* The compiler may point into it. */
};

lp_relay *lp_relay_new(lp_mfir_writer *recording, lp_source *program)
{
    lp_relay *relay = LP_NEW(lp_relay);
    *relay = (lp_relay){.recording = recording, .program = program};
    return relay;
}

void lp_relay_free(lp_relay *relay)
{
    if (!relay) return;
    lp_recorder_free(relay->recorder);
    lp_parcel_free(&relay->header);
    free(relay);
}

static void parcel_header(lp_parcel *parcel, mtrace_header *header)
{
    LP_PARCEL_VALUE(parcel, *header);
    header->domain_text = lp_parcel_string(parcel, header->domain_text);
    mtrace_setting *settings =
        lp_parcel_array(parcel, header->settings, header->setting_count * sizeof *settings);
    for (size_t i = 0; i < header->setting_count; i++) {
        const char *key = lp_parcel_string(parcel, settings[i].key);
        if (parcel->next) settings[i].key = key;
    }
    header->settings = settings;
}

static lp_status send_header(void *context, const mtrace_header *header, lp_error *err)
{
    const lp_relay_sender *sender = context;
    lp_parcel parcel = {0};
    mtrace_header copy = *header;
    parcel_header(&parcel, &copy);
    return lp_channel_send_parcel(sender->parent, LP_MESSAGE_TRACE_HEADER, &parcel, err);
}

static lp_status send_events(void *context, const uint64_t *words, size_t count, lp_error *err)
{
    const lp_relay_sender *sender = context;
    return lp_channel_send(sender->parent, LP_MESSAGE_EVENTS, words, count * sizeof *words, err);
}

/* The parent ends the trace itself, once it has the guest's last facts. */
static lp_status send_nothing(void *context, uint64_t dropped_events, lp_error *err)
{
    (void)context, (void)dropped_events, (void)err;
    return LP_OK;
}

static lp_status send_flows(void *context, const lp_batch *batch, lp_error *err)
{
    const lp_relay_sender *sender = context;
    return lp_send_batch(sender->parent, batch, err);
}

static lp_status send_code(void *context, lp_error *err)
{
    const lp_relay_sender *sender = context;
    return lp_mirror_send_code(sender->guest, sender->parent, err);
}

lp_recorder lp_relay_recorder(lp_relay_sender *sender)
{
    return (lp_recorder){{send_header, send_events, send_nothing, sender}, send_flows, send_code};
}

static lp_status take_header(lp_relay *relay, const lp_message *message, lp_error *err)
{
    relay->program->facts.holds |= LP_HOLDS_WRONG_PATH;
    relay->recorder = lp_recorder_new(relay->recording, relay->program);
    const mtrace_sink *sink = &relay->recorder->events;
    relay->header = lp_parcel_to_unpack(message->bytes);
    mtrace_header header;
    parcel_header(&relay->header, &header);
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
    case LP_MESSAGE_TRACE_HEADER: return take_header(relay, message, err);
    case LP_MESSAGE_EVENTS: return take_events(relay, message, err);
    default: return take_flows(relay, message, err);
    }
}

lp_status lp_relay_finish(lp_relay *relay, lp_error *err)
{
    if (!relay->recorder) return LP_OK;
    return relay->recorder->events.end(relay->recorder->events.context, 0, err);
}
