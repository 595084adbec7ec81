/* gem5's config.ini (its src/python/m5/SimObject.py): the first CPU that is switched in. Names are
 * the user's choice, so objects are found by their types and by following parameters. */
#include "scenarios/foreign/gem5.h"
#include <fnmatch.h>
#include <math.h>
#include <string.h>

static bool recognize(const char *text)
{
    return strstr(text, "eventq_index") || (strcasestr(text, "[root]") && strstr(text, "Root"));
}

lp_foreign_object *lp_gem5_child(lp_conversion *conversion, lp_foreign_object *object,
                                 const char *keys)
{
    const char *names = lp_foreign_text(object, keys);
    char *name = lp_format("%.*s", (int)strcspn(names, " "), names);
    lp_foreign_object *child = lp_foreign_find(conversion, name);
    free(name);
    return child;
}

bool lp_gem5_is(lp_foreign_object *object, const char *pattern)
{
    return fnmatch(pattern, lp_foreign_text(object, "type"), FNM_EXTMATCH) == 0;
}

double lp_gem5_period(lp_conversion *conversion, lp_foreign_object *object)
{
    enum { DEEPEST_DOMAIN = 8, USUAL_TICKS = 500 };
    double divider = 1;
    for (int depth = 0;
         depth < DEEPEST_DOMAIN && (object = lp_gem5_child(conversion, object, "clk_domain"));
         depth++) {
        const double ticks =
            strtod(lp_foreign_text(object, "clock"), NULL); /* The first of several levels. */
        if (ticks > 0) return divider * ticks;
        divider *= lp_foreign_number(conversion, object, "clk_divider", 1);
    }
    return USUAL_TICKS;
}

/* The INI reader gives keys in lower case, so their spelling is taken from their lines. */
static void add_objects(lp_conversion *to, const lp_ini *ini, const char *text)
{
    int line = 1;
    for (size_t s = 0; s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        if (!*section->kind) continue;
        lp_foreign_object *object = lp_foreign_add(to, section->kind);
        for (const lp_ini_entry *entry = section->entries.items;
             entry && entry < section->entries.items + section->entries.count; entry++) {
            for (; line < entry->line && strchr(text, '\n'); line++) text = strchr(text, '\n') + 1;
            char *key = lp_format("%.*s", (int)strlen(entry->key), text + strspn(text, " \t"));
            lp_foreign_set(to, object, strcasecmp(key, entry->key) == 0 ? key : entry->key,
                           entry->value, line);
            free(key);
        }
    }
}

typedef void visitor(lp_conversion *to, lp_foreign_object *object, void *context);

static void for_each(lp_conversion *to, lp_foreign_object *parent, const char *keys, visitor *visit,
                     void *context)
{
    lp_ini_list names = lp_ini_split(lp_foreign_text(parent, keys), " ");
    for (size_t i = 0; i < names.count; i++)
        visit(to, lp_foreign_find(to, names.items[i]), context);
    lp_ini_list_free(&names);
}

typedef struct {
    double count, latency;
    bool pipelined;
    uint32_t ports; /* 0 until it is seen to run a class of ours. */
} unit;

static void add_operation(lp_conversion *to, lp_foreign_object *operation, void *context)
{
    static const struct {
        const char *name;
        lp_op_class op_class;
    } classes[] = {{"IntAlu", LP_OP_INT_ALU},       {"IntMult", LP_OP_INT_MUL},
                   {"IntDiv", LP_OP_INT_DIV},       {"MemRead", LP_OP_LOAD},
                   {"MemWrite", LP_OP_STORE},       {"FloatAdd", LP_OP_FP_ADD},
                   {"FloatMult", LP_OP_FP_MUL},     {"FloatMultAcc", LP_OP_FP_FMA},
                   {"FloatDiv", LP_OP_FP_DIV},      {"FloatCvt", LP_OP_FP_CONVERT},
                   {"SimdAlu", LP_OP_VEC_ALU},      {"SimdShift", LP_OP_VEC_SHIFT},
                   {"SimdMisc", LP_OP_VEC_SHUFFLE}, {"SimdMult", LP_OP_VEC_MUL}};
    unit *in = context;
    for (size_t i = 0; i < LP_COUNT_OF(classes); i++) {
        const lp_op_class op_class = classes[i].op_class;
        if (strcmp(lp_foreign_text(operation, "opClass"), classes[i].name) != 0) continue;
        if (!in->ports) in->ports = lp_new_units(to, in->count);
        to->ports[op_class] |= in->ports;
        to->latencies[op_class] = lp_foreign_number(to, operation, "opLat", in->latency);
        const bool pipelined =
            in->pipelined || strcmp(lp_foreign_text(operation, "pipelined"), "true") == 0;
        if (op_class == LP_OP_INT_DIV || op_class == LP_OP_FP_DIV)
            lp_put_level(to, "interval", lp_op_class_name(op_class), pipelined);
    }
}

static void add_o3_unit(lp_conversion *to, lp_foreign_object *object, void *context)
{
    (void)context;
    unit found = {.count = lp_foreign_number(to, object, "count", 0), .latency = 1};
    if (found.count) for_each(to, object, "opList", add_operation, &found);
}

/* Recent files have several issue queues, each with its own units. */
static void add_issue_queue(lp_conversion *to, lp_foreign_object *queue, void *entries)
{
    *(double *)entries += lp_foreign_number(to, queue, "numIQEntries|numEntries", 0);
    for_each(to, lp_gem5_child(to, queue, "fuPool"), "FUList", add_o3_unit, NULL);
}

static void convert_o3(lp_conversion *to, lp_foreign_object *cpu)
{
    static const char *const plain[][2] = {{"core.fetch_width", "fetchWidth"},
                                           {"core.issue_width", "issueWidth"},
                                           {"core.commit_width", "commitWidth"},
                                           {"core.rob", "numROBEntries"},
                                           {"core.lq", "LQEntries"},
                                           {"core.sq", "SQEntries"},
                                           {"core.int_regs", "numPhysIntRegs"},
                                           {"core.fp_regs", "numPhysFloatRegs"}};
    for (size_t i = 0; i < LP_COUNT_OF(plain); i++)
        lp_put_number(to, plain[i][0], lp_foreign_number(to, cpu, plain[i][1], NAN));
#define NUMBER(key, fallback) lp_foreign_number(to, cpu, (key), (fallback))
    const double depth = NUMBER("fetchToDecodeDelay", 1) + NUMBER("decodeToRenameDelay", 1) +
                         NUMBER("renameToIEWDelay", 2);
    lp_put_number(to, "core.dispatch_width",
                  fmin(NUMBER("dispatchWidth", NAN),
                       fmin(NUMBER("decodeWidth", NAN), NUMBER("renameWidth", NAN))));
    lp_put_number(to, "core.decode_depth", depth);
    lp_put_number(to, "core.fetch_queue",
                  NUMBER("fetchQueueSize", 32) + depth * NUMBER("fetchWidth", 8));
    lp_put_number(to, "core.squash_width", NUMBER("squashWidth", INFINITY));
    /* Fetch spends a cycle on the squash once it has heard of it. */
    lp_put_number(to, "branch.penalty",
                  NUMBER("iewToCommitDelay", 1) + NUMBER("commitToFetchDelay", 1) + 1);
    if (strcmp(lp_foreign_text(cpu, "decoupledFrontEnd"), "true") == 0)
        lp_put_number(to, "core.ftq", NUMBER("numFTQEntries", NAN));
#undef NUMBER
    double entries = 0;
    add_issue_queue(to, cpu, &entries);
    for_each(to, cpu, "instQueues", add_issue_queue, &entries);
    lp_put_number(to, "core.iq", entries ? entries : NAN);
}

/* A result can be used some cycles before its producer leaves the pipeline. */
static void add_minor_unit(lp_conversion *to, lp_foreign_object *object, void *context)
{
    (void)context;
    const double early =
        strtod(lp_foreign_text(lp_gem5_child(to, object, "timings"), "srcRegsRelativeLats"), NULL);
    unit found = {.count = 1,
                  .latency = fmax(lp_foreign_number(to, object, "opLat", 1) - early, 1),
                  .pipelined = lp_foreign_number(to, object, "issueLat", 1) == 1};
    for_each(to, lp_gem5_child(to, object, "opClasses"), "opClasses", add_operation, &found);
}

static void convert_in_order(lp_conversion *to, lp_foreign_object *cpu)
{
#define NUMBER(key) lp_foreign_number(to, cpu, (key), 1)
    lp_put_text(to, "core.kind", "inorder");
    lp_put_number(to, "core.fetch_width", NUMBER("decodeInputWidth"));
    lp_put_number(to, "core.dispatch_width", NUMBER("executeInputWidth"));
    lp_put_number(to, "core.issue_width", NUMBER("executeIssueLimit"));
    lp_put_number(to, "core.commit_width", NUMBER("executeCommitLimit"));
    lp_put_number(to, "core.decode_depth",
                  NUMBER("fetch1ToFetch2ForwardDelay") + NUMBER("fetch2ToDecodeForwardDelay") +
                      NUMBER("decodeToExecuteForwardDelay"));
    lp_put_number(to, "core.sq", NUMBER("executeLSQStoreBufferSize"));
    lp_put_number(to, "branch.penalty", NUMBER("executeBranchDelay"));
#undef NUMBER
    for_each(to, lp_gem5_child(to, cpu, "executeFuncUnits"), "funcUnits", add_minor_unit, NULL);
    if (lp_gem5_is(cpu, "*Minor*")) return;
    to->ports[LP_OP_INT_ALU] = lp_new_units(to, 1);
    lp_put_number(to, "interval.int_div", 0);
    lp_put_number(to, "interval.fp_div", 0);
    lp_note_unmapped(to, "%s has no pipeline: an in-order core one slot wide stands in for it",
                     lp_foreign_text(cpu, "type"));
}

static void convert_direction(lp_conversion *to, lp_foreign_object *predictor)
{
    enum { COUNTERS_PER_BYTE = 4 };
    const bool is_local = lp_gem5_is(predictor, "LocalBP"),
               is_tage = lp_gem5_is(predictor, "*@(TAGE|Perceptron)*");
    const char *ours = is_local ? "bimodal" : is_tage ? "tage_sc_l" : "gshare";
    predictor->listed = true;
    lp_put_text(to, "branch.predictor", ours);
    if (is_local) /* Its size is in bits. */
        lp_put_number(to, "branch.size",
                      lp_foreign_number(to, predictor, "localPredictorSize", NAN) / 8);
    else if (is_tage)
        lp_put_text(to, "branch.size", lp_gem5_is(predictor, "*8KB") ? "8KiB" : "64KiB");
    else
        lp_put_number(
            to, "branch.size",
            (lp_foreign_number(to, predictor, "globalPredictorSize|global_predictor_size", 8192) +
             lp_foreign_number(to, predictor, "choicePredictorSize", 0)) /
                COUNTERS_PER_BYTE);
    if (!lp_gem5_is(predictor, "@(LocalBP|TAGE_SC_L*|GshareBP)"))
        lp_note_unmapped(to, "%s: %s stands in for it", lp_foreign_text(predictor, "type"), ours);
}

static void convert_predictor(lp_conversion *to, lp_foreign_object *unit_object)
{
    if (!unit_object) return;
    lp_foreign_object *direction = lp_gem5_child(to, unit_object, "conditionalBranchPred");
    lp_foreign_object *indirect = lp_gem5_child(to, unit_object, "indirectBranchPred");
    if (!indirect) indirect = unit_object;
    unit_object->listed = true;
    convert_direction(to, direction ? direction : unit_object);
    lp_put_number(to, "branch.btb",
                  lp_foreign_number(to, unit_object, "BTBEntries",
                                    lp_foreign_number(to, lp_gem5_child(to, unit_object, "btb"),
                                                      "numEntries", NAN)));
    lp_put_number(to, "branch.ras",
                  lp_foreign_number(to, unit_object, "RASSize",
                                    lp_foreign_number(to, lp_gem5_child(to, unit_object, "ras"),
                                                      "numEntries", NAN)));
    lp_put_number(to, "branch.indirect",
                  lp_foreign_number(to, indirect, "indirectSets", NAN) *
                      lp_foreign_number(to, indirect, "indirectWays", NAN));
}

/* A pipelined CPU that will be switched in later says more than the simple one that runs first. */
static lp_foreign_object *find_cpu(lp_conversion *to)
{
    lp_foreign_object *best = NULL;
    int best_rank = 0, count = 0;
    for (size_t i = 0; i < to->objects.count; i++) {
        lp_foreign_object *object = to->objects.items[i];
        if (!lp_gem5_is(object, "*CPU")) continue;
        const int rank = (lp_gem5_is(object, "*@(O3|Minor)CPU") ? 3 : 1) +
                         (strcmp(lp_foreign_text(object, "switched_out"), "true") != 0);
        if (rank > best_rank) best = object;
        best_rank = LP_MAX(rank, best_rank);
        count++;
    }
    if (count > 1) lp_note_unmapped(to, "there are %d CPUs, and this is %s", count, best->name);
    return best;
}

static void convert(lp_conversion *to, const char *text, size_t size)
{
    lp_ini *ini = NULL;
    if ((to->status = lp_ini_parse(to->origin, text, size, &ini, to->err)) != LP_OK) return;
    add_objects(to, ini, text);
    lp_ini_free(ini);
    lp_foreign_object *cpu = find_cpu(to);
    if (!cpu) {
        lp_foreign_fail(to, 0, "this is gem5's config.ini, but no object in it is a CPU");
        return;
    }
    cpu->listed = true;
    lp_put_number(to, "core.frequency", 1000 / lp_gem5_period(to, cpu));
    lp_put_number(to, "core.ftq", 2); /* Fetch does not run ahead of its cache. */
    lp_put_text(to, "core.stack_engine", "off");
    lp_put_plain_front_end(to);
    if (lp_gem5_is(cpu, "*O3CPU"))
        convert_o3(to, cpu);
    else
        convert_in_order(to, cpu);
    lp_put_units(to);
    convert_predictor(to, lp_gem5_child(to, cpu, "branchPred"));
    lp_gem5_convert_memory(to, cpu);
}

const lp_converter lp_gem5_converter = {
    recognize, convert,
    "@(children|eventq_index|clk_domain|system|*p_state*|power*|pwr_*|*_port|port|cpu_side|"
    "mem_side|tags|*range*|cpu_id|socket_id|do_*|function_trace*|max_*_thread*|max_miss_count|"
    "profile|progress_interval|tracer|workload|isa|decoder|interrupts|checker|"
    "wait_for_remote_gdb|smt*|IDD*|VDD*|conf_table_reported|in_addr_map|kvm_map|null|"
    "is_read_only|activity|simpoint_start_insts)"};
