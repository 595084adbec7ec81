#include "tests/cli/view/pipeline.h"
#include "base/file.h"
#include "mfir/flow_writer.h"
#include "mfir/source_files.h"
#include "mfir/timed/writer.h"
#include "tests/support/scratch.h"

static const struct {
    const char *text;
    lp_op_class op_class;
} statics[] = {{"ld r1, [r2]", LP_OP_LOAD},
               {"add r3, r1", LP_OP_INT_ALU},
               {"mul r4, r3", LP_OP_INT_MUL},
               {"bne r4, loop", LP_OP_BRANCH},
               {"bad \033]2;owned\a\033[2J \xff é語", LP_OP_NOP}};

static lp_code *make_code(void)
{
    lp_code *code = lp_code_new();
    const char *source =
        lp_test_write("kernel.c", "a = *p;\n    b += a;\nc = b * b;\nwhile (c);\n");
    for (uint32_t i = 0; i < LP_COUNT_OF(statics); i++) {
        lp_uop uop = {.op_class = statics[i].op_class};
        lp_code_add(code, &(lp_instruction){0x1000 + 4 * i, .uops = &uop, .text = statics[i].text,
                                            .uop_count = 1, .length = 4});
        lp_frame frame = {"kernel", source, i + 1};
        lp_code_set_place(code, i, &(lp_place){.frames = &frame, .frame_count = 1});
    }
    return code;
}

static lp_timed_flow new_flow(int64_t id, lp_flow_kind kind, int64_t start)
{
    lp_timed_flow flow;
    lp_timed_flow_clear(&flow);
    flow.id = id;
    flow.kind = kind;
    flow.start = start;
    return flow;
}

static void add_instruction(lp_timed_writer *timed, lp_test_plan plan, int64_t i)
{
    lp_timed_flow flow = new_flow(i + 1, LP_KIND_INSTRUCTION, i);
    flow.instruction = i % 4;
    flow.op_class = statics[i % 4].op_class;
    if (flow.op_class == LP_OP_LOAD) flow.address = 0x8000 + 4 * i;
    if (i) flow.producers[0] = i;
    flow.at[LP_AT_FETCH] = i;
    flow.at[LP_AT_DISPATCH] = i + 2;
    flow.at[LP_AT_ISSUE] = i + 3 + (i > plan.slow ? plan.delay : 0);
    flow.at[LP_AT_COMPLETE] = i + 4 + (i >= plan.slow ? plan.delay : 0);
    flow.end = flow.at[LP_AT_COMMIT] = flow.at[LP_AT_COMPLETE] + 1 + (plan.jitters && i % 2);
    lp_timed_add_flow(timed, &flow);
}

static void add_event(lp_timed_writer *timed, const char *name, int64_t flow, int64_t cycle,
                      int64_t reason)
{
    int64_t number = lp_timed_declare_event(timed, name, "reason=demand|snoop");
    lp_timed_add_event(
        timed, &(lp_timed_event){flow, cycle, number, {reason, LP_ABSENT, LP_ABSENT, LP_ABSENT}});
}

static void add_request(lp_timed_writer *timed, int64_t id, int64_t parent, lp_range cycles)
{
    lp_timed_flow flow = new_flow(id, LP_KIND_REQUEST, cycles.min);
    flow.parent = parent;
    flow.end = cycles.max;
    lp_timed_add_flow(timed, &flow);
    add_event(timed, "cache.miss", id, cycles.min, 0);
    add_event(timed, "cache.fill", id, cycles.max, LP_ABSENT);
}

static void add_extras(lp_timed_writer *timed, int64_t id)
{
    add_request(timed, id, 41, (lp_range){43, 50});
    add_request(timed, id + 1, id, (lp_range){45, 48});
    lp_timed_flow wrong = new_flow(id + 2, LP_KIND_INSTRUCTION, 60);
    wrong.instruction = 4;
    wrong.cause = 60;
    wrong.at[LP_AT_FETCH] = 60;
    wrong.end = wrong.at[LP_AT_SQUASH] = 63;
    lp_timed_add_flow(timed, &wrong);
    const int64_t probes[][2] = {{30, 0}, {70, 1}, {70, 1}, {70, 0}, {90, 1}};
    for (size_t i = 0; i < LP_COUNT_OF(probes); i++)
        add_event(timed, "cache.probe", LP_ABSENT, probes[i][0], probes[i][1]);
}

const char *lp_test_pipeline(const char *name, lp_test_plan plan)
{
    static const lp_moment moments[] = {LP_AT_FETCH,    LP_AT_DISPATCH, LP_AT_ISSUE,
                                        LP_AT_COMPLETE, LP_AT_COMMIT,   LP_AT_SQUASH};
    const char *path = lp_test_path(name);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    lp_mfir_writer *file = lp_mfir_writer_new(stream, path);
    lp_mfir_set_property(file, LP_PROPERTY_CYCLE_PS, "500");
    lp_code *code = make_code();
    lp_note_sources(file, code);
    lp_source_facts facts = {.format = "test", .holds = LP_HOLDS_PROGRAM};
    lp_flow_writer *code_writer = lp_flow_writer_new(file, code, &facts);
    lp_timed_writer *timed = lp_timed_writer_new(file, code, "toy");
    for (size_t i = 0; i < LP_COUNT_OF(moments); i++)
        lp_timed_name_moment(timed, moments[i],
                             lp_test_format("core.%s", lp_moment_words[moments[i]]));
    for (int64_t i = 0; i < plan.instructions; i++) add_instruction(timed, plan, i);
    add_extras(timed, plan.instructions + 1);
    lp_timed_writer_finish(timed);
    lp_flow_writer_finish(code_writer);
    lp_error err;
    assert_ok(lp_mfir_writer_finish(file, &err), &err);
    lp_flow_writer_free(code_writer);
    lp_timed_writer_free(timed);
    lp_mfir_writer_free(file);
    lp_code_free(code);
    assert_int_equal(fclose(stream), 0);
    return path;
}

lp_view_trace *lp_test_open_trace(const char *path, bool paired)
{
    lp_mfir_file *file;
    lp_view_trace *trace;
    lp_error err;
    assert_ok(lp_mfir_open(path, &file, &err), &err);
    assert_ok(lp_view_trace_open(file, lp_path_name(path), 500, paired, &trace, &err), &err);
    return trace;
}

lp_viewer *lp_test_open_view(const char *first, const char *second)
{
    return lp_view_new(lp_test_open_trace(first, second),
                       second ? lp_test_open_trace(second, true) : NULL);
}

const char *lp_test_screen(lp_viewer *view, const char *keys, lp_canvas *canvas)
{
    lp_view_type(view, keys);
    while (lp_view_work(view)) {
    }
    lp_view_draw(view, canvas);
    return lp_test_keep(lp_canvas_text(canvas));
}
