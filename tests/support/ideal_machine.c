#include "tests/support/kernels.h"

static void set_units(lp_machine *machine)
{
    for (int op_class = LP_OP_NOP + 1; op_class < LP_OP_CLASS_COUNT; op_class++) {
        machine->latency[op_class] = 1;
        machine->ports[op_class] = 0xff;
    }
    machine->ports[LP_OP_INT_MUL] = 0x100;
    machine->ports[LP_OP_INT_DIV] = 0x200;
    machine->ports[LP_OP_LOAD] = 0xc00;
    machine->ports[LP_OP_STORE] = 0x3000;
    machine->ports[LP_OP_STORE_DATA] = 0xc000;
    machine->ports[LP_OP_BRANCH] = 0xff0000;
    machine->latency[LP_OP_INT_MUL] = 3;
    machine->latency[LP_OP_INT_DIV] = 20;
}

/* clang-format off */
#define CACHE(cache, kibibytes, cycles) \
    .cache##_size = (kibibytes) << 10, .cache##_ways = 8, .cache##_latency = (cycles), \
    .cache##_mshrs = 128, .cache##_prefetcher = {"none"}, .cache##_prefetch_degree = 1, \
    .cache##_prefetch_distance = 8, .cache##_replacement = {"lru"}, \
    .cache##_prefetch_across_pages = true

lp_machine lp_test_ideal_machine(lp_core_kind kind)
{
    lp_machine machine = {
        .name = "ideal", .core_kind = kind, .core_frequency = 1,
        .core_fetch_width = 8, .core_dispatch_width = 8, .core_issue_width = 8,
        .core_commit_width = 8, .core_taken_branches = 8, .core_squash_width = 8192,
        .core_ftq = 64, .core_fetch_queue = 256, .core_decode_depth = 5,
        .core_fetch_blocks = 128, .core_decode_width = 128, .core_uop_cache_entry = 8,
        .core_iq_int = 1, .core_iq_fp = 1, .core_iq_memory = 1, .core_writeback_width = 128,
        .core_store_set_period = 250000,
        .core_rob = 256, .core_iq = 256, .core_lq = 256, .core_sq = 256,
        .core_int_regs = 512, .core_fp_regs = 512,
        .core_forward_latency = 5, .core_forward_fail_penalty = 12,
        .core_macro_fusion = true, .core_micro_fusion = true, .core_move_elimination = true,
        .core_zeroing_idioms = true, .core_cracking = true, .core_stack_engine = true,
        .edge_fetch_bytes = 16, .edge_blocks = 8,
        .branch_predictor = {"perfect"}, .branch_size = 4096, .branch_accuracy = 0.95,
        .branch_penalty = 10, .branch_btb = 4096, .branch_btb_miss_penalty = 5,
        .branch_indirect = 1024, .branch_ras = 32, .branch_ras_repair = LP_REPAIR_FULL,
        .wrong_path_depth = 128, .wrong_path_fill_depth = 32,
        CACHE(l1i, 4, 0), CACHE(l1d, 4, 4), CACHE(l2, 16, 10), CACHE(llc, 64, 30),
        .tlb_page = 4096, .tlb_itlb = 64, .tlb_dtlb = 64, .tlb_stlb = 1024, .tlb_walk_cache = 32,
        .dram_latency = 100, .dram_channels = 1, .dram_banks = 8, .dram_row = 8192,
        .dram_bandwidth = 100000, .dram_refresh_interval = 7800, .model_seed = 1,
        .faster_by = 0.3, .wp_throttle_limit = 16, .wp_throttle_occupancy = 0.5,
        .replace_latency = 1, .prefetch_distance = 16,
        .wp_throttle_recent = 50, .value_predict_share = 1, .value_predict_entries = 4096};
    set_units(&machine);
    return machine;
}
/* clang-format on */
