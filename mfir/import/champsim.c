/* ChampSim traces, in standard records, in CloudSuite's, and in those that forks have lengthened.
 */
#include "base/hash.h"
#include "base/text.h"
#include "mfir/container/bytes.h"
#include "mfir/import/champsim_layout.h"
#include "mfir/import/cracking.h"
#include "mfir/import/formats.h"

enum { STANDARD_BYTES = sizeof(lp_champsim_record), WIDE_BYTES = sizeof(lp_cloudsuite_record) };
enum { SLOTS = 4, LOADED = LP_FIRST_TEMPORARY };
enum { SP = LP_CHAMPSIM_SP, FLAGS = LP_CHAMPSIM_FLAGS, IP = LP_CHAMPSIM_IP };

typedef lp_cloudsuite_record record; /* The wider of the two. */

/* A static instruction that was seen lately. */
typedef struct {
    uint64_t key;
    uint32_t id;
    uint8_t branch;
} sighting;
enum { SIGHTINGS = 4096 };

typedef struct {
    lp_importer importer;
    size_t record_bytes;
    bool wide;                  /* The records are CloudSuite's. */
    sighting recent[SIGHTINGS]; /* By PC, so that neighbours share cache lines. */
} champsim_importer;

static inline void read_record(const uint8_t *at, bool wide, record *out)
{
    if (wide) {
        memcpy(out, at, sizeof *out);
        return;
    }
    lp_champsim_record narrow;
    memcpy(&narrow, at, sizeof narrow);
    *out = (record){.ip = narrow.ip,
                    .is_branch = narrow.is_branch,
                    .taken = narrow.taken,
                    .dests = {narrow.dests[0], narrow.dests[1]},
                    .stores = {narrow.stores[0], narrow.stores[1]}};
    memcpy(out->sources, narrow.sources, sizeof out->sources);
    memcpy(out->loads, narrow.loads, sizeof out->loads);
}

static bool recognize_standard(const uint8_t *prefix, size_t size)
{
    const lp_champsim_layout layout = lp_champsim_layout_of(prefix, size);
    return layout.record_bytes && !layout.is_cloudsuite;
}

static bool recognize_wide(const uint8_t *prefix, size_t size)
{
    return lp_champsim_layout_of(prefix, size).record_bytes;
}

/* The rules of ChampSim's inc/instruction.h, in their order. Its "other" branches are
 * conditional here, since the record says whether they are taken. */
static lp_branch_kind branch_kind(lp_registers sources, const lp_registers *dests)
{
    if (!lp_registers_have(dests, IP)) return LP_NOT_A_BRANCH;
    const bool writes_sp = lp_registers_have(dests, SP);
    const bool reads_sp = lp_registers_remove(&sources, SP);
    const bool reads_ip = lp_registers_remove(&sources, IP);
    const bool reads_flags = lp_registers_remove(&sources, FLAGS);
    const bool reads_other = sources.count > 0;
    if (!reads_sp && !reads_flags && !reads_other) return LP_BRANCH_JUMP;
    if (!reads_sp && !reads_ip && !reads_flags) return LP_BRANCH_INDIRECT_JUMP;
    if (reads_sp && reads_ip && writes_sp && !reads_flags)
        return reads_other ? LP_BRANCH_INDIRECT_CALL : LP_BRANCH_CALL;
    if (reads_sp && !reads_ip && writes_sp) return LP_BRANCH_RETURN;
    return LP_BRANCH_CONDITIONAL;
}

typedef struct {
    lp_registers sources, dests;
    unsigned load_count, store_count;
    lp_branch_kind branch;
} shape;

/* A push, pop, call or return steps the stack pointer without waiting for memory. A load whose
 * only result is register 6 is none of them. */
static bool steps_stack(const shape *in)
{
    if (!lp_registers_have(&in->sources, SP) || !lp_registers_have(&in->dests, SP)) return false;
    return in->branch || in->store_count ||
           (in->load_count && in->sources.count == 1 && in->dests.count > 1);
}

/* A load that sets the flags has an operation after it. A register that the operation both reads
 * and writes is taken for its data, if another is left for the address. */
static lp_registers address_registers(const shape *in, bool operates)
{
    lp_registers address = in->sources;
    if (!operates) return address;
    for (unsigned i = 0; i < in->dests.count && address.count > 1; i++)
        lp_registers_remove(&address, in->dests.items[i]);
    return address;
}

static void crack(shape in, lp_cracking *out)
{
    const bool stack = steps_stack(&in);
    if (stack) lp_registers_remove(&in.dests, SP);
    const bool sets_flags = lp_registers_have(&in.dests, FLAGS);
    const bool only_loads = in.load_count == 1 && !in.store_count && !in.branch && !sets_flags;
    const lp_registers address = address_registers(&in, sets_flags), none = {0};

    for (unsigned i = 0; i < in.load_count; i++) {
        lp_registers dests = only_loads ? in.dests : lp_one_register(LOADED + i);
        lp_crack(out, LP_OP_LOAD, address, dests)->access_bytes = LP_UNSIZED_ACCESS_BYTES;
    }
    lp_registers inputs = in.sources;
    if (stack) lp_registers_remove(&inputs, SP);
    /* What waits for a load has waited for its address too. */
    for (unsigned i = address.count;
         i-- && in.load_count && inputs.count + in.load_count > LP_MAX_SOURCES;)
        lp_registers_remove(&inputs, address.items[i]);
    for (unsigned i = 0; i < in.load_count; i++) lp_registers_add(&inputs, LOADED + i);
    for (unsigned i = 0; i < in.store_count; i++)
        lp_crack_store(out, stack ? lp_one_register(SP) : in.sources, in.branch ? none : inputs,
                       LP_UNSIZED_ACCESS_BYTES);
    if (!in.branch && !only_loads && (in.dests.count || !in.store_count))
        lp_crack(out, LP_OP_INT_ALU, inputs, in.dests);
    if (stack)
        lp_crack(out, LP_OP_INT_ALU, lp_one_register(SP), lp_one_register(SP))->flags =
            LP_UOP_STACK | LP_UOP_WRITES_INT;
    if (in.branch) lp_crack(out, LP_OP_BRANCH, inputs, in.dests);
}

static void describe(const shape *in, lp_text *text)
{
    const char *memory = in->load_count ? (in->store_count ? "load+store" : "load") : "store";
    lp_text_add(text, in->branch                         ? lp_branch_kind_name(in->branch)
                      : in->load_count + in->store_count ? memory
                                                         : "op");
    for (unsigned i = 0; i < in->dests.count; i++) lp_text_printf(text, " r%u", in->dests.items[i]);
    if (in->sources.count) lp_text_add(text, " <-");
    for (unsigned i = 0; i < in->sources.count; i++)
        lp_text_printf(text, " r%u", in->sources.items[i]);
}

static lp_status declare(champsim_importer *self, const record *in, shape found, uint64_t key,
                         uint32_t *id, lp_error *err)
{
    for (size_t i = 0; i < SLOTS; i++) {
        lp_registers_add(&found.sources, in->sources[i]);
        lp_registers_add(&found.dests, in->dests[i]);
    }
    found.branch = branch_kind(found.sources, &found.dests);
    lp_registers_remove(&found.sources, IP);
    lp_registers_remove(&found.dests, IP);
    if (in->is_branch && !found.branch)
        lp_facts_warn(&self->importer.source.facts,
                      "%s: some records are flagged as branches but do not write register 26, the "
                      "instruction pointer; as in ChampSim, they are not taken for branches",
                      self->importer.stream->name);
    lp_cracking cracking = {.flags = FLAGS};
    lp_text text = {0};
    crack(found, &cracking);
    describe(&found, &text);
    const lp_instruction instruction = {.pc = in->ip,
                                        .uops = cracking.uops,
                                        .uop_count = cracking.count,
                                        .text = text.bytes,
                                        .branch = found.branch};
    lp_status status = lp_importer_declare(&self->importer, key, &instruction, id, err);
    lp_text_free(&text);
    return status;
}

static lp_status look_up(champsim_importer *self, const shape *counts, uint64_t key, sighting *out,
                         lp_error *err)
{
    uint32_t id;
    if (!lp_importer_knows(&self->importer, key, &id)) {
        record in;
        read_record(self->importer.stream->at, self->wide, &in);
        lp_status status = declare(self, &in, *counts, key, &id, err);
        if (status != LP_OK) return status;
    }
    *out = (sighting){key, id, lp_code_at(self->importer.source.code, id)->branch};
    return LP_OK;
}

/* The batch has room for all of a record's slots. */
static inline unsigned add_addresses(lp_batch *batch, const uint8_t *slots, size_t slot_count)
{
    uint64_t *addresses = batch->addresses + batch->access_count;
    unsigned count = 0;
    for (size_t i = 0; i < slot_count; i++) {
        const uint64_t address = lp_load_u64(slots + i * sizeof address);
        addresses[count] = address;
        count += address != 0;
    }
    batch->access_count += count;
    return count;
}

/* It reads the fields where they lie: widening each record first would take most of its time. */
static lp_status import_record(champsim_importer *self, lp_error *err)
{
    lp_importer *importer = &self->importer;
    lp_batch *batch = &importer->batch;
    const uint8_t *at = importer->stream->at, *following = at + self->record_bytes;
    const uint64_t ip = lp_load_u64(at);
    if (!lp_champsim_is_plausible(ip, at[offsetof(record, is_branch)]))
        return lp_importer_damaged(importer, "this is no record", err);

    const bool wide = self->wide;
    const unsigned load_count = add_addresses(
        batch, at + (wide ? offsetof(record, loads) : offsetof(lp_champsim_record, loads)), SLOTS);
    const unsigned store_count =
        wide ? add_addresses(batch, at + offsetof(record, stores), SLOTS)
             : add_addresses(batch, at + offsetof(lp_champsim_record, stores), SLOTS / 2);
    /* A standard record has only six bytes of registers. */
    const uint64_t registers = lp_load_u64(at + offsetof(record, dests)) << (wide ? 0 : 16);
    const uint64_t key = lp_mix(registers + 1) + ip * 32 + load_count * 5 + store_count;
    sighting *seen = &self->recent[ip / 2 % SIGHTINGS];
    if (seen->key != key) {
        const shape counts = {.load_count = load_count, .store_count = store_count};
        lp_status status = look_up(self, &counts, key, seen, err);
        if (status != LP_OK) return status;
    }
    const uint8_t branch = seen->branch;
    const bool taken = branch && (branch != LP_BRANCH_CONDITIONAL || at[offsetof(record, taken)]);
    lp_batch_add_flow(batch, seen->id, taken ? LP_FLOW_TAKEN : 0);
    if (branch) {
        bool is_last = importer->stream->end - following < (ptrdiff_t)sizeof ip;
        lp_batch_add_target(batch, is_last ? ip : lp_load_u64(following));
    }
    return LP_OK;
}

static lp_status read_records(lp_importer *importer, lp_error *err)
{
    champsim_importer *self = (champsim_importer *)importer;
    lp_stream *stream = importer->stream;
    lp_batch_reserve(&importer->batch, 0, (size_t)LP_IMPORT_BATCH_FLOWS * 2 * SLOTS, 0);
    while (lp_importer_wants_more(importer)) {
        lp_status status = LP_OK;
        if (lp_stream_available(stream) < 2 * self->record_bytes)
            status = lp_stream_fill(stream, 2 * self->record_bytes, err);
        if (status != LP_OK) return status;
        if (lp_stream_available(stream) < self->record_bytes) {
            lp_importer_finish_records(importer);
            break;
        }
        if ((status = import_record(self, err)) != LP_OK) return status;
        stream->at += self->record_bytes;
    }
    return LP_OK;
}

static lp_status choose_layout(champsim_importer *self, lp_error *err)
{
    lp_stream *stream = self->importer.stream;
    lp_status status = lp_stream_fill(stream, LP_PREFIX_BYTES, err);
    if (status != LP_OK) return status;
    const lp_champsim_layout layout =
        lp_champsim_layout_of(stream->at, LP_MIN(lp_stream_available(stream), LP_PREFIX_BYTES));
    self->wide = self->importer.format == &lp_cloudsuite_format;
    self->record_bytes = self->wide ? WIDE_BYTES : STANDARD_BYTES;
    if (self->wide || layout.is_cloudsuite || layout.record_bytes <= STANDARD_BYTES) return LP_OK;
    self->record_bytes = layout.record_bytes;
    if (!layout.is_known)
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s is a ChampSim trace in records of %zu bytes, from a fork that has put fields of "
            "its own among the "
            "standard ones; only fields that follow the standard %d bytes can be passed over",
            stream->name, layout.record_bytes, STANDARD_BYTES);
    lp_facts_assume(&self->importer.source.facts,
                    "records of %zu bytes: what follows the standard %d is passed over",
                    layout.record_bytes, STANDARD_BYTES);
    return LP_OK;
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    lp_source_facts *facts = &importer->source.facts;
    lp_status status = choose_layout((champsim_importer *)importer, err);
    if (status != LP_OK) return status;
    facts->holds = LP_HOLDS_REGISTERS | LP_HOLDS_ADDRESSES | LP_HOLDS_BRANCHES | LP_HOLDS_PCS;
    facts->int_registers = 16;
    lp_facts_assume(facts, "no opcodes: all but loads, stores and branches take latency.int_alu");
    lp_facts_assume(facts, LP_NO_ACCESS_SIZES);
    lp_facts_assume(facts, "no operand roles: an address waits for every source register");
    lp_facts_assume(facts, "no register files: every result takes an integer register");
    return LP_OK;
}

const lp_trace_format lp_champsim_format = {.name = "champsim",
                                            .title = "a ChampSim trace",
                                            .state_bytes = sizeof(champsim_importer),
                                            .recognize = recognize_standard,
                                            .start = start,
                                            .read = read_records};

const lp_trace_format lp_cloudsuite_format = {.name = "cloudsuite",
                                              .title = "a ChampSim trace in CloudSuite records",
                                              .state_bytes = sizeof(champsim_importer),
                                              .recognize = recognize_wide,
                                              .start = start,
                                              .read = read_records};
