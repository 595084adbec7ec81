/* The core of a gem5 machine. */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

static double of_cpu(const lp_gem5 *self, const char *keys, double usual)
{
    return lp_foreign_number(self->to, self->cpu, keys, usual);
}

/* Recent files have several issue queues. */
static double issue_queue_entries(const lp_gem5 *self)
{
    lp_gem5_list queues = lp_gem5_children(self, self->cpu, "instQueues");
    double entries = queues.count ? 0 : of_cpu(self, "numIQEntries", 64);
    for (size_t i = 0; i < queues.count; i++)
        entries += lp_foreign_number(self->to, queues.items[i], "numEntries", 64);
    free(queues.items);
    return entries;
}

static void convert_o3_front_end(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    const double width = of_cpu(self, "fetchWidth", 8),
                 to_decode = of_cpu(self, "fetchToDecodeDelay", 1);
    const double depth =
        to_decode + of_cpu(self, "decodeToRenameDelay", 1) + of_cpu(self, "renameToIEWDelay", 2);
    lp_put_number(to, "core.fetch_width", width);
    lp_put_number(to, "core.dispatch_width",
                  fmin(of_cpu(self, "dispatchWidth", 8),
                       fmin(of_cpu(self, "decodeWidth", 8), of_cpu(self, "renameWidth", 8))));
    /* It can issue in the cycle of its dispatch, which is the cycle after ours. */
    lp_put_number(to, "core.decode_depth", fmax(depth - 1, 1));
    lp_put_number(to, "core.fetch_blocks", 1);
    lp_put_text(to, "core.fetch_buffer", "on");
    lp_put_number(to, "core.fetch_queue", of_cpu(self, "fetchQueueSize", 32) + depth * width);
    /* Fetch spends a cycle on a squash once it has heard of it. */
    lp_put_number(to, "branch.penalty",
                  of_cpu(self, "iewToCommitDelay", 1) + of_cpu(self, "commitToFetchDelay", 1) + 1);
    lp_put_number(to, "branch.btb_miss_penalty",
                  to_decode + of_cpu(self, "decodeToFetchDelay", 1) + 1);
    lp_put_number(to, "core.ftq",
                  lp_foreign_is(self->cpu, "decoupledFrontEnd", "true")
                      ? of_cpu(self, "numFTQEntries", 8)
                      : 1);
}

/* While the ROB undoes a wrong path, a stall runs back through the front end. It lasts one cycle
 * less than the undoing, and adds to the refill. Squashed instructions then leave by the ROB's
 * head. */
static void convert_o3_recovery(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    const bool squashes_at_once = lp_foreign_is(self->cpu, "squashWidth", "Null*");
    lp_put_number(to, "core.squash_width",
                  squashes_at_once ? INFINITY : of_cpu(self, "squashWidth", 8));
    lp_put_text(to, "core.serial_recovery", "on");
    lp_put_text(to, "core.hold_squashed", "on");
    /* Commit hears of a result, and retires it in the next cycle. Rename hears of the free entry,
     * and its next instruction travels to dispatch. Ours would take two of those cycles. */
    lp_put_number(to, "core.commit_delay",
                  of_cpu(self, "iewToCommitDelay", 1) + of_cpu(self, "commitToRenameDelay", 1) +
                      of_cpu(self, "renameToIEWDelay", 2) - 1);
}

static void convert_o3(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    lp_put_text(to, "core.kind", "ooo");
    convert_o3_front_end(self);
    lp_put_number(to, "core.issue_width", of_cpu(self, "issueWidth", 8));
    lp_put_number(to, "core.commit_width", of_cpu(self, "commitWidth", 8));
    lp_put_number(to, "core.rob", of_cpu(self, "numROBEntries", 192));
    lp_put_number(to, "core.iq", issue_queue_entries(self));
    lp_put_number(to, "core.lq", of_cpu(self, "LQEntries", 32));
    lp_put_number(to, "core.sq", of_cpu(self, "SQEntries", 32));
    lp_put_number(to, "core.int_regs", of_cpu(self, "numPhysIntRegs", 256));
    /* Since 2017 Arm keeps even its scalar floating point in the vector registers. */
    lp_put_number(
        to, "core.fp_regs",
        of_cpu(self,
               self->isa == LP_GEM5_ARM ? "numPhysVecRegs|numPhysFloatRegs" : "numPhysFloatRegs",
               256));
    lp_put_number(to, "core.writeback_width", of_cpu(self, "wbWidth", 8));
    lp_put_number(to, "core.store_sets", exp2(of_cpu(self, "LSQDepCheckShift", 4)));
    lp_put_number(to, "core.store_set_period", of_cpu(self, "store_set_clear_period", 250000));
    convert_o3_recovery(self);
    lp_gem5_convert_o3_units(self);
    lp_gem5_convert_predictor(self, true);
}

/* Minor has no window: instructions wait in Execute's input, and then in the units' pipelines. */
static void convert_minor(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    const double decode_width = of_cpu(self, "decodeInputWidth", 2),
                 width = of_cpu(self, "executeInputWidth", 2);
    const double from_prediction = of_cpu(self, "fetch2ToDecodeForwardDelay", 1) +
                                   of_cpu(self, "decodeToExecuteForwardDelay", 1);
    const double depth = of_cpu(self, "fetch1ToFetch2ForwardDelay", 1) + from_prediction;
    const double waiting = of_cpu(self, "executeInputBufferSize", 7) * width;
    const double penalty = of_cpu(self, "executeBranchDelay", 1);
    const double window = waiting + lp_gem5_convert_minor_units(self);
    lp_put_text(to, "core.kind", "inorder");
    lp_put_number(to, "core.fetch_width", decode_width);
    lp_put_number(to, "core.dispatch_width", width);
    lp_put_number(to, "core.issue_width", of_cpu(self, "executeIssueLimit", 2));
    lp_put_number(to, "core.commit_width", of_cpu(self, "executeCommitLimit", 2));
    lp_put_number(to, "core.decode_depth", depth);
    lp_put_number(to, "core.fetch_queue",
                  (of_cpu(self, "decodeInputBufferSize", 3) + depth) * decode_width);
    lp_put_number(to, "core.iq", waiting);
    lp_put_number(to, "core.rob", window);
    lp_put_number(to, "core.sq",
                  of_cpu(self, "executeLSQRequestsQueueSize", 1) +
                      of_cpu(self, "executeLSQTransfersQueueSize", 2) +
                      of_cpu(self, "executeLSQStoreBufferSize", 5));
    lp_put_number(to, "branch.penalty", penalty);
    /* Only Execute finds a target that the BTB lacks. */
    lp_put_number(to, "branch.btb_miss_penalty", from_prediction + penalty);
    lp_gem5_convert_predictor(self, true);
}

static void convert_simple(const lp_gem5 *self)
{
    enum { DISPATCH_TO_COMMIT = 3 }; /* The least window in which an instruction takes one cycle. */
    static const char *const widths[] = {"core.fetch_width", "core.dispatch_width",
                                         "core.issue_width", "core.commit_width"};
    lp_conversion *to = self->to;
    const double width = of_cpu(self, "width|stageWidth", 1);
    lp_put_text(to, "core.kind", "inorder");
    for (size_t i = 0; i < LP_COUNT_OF(widths); i++) lp_put_number(to, widths[i], width);
    lp_put_number(to, "core.decode_depth", 1);
    lp_put_number(to, "core.fetch_queue", 2 * width);
    lp_put_number(to, "core.rob", DISPATCH_TO_COMMIT * width);
    lp_put_number(to, "branch.penalty", 0);
    lp_put_number(to, "interval.int_div", 0);
    lp_put_number(to, "interval.fp_div", 0);
    lp_put_no_wrong_path(to);
    to->ports[LP_OP_INT_ALU] = lp_new_units(to, width);
    to->ports[LP_OP_STORE] = to->ports[LP_OP_INT_ALU];
    lp_put_units(to);
    lp_gem5_convert_predictor(self, false);
    lp_note_unmapped(to, LP_RANK_PART, NULL,
                     "%.60s: a pipelined in-order core of width %g stands in for it, so the cycles "
                     "are not gem5's",
                     lp_foreign_text(self->cpu, "type"), width);
}

/* These follow from the L1D's latency, so they come after the caches. */
static void convert_forwarding(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    const double hit = lp_number_put(to, "l1d.latency");
    if (!lp_gem5_is(self->cpu, "*O3CPU")) {
        lp_put_number(to, "core.forward_latency", hit);
        return;
    }
    /* The data is written back in the cycle after the load executes. A load that the store only
     * partly covers is replayed once the store has committed and reached the cache. */
    const double forward = to->latencies[LP_OP_LOAD] + 1;
    lp_put_number(to, "core.forward_latency", forward);
    lp_put_number(to, "core.forward_fail_penalty",
                  of_cpu(self, "iewToCommitDelay", 1) + of_cpu(self, "commitToIEWDelay", 1) +
                      2 * hit - forward);
}

/* A pipelined CPU that will be switched in later says more than the simple one that runs first. */
static int cpu_rank(lp_foreign_object *object)
{
    if (!lp_gem5_is(object, "*CPU")) return 0;
    const int detail = lp_gem5_is(object, "*@(O3|Minor)CPU")       ? 3
                       : lp_gem5_is(object, "*@(Timing|InOrder)*") ? 2
                                                                   : 1;
    return 2 * detail + !lp_foreign_is(object, "switched_out", "true");
}

static bool is_same_core(lp_foreign_object *cpu, lp_foreign_object *other)
{
    static const char *const telling[] = {"type", "issueWidth|executeIssueLimit", "numROBEntries"};
    for (size_t i = 0; i < LP_COUNT_OF(telling); i++)
        if (strcmp(lp_foreign_text(cpu, telling[i]), lp_foreign_text(other, telling[i])) != 0)
            return false;
    return true;
}

static lp_foreign_object *find_cpu(lp_conversion *to)
{
    lp_foreign_object *best = NULL;
    for (size_t i = 0; i < to->objects.all.count; i++)
        if (cpu_rank(to->objects.all.items[i]) > cpu_rank(best)) best = to->objects.all.items[i];
    size_t peers = 0;
    bool are_alike = true;
    for (size_t i = 0; best && i < to->objects.all.count; i++) {
        if (cpu_rank(to->objects.all.items[i]) / 2 != cpu_rank(best) / 2) continue;
        peers++;
        are_alike &= is_same_core(best, to->objects.all.items[i]);
    }
    if (peers > 1)
        lp_note_unmapped(to, are_alike ? LP_RANK_HABIT : LP_RANK_PART, NULL,
                         "there are %zu CPUs%s, and this is %s, with any shared cache to itself",
                         peers, are_alike ? "" : " of different kinds", best->name);
    return best;
}

static lp_gem5_isa isa_of_type(lp_foreign_object *object)
{
    return lp_gem5_is(object, "X86*")   ? LP_GEM5_X86
           : lp_gem5_is(object, "Arm*") ? LP_GEM5_ARM
                                        : LP_GEM5_OTHER_ISA;
}

/* Since v22 a CPU's type is the same for every instruction set, and only its parts tell. */
static lp_gem5_isa find_isa(const lp_gem5 *self)
{
    static const char *const parts[] = {"isa", "decoder", "mmu", "dtb", "interrupts"};
    lp_gem5_isa isa = isa_of_type(self->cpu);
    for (size_t i = 0; i < LP_COUNT_OF(parts) && !isa; i++)
        isa = isa_of_type(lp_gem5_child(self, self->cpu, parts[i]));
    return isa;
}

/* A tick is a picosecond unless a script says otherwise, as some of Ruby's do. No parameter says
 * so, but one that is hardly ever changed shows it. */
static double find_ticks_per_ns(lp_conversion *to)
{
    const double usual_sync_period_ns = 100e6;
    lp_foreign_object *root = lp_foreign_find(&to->objects, "root");
    const double ticks = lp_foreign_number(to, root, "time_sync_period", 0) / usual_sync_period_ns;
    return ticks > 0 && !lp_foreign_is(root, "time_sync_enable", "true") ? ticks : 1000;
}

static void convert(lp_conversion *to, const char *text, size_t size)
{
    enum { USUAL_GIGAHERTZ = 2 };
    lp_gem5_read(to, text, size);
    lp_gem5 self = {.to = to, .cpu = find_cpu(to), .ticks_per_ns = find_ticks_per_ns(to)};
    if (!self.cpu) {
        lp_foreign_fail(to, 0, "this is a configuration of gem5's, but no object in it is a CPU");
        return;
    }
    self.cpu->listed = true;
    self.isa = find_isa(&self);
    self.cpu_period = self.ticks_per_ns / USUAL_GIGAHERTZ;
    self.cpu_period = lp_gem5_period(&self, self.cpu);
    lp_put_number(to, "core.frequency", self.ticks_per_ns / self.cpu_period);
    lp_put_number(to, "core.taken_branches", 1);
    lp_put_text(to, "core.micro_ops", "whole_stores");
    /* Only x86's microcode has a load that runs apart from the rest of its instruction. */
    if (self.isa == LP_GEM5_X86) lp_put_text(to, "core.cracking", "on");
    if (lp_gem5_is(self.cpu, "*O3CPU"))
        convert_o3(&self);
    else if (lp_gem5_is(self.cpu, "*MinorCPU"))
        convert_minor(&self);
    else
        convert_simple(&self);
    lp_gem5_convert_memory(&self);
    convert_forwarding(&self);
    const double threads = of_cpu(&self, "numThreads", 1);
    if (threads > 1)
        lp_note_unmapped(to, LP_RANK_PART, NULL, "numThreads=%g: one thread has the core to itself",
                         threads);
}

const lp_converter lp_gem5_converter = {
    lp_gem5_recognize, convert,
    "@(name|path|cxx_class|children|eventq_index|clk_domain|?(ruby_)system|*p_state*|power*|pwr_*|*"
    "_port?(s)|"
    "port|cpu_side|mem_side|tags|*range*|cpu_id|socket_id|do_*|function_trace*|max_*_thread*|"
    "max_miss_count|profile|progress_interval|tracer|workload|isa|decoder|interrupts|checker|"
    "wait_for_remote_gdb|smt*|IDD*|VDD*|conf_table_reported|in_addr_map|kvm_map|null|version|"
    "is_read_only|is_icache|activity|simpoint_start_insts)"};
