/* gem5's cores, classic caches and memories, against the figures in their own files. */
#include "scenarios/ports.h"
#include "tests/scenarios/foreign/converted.h"
#include <string.h>

/* An O3 CPU at 2 GHz, whose section is left open. */
#define O3 "[s.clock] clock=500 [s.cpu] type=BaseO3CPU clk_domain=s.clock "
#define PORTS "icache_port=s.i.cpu_side dcache_port=s.d.cpu_side "
#define FIXED_MEMORY "[s.memory] type=SimpleMemory latency=30000 bandwidth=125 range=0:1000000 "

static void a_file_that_an_old_gem5_wrote(LP_UNUSED_STATE)
{
    const converted it = convert(lp_test_shared("traces/gem5-config.ini"));
    assert_int_equal(it.machine.core_writeback_width, 8);
    assert_string_equal(it.warnings, "");
    assert_string_equal(it.machine.branch_predictor.name, "tournament");
    assert_int_equal(it.machine.branch_size, (2048 * 11 + 2 * (2048 + 8192 + 8192)) / 8);
    assert_int_equal(it.machine.branch_targets, LP_TARGETS_GEM5);
    assert_near(it.machine.core_frequency, 2, 0);
    assert_int_equal(it.machine.core_rob, 192);
    assert_int_equal(it.machine.core_iq, 64);
    assert_int_equal(it.machine.branch_ras, 16);
    assert_int_equal(lp_port_count(it.machine.ports[LP_OP_INT_ALU]), 6);
    assert_int_equal(it.machine.ports[LP_OP_INT_MUL], it.machine.ports[LP_OP_INT_DIV]);
    assert_int_equal(it.machine.latency[LP_OP_INT_DIV], 20);
    assert_int_equal(it.machine.l1d_size, 65536);
    assert_int_equal(it.machine.l2_size + it.machine.llc_size, 0);
    assert_near(it.machine.dram_bandwidth, 64 / 5.0, 1e-9);
    /* These are what gem5.o3pipeview.xz shows for a hit and for a misprediction. */
    assert_int_equal(it.machine.l1d_latency, 3);
    assert_int_equal(it.machine.branch_penalty, 3);
}

static void a_recent_file_with_names_of_its_own(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(
            gem5_file(
                "[board] type=System [board.clock] type=SrcClockDomain clock=250 "
                "[board.warm] type=BaseAtomicSimpleCPU switched_out=false "
                "dcache_port=board.first.cpu_side "
                "[board.Big] type=BaseO3CPU switched_out=true clk_domain=board.clock "
                "numROBEntries=320 "
                "squashWidth=NullOpt instQueues=board.q0,board.q1 branchPred=board.bp "
                "[board.q0] numEntries=40 [board.q1] numEntries=24 "
                "[board.bp] type=BranchPredictor conditionalBranchPred=board.tage ras=board.ras "
                "[board.tage] type=TAGE_SC_L_8KB [board.ras] numEntries=48 [board.walker] "
                "type=Cache size=1024 "
                "[board.first] type=Cache size=32768 assoc=8 tag_latency=1 data_latency=2 "
                "response_latency=1 "
                "mem_side=board.bus.cpu_side_ports[1] "
                "[board.bus] type=CoherentXBar frontend_latency=1 "
                "mem_side_ports=board.second.cpu_side "
                "[board.second] type=Cache size=262144 assoc=16 tag_latency=10 data_latency=10"))
            .machine;
    assert_near(it.core_frequency, 4, 0);
    assert_int_equal(it.core_rob, 320);
    assert_int_equal(it.core_iq, 40 + 24);
    assert_int_equal(it.core_squash_width, 8192);
    assert_int_equal(it.branch_ras, 48);
    assert_int_equal(it.branch_size, 8192);
    assert_int_equal(it.l1d_size, 32768);
    assert_int_equal(it.l2_size, 262144);
    /* The load's cycle, the first cache's tags, the crossbar, the second cache, and the response.
     */
    assert_int_equal(it.l1d_latency + it.l2_latency, 1 + 1 + 1 + 10 + 1);
}

static void what_a_file_leaves_out_is_gem5s_default(LP_UNUSED_STATE)
{
    const converted it = convert(gem5_file(O3));
    assert_int_equal(it.machine.core_rob, 192);
    assert_int_equal(it.machine.core_lq, 32);
    assert_int_equal(it.machine.core_fetch_width, 8);
    assert_int_equal(it.machine.core_squash_width, 8);
    assert_int_equal(it.machine.core_forward_latency, 2);
    assert_int_equal(it.machine.branch_btb, 4096);
    assert_int_equal(it.machine.branch_btb_miss_penalty, 3);
    assert_int_equal(it.machine.branch_indirect, 256 * 2);
    assert_int_equal(it.machine.latency[LP_OP_FP_FMA], 5);
    assert_int_equal(it.machine.tlb_dtlb, 64);
    assert_int_equal(it.machine.tlb_stlb + it.machine.tlb_walk_latency, 0);
    assert_int_equal(it.machine.l1d_size, 65536);
    assert_int_equal(it.machine.llc_size, 0);
    assert_string_equal(it.machine.l1d_prefetcher.name, "none");
    assert_near(it.machine.dram_bandwidth, 12.8, 1e-9);
    assert_false(it.machine.core_macro_fusion || it.machine.core_stack_engine);
    assert_contains(it.warnings, "has no dcache_port");
    assert_contains(it.warnings, "DDR3_1600_8x8");
    assert_contains(it.unmapped, "core.macro_fusion=off, ");
}

static void json_gives_the_same_machine_as_ini(LP_UNUSED_STATE)
{
    const char *json = lp_test_write(
        "config.json",
        "{\"type\": \"Root\", \"path\": \"root\", \"name\": null, \"s\": {\"path\": \"s\", "
        "\"type\": \"System\",\n"
        " \"clock\": {\"path\": \"s.clock\", \"clock\": [400]},\n"
        " \"cpu\": [{\"path\": \"s.cpu\", \"type\": \"BaseO3CPU\", \"clk_domain\": \"s.clock\", "
        "\"numROBEntries\": 96,\n"
        "   \"mask\": 18446744073709551615, \"checker\": null,\n"
        "   \"dcache_port\": {\"role\": \"GEM5 REQUESTOR\", \"peer\": \"s.d.cpu_side\"}}],\n"
        " \"d\": {\"path\": \"s.d\", \"type\": \"Cache\", \"size\": 16384, \"assoc\": 4, "
        "\"tag_latency\": 2, \"data_latency\": 3,\n"
        "   \"sequential_access\": true, \"prefetcher\": {\"path\": \"s.d.prefetcher\", \"type\": "
        "\"StridePrefetcher\",\n"
        "   \"degree\": 2, \"distance\": 5}, \"mem_side\": {\"peer\": "
        "\"s.bus.cpu_side_ports[0]\"}},\n"
        " \"bus\": {\"path\": \"s.bus\", \"type\": \"CoherentXBar\", \"frontend_latency\": 3,\n"
        "   \"mem_side_ports\": {\"peer\": [\"s.io.pio\", \"s.l2.cpu_side\"]}},\n"
        " \"l2\": {\"path\": \"s.l2\", \"type\": \"Cache\", \"size\": 4294967296, \"assoc\": 16, "
        "\"tag_latency\": 9}}}");
    const char *ini = gem5_file(
        "[s.clock] clock=400 [s.cpu] type=BaseO3CPU clk_domain=s.clock numROBEntries=96 "
        "dcache_port=s.d.cpu_side "
        "[s.d] type=Cache size=16384 assoc=4 tag_latency=2 data_latency=3 sequential_access=true "
        "prefetcher=s.d.prefetcher mem_side=s.bus.cpu_side_ports[0] "
        "[s.d.prefetcher] type=StridePrefetcher degree=2 distance=5 "
        "[s.bus] type=CoherentXBar frontend_latency=3 mem_side_ports=s.io.pio,s.l2.cpu_side "
        "[s.l2] type=Cache size=4294967296 assoc=16 tag_latency=9");
    const lp_machine it = convert(json).machine;
    assert_int_equal(it.core_rob, 96);
    assert_int_equal(it.l1d_latency, 1 + 2 + 3);
    assert_string_equal(it.l1d_prefetcher.name, "gem5_stride:hits=0");
    assert_int_equal(it.l1d_prefetch_distance, 5 + 1);
    assert_int_equal(it.l2_size, 4ULL << 30);
    assert_string_equal(assert_exits(LP_LONGPOLE("config", "--keys", json), 0).out,
                        LP_LONGPOLE("config", "--keys", ini).out);
}

static void a_cpu_on_the_memory_bus_has_no_caches(LP_UNUSED_STATE)
{
    const converted it = convert(gem5_file(
        "[s.clock] clock=1000 [s.cpu] type=BaseTimingSimpleCPU clk_domain=s.clock "
        "icache_port=s.bus.cpu_side_ports[0] dcache_port=s.bus.cpu_side_ports[1] "
        "[s.bus] type=CoherentXBar frontend_latency=3 forward_latency=4 response_latency=2 "
        "mem_side_ports=s.memory.port [s.io] type=Cache size=1024 " FIXED_MEMORY));
    assert_int_equal(
        it.machine.l1i_size + it.machine.l1d_size + it.machine.l2_size + it.machine.llc_size, 0);
    assert_near(it.machine.dram_latency, 3 + 4 + 2 + 30, 1e-9);
    assert_near(it.machine.dram_bandwidth, 8, 1e-9);
    assert_string_equal(it.machine.branch_predictor.name, "perfect");
    assert_contains(it.warnings, "BaseTimingSimpleCPU");
}

static void the_oldest_caches_count_in_ticks(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(
            gem5_file("[s.cpu] type=DerivO3CPU clock=500 predType=local localPredictorSize=4096 "
                      "BTBEntries=512 RASSize=8 " PORTS
                      "[s.i] type=BaseCache size=8192 assoc=2 latency=500 mem_side=s.bus.port[0] "
                      "[s.d] type=BaseCache size=16384 assoc=2 latency=1000 mshrs=10 "
                      "prefetch_policy=tagged prefetch_degree=3 mem_side=s.bus.port[1] "
                      "[s.bus] type=Bus clock=1000 header_cycles=1 "
                      "port=s.i.mem_side,s.d.mem_side,s.l2.cpu_side "
                      "[s.l2] type=BaseCache size=2097152 assoc=8 latency=10000 "
                      "prefetch_policy=none mem_side=s.membus.port[1] "
                      "[s.membus] type=Bus clock=1000 header_cycles=1 "
                      "port=s.memory.port[0],s.l2.mem_side "
                      "[s.memory] type=PhysicalMemory latency=30000"))
            .machine;
    assert_int_equal(it.l1i_latency, 1);
    assert_int_equal(it.l1d_latency, 1 + 2);
    assert_int_equal(it.l1d_mshrs, 10);
    assert_string_equal(it.l1d_prefetcher.name, "next_line");
    assert_int_equal(it.l1d_prefetch_degree, 3);
    assert_int_equal(it.l2_size, 2 << 20);
    assert_int_equal(it.l2_latency, (1000 + 2 * 1000 + 10000) / 500);
    assert_string_equal(it.l2_prefetcher.name, "none");
    assert_int_equal(it.llc_size, 0);
    assert_near(it.dram_latency, 10 + 2 + 30, 1e-9);
    assert_string_equal(it.branch_predictor.name, "gem5_local");
    assert_int_equal(it.branch_size, 4096 / 8);
    assert_int_equal(it.branch_btb, 512);
    assert_int_equal(it.branch_indirect, 0);
}

static void banks_add_up_and_a_fourth_level_is_named(LP_UNUSED_STATE)
{
#define CACHE(name, below) \
    "[s." name "] type=BaseCache size=65536 assoc=4 mshrs=8 hit_latency=2 response_latency=1 " \
    "mem_side=s." below " "
    const converted it = convert(gem5_file(O3 PORTS CACHE("i", "bus.slave[0]") CACHE(
        "d", "bus.slave[1]") "[s.bus] type=CoherentBus header_cycles=1 "
                             "master=s.b0.cpu_side,s.b1.cpu_side " CACHE("b0", "l3.cpu_side")
                                               CACHE("b1", "l3.cpu_side") CACHE("l3", "l4.cpu_side")
                                                   CACHE("l4", "memory.port") FIXED_MEMORY));
#undef CACHE
    assert_int_equal(it.machine.l2_size, 2 * 65536);
    assert_int_equal(it.machine.l2_mshrs, 2 * 8);
    assert_int_equal(it.machine.l2_latency, 1 + 2 + 2);
    assert_int_equal(it.machine.llc_size, 65536);
    assert_near(it.machine.dram_latency, (1 + 2 + 1) / 2.0 + 30, 1e-9);
    assert_ptr_equal(strstr(it.warnings, "s.l4: there are only three levels"), it.warnings);
}

static const char *with_units(const char *isa)
{
    return gem5_file(lp_test_format(
        O3 "isa=s.cpu.isa fuPool=s.pool numPhysFloatRegs=192 numPhysVecRegs=48 cacheLoadPorts=2 "
           "[s.cpu.isa] type=%s "
           "[s.pool] FUList=s.alu,s.div,s.x87,s.simd,s.mem,s.none "
           "[s.alu] count=4 opList=s.add [s.add] opClass=IntAlu opLat=1 "
           "[s.div] count=1 opList=s.step [s.step] opClass=IntDiv opLat=1 pipelined=false "
           "[s.x87] count=1 opList=s.fadd,s.fdiv [s.fadd] opClass=FloatAdd opLat=2 [s.fdiv] "
           "opClass=FloatDiv opLat=12 pipelined=false "
           "[s.simd] count=3 opList=s.vadd,s.vdiv [s.vadd] opClass=SimdFloatAdd opLat=5 [s.vdiv] "
           "opClass=SimdFloatDiv opLat=7 pipelined=true "
           "[s.mem] count=4 opList=s.read [s.read] opClass=MemRead opLat=2 [s.none] count=0 "
           "opList=s.add",
        isa));
}

static void each_instruction_set_has_its_own_classes_and_registers(LP_UNUSED_STATE)
{
    const lp_machine x86 = convert(with_units("X86ISA")).machine;
    assert_int_equal(x86.latency[LP_OP_INT_DIV], 1 + 64 + 1);
    assert_int_equal(x86.latency[LP_OP_FP_ADD], 5);
    assert_int_equal(lp_port_count(x86.ports[LP_OP_FP_ADD]), 3);
    assert_int_equal(x86.latency[LP_OP_FP_DIV], 7);
    assert_int_equal(x86.interval_fp_div, 1);
    assert_int_equal(x86.core_fp_regs, 192);
    assert_int_equal(lp_port_count(x86.ports[LP_OP_LOAD]), 2);

    const lp_machine arm = convert(with_units("ArmISA")).machine;
    assert_int_equal(arm.latency[LP_OP_INT_DIV], 1);
    assert_int_equal(arm.latency[LP_OP_FP_ADD], 2);
    assert_int_equal(arm.latency[LP_OP_FP_DIV], 12);
    assert_int_equal(arm.interval_fp_div, 0);
    assert_int_equal(arm.core_fp_regs, 48);
    assert_int_equal(convert(with_units("RiscvISA")).machine.core_fp_regs, 192);
}

static void a_chain_of_x86_divides_takes_a_cycle_for_each_bit(LP_UNUSED_STATE)
{
#ifndef __x86_64__
    skip();
#endif
    const char *program =
        lp_test_compile("divide",
                        "__attribute__((noipa)) long chain(unsigned long x, unsigned long by)\n"
                        "{ for (int i = 0; i < 1000; i++) x = ~(x / by); return x; }\n"
                        "int main(void) { return !chain(1, 7); }",
                        "");
    json_t *answer = LP_LONGPOLE_JSON("run", "-j1", "-s", "none", "--format", "json", "-c",
                                      with_units("X86ISA"), "--only", "chain", "--", program);
    assert_in_range(lp_test_number(answer, "scenarios.0.cycles"), 1000 * 64, 1000 * 72);
}

static void minor_has_no_window_of_anothers(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(gem5_file("[s.cpu] type=BaseMinorCPU executeInputBufferSize=5 executeInputWidth=3 "
                          "executeMaxAccessesInMemory=3 executeFuncUnits=s.pool " PORTS
                          "[s.pool] funcUnits=s.alu,s.div [s.alu] opLat=3 opClasses=s.a "
                          "timings=s.t [s.t] srcRegsRelativeLats=2 "
                          "[s.a] opClasses=s.a0 [s.a0] opClass=IntAlu [s.div] opLat=12 issueLat=8 "
                          "opClasses=s.b [s.b] opClasses=s.b0 [s.b0] opClass=IntDiv "
                          "[s.i] type=Cache size=8192 [s.d] type=Cache size=8192 mshrs=16"))
            .machine;
    assert_int_equal(it.core_kind, LP_CORE_INORDER);
    assert_int_equal(it.core_iq, 5 * 3);
    assert_int_equal(it.core_rob, 5 * 3 + 3 + 12);
    assert_int_equal(it.latency[LP_OP_INT_ALU], 3 - 2);
    assert_int_equal(it.interval_int_div, 8);
    assert_int_equal(it.l1d_mshrs, 3);
}

static void tage_is_as_large_as_its_tables(LP_UNUSED_STATE)
{
    const converted it = convert(
        gem5_file(O3 "branchPred=s.bp [s.bp] type=LTAGE tage=s.tage indirectBranchPred=Null "
                     "[s.tage] logTagTableSizes=12,10,9 tagTableTagWidths=0,7,11 maxHist=200"));
    assert_int_equal(it.machine.branch_size,
                     (4096 + 4096 / 4 + 1024 * (7 + 3 + 2) + 512 * (11 + 3 + 2)) / 8);
    assert_int_equal(it.machine.branch_indirect, 0);
    assert_string_equal(it.machine.branch_predictor.name,
                        "ltage:tables=12/10/9:tags=0/7/11:history=4/200");
}

static void the_largest_memory_is_the_main_one(LP_UNUSED_STATE)
{
#define CHANNEL(n) \
    "[s.c" n "] type=MemCtrl static_frontend_latency=4000 static_backend_latency=6000 " \
    "[s.c" n ".dram] type=DRAMInterface range=4096:1073741824:" n \
    ":64 tRP=14000 tRCD=13000 tCL=12000 tBURST=4000 page_policy=close "
    const lp_machine it =
        convert(
            gem5_file(
                O3
                "dcache_port=s.c0.port [s.rom] type=SimpleMemory range=0:4096 latency=1 " CHANNEL(
                    "0") CHANNEL("1")))
            .machine;
#undef CHANNEL
    assert_int_equal(it.dram_channels, 2);
    assert_near(it.dram_bandwidth, 2 * 64 / 4.0, 1e-9);
    assert_near(it.dram_latency, 4 + 6 + 13 + 12 + 4, 1e-9);
    assert_near(it.dram_row_hit_saving, 0, 0);
}

static void a_tick_may_be_a_nanosecond(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert(gem5_file("time_sync_period=100000000 [s.cpu] type=TimingSimpleCPU clock=1 "
                          "dcache_port=s.memory.port [s.memory] type=SimpleMemory latency=30"))
            .machine;
    assert_near(it.core_frequency, 1, 1e-9);
    assert_near(it.dram_latency, 30, 1e-9);
}

static void another_simulators_memory_is_refused_until_the_user_times_it(LP_UNUSED_STATE)
{
    const char *path = gem5_file(
        O3 "numROBEntries=100 dcache_port=s.memory.port branchPred=s.bp [s.bp] type=BiModeBP "
           "[s.memory] type=DRAMsim3 range=0:1000000");
    assert_contains(refusal(path), "the memory s.memory is a DRAMsim3");
    const converted it =
        convert(lp_test_write("mine.ini", "[core]\nbase = config.ini\n[dram]\nlatency = 55ns\n"));
    assert_int_equal(it.machine.core_rob, 100);
    assert_near(it.machine.dram_latency, 55, 0);
    assert_contains(it.warnings, "BiModeBP: gshare stands in");
    assert_string_equal(
        convert(lp_test_write("mine.ini", "[core]\nbase = config.ini\n[dram]\nlatency = "
                                          "55ns\n[branch]\npredictor = gshare\n"))
            .warnings,
        "");
}

static void a_broken_file_is_refused(LP_UNUSED_STATE)
{
    assert_contains(refusal(gem5_file("[s] type=System")), "no object in it is a CPU");
    assert_contains(refusal(gem5_file(O3 PORTS)), "s.d.cpu_side, which is not in the file");
    assert_contains(refusal(gem5_file(O3 PORTS "[s.d] type=Cache mem_side=s.d.cpu_side")),
                    "s.d has no size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_an_old_gem5_wrote),
        cmocka_unit_test(a_recent_file_with_names_of_its_own),
        cmocka_unit_test(what_a_file_leaves_out_is_gem5s_default),
        cmocka_unit_test(json_gives_the_same_machine_as_ini),
        cmocka_unit_test(a_cpu_on_the_memory_bus_has_no_caches),
        cmocka_unit_test(the_oldest_caches_count_in_ticks),
        cmocka_unit_test(banks_add_up_and_a_fourth_level_is_named),
        cmocka_unit_test(each_instruction_set_has_its_own_classes_and_registers),
        cmocka_unit_test(a_chain_of_x86_divides_takes_a_cycle_for_each_bit),
        cmocka_unit_test(minor_has_no_window_of_anothers),
        cmocka_unit_test(tage_is_as_large_as_its_tables),
        cmocka_unit_test(the_largest_memory_is_the_main_one),
        cmocka_unit_test(a_tick_may_be_a_nanosecond),
        cmocka_unit_test(another_simulators_memory_is_refused_until_the_user_times_it),
        cmocka_unit_test(a_broken_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
