/* gem5's Ruby protocols. The times are those of the messages in their state machines. */
#include "tests/scenarios/foreign/converted.h"

/* At 1 GHz, so that a cycle is a nanosecond. The sequencer's section is left open. */
#define SYSTEM \
    "[s.memory] type=SimpleMemory latency=30000 " \
    "[s.cpu] type=BaseO3CPU clock=1000 icache_port=s.seq.in_ports[0] " \
    "dcache_port=s.seq.in_ports[1] " \
    "[s.seq] type=RubySequencer max_outstanding_requests=12 "
#define CACHE(name, size) \
    "[s." name "] type=RubyCache size=" #size " assoc=4 tagAccessLatency=3 dataAccessLatency=4 "
#define DIRECTORY \
    "[s.dir] type=Directory_Controller directory=s.dir.d to_memory_controller_latency=5 " \
    "[s.dir.d] type=RubyDirectoryMemory "

enum { LOAD = 1, MEMORY = 30 };
enum { CROSSBAR = 2 * 3 * 2 };     /* There and back, through three routers and three links. */
enum { IN_DIRECTORY = 5 + 1 + 1 }; /* To the memory's controller, in its queue, and on. */

static double to_memory(const lp_machine *it)
{
    return it->l1d_latency + (it->l2_size ? it->l2_latency : 0) +
           (it->llc_size ? it->llc_latency : 0) + it->dram_latency;
}

static void mi_example_has_one_cache(LP_UNUSED_STATE)
{
    const converted it = convert(
        gem5_file(SYSTEM "[s.l1] type=L1Cache_Controller sequencer=s.seq cacheMemory=s.c "
                         "issue_latency=7 mandatory_queue_latency=2 " CACHE("c", 16384) DIRECTORY));
    assert_int_equal(it.machine.l1d_size, 16384);
    assert_int_equal(it.machine.l1i_size, 16384);
    assert_int_equal(it.machine.l1d_mshrs, 12);
    assert_int_equal(it.machine.l2_size + it.machine.llc_size, 0);
    assert_near(to_memory(&it.machine), LOAD + 2 + 7 + CROSSBAR + IN_DIRECTORY + MEMORY, 1e-9);
    assert_contains(it.warnings, "s.c holds both code and data");
}

#define L1S "L1Icache=s.i L1Dcache=s.d sequencer=s.seq "
#define L1_CACHES CACHE("i", 4096) CACHE("d", 8192)
#define L2_BANK(n, keys) \
    "[s.l2" n "] type=L2Cache_Controller L2cache=s.b" n " " keys " " CACHE("b" n, 65536)
#define MESI_L2 "l2_request_latency=6 l2_response_latency=9 to_l1_latency=2"
#define LINK(n, from, to, latency) \
    "[s.link" n "] type=SimpleIntLink src_node=s." from " dst_node=s." to " latency=" #latency " "
#define JOIN(controller, router) \
    "[s.to_" controller "] type=SimpleExtLink ext_node=s." controller " int_node=s." router \
    " latency=1 "

static void mesi_two_level_is_timed_through_its_network(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(gem5_file(SYSTEM "[s.l1] type=MESI_Two_Level_L1Cache_Controller " L1S
                                 "l1_request_latency=3 enable_prefetch=true prefetcher=s.p "
                                 "[s.p] type=RubyPrefetcher " L1_CACHES L2_BANK("0", MESI_L2)
                                     L2_BANK("1", MESI_L2) DIRECTORY
                          "[s.r0] type=Switch latency=2 [s.r1] type=Switch latency=2 " JOIN(
                              "l1", "r0") JOIN("l20", "r0") JOIN("l21", "r1") JOIN("dir", "r0")
                              LINK("0", "r0", "r1", 4) LINK("1", "r1", "r0", 4)))
            .machine;
    const int near = 2 * (2 + 1), far = 2 * (2 + 4 + 2 + 1);
    assert_int_equal(it.l1i_size, 4096);
    assert_int_equal(it.l1d_size, 8192);
    assert_int_equal(it.l1d_latency, LOAD + 1);
    assert_string_equal(it.l1d_prefetcher.name, "stride");
    assert_int_equal(it.l2_size, 2 * 65536);
    assert_int_equal(it.l2_latency, 3 + (near + far) / 2 + 9);
    assert_int_equal(it.llc_size, 0);
    assert_near(to_memory(&it),
                LOAD + 1 + 3 + (near + far) / 2.0 + 6 + near + IN_DIRECTORY + MEMORY + 2, 1e-9);
}

static void mesi_three_level_counts_from_zero(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(
            gem5_file(
                SYSTEM
                "[s.l0] type=L0Cache_Controller Icache=s.i Dcache=s.d sequencer=s.seq "
                "request_latency=3 cluster_id=0 " L1_CACHES
                "[s.l1] type=L1Cache_Controller cache=s.m l1_request_latency=4 "
                "l1_response_latency=5 cluster_id=0 " CACHE(
                    "m",
                    32768) "[s.other] type=L1Cache_Controller cache=s.n cluster_id=0 " CACHE("n",
                                                                                             32768)
                    L2_BANK("0", MESI_L2 " cluster_id=0") L2_BANK("1", MESI_L2 " cluster_id=1")
                        DIRECTORY))
            .machine;
    assert_int_equal(it.l1d_size, 8192);
    assert_string_equal(it.l1d_prefetcher.name, "none");
    assert_int_equal(it.l2_size, 32768);
    assert_int_equal(it.l2_latency, 3 + 5);
    assert_int_equal(it.llc_size, 65536);
    assert_int_equal(it.llc_latency, 4 + CROSSBAR + 9);
}

static void moesi_cmp_directory_uses_the_tags_latencies(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(gem5_file(
                    SYSTEM
                    "[s.l1] type=L1Cache_Controller " L1S
                    "request_latency=1 use_timeout_latency=50 mandatory_queue_latency=1 " L1_CACHES
                        L2_BANK("0", "request_latency=1 response_latency=1") DIRECTORY))
            .machine;
    assert_int_equal(it.l1d_latency, LOAD + 3);
    assert_int_equal(it.l2_latency, 1 + CROSSBAR + 3);
}

static void moesi_hammer_has_a_private_l2(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(gem5_file(SYSTEM
                          "dcache_hit_latency=2 [s.l1] type=L1Cache_Controller " L1S
                          "L2cache=s.m l2_cache_hit_latency=11 issue_latency=2 " L1_CACHES CACHE(
                              "m", 32768) "[s.other] type=L1Cache_Controller sequencer=s.elsewhere "
                                          "L2cache=s.n " CACHE("n", 32768) DIRECTORY
                          "[s.dir.probeFilter] type=RubyCache size=1048576"))
            .machine;
    assert_int_equal(it.l1d_latency, LOAD + 2);
    assert_int_equal(it.l2_size, 32768);
    assert_int_equal(it.l2_latency, 11);
    assert_int_equal(it.llc_size, 0);
    assert_near(to_memory(&it), LOAD + 2 + 2 + CROSSBAR + IN_DIRECTORY + MEMORY, 1e-9);
}

static lp_machine chi_with_homes(const char *allocates)
{
#define NODE(name, below, size, keys) \
    "[s." name "] type=Cache_Controller cache=s." name ".cache downstream_destinations=" below \
    " " keys " " CACHE(name ".cache", size)
#define HOME \
    "is_HN=true alloc_on_readshared=%1$s alloc_on_readunique=false alloc_on_writeback=%1$s " \
    "alloc_on_seq_acc=false"
    return convert(gem5_file(lp_test_format(
                       SYSTEM
                       "[s.cpu] icache_port=s.iseq.in_ports[0] [s.iseq] type=RubySequencer " NODE(
                           "l1i", "s.l2", 4096, "sequencer=s.iseq")
                           NODE("l1d", "s.l2", 8192, "sequencer=s.seq number_of_TBEs=6") NODE(
                               "l2", "s.misc,s.h0,s.h1", 32768,
                               "sequencer=Null") NODE("h0", "s.snf", 65536, HOME)
                               NODE("h1", "s.snf", 65536,
                                    HOME) "[s.misc] type=MiscNode_Controller [s.snf] "
                                          "type=Memory_Controller to_memory_controller_latency=5",
                       allocates)))
        .machine;
#undef HOME
#undef NODE
}

static void chi_follows_its_destinations(LP_UNUSED_STATE)
{
    const lp_machine it = chi_with_homes("true"), bare = chi_with_homes("false");
    assert_int_equal(it.l1i_size, 4096);
    assert_int_equal(it.l1d_size, 8192);
    assert_int_equal(it.l1d_mshrs, 6);
    assert_int_equal(it.l1d_latency, LOAD + 1 + 4);
    assert_int_equal(it.l2_size, 32768);
    assert_int_equal(it.l1d_latency + it.l2_latency, LOAD + 1 + 1 + CROSSBAR + 4 + 1);
    assert_int_equal(it.llc_size, 2 * 65536);
    assert_int_equal(bare.llc_size, 0);
    /* At each of three hops a request and its data take a cycle each. */
    assert_near(to_memory(&it), LOAD + 1 + 3 * (1 + CROSSBAR + 1) + 5 + 1 + MEMORY, 1e-9);
    assert_near(to_memory(&bare), to_memory(&it), 1e-9);
}

static void a_file_cut_down_to_its_caches(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(gem5_file("[s.cpu] type=BaseO3CPU dcache_port=s.r.a.sequencer.in_ports[1] "
                          "icache_port=s.r.a.sequencer.in_ports[0] "
                          "[s.r.a.sequencer] type=RubySequencer " CACHE("r.a.L1Dcache", 16384)
                              CACHE("r.b.L2cache", 131072)))
            .machine;
    assert_int_equal(it.l1d_size, 16384);
    assert_int_equal(it.l2_size, 131072);
    assert_int_equal(it.llc_size, 0);
}

static void another_protocol_is_refused_by_name(LP_UNUSED_STATE)
{
    assert_contains(refusal(gem5_file(SYSTEM "dcache=s.d [s.pair] type=CorePair_Controller "
                                             "sequencer=s.seq L1D0cache=s.d " L1_CACHES)),
                    "s.pair, a CorePair_Controller");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mi_example_has_one_cache),
        cmocka_unit_test(mesi_two_level_is_timed_through_its_network),
        cmocka_unit_test(mesi_three_level_counts_from_zero),
        cmocka_unit_test(moesi_cmp_directory_uses_the_tags_latencies),
        cmocka_unit_test(moesi_hammer_has_a_private_l2),
        cmocka_unit_test(chi_follows_its_destinations),
        cmocka_unit_test(a_file_cut_down_to_its_caches),
        cmocka_unit_test(another_protocol_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
