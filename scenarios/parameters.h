/* scenarios/parameters.h: every machine parameter, declared once. The struct, the parser, sweeps,
 * `longpole config`, completion and the reference page all come from this table.
 * Range and default are written as a user would write them. A CHOICE lists its words in place of
 * a unit, in the order of its enum in machine.h. A MODULE is a choice or `plugin:FILE.so`.
 * A new key's default switches its mechanism off, since a complete machine from an earlier release
 * takes the defaults for the keys that it lacks. The shipped machines switch it on. */
#ifndef LP_SCENARIOS_PARAMETERS_H
#define LP_SCENARIOS_PARAMETERS_H

/* clang-format off */
/*    section, key, type, unit, min, max, default, help */
#define LP_CORE_PARAMETERS(X) \
    X(core, kind, CHOICE, "ooo inorder edge", "", "", "ooo", "how micro-ops issue") \
    X(core, frequency, GIGAHERTZ, "GHz", "0.001", "100", "3", "clock rate") \
    X(core, fetch_width, COUNT, "slots", "1", "128", "6", "slots fetched a cycle") \
    X(core, dispatch_width, COUNT, "slots", "1", "128", "6", "slots renamed and dispatched a cycle") \
    X(core, issue_width, COUNT, "micro-ops", "1", "128", "12", "micro-ops issued a cycle") \
    X(core, commit_width, COUNT, "slots", "1", "128", "8", "slots committed a cycle") \
    X(core, taken_branches, COUNT, "branches", "1", "128", "1", "taken branches predicted or fetched a cycle") \
    X(core, ftq, COUNT, "blocks", "1", "256", "24", "fetch blocks that the predictor may run ahead") \
    X(core, fetch_blocks, COUNT, "blocks", "1", "128", "128", "fetch blocks that fetch reads from in a cycle") \
    X(core, fetch_across_lines, SWITCH, "", "", "", "off", "count towards fetch_blocks only a block that a taken branch leads to") \
    X(core, fetch_buffer, SWITCH, "", "", "", "off", "hold one line, and wait l1i.latency for each other; when off, that latency is pipelined") \
    X(core, fetch_gap, COUNT, "cycles", "0", "1000", "0", "lost each time that a block from the micro-op cache goes on past the fetch width") \
    X(core, uop_cache, COUNT, "micro-ops", "0", "1048576", "0", "micro-op cache size; 0 for a core that needs none") \
    X(core, uop_cache_entry, COUNT, "micro-ops", "1", "64", "8", "in an entry of the micro-op cache") \
    X(core, decode_width, COUNT, "slots", "1", "128", "128", "slots fetched a cycle where the micro-op cache misses") \
    X(core, decode_switch, COUNT, "cycles", "0", "1000", "0", "lost in going from the micro-op cache, or a squash, to the decoders") \
    X(core, fetch_queue, COUNT, "slots", "1", "8192", "144", "slots between fetch and dispatch") \
    X(core, decode_depth, COUNT, "cycles", "1", "1000", "5", "from fetch to dispatch") \
    X(core, rob, COUNT, "slots", "1", "8192", "512", "reorder buffer size") \
    X(core, iq, COUNT, "micro-ops", "2", "8192", "160", "issue queue size") \
    X(core, iq_int, SHARE, "", "1%", "100%", "100%", "of the issue queue that the integer scheduler has") \
    X(core, iq_fp, SHARE, "", "0%", "100%", "100%", "that the floating-point scheduler has; 0 if it is the integer one") \
    X(core, iq_memory, SHARE, "", "1%", "100%", "100%", "that the scheduler of loads and store addresses has") \
    X(core, port_binding, SWITCH, "", "", "", "off", "choose a micro-op's port at dispatch, and not at issue") \
    X(core, writeback_width, COUNT, "micro-ops", "1", "128", "128", "micro-ops that complete in a cycle") \
    X(core, lq, COUNT, "loads", "1", "8192", "192", "load queue size") \
    X(core, sq, COUNT, "stores", "1", "8192", "114", "store queue size") \
    X(core, int_regs, COUNT, "registers", "33", "16384", "280", "integer physical registers") \
    X(core, fp_regs, COUNT, "registers", "33", "16384", "332", "vector physical registers") \
    X(core, squash_width, COUNT, "slots", "1", "8192", "32", "wrong-path slots undone a cycle") \
    X(core, recovery_delay, COUNT, "cycles", "0", "1000", "0", "from the end of that undoing to the next dispatch") \
    X(core, serial_recovery, SWITCH, "", "", "", "off", "refill the front end only after that undoing") \
    X(core, hold_squashed, SWITCH, "", "", "", "off", "keep squashed slots in the ROB until their branch commits") \
    X(core, commit_delay, COUNT, "cycles", "0", "1000", "0", "added between a slot's completion and its commit, which frees its entries") \
    X(core, memory_wait, COUNT, "executions", "0", "1000000", "0", "for which a load that passed its store waits for all older stores' addresses; 0 to learn the store itself") \
    X(core, store_sets, COUNT, "bytes", "0", "4096", "0", "the blocks in which a store-set predictor takes addresses to conflict; 0 for a core without one") \
    X(core, store_set_period, COUNT, "accesses", "1", "1000000000", "250000", "after which that predictor forgets everything") \
    X(core, forward_latency, COUNT, "cycles", "0", "1000", "5", "load-to-use time of a load served by a store") \
    X(core, forward_fail_penalty, COUNT, "cycles", "0", "1000", "12", "added when the store covers only part of the load") \
    X(core, forward_fail_blocks, SWITCH, "", "", "", "off", "serve such loads one at a time") \
    X(core, split_penalty, COUNT, "cycles", "0", "1000", "0", "added to a load that crosses a line; if not 0, one such load starts a cycle, and split stores leave one at a time") \
    X(core, page_split_penalty, COUNT, "cycles", "0", "1000", "0", "added to the drain of a store that crosses a 4 KiB page") \
    X(core, alias_penalty, COUNT, "cycles", "0", "1000", "0", "added to a load whose offset in its 4 KiB page is that of a queued store") \
    X(core, conflict_penalty, COUNT, "cycles", "0", "1000", "0", "for a store whose line the stores after it push out of its L1D set") \
    X(core, store_drain, CHOICE, "unlimited single paired", "", "", "unlimited", "stores that leave the store queue in a cycle: any number, one, or two to one line") \
    X(core, posted_stores, SWITCH, "", "", "", "off", "let a store leave the store queue without waiting for its line, and still serve the loads that were dispatched by then") \
    X(core, cracking, SWITCH, "", "", "", "on", "let a memory access start before its instruction's other operands are ready") \
    X(core, micro_ops, CHOICE, "split whole_stores whole", "", "", "split", "what issues as one: the decoder's micro-ops, a store with its data, or an instruction, which then takes a register for each result") \
    X(core, branch_chain, SWITCH, "", "", "", "off", "make a conditional branch or a call wait for the branch before it") \
    X(core, macro_fusion, SWITCH, "", "", "", "on", "merge a compare with its branch") \
    X(core, micro_fusion, SWITCH, "", "", "", "on", "let two micro-ops share a slot") \
    X(core, move_elimination, SWITCH, "", "", "", "on", "do register moves at rename") \
    X(core, zeroing_idioms, SWITCH, "", "", "", "on", "zero registers at rename") \
    X(core, stack_engine, SWITCH, "", "", "", "on", "step the stack pointer in the front end") \
    X(edge, format, CHOICE, "four_segment two_segment contiguous", "", "", "four_segment", "how an EDGE block's bytes are laid out") \
    X(edge, fetch_bytes, COUNT, "bytes", "1", "4096", "16", "of an EDGE block fetched a cycle") \
    X(edge, blocks, COUNT, "blocks", "1", "32", "8", "EDGE blocks in flight") \
    X(interval, int_div, COUNT, "cycles", "0", "10000", "0", "how long a divide holds its unit; 0 for its whole latency") \
    X(interval, fp_div, COUNT, "cycles", "0", "10000", "0", "how long a divide holds its unit; 0 for its whole latency")

/* These act on x86-64 code alone. */
#define LP_X86_PARAMETERS(X) \
    X(x86, forms, CHOICE, "none skylake icelake golden-cove zen3 zen4 zen5", "", "", "none", "the table that times each instruction form; none for the classes alone") \
    X(x86, avx512, CHOICE, "absent hidden announced", "", "", "hidden", "whether the core runs AVX-512, and whether CPUID then tells programs of it") \
    X(x86, eliminated_moves, CHOICE, "all vector", "", "", "all", "the moves that core.move_elimination covers") \
    X(x86, move_fusion, SWITCH, "", "", "", "off", "merge a register move with the arithmetic on its copy that follows") \
    X(x86, unlamination, SWITCH, "", "", "", "off", "give an access its own slot where its address or a constant leaves no room") \
    X(x86, memory_renaming, CHOICE, "none stack moves updates all", "", "", "none", "the integer loads that a store serves in no time; each choice adds to the one before") \
    X(x86, upper_halves, CHOICE, "separate merge blend", "", "", "separate", "whether SSE code waits for its destination while YMM registers are in use, and takes a micro-op for it") \
    X(x86, transition_latency, COUNT, "cycles", "0", "10000", "0", "of the assist between SSE and AVX code while they are in use") \
    X(x86, denormal_latency, COUNT, "cycles", "0", "10000", "0", "added to a multiply or divide that meets a denormal number") \
    X(x86, denormal_assist, SWITCH, "", "", "", "off", "drain the pipeline for it")

#define LP_BRANCH_PARAMETERS(X) \
    X(branch, predictor, MODULE, "tage_sc_l gshare bimodal perfect statistical recorded ltage tage tournament hashed_perceptron gem5_local champsim_bimodal champsim_gshare", "", "", "tage_sc_l", "direction predictor") \
    X(branch, size, SIZE, "bytes", "64", "16MiB", "64KiB", "storage of the direction predictor") \
    X(branch, accuracy, SHARE, "", "0%", "100%", "95%", "of the statistical predictor") \
    X(branch, penalty, COUNT, "cycles", "0", "10000", "10", "from a branch's resolution to the next fetch") \
    X(branch, targets, CHOICE, "ittage gem5 basic_btb", "", "", "ittage", "how the BTB and the indirect table work: our own way, gem5's or ChampSim's") \
    X(branch, btb, COUNT, "entries", "1", "1048576", "12288", "branch target buffer size") \
    X(branch, btb_shift, COUNT, "bits", "0", "8", "2", "of the PC that gem5's and ChampSim's tables leave out") \
    X(branch, btb_miss_penalty, COUNT, "cycles", "0", "1000", "5", "fetch bubble when decode finds a taken branch") \
    X(branch, btb_l0, COUNT, "entries", "0", "1048576", "0", "first level of the BTB, which costs no bubble") \
    X(branch, btb_l1, COUNT, "entries", "0", "1048576", "0", "second level of the BTB") \
    X(branch, btb_l1_bubble, COUNT, "cycles", "0", "1000", "0", "that the predictor loses on a taken branch from the second level") \
    X(branch, btb_bubble, COUNT, "cycles", "0", "1000", "0", "that it loses on one from the last level") \
    X(branch, call_bubble, COUNT, "cycles", "0", "1000", "0", "that it loses on a call") \
    X(branch, indirect_bubble, COUNT, "cycles", "0", "1000", "0", "that it loses on an indirect branch with several targets") \
    X(branch, indirect, COUNT, "entries", "0", "1048576", "4096", "indirect-target predictor size") \
    X(branch, ras, COUNT, "entries", "1", "4096", "32", "return stack size") \
    X(branch, ras_repair, CHOICE, "none top full", "", "", "full", "what a squash restores in the return stack") \
    X(wrong_path, depth, COUNT, "instructions", "0", "4096", "128", "how much of each wrong path is recorded, at least") \
    X(wrong_path, max_depth, COUNT, "instructions", "0", "4096", "1024", "how much is recorded behind a branch that resolves late") \
    X(wrong_path, fill_depth, COUNT, "instructions", "0", "4096", "32", "how much of a wrong path displaces instruction-cache lines in the graph")

#define LP_CACHE_PARAMETERS(X, cache, size_, ways_, latency_, mshrs_, prefetcher_) \
    X(cache, size, SIZE, "bytes", "0", "4GiB", size_, "capacity; 0 leaves the level out") \
    X(cache, ways, COUNT, "ways", "1", "1024", ways_, "associativity") \
    X(cache, latency, COUNT, "cycles", "0", "10000", latency_, "load-to-use time that this level adds") \
    X(cache, mshrs, COUNT, "misses", "1", "4096", mshrs_, "misses in flight") \
    X(cache, prefetcher, MODULE, "none next_line stride stream ip_stride gem5_stride va_ampm_lite", "", "", prefetcher_, "prefetcher") \
    X(cache, prefetch_degree, COUNT, "lines", "1", "16", "1", "lines asked for at a time") \
    X(cache, prefetch_distance, COUNT, "lines", "1", "256", "8", "how far ahead the stride and stream prefetchers run") \
    X(cache, prefetch_queue, COUNT, "lines", "0", "4096", "0", "prefetches in flight, beyond which they are dropped; 0 if they wait for MSHRs") \
    X(cache, prefetch_across_pages, SWITCH, "", "", "", "on", "let a prefetch leave the 4 KiB page of its cause") \
    X(cache, prefetch_max_stride, COUNT, "bytes", "0", "1073741824", "0", "longest that the stride prefetcher follows; 0 for any") \
    X(cache, replacement, MODULE, "lru", "", "", "lru", "replacement policy") \
    X(cache, model, CHOICE, "tags statistical recorded", "", "", "tags", "what decides hit or miss") \
    X(cache, hit_rate, SHARE, "", "0%", "100%", "95%", "of the statistical model")

#define LP_MEMORY_PARAMETERS(X) \
    LP_CACHE_PARAMETERS(X, l1i, "32KiB", "8", "0", "16", "none") \
    LP_CACHE_PARAMETERS(X, l1d, "48KiB", "12", "5", "16", "stride") \
    LP_CACHE_PARAMETERS(X, l2, "2MiB", "16", "11", "48", "none") \
    X(l2, adjacent_line, SWITCH, "", "", "", "off", "on a miss, also prefetch the other half of the 128 bytes") \
    X(l2, bandwidth, COUNT, "bytes", "0", "4096", "0", "that it sends up in a cycle; 0 for any number") \
    LP_CACHE_PARAMETERS(X, llc, "32MiB", "16", "50", "64", "none") \
    X(llc, bandwidth, COUNT, "bytes", "0", "4096", "0", "that it, or DRAM through it, sends up in a cycle; 0 for any number") \
    X(tlb, page, SIZE, "bytes", "4KiB", "1GiB", "4KiB", "page size") \
    X(tlb, madvise, SWITCH, "", "", "", "off", "give 2 MiB pages where the program asks for huge ones") \
    X(tlb, host_page, SIZE, "bytes", "0", "1GiB", "0", "page size of a virtual machine's host; 0 outside one") \
    X(tlb, placement, CHOICE, "virtual random", "", "", "virtual", "where pages lie in physical memory, which indexes L2, the LLC and DRAM") \
    X(tlb, itlb, COUNT, "entries", "1", "1048576", "256", "instruction TLB size") \
    X(tlb, dtlb, COUNT, "entries", "1", "1048576", "96", "data TLB size") \
    X(tlb, stlb, COUNT, "entries", "0", "1048576", "2048", "second-level TLB size") \
    X(tlb, stlb_latency, COUNT, "cycles", "0", "10000", "7", "added by a first-level miss") \
    X(tlb, walk_latency, COUNT, "cycles", "0", "10000", "20", "added further by a second-level miss") \
    X(tlb, walkers, COUNT, "walks", "0", "64", "0", "at a time, each reading the page table through L2; 0 for any number that read nothing") \
    X(tlb, first_walk, COUNT, "cycles", "0", "1000000", "0", "added to a walker's first walk for each page") \
    X(tlb, walk_cache, COUNT, "entries", "1", "4096", "32", "for each upper level of the page table") \
    X(dram, latency, NANOSECONDS, "ns", "0", "100000", "80", "of an access that has to open its row") \
    X(dram, row_hit_saving, NANOSECONDS, "ns", "0", "100000", "28", "saved when the row is open; at most half the latency") \
    X(dram, row_cycle, NANOSECONDS, "ns", "0", "100000", "45", "between two row openings in one bank") \
    X(dram, scheduling, CHOICE, "fcfs open_row_first", "", "", "fcfs", "whether a request may pass older ones to reach its row while that is open") \
    X(dram, column_cycle, NANOSECONDS, "ns", "0", "100000", "0", "between two reads of one bank") \
    X(dram, in_order_bus, SWITCH, "", "", "", "off", "let no line cross a channel before one that was scheduled earlier") \
    X(dram, refresh, NANOSECONDS, "ns", "0", "100000", "0", "for which a refresh stops a channel") \
    X(dram, refresh_interval, NANOSECONDS, "ns", "100", "1000000", "7800", "between two refreshes") \
    X(dram, turnaround, NANOSECONDS, "ns", "0", "100000", "0", "that a channel loses in turning to a batch of 16 writes and back") \
    X(dram, channels, COUNT, "channels", "1", "64", "2", "independent channels") \
    X(dram, banks, COUNT, "banks", "1", "256", "32", "banks in each channel") \
    X(dram, row, SIZE, "bytes", "64", "1MiB", "8KiB", "row buffer size") \
    X(dram, bandwidth, BANDWIDTH, "GB/s", "0.01", "100000", "76.8", "of all channels together") \
    X(model, seed, COUNT, "", "0", "4294967295", "1", "seeds every statistical model")

/* These are the latencies of operation classes, and so have no fields of their own.
 *    key, lp_op_class, initial value, help */
#define LP_KERNEL_PARAMETERS(X) \
    X(call, KERNEL_CALL, "0", "that the kernel spends on a system call") \
    X(page_fault, KERNEL_FAULT, "0", "that it spends on the first touch of a page, and on freeing that page") \
    X(copy, KERNEL_COPY, "0", "that it spends on each 4 KiB that a call copies")

/* The settings of edits are parameters too, so that they can be swept. */
#define LP_EDIT_PARAMETERS(X) \
    X(faster, by, SHARE, "", "0%", "100%", "30%", "how much latencies shrink") \
    X(wp_throttle, limit, COUNT, "slots", "0", "8192", "16", "that pass the gate after a gated branch, before it resolves") \
    X(wp_throttle, stage, CHOICE, "dispatch fetch", "", "", "dispatch", "where the gate is") \
    X(wp_throttle, gate, CHOICE, "oracle confidence occupancy", "", "", "oracle", "which branches are gated") \
    X(wp_throttle, occupancy, SHARE, "", "0%", "100%", "50%", "issue-queue fill at which the occupancy gate closes") \
    X(wp_throttle, recent, COUNT, "cycles", "0", "1000000", "50", "how long after a squash the occupancy gate is armed") \
    X(replace, latency, COUNT, "cycles", "1", "10000", "1", "of the operation that stands for a call or a loop") \
    X(replace, interval, COUNT, "cycles", "0", "10000", "0", "from the start of one to that of the next; 0 for its latency") \
    X(prefetch, distance, COUNT, "executions", "1", "4096", "16", "how far ahead of a load its line is asked for") \
    X(value_predict, predictor, CHOICE, "oracle last_value stride", "", "", "oracle", "what predicts a load's value") \
    X(value_predict, share, SHARE, "", "0%", "100%", "100%", "of the loads, picked blindly, that may be predicted") \
    X(value_predict, entries, COUNT, "entries", "1", "1048576", "4096", "value predictor size")

#define LP_PARAMETERS(X) \
    LP_CORE_PARAMETERS(X) LP_X86_PARAMETERS(X) LP_BRANCH_PARAMETERS(X) LP_MEMORY_PARAMETERS(X) LP_EDIT_PARAMETERS(X)
/* clang-format on */
#endif
