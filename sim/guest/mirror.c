/* Both ends are the same build on the same machine, so structures are sent as they are. */
#include "sim/guest/mirror.h"
#include "base/text.h"
#include "sim/guest/state.h"
#include "sim/sample/packing.h"
#include <string.h>

struct lp_mirror {
    lp_code *code;
    lp_source_facts *facts;
    lp_modules *modules;
};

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
        lp_text_add_bytes(&message, module->path, strlen(module->path) + 1);
        lp_status status = send(parent, LP_MESSAGE_MODULE, &message, err);
        if (status != LP_OK) return status;
    }
    const lp_address_ranges *huge = &guest->facts.huge_pages;
    while (guest->mirrored_huge_pages < huge->count) {
        const lp_address_range *range = &huge->items[guest->mirrored_huge_pages++];
        lp_status status =
            lp_channel_send(parent, LP_MESSAGE_HUGE_PAGES, range, sizeof *range, err);
        if (status != LP_OK) return status;
    }
    while (guest->mirrored_instructions < guest->code->count)
        lp_pack_instruction(lp_code_at(guest->code, guest->mirrored_instructions++), &message);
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
    lp_text message = {0};
    lp_pack_facts(&guest->facts, &message);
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

static void take_module(lp_mirror *mirror, const lp_area *module)
{
    lp_modules_map(mirror->modules, (const char *)(module + 1), module->start,
                   module->end - module->start, module->offset);
}

static void take_code(lp_mirror *mirror, const char *at, const char *end)
{
    while (at < end) at = lp_unpack_instruction(at, mirror->code);
}

static void take_stacks(lp_mirror *mirror, const lp_stack *stacks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lp_code_add_stack(mirror->code, stacks[i].outer, stacks[i].call);
}

bool lp_mirror_take(lp_mirror *mirror, const lp_message *message)
{
    const char *bytes = message->bytes;
    switch (message->kind) {
    case LP_MESSAGE_MODULE: take_module(mirror, message->bytes); return true;
    case LP_MESSAGE_CODE: take_code(mirror, bytes, bytes + message->size); return true;
    case LP_MESSAGE_STACKS:
        take_stacks(mirror, message->bytes, message->size / sizeof(lp_stack));
        return true;
    case LP_MESSAGE_PERF_MAP: lp_modules_use_perf_map(mirror->modules, bytes); return true;
    case LP_MESSAGE_HUGE_PAGES:
        LP_PUSH(mirror->facts->huge_pages, *(const lp_address_range *)message->bytes);
        return true;
    case LP_MESSAGE_FACTS: lp_unpack_facts(bytes, mirror->facts); return true;
    default: return false;
    }
}
