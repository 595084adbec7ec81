/* ChampSim, CloudSuite and CBP records, built by the layouts in those tools' sources. */
#include "mfir/import/champsim_record.h"
#include "tests/mfir/import/imported.h"
#include <string.h>

enum { SP = LP_CHAMPSIM_SP, FLAGS = LP_CHAMPSIM_FLAGS, IP = LP_CHAMPSIM_IP, COUNT = 300 };
enum { FAR = 0x10000000, PAGE_AND_LINE = 4096 + 64 };

static lp_champsim_record records[1000];

static const char *write_records(size_t count)
{
    return lp_test_write_bytes("trace.champsim", records, count * sizeof *records);
}

static void fill_with_chain(size_t count, uint8_t reg)
{
    for (size_t i = 0; i < count; i++)
        records[i] = (lp_champsim_record){.ip = 0x400000 + 4 * i, .dests = {reg}, .sources = {reg}};
}

static json_t *baseline(const char *path)
{
    return lp_test_at(LP_LONGPOLE_JSON("whatif", "-s", "none", "--set", "edit=ideal_fetch", "--set",
                                       "l1d.prefetcher=none", "--format", "json", path),
                      "scenarios.0");
}

/* What a load that misses everywhere takes, roughly: 80 ns at 3 GHz. */
enum { MISS_CYCLES = 240 };

static void both_sizes_of_record_are_told_apart(LP_UNUSED_STATE)
{
    static lp_cloudsuite_record wide[COUNT];
    fill_with_chain(COUNT, 3);
    for (size_t i = 0; i < COUNT; i++) {
        records[i].loads[2] = i % 3 ? 0 : FAR + i;
        wide[i] = (lp_cloudsuite_record){
            .ip = records[i].ip, .dests = {3}, .sources = {3}, .loads[2] = records[i].loads[2]};
    }
    for (int is_wide = 0; is_wide <= 1; is_wide++) {
        const lp_imported *trace = is_wide ? lp_test_try_import(wide, sizeof wide)
                                           : lp_test_try_import(records, COUNT * sizeof *records);
        assert_ok(trace->status, &trace->err);
        assert_string_equal(trace->source->facts.format, is_wide ? "cloudsuite" : "champsim");
        assert_int_equal(trace->instructions, COUNT);
        assert_int_equal(trace->flows.access_count, COUNT / 3);
    }
}

static void branch_kinds_follow_from_the_special_registers(LP_UNUSED_STATE)
{
    const struct {
        uint8_t sources[4];
        bool writes_sp;
        lp_branch_kind kind;
    } cases[] = {{{IP}, false, LP_BRANCH_JUMP},
                 {{3}, false, LP_BRANCH_INDIRECT_JUMP},
                 {{IP, FLAGS}, false, LP_BRANCH_CONDITIONAL},
                 {{IP, 3}, false, LP_BRANCH_CONDITIONAL},
                 {{SP, IP}, true, LP_BRANCH_CALL},
                 {{SP, IP, 3}, true, LP_BRANCH_INDIRECT_CALL},
                 {{0, 0, SP}, true, LP_BRANCH_RETURN}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        records[i] = (lp_champsim_record){.ip = 0x400000 + 4 * i,
                                          .dests = {IP, cases[i].writes_sp ? SP : 0}};
        memcpy(records[i].sources, cases[i].sources, sizeof cases[i].sources);
    }
    const lp_imported *trace = lp_test_try_import(records, LP_COUNT_OF(cases) * sizeof *records);
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++)
        assert_int_equal(lp_test_flow(trace, i)->branch, cases[i].kind);
}

static void a_region_past_the_end_gives_both_numbers(LP_UNUSED_STATE)
{
    fill_with_chain(1000, 3);
    const char *path = write_records(1000);
    const char *warming = assert_exits(LP_LONGPOLE("whatif", "--warmup", "200M", path), 1).err;
    const char *skipping = assert_exits(LP_LONGPOLE("sim", "--skip", "5000", path), 1).err;
    assert_contains(warming, "200000000");
    assert_contains(warming, "holds 1000 ");
    assert_contains(skipping, "5000");
    assert_contains(skipping, "holds 1000 ");
    assert_contains(assert_exits(LP_LONGPOLE("sim", "--count", "2k", path), 0).err, "after 1000 ");
}

static void a_chain_through_register_6_stays_a_chain(LP_UNUSED_STATE)
{
    fill_with_chain(1000, SP);
    assert_near(lp_test_number(baseline(write_records(1000)), "cycles"), 1000, 0.02);
}

static void flagged_branches_that_never_write_register_26_get_a_warning(LP_UNUSED_STATE)
{
    fill_with_chain(COUNT, 3);
    records[7].is_branch = 1;
    assert_contains(lp_test_try_import(records, COUNT * sizeof *records)->warning, "register 26");
}

/* No load depends on another, so only the mispredictions can keep their misses apart. */
static void a_branch_on_a_missing_load_puts_the_miss_on_the_path(LP_UNUSED_STATE)
{
    enum { ROUNDS = 100 };
    for (size_t i = 0; i < ROUNDS; i++) {
        records[2 * i] =
            (lp_champsim_record){.ip = 0x400000, .dests = {3}, .loads = {FAR + i * PAGE_AND_LINE}};
        records[2 * i + 1] =
            (lp_champsim_record){.ip = 0x400004, .taken = 1, .dests = {IP}, .sources = {IP, 3}};
    }
    json_t *answer =
        LP_LONGPOLE_JSON("whatif", "-s", "none", "--set", "branch.predictor=statistical", "--set",
                         "branch.accuracy=0%", "--set", "l1d.prefetcher=none", "--format", "json",
                         write_records((size_t)2 * ROUNDS));
    assert_true(lp_test_number(answer, "scenarios.0.critical_path.dram") >
                ROUNDS * MISS_CYCLES / 2.0);
}

/* Were each to wait for the load before it, a round would take five load latencies. */
static void pops_do_not_wait_for_each_others_loads(LP_UNUSED_STATE)
{
    enum { ROUNDS = 160, LOAD_CYCLES = 5 };
    for (size_t i = 0; i < (size_t)6 * ROUNDS; i++) {
        records[i] = (lp_champsim_record){.ip = 0x400000 + 4 * i, .dests = {SP}, .sources = {SP}};
        if (i % 6 == 5) continue;
        records[i].dests[1] = 10 + i % 6;
        records[i].loads[0] = FAR + 8 * (i % 6);
    }
    assert_true(lp_test_number(baseline(write_records((size_t)6 * ROUNDS)), "cycles") <
                2 * MISS_CYCLES + ROUNDS * LOAD_CYCLES);
}

/* ldr x1, [x2, #N]! */
static void add_pre_indexed_load(lp_text *bytes, bool cbp, uint64_t pc, uint64_t address)
{
    const uint8_t load = 1, size = 8, registers[] = {1, 2, 2, 1, 2};
    const uint64_t values[] = {42, address};
    lp_text_add_bytes(bytes, &pc, sizeof pc);
    lp_text_add_bytes(bytes, &load, 1);
    lp_text_add_bytes(bytes, &address, sizeof address);
    lp_text_add_bytes(bytes, &size, 1);
    if (cbp) lp_text_add(bytes, "\1");
    lp_text_add_bytes(bytes, registers, sizeof registers);
    lp_text_add_bytes(bytes, values, sizeof values);
}

static void pre_indexed_loads_overlap_their_misses(LP_UNUSED_STATE)
{
    for (int cbp = 0; cbp <= 1; cbp++) {
        lp_text bytes = {0};
        for (uint64_t i = 0; i < COUNT; i++)
            add_pre_indexed_load(&bytes, cbp, 0x400000 + 4 * i, FAR + i * PAGE_AND_LINE);
        const lp_imported *trace = lp_test_try_import(bytes.bytes, bytes.length);
        assert_string_equal(trace->source->facts.format, cbp ? "cbp" : "cvp");
        const lp_uop *uops = lp_test_flow(trace, 0)->uops;
        assert_int_equal(uops[0].access_bytes, 8);
        assert_int_equal(uops[1].op_class, LP_OP_INT_ALU);
        assert_int_equal(uops[1].sources[0], uops[1].dests[0]);
        assert_int_equal(trace->flows.values[0], 42);
        assert_true(
            lp_test_number(baseline(lp_test_write_bytes("loads", bytes.bytes, bytes.length)),
                           "cycles") < COUNT * MISS_CYCLES / 4.0);
        lp_text_free(&bytes);
    }
}

static void a_cut_record_warns_and_a_damaged_one_gives_its_offset(LP_UNUSED_STATE)
{
    fill_with_chain(COUNT, 3);
    const lp_imported *trace = lp_test_try_import(records, COUNT * sizeof *records - 5);
    assert_int_equal(trace->instructions, COUNT - 1);
    assert_contains(trace->warning, "cut short");
    memset(&records[100], 0x55, sizeof *records);
    assert_contains(lp_test_try_import(records, COUNT * sizeof *records)->err.message,
                    "offset 6400");
}

static void every_compression_is_read_and_checked(LP_UNUSED_STATE)
{
    const char *const tools[] = {"gzip", "xz", "bzip2", "zstd"};
    fill_with_chain(COUNT, 3);
    for (size_t i = 0; i < LP_COUNT_OF(tools); i++) {
        lp_test_need(tools[i]);
        const lp_test_result packed = LP_RUN(tools[i], "-c", write_records(COUNT));
        char *bytes = lp_test_keep(lp_duplicate(packed.out, packed.out_size));
        assert_int_equal(lp_test_try_import(bytes, packed.out_size)->instructions, COUNT);
        bytes[packed.out_size - 6] ^= 1; /* In gzip, the checksum. */
        const lp_imported *damaged = lp_test_try_import(bytes, packed.out_size);
        assert_int_equal(damaged->status, LP_BAD_INPUT);
        assert_contains(damaged->err.message, "offset");
    }
}

static void nothing_and_nonsense_are_not_taken_for_records(LP_UNUSED_STATE)
{
    static uint64_t noise[6144];
    assert_contains(lp_test_try_import("", 0)->err.message, "is empty");
    assert_contains(lp_test_try_import(noise, sizeof noise)->err.message, "unknown format");
    memset(noise, 'a', sizeof noise);
    assert_contains(lp_test_try_import(noise, sizeof noise)->err.message, "unknown format");
    for (uint64_t seed = 1; seed <= 20; seed++) {
        uint64_t sequence = seed;
        for (size_t i = 0; i < LP_COUNT_OF(noise); i++) noise[i] = lp_test_random(&sequence);
        assert_contains(lp_test_try_import(noise, sizeof noise)->err.message, "unknown format");
    }
}

/* As in `for (i...) words[i]++`. Chained through memory, each would take a load's latency. */
static void neighbouring_elements_of_an_array_do_not_wait_for_each_other(LP_UNUSED_STATE)
{
    enum { ELEMENTS = 300, LINE_WORDS = 16, LOAD_CYCLES = 5 };
    for (size_t i = 0; i < ELEMENTS; i++) {
        const uint64_t address = FAR + 4 * (i % LINE_WORDS);
        records[2 * i] = (lp_champsim_record){.ip = 0x400000, .dests = {3}, .loads = {address}};
        records[2 * i + 1] =
            (lp_champsim_record){.ip = 0x400004, .sources = {3}, .stores = {address}};
    }
    assert_true(lp_test_number(baseline(write_records((size_t)2 * ELEMENTS)), "cycles") <
                2 * MISS_CYCLES + ELEMENTS * LOAD_CYCLES / 2.0);
}

/* A loop of a store, a load and a branch, with `extra` bytes of a fork's at `offset` in each
 * record. */
static const lp_imported *import_lengthened(size_t offset, size_t extra)
{
    static const lp_champsim_record loop[] = {{.ip = 0x400000, .sources = {3}, .stores = {FAR}},
                                              {.ip = 0x400003, .dests = {3}, .loads = {FAR}},
                                              {0x400007, 1, 1, {IP}, {IP, FLAGS}, {0}, {0}}};
    lp_text bytes = {0};
    for (size_t i = 0; i < COUNT; i++) {
        const char *standard = (const char *)&loop[i % LP_COUNT_OF(loop)];
        lp_text_add_bytes(&bytes, standard, offset);
        for (uint64_t word = 0, value = i % 2 * i; word < extra / sizeof word; word++)
            lp_text_add_bytes(&bytes, &value, sizeof value);
        lp_text_add_bytes(&bytes, standard + offset, sizeof *loop - offset);
    }
    const size_t size = bytes.length;
    return lp_test_try_import(lp_test_keep(lp_text_take(&bytes)), size);
}

static void a_forks_longer_records_are_read_or_refused_by_their_size(LP_UNUSED_STATE)
{
    static const size_t extras[] = {8, 16, 32, 64, 128, 264};
    for (size_t i = 0; i < LP_COUNT_OF(extras); i++) {
        const lp_imported *trace = import_lengthened(sizeof *records, extras[i]);
        assert_ok(trace->status, &trace->err);
        assert_int_equal(trace->instructions, COUNT);
        assert_int_equal(trace->flows.access_count, COUNT / 3 * 2);
        assert_int_equal(trace->flows.addresses[1], FAR);
        assert_int_equal(lp_test_flow(trace, 2)->branch, LP_BRANCH_CONDITIONAL);
        if (sizeof *records + extras[i] == sizeof(lp_cloudsuite_record)) continue;
        const char *size = lp_test_format("records of %zu bytes", sizeof *records + extras[i]);
        assert_contains(
            import_lengthened(offsetof(lp_champsim_record, dests), extras[i])->err.message, size);
        assert_contains(
            import_lengthened(offsetof(lp_champsim_record, stores), extras[i])->err.message, size);
    }
}

static void a_loop_with_unmarked_jumps_is_not_taken_for_longer_records(LP_UNUSED_STATE)
{
    for (size_t i = 0; i < COUNT; i++)
        records[i] = (lp_champsim_record){.ip = 0x400000 + 4 * (i % 4)};
    assert_int_equal(lp_test_try_import(records, COUNT * sizeof *records)->instructions, COUNT);
}

static void a_result_waits_for_every_load_and_every_source(LP_UNUSED_STATE)
{
    /* A chain through the second load of a gather, each of which misses. */
    for (uint64_t i = 0; i < COUNT; i++)
        records[i] = (lp_champsim_record){.ip = 0x400000,
                                          .dests = {3},
                                          .sources = {3},
                                          .loads = {FAR, 2 * FAR + i * PAGE_AND_LINE}};
    assert_true(lp_test_number(baseline(write_records(COUNT)), "cycles") >
                0.5 * COUNT * MISS_CYCLES);
    /* A chain through the data of `add r3, [r7 + r8 + r9]`. */
    for (size_t i = 0; i < COUNT; i++)
        records[i] = (lp_champsim_record){
            .ip = 0x400000, .dests = {3, FLAGS}, .sources = {7, 8, 9, 3}, .loads = {FAR}};
    assert_true(lp_test_feeds(lp_test_try_import(records, COUNT * sizeof *records), 0, 1));
}

static void a_store_waits_for_all_its_data(LP_UNUSED_STATE)
{
    enum { VECTORS = 6, FIRST_VECTOR = 32 };
    lp_text bytes = {0};
    for (unsigned i = 0; i < VECTORS; i++) {
        lp_text_add_bytes(&bytes, &(uint64_t){0x400000 + 4U * i}, 8);
        lp_text_add_bytes(&bytes, (const uint8_t[20]){6, 0, 1, (uint8_t)(FIRST_VECTOR + i)}, 20);
    }
    lp_text_add_bytes(&bytes, &(uint64_t){0x400000 + 4 * VECTORS}, 8);
    lp_text_add_bytes(&bytes, (const uint8_t[]){2, 0,           0, 0,  1,  0,  0,  0,  0,  64, 0,
                                                0, 1 + VECTORS, 1, 32, 33, 34, 35, 36, 37, 0},
                      21);
    const lp_imported *trace = lp_test_try_import(bytes.bytes, bytes.length);
    assert_ok(trace->status, &trace->err);
    for (size_t i = 0; i < VECTORS; i++) assert_true(lp_test_feeds(trace, i, VECTORS));
    lp_text_free(&bytes);
}

static void cbp_ng_has_only_its_branches(LP_UNUSED_STATE)
{
    const uint64_t top = 0x400000;
    lp_text bytes = {0};
    lp_text_add(&bytes, "CBPNGAmp");
    for (size_t i = 0; i < COUNT; i++) {
        lp_text_add_bytes(&bytes, &top, sizeof top);
        lp_text_add_bytes(&bytes, (const uint8_t[13]){0, 1, 0, 1, 0}, 13); /* x0 from x0 */
        lp_text_add_bytes(&bytes, &(uint64_t){top + 4}, sizeof top);
        lp_text_add_bytes(&bytes, "\3\1", 2);
        lp_text_add_bytes(&bytes, &top, sizeof top);
        lp_text_add_bytes(&bytes, "\0", 2);
    }
    const lp_imported *trace = lp_test_try_import(bytes.bytes, bytes.length);
    assert_ok(trace->status, &trace->err);
    assert_int_equal(trace->instructions, 2 * COUNT);
    assert_int_equal(trace->flows.flags[1], LP_FLOW_TAKEN);
    assert_false(lp_test_feeds(trace, 0, 2));
    assert_false(trace->source->facts.holds & (LP_HOLDS_REGISTERS | LP_HOLDS_ADDRESSES));
    assert_contains(trace->warning, "only branches");
    lp_text_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sizes_of_record_are_told_apart),
        cmocka_unit_test(branch_kinds_follow_from_the_special_registers),
        cmocka_unit_test(a_region_past_the_end_gives_both_numbers),
        cmocka_unit_test(a_chain_through_register_6_stays_a_chain),
        cmocka_unit_test(flagged_branches_that_never_write_register_26_get_a_warning),
        cmocka_unit_test(a_branch_on_a_missing_load_puts_the_miss_on_the_path),
        cmocka_unit_test(pops_do_not_wait_for_each_others_loads),
        cmocka_unit_test(pre_indexed_loads_overlap_their_misses),
        cmocka_unit_test(a_cut_record_warns_and_a_damaged_one_gives_its_offset),
        cmocka_unit_test(every_compression_is_read_and_checked),
        cmocka_unit_test(nothing_and_nonsense_are_not_taken_for_records),
        cmocka_unit_test(neighbouring_elements_of_an_array_do_not_wait_for_each_other),
        cmocka_unit_test(a_forks_longer_records_are_read_or_refused_by_their_size),
        cmocka_unit_test(a_loop_with_unmarked_jumps_is_not_taken_for_longer_records),
        cmocka_unit_test(a_result_waits_for_every_load_and_every_source),
        cmocka_unit_test(a_store_waits_for_all_its_data),
        cmocka_unit_test(cbp_ng_has_only_its_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
