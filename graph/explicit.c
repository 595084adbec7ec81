#include "graph/explicit.h"
#include "base/alloc.h"
#include "base/igraph/guard.h"
#include "base/text.h"
#include <inttypes.h>
#include <string.h>

/* Vertex 0 stands for all that came before the window. */
enum { START = 0 };

typedef struct {
    uint32_t source, target;
    uint64_t weight;
    lp_edge_kind kind;
} window_edge;

struct lp_explicit {
    uint64_t first_flow;
    size_t max_uops;
    LP_ARRAY(lp_sink_uop) uops;
    LP_ARRAY(window_edge) edges;
};

lp_explicit *lp_explicit_new(uint64_t first_flow, size_t max_uops)
{
    lp_explicit *graph = LP_NEW(lp_explicit);
    graph->first_flow = first_flow;
    graph->max_uops = LP_MIN(max_uops, (size_t)LP_MAX_EXPLICIT_UOPS);
    return graph;
}

void lp_explicit_free(lp_explicit *graph)
{
    if (!graph) return;
    free(graph->uops.items);
    free(graph->edges.items);
    free(graph);
}

size_t lp_explicit_count(const lp_explicit *graph)
{
    return graph->uops.count;
}

bool lp_explicit_full(const lp_explicit *graph)
{
    return graph->uops.count == graph->max_uops;
}

const lp_sink_uop *lp_explicit_uop(const lp_explicit *graph, size_t index)
{
    return &graph->uops.items[index];
}

static uint32_t vertex_of(uint64_t index, unsigned stage)
{
    return (uint32_t)(1 + index * LP_STAGE_COUNT + stage);
}

static uint32_t vertex_count(const lp_explicit *graph)
{
    return vertex_of(graph->uops.count, 0);
}

static void receive(void *context, const lp_sink_uop *uop)
{
    lp_explicit *graph = context;
    if (uop->flow < graph->first_flow || lp_explicit_full(graph)) return;
    size_t index = graph->uops.count;
    LP_PUSH(graph->uops, *uop);
    graph->uops.items[index].edges = NULL;
    graph->uops.items[index].edge_count = 0;
    uint64_t first = graph->uops.items[0].number;
    bool explained[LP_STAGE_COUNT] = {0}, from_outside[LP_STAGE_COUNT] = {!uop->number};
    for (size_t i = 0; i < uop->edge_count; i++) {
        const lp_sink_edge *edge = &uop->edges[i];
        from_outside[edge->target_stage] |= edge->source_uop < first;
        if (edge->source_uop < first) continue;
        const lp_sink_uop *source = &graph->uops.items[edge->source_uop - first];
        explained[edge->target_stage] |=
            source->times[edge->source_stage] + edge->weight == uop->times[edge->target_stage];
        LP_PUSH(graph->edges,
                (window_edge){vertex_of(edge->source_uop - first, edge->source_stage),
                              vertex_of(index, edge->target_stage), edge->weight, edge->kind});
    }
    for (unsigned stage = 0; stage < LP_STAGE_COUNT; stage++)
        if (from_outside[stage] && !explained[stage])
            LP_PUSH(graph->edges, (window_edge){START, vertex_of(index, stage), uop->times[stage],
                                                LP_EDGE_ORDER});
}

static void restart(void *context)
{
    lp_explicit *graph = context;
    graph->uops.count = graph->edges.count = 0;
}

lp_graph_sink lp_explicit_sink(lp_explicit *graph)
{
    return (lp_graph_sink){.receive = receive, .context = graph, .restart = restart};
}

/* `reversed` turns the edges round and numbers the vertices from the end. Bellman-Ford then meets
 * them in topological order either way, and settles them in one round. */
static igraph_error_t build(const lp_explicit *graph, bool reversed, igraph_t *out)
{
    size_t count = graph->edges.count;
    uint32_t last = vertex_count(graph) - 1;
    igraph_integer_t *ends = LP_NEW_ARRAY(igraph_integer_t, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const window_edge *edge = &graph->edges.items[i];
        ends[2 * i] = reversed ? last - edge->target : edge->source;
        ends[2 * i + 1] = reversed ? last - edge->source : edge->target;
    }
    igraph_vector_int_t view;
    igraph_vector_int_view(&view, ends, (igraph_integer_t)(2 * count));
    igraph_error_t verdict = igraph_create(out, &view, vertex_count(graph), IGRAPH_DIRECTED);
    free(ends);
    return verdict;
}

/* The longest path to each vertex from the start, or from each to the last commit. */
static igraph_error_t measure(const lp_explicit *graph, bool to_end, uint64_t *lengths)
{
    igraph_t built;
    igraph_matrix_t distances;
    IGRAPH_CHECK(build(graph, to_end, &built));
    igraph_real_t *negated = LP_NEW_ARRAY(igraph_real_t, graph->edges.count);
    for (size_t i = 0; i < graph->edges.count; i++)
        negated[i] = -(double)graph->edges.items[i].weight;
    igraph_vector_t weights;
    igraph_vector_view(&weights, negated, (igraph_integer_t)graph->edges.count);
    igraph_error_t verdict = igraph_matrix_init(&distances, 0, 0);
    if (verdict == IGRAPH_SUCCESS) {
        verdict = igraph_distances_bellman_ford(&built, &distances, igraph_vss_1(0),
                                                igraph_vss_all(), &weights, IGRAPH_OUT);
        uint32_t count = vertex_count(graph);
        for (uint32_t i = 0; verdict == IGRAPH_SUCCESS && i < count; i++)
            lengths[to_end ? count - 1 - i : i] = (uint64_t)LP_MAX(-MATRIX(distances, 0, i), 0);
        igraph_matrix_destroy(&distances);
    }
    free(negated);
    igraph_destroy(&built);
    return verdict;
}

static lp_status path_lengths(const lp_explicit *graph, bool to_end, uint64_t **out, lp_error *err)
{
    uint64_t *lengths = LP_NEW_ARRAY(uint64_t, vertex_count(graph));
    lp_igraph_enter();
    lp_status status = lp_igraph_leave(measure(graph, to_end, lengths), err);
    if (status == LP_OK)
        *out = lengths;
    else
        free(lengths);
    return status;
}

lp_status lp_explicit_longest_paths(const lp_explicit *graph, uint64_t **times, lp_error *err)
{
    lp_status status = path_lengths(graph, false, times, err);
    if (status == LP_OK) memmove(*times, *times + 1, (vertex_count(graph) - 1) * sizeof **times);
    return status;
}

static uint64_t time_at(const lp_explicit *graph, uint32_t vertex)
{
    if (vertex == START) return 0;
    return graph->uops.items[(vertex - 1) / LP_STAGE_COUNT].times[(vertex - 1) % LP_STAGE_COUNT];
}

static lp_status vertex_slack(const lp_explicit *graph, uint64_t **slack, lp_error *err)
{
    lp_status status = path_lengths(graph, true, slack, err);
    uint32_t count = vertex_count(graph);
    for (uint32_t vertex = 0; status == LP_OK && vertex < count; vertex++) {
        uint64_t through = time_at(graph, vertex) + (*slack)[vertex];
        (*slack)[vertex] = time_at(graph, count - 1) - LP_MIN(through, time_at(graph, count - 1));
    }
    return status;
}

lp_status lp_explicit_slack(const lp_explicit *graph, uint64_t **slack, lp_error *err)
{
    lp_status status = vertex_slack(graph, slack, err);
    for (size_t i = 0; status == LP_OK && i < graph->uops.count; i++)
        (*slack)[i] = (*slack)[vertex_of(i, LP_STAGE_COMPLETE)];
    return status;
}

static igraph_error_t set_text(igraph_t *built, const char *name, uint32_t vertex, const char *text)
{
    lp_text safe = {0};
    lp_text_add_terminal(&safe, text ? text : "");
    igraph_error_t verdict = SETVAS(built, name, vertex, lp_text_string(&safe));
    lp_text_free(&safe);
    return verdict;
}

/* igraph's DOT writer rounds large numbers, so there they are written as text. */
static igraph_error_t set_number(igraph_t *built, lp_graph_format format, const char *name,
                                 uint32_t vertex, uint64_t number)
{
    if (format == LP_GRAPHML) return SETVAN(built, name, vertex, (double)number);
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return SETVAS(built, name, vertex, text);
}

static igraph_error_t describe_vertex(const lp_explicit *graph, const lp_code *code,
                                      lp_graph_format format, uint32_t vertex, igraph_t *built)
{
    static const char *const stages[] = {"predict", "fetch",    "dispatch", "ready",
                                         "issue",   "complete", "commit"};
    const lp_sink_uop *uop = &graph->uops.items[(vertex - 1) / LP_STAGE_COUNT];
    const lp_instruction *instruction = lp_code_at(code, uop->instruction);
    const char *stage = stages[(vertex - 1) % LP_STAGE_COUNT];
    char pc[24], label[256];
    snprintf(pc, sizeof pc, "0x%" PRIx64, instruction->pc);
    snprintf(label, sizeof label, "%s %" PRIu64 " @%" PRIu64 ": %s", stage, uop->number,
             time_at(graph, vertex), instruction->text);
    IGRAPH_CHECK(set_text(built, "label", vertex, label));
    IGRAPH_CHECK(set_text(built, "stage", vertex, stage));
    IGRAPH_CHECK(set_text(built, "pc", vertex, pc));
    IGRAPH_CHECK(set_text(built, "function", vertex,
                          lp_place_function(lp_code_place(code, uop->instruction))));
    return set_number(built, format, "cycle", vertex, time_at(graph, vertex));
}

static igraph_error_t describe_edge(const lp_explicit *graph, const uint64_t *slack,
                                    lp_graph_format format, igraph_integer_t index, igraph_t *built)
{
    const window_edge *edge = &graph->edges.items[index];
    bool critical = !slack[edge->target] &&
                    time_at(graph, edge->source) + edge->weight == time_at(graph, edge->target);
    IGRAPH_CHECK(SETEAS(built, "kind", index, lp_edge_kind_name(edge->kind)));
    IGRAPH_CHECK(SETEAB(built, "critical", index, critical));
    if (format == LP_GRAPHML) return SETEAN(built, "weight", index, (double)edge->weight);
    char text[64];
    snprintf(text, sizeof text, "%" PRIu64, edge->weight);
    IGRAPH_CHECK(SETEAS(built, "weight", index, text));
    snprintf(text, sizeof text, "%s %" PRIu64, lp_edge_kind_name(edge->kind), edge->weight);
    IGRAPH_CHECK(SETEAS(built, "label", index, text));
    return SETEAS(built, "color", index, critical ? "red" : "gray");
}

static igraph_error_t describe_and_write(const lp_explicit *graph, const lp_code *code,
                                         const uint64_t *slack, lp_graph_format format, FILE *file,
                                         igraph_t *built)
{
    IGRAPH_CHECK(set_text(built, "label", START, "start"));
    for (uint32_t vertex = 1; vertex < vertex_count(graph); vertex++) {
        IGRAPH_CHECK(describe_vertex(graph, code, format, vertex, built));
        IGRAPH_CHECK(set_number(built, format, "slack", vertex, slack[vertex]));
    }
    IGRAPH_CHECK(set_number(built, format, "cycle", START, 0));
    IGRAPH_CHECK(set_number(built, format, "slack", START, 0));
    for (size_t i = 0; i < graph->edges.count; i++)
        IGRAPH_CHECK(describe_edge(graph, slack, format, (igraph_integer_t)i, built));
    return format == LP_DOT ? igraph_write_graph_dot(built, file)
                            : igraph_write_graph_graphml(built, file, false);
}

lp_status lp_explicit_write(const lp_explicit *graph, const lp_code *code, lp_graph_format format,
                            FILE *file, lp_error *err)
{
    uint64_t *slack;
    lp_status status = vertex_slack(graph, &slack, err);
    if (status != LP_OK) return status;
    /* Finding a place may itself need igraph, for loops. */
    for (size_t i = 0; i < graph->uops.count; i++)
        lp_code_place(code, graph->uops.items[i].instruction);
    igraph_t built;
    lp_igraph_enter();
    igraph_error_t verdict = build(graph, false, &built);
    if (verdict == IGRAPH_SUCCESS) {
        verdict = describe_and_write(graph, code, slack, format, file, &built);
        igraph_destroy(&built);
    }
    free(slack);
    return lp_igraph_leave(verdict, err);
}
