#include "graph/feed.h"
#include "graph/wiring.h"

enum { UNKNOWN, MISSES, MATCHES };

typedef struct {
    const lp_decoding *decoding;
    lp_wiring *wiring;
    lp_wired_tile tiles[2];
} shared_wiring;

typedef struct {
    const lp_where *where;
    LP_ARRAY(uint8_t) by_instruction;
    lp_cost_column by_flow[2];
} shared_where;

struct lp_tile_feed {
    lp_tiler tiler;
    lp_replay *replay;
    lp_tile tiles[2];
    lp_replay_result *costs[2];
    LP_ARRAY(shared_wiring) wirings;
    LP_ARRAY(shared_where) wheres;
    struct {
        size_t wiring, where, from;
    } * lanes;
};

static size_t share_wiring(lp_tile_feed *feed, const lp_decoding *decoding, bool traces)
{
    for (size_t i = 0; i < feed->wirings.count; i++)
        if (memcmp(feed->wirings.items[i].decoding, decoding, sizeof *decoding) == 0) return i;
    LP_PUSH(feed->wirings,
            (shared_wiring){.decoding = decoding,
                            .wiring = lp_wiring_new(decoding, feed->tiler.source->code, traces)});
    return feed->wirings.count - 1;
}

static size_t share_where(lp_tile_feed *feed, const lp_where *where)
{
    for (size_t i = 0; i < feed->wheres.count; i++)
        if (strcmp(lp_where_text(feed->wheres.items[i].where), lp_where_text(where)) == 0) return i;
    LP_PUSH(feed->wheres, (shared_where){.where = where});
    return feed->wheres.count - 1;
}

lp_status lp_feed_new(lp_source *source, const lp_model *lanes, size_t lane_count, bool traces,
                      lp_tile_feed **out, lp_error *err)
{
    lp_replay *replay;
    lp_status status = lp_replay_new(lanes, lane_count, source, &replay, err);
    if (status != LP_OK) return status;
    lp_tile_feed *feed = LP_NEW(lp_tile_feed);
    feed->tiler.source = source;
    feed->replay = replay;
    for (int i = 0; i < 2; i++) feed->costs[i] = lp_replay_result_new(replay);
    feed->lanes = lp_alloc(lane_count, sizeof *feed->lanes);
    for (size_t i = 0; i < lane_count; i++) {
        feed->lanes[i].wiring = share_wiring(feed, &lanes[i].decoding, traces);
        if (lanes[i].scenario->where)
            feed->lanes[i].where = share_where(feed, lanes[i].scenario->where);
        if (lanes[i].scenario->from)
            feed->lanes[i].from = share_where(feed, lanes[i].scenario->from);
    }
    *out = feed;
    return LP_OK;
}

void lp_feed_free(lp_tile_feed *feed)
{
    if (!feed) return;
    for (int side = 0; side < 2; side++) {
        lp_tile_free(&feed->tiles[side]);
        lp_replay_result_free(feed->costs[side]);
        for (size_t i = 0; i < feed->wirings.count; i++)
            lp_wired_tile_free(&feed->wirings.items[i].tiles[side]);
        for (size_t i = 0; i < feed->wheres.count; i++)
            free(feed->wheres.items[i].by_flow[side].items);
    }
    for (size_t i = 0; i < feed->wirings.count; i++) lp_wiring_free(feed->wirings.items[i].wiring);
    for (size_t i = 0; i < feed->wheres.count; i++)
        free(feed->wheres.items[i].by_instruction.items);
    lp_replay_free(feed->replay);
    free(feed->tiler.executions.items);
    free(feed->tiler.open_calls.items);
    free(feed->wirings.items);
    free(feed->wheres.items);
    free(feed->lanes);
    free(feed);
}

static void mark_matches(shared_where *where, const lp_code *code, const lp_batch *flows,
                         lp_cost_column *by_flow)
{
    LP_RESERVE(where->by_instruction, (size_t)code->count);
    LP_RESERVE(*by_flow, flows->count + 1);
    for (size_t flow = 0; flow < flows->count; flow++) {
        uint32_t id = flows->instructions[flow];
        uint8_t *known = &where->by_instruction.items[id];
        if (*known == UNKNOWN) *known = lp_where_matches(where->where, code, id) ? MATCHES : MISSES;
        by_flow->items[flow] = *known == MATCHES;
    }
}

lp_status lp_feed_prepare(lp_tile_feed *feed, uint64_t number, bool stop, lp_error *err)
{
    unsigned side = number % 2;
    lp_tile *tile = &feed->tiles[side];
    lp_status status = lp_tiler_next(&feed->tiler, stop, tile, err);
    if (status == LP_OK) status = lp_replay_choose_core(feed->replay, &tile->flows, err);
    if (status != LP_OK) return status;
    lp_replay_run(feed->replay, &tile->flows, feed->costs[side]);
    for (size_t i = 0; i < feed->wirings.count; i++) {
        shared_wiring *shared = &feed->wirings.items[i];
        lp_wiring_run(shared->wiring, tile, &shared->tiles[!side], &shared->tiles[side]);
    }
    for (size_t i = 0; i < feed->wheres.count; i++)
        mark_matches(&feed->wheres.items[i], feed->tiler.source->code, &tile->flows,
                     &feed->wheres.items[i].by_flow[side]);
    return LP_OK;
}

const lp_tile *lp_feed_tile(const lp_tile_feed *feed, uint64_t number)
{
    return &feed->tiles[number % 2];
}

void lp_feed_give(const lp_tile_feed *feed, uint64_t number, lp_group *group)
{
    unsigned side = number % 2;
    for (unsigned i = 0; i < group->lane_count; i++) {
        lp_lane *lane = &group->lanes[i];
        lane->costs = lp_replay_costs(feed->costs[side], lane->number);
        if (lane->model->scenario->where)
            lane->matches = feed->wheres.items[feed->lanes[lane->number].where].by_flow[side].items;
        if (lane->model->scenario->from)
            lane->sources = feed->wheres.items[feed->lanes[lane->number].from].by_flow[side].items;
    }
    const shared_wiring *wiring = &feed->wirings.items[feed->lanes[group->lanes[0].number].wiring];
    lp_group_begin_tile(group, &feed->tiles[side], &wiring->tiles[side]);
}

uint32_t lp_feed_wiring(const lp_tile_feed *feed, size_t lane)
{
    return (uint32_t)feed->lanes[lane].wiring;
}

lp_replay *lp_feed_replay(const lp_tile_feed *feed)
{
    return feed->replay;
}

const lp_tiler *lp_feed_tiler(const lp_tile_feed *feed)
{
    return &feed->tiler;
}

void lp_feed_begin_part(lp_tile_feed *feed, uint64_t end)
{
    lp_replay_reset_counts(feed->replay);
    feed->tiler.cut_at = end;
}
