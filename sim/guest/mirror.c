/* Both ends are the same build on the same machine, so structures are sent as they are. */
#include "sim/guest/mirror.h"
#include "base/text.h"
#include "sim/guest/state.h"
#include <string.h>

struct lp_mirror {
    lp_code *code;
    lp_source_facts *facts;
    lp_modules *modules;
};

static void put_string(lp_text *message, const char *string)
{
    lp_text_add_bytes(message, string, strlen(string) + 1);
}

static void put_names(lp_text *message, const lp_names *names)
{
    for (size_t i = 0; i < names->texts.count; i++) put_string(message, names->texts.items[i]);
}

static lp_status send(lp_channel *parent, uint32_t kind, lp_text *message, lp_error *err)
{
    lp_status status = lp_channel_send(parent, kind, message->bytes, message->length, err);
    lp_text_free(message);
    return status;
}

static lp_status send_perf_map(const lp_guest *guest, lp_channel *parent, lp_error *err)
{
    const char *path = guest->kernel.perf_map;
    return lp_channel_send(parent, LP_MESSAGE_PERF_MAP, path, strlen(path) + 1, err);
}

static lp_status send_stacks(lp_guest *guest, lp_channel *parent, lp_error *err)
{
    const size_t first = guest->mirrored_stacks, count = guest->code->stacks.count - first;
    if (!count) return LP_OK;
    guest->mirrored_stacks += (uint32_t)count;
    return lp_channel_send(parent, LP_MESSAGE_STACKS, guest->code->stacks.items + first,
                           count * sizeof(lp_stack), err);
}

static lp_status send_instructions(lp_guest *guest, lp_channel *parent, lp_error *err)
{
    lp_text message = {0};
    while (guest->mirrored_modules < guest->kernel.modules.count) {
        const lp_area *module = &guest->kernel.modules.items[guest->mirrored_modules++];
        lp_text_add_bytes(&message, module, sizeof *module);
        put_string(&message, module->path);
        lp_status status = send(parent, LP_MESSAGE_MODULE, &message, err);
        if (status != LP_OK) return status;
    }
    while (guest->mirrored_instructions < guest->code->count) {
        const lp_instruction *instruction = lp_code_at(guest->code, guest->mirrored_instructions++);
        lp_text_add_bytes(&message, instruction, sizeof *instruction);
        lp_text_add_bytes(&message, instruction->uops, instruction->uop_count * sizeof(lp_uop));
        put_string(&message, instruction->text);
    }
    return message.length ? send(parent, LP_MESSAGE_CODE, &message, err) : LP_OK;
}

lp_status lp_mirror_send_code(lp_guest *guest, lp_channel *parent, lp_error *err)
{
    const bool has_new_map = *guest->kernel.perf_map && !guest->mirrored_perf_map;
    guest->mirrored_perf_map |= has_new_map;
    lp_status status = has_new_map ? send_perf_map(guest, parent, err) : LP_OK;
    if (status == LP_OK) status = send_instructions(guest, parent, err);
    return status == LP_OK ? send_stacks(guest, parent, err) : status;
}

lp_status lp_mirror_send_facts(const lp_guest *guest, lp_channel *parent, lp_error *err)
{
    /* It may have been written only as the program ended. */
    lp_status status = *guest->kernel.perf_map ? send_perf_map(guest, parent, err) : LP_OK;
    if (status != LP_OK) return status;
    const lp_source_facts *facts = &guest->facts;
    lp_text message = {0};
    lp_text_add_bytes(&message, facts, sizeof *facts);
    for (size_t i = 0; i < facts->threads.count; i++)
        lp_text_add_bytes(&message, &facts->threads.items[i], sizeof(lp_thread_facts));
    put_names(&message, &facts->assumptions);
    put_names(&message, &facts->warnings);
    return send(parent, LP_MESSAGE_FACTS, &message, err);
}

lp_mirror *lp_mirror_new(lp_code *code, lp_source_facts *facts)
{
    lp_mirror *mirror = LP_NEW(lp_mirror);
    *mirror = (lp_mirror){code, facts, lp_modules_new()};
    lp_code_set_locator(code, lp_modules_locator(mirror->modules));
    return mirror;
}

void lp_mirror_free(lp_mirror *mirror)
{
    if (!mirror) return;
    lp_modules_free(mirror->modules);
    free(mirror);
}

static void take_bytes(const char **at, void *bytes, size_t size)
{
    memcpy(bytes, *at, size);
    *at += size;
}

static const char *take_string(const char **at)
{
    const char *string = *at;
    *at += strlen(string) + 1;
    return string;
}

static void take_module(lp_mirror *mirror, const char *at)
{
    lp_area module;
    take_bytes(&at, &module, sizeof module);
    lp_modules_map(mirror->modules, at, module.start, module.end - module.start, module.offset);
}

static void take_code(lp_mirror *mirror, const char *at, const char *end)
{
    while (at < end) {
        lp_instruction instruction;
        lp_uop uops[LP_MAX_UOPS];
        take_bytes(&at, &instruction, sizeof instruction);
        take_bytes(&at, uops, instruction.uop_count * sizeof *uops);
        instruction.uops = uops;
        instruction.text = take_string(&at);
        lp_code_add(mirror->code, &instruction);
    }
}

static void take_stacks(lp_mirror *mirror, const char *at, const char *end)
{
    while (at < end) {
        lp_stack stack;
        take_bytes(&at, &stack, sizeof stack);
        lp_code_add_stack(mirror->code, stack.outer, stack.call);
    }
}

static void take_names(const char **at, size_t count, lp_names *names)
{
    while (count--) lp_names_number(names, take_string(at));
}

/* What the parent has added to the facts stays. */
static void take_facts(lp_source_facts *facts, const char *at)
{
    lp_source_facts sent;
    take_bytes(&at, &sent, sizeof sent);
    memcpy(facts->format, sent.format, sizeof sent.format);
    memcpy(facts->isa, sent.isa, sizeof sent.isa);
    facts->holds |= sent.holds;
    facts->int_registers = sent.int_registers;
    facts->fp_registers = sent.fp_registers;
    facts->exited = sent.exited;
    facts->ran_on = sent.ran_on;
    facts->interrupted = sent.interrupted;
    facts->repeatable = sent.repeatable;
    facts->exit_status = sent.exit_status;
    facts->log_error = sent.log_error;
    LP_RESERVE(facts->threads, sent.threads.count);
    facts->threads.count = sent.threads.count;
    for (size_t i = 0; i < sent.threads.count; i++)
        take_bytes(&at, &facts->threads.items[i], sizeof(lp_thread_facts));
    take_names(&at, sent.assumptions.texts.count, &facts->assumptions);
    take_names(&at, sent.warnings.texts.count, &facts->warnings);
}

bool lp_mirror_take(lp_mirror *mirror, const lp_message *message)
{
    const char *bytes = message->bytes;
    switch (message->kind) {
    case LP_MESSAGE_MODULE: take_module(mirror, bytes); return true;
    case LP_MESSAGE_CODE: take_code(mirror, bytes, bytes + message->size); return true;
    case LP_MESSAGE_STACKS: take_stacks(mirror, bytes, bytes + message->size); return true;
    case LP_MESSAGE_PERF_MAP: lp_modules_use_perf_map(mirror->modules, bytes); return true;
    case LP_MESSAGE_FACTS: take_facts(mirror->facts, bytes); return true;
    default: return false;
    }
}
