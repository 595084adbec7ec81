/* Runs and steps through the runner, and takes back what it has run ahead. */
#include "sim/isa/emulated/private.h"
#include <string.h>

enum { MIN_BRANCHES_AHEAD = 4, MAX_BRANCHES_AHEAD = 1024, WRONG_BRANCHES_AHEAD = 8 };

static lp_exchange *exchange_of(const lp_emulated_engine *engine)
{
    return engine->link.turns.exchange;
}

static bool execute(lp_emulated_engine *engine, lp_runner_request request)
{
    if (engine->status == LP_OK)
        engine->status = lp_link_execute(&engine->link, request, &engine->state, &engine->error);
    return engine->status == LP_OK;
}

void lp_emulated_take_back(lp_emulated_engine *engine)
{
    const lp_exchange *exchange = exchange_of(engine);
    for (uint32_t i = engine->ahead.count; i-- > 0;) {
        const lp_traced *traced = &exchange->trace[i];
        if (traced->written_bytes)
            memcpy(lp_guest_pointer(traced->address), exchange->contents + traced->contents_at,
                   traced->written_bytes);
    }
    engine->ahead.count = engine->ahead.given = 0;
}

static void keep_overwritten(lp_emulated_engine *engine)
{
    const lp_exchange *exchange = exchange_of(engine);
    for (uint32_t i = 0; i < engine->ahead.count; i++) {
        const lp_traced *traced = &exchange->trace[i];
        if (traced->written_bytes)
            lp_emulated_keep(engine, traced->address, exchange->contents + traced->contents_at,
                             traced->written_bytes);
    }
}

lp_cpu_state *lp_emulated_settle(lp_emulated_engine *engine)
{
    lp_run_ahead *ahead = &engine->ahead;
    if (ahead->given < ahead->count) {
        if (!engine->forks.count) ahead->branches -= ahead->branches / 4;
        uint32_t given = ahead->given;
        lp_emulated_take_back(engine);
        engine->state = ahead->start;
        ahead->request.instructions = given;
        if (execute(engine, ahead->request)) ahead->count = given;
    }
    if (engine->forks.count) keep_overwritten(engine);
    ahead->count = ahead->given = 0;
    return &engine->state;
}

static lp_status refuse(const lp_emulated_engine *engine, lp_error *err)
{
    lp_decoded decoded;
    lp_emulated_decode(engine, engine->state.pc, 0, &decoded);
    return lp_fail(err, LP_UNSUPPORTED, "cannot run `%s`: %s", decoded.text, engine->abi->advice);
}

/* A halt before an instruction is reported only by a run or a step that starts there. */
static lp_status report_halt(const lp_emulated_engine *engine, lp_stop *stop, lp_error *err)
{
    if (engine->forks.count) return LP_OK;
    if (engine->status != LP_OK) {
        *err = engine->error;
        return engine->status;
    }
    const lp_runner_reply *reply = &exchange_of(engine)->reply;
    if (reply->halt == LP_HALT_SYSTEM_CALL) stop->kind = LP_STOP_SYSTEM_CALL;
    if (reply->halt == LP_HALT_SPIN) stop->kind = LP_STOP_SPIN;
    if (stop->instructions) return LP_OK;
    if (reply->halt == LP_HALT_FAULT)
        *stop = (lp_stop){.kind = LP_STOP_FAULT,
                          .signal = reply->signal,
                          .code = reply->code,
                          .address = reply->address};
    return reply->halt == LP_HALT_REFUSED ? refuse(engine, err) : LP_OK;
}

lp_status lp_emulated_run(lp_engine *interface, uint64_t limit, lp_stop *stop, lp_error *err)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_emulated_settle(engine);
    *stop = (lp_stop){0};
    lp_runner_request request = {
        .instructions = limit, .branches = UINT64_MAX, .clock = *engine->base.host.clock};
    if (execute(engine, request)) stop->instructions = exchange_of(engine)->reply.instructions;
    return report_halt(engine, stop, err);
}

/* The step has already executed `done` instructions of its limit. */
static void run_ahead(lp_emulated_engine *engine, uint64_t limit, uint32_t done)
{
    lp_run_ahead *ahead = &engine->ahead;
    bool wrong_path = engine->forks.count;
    ahead->branches = LP_MAX(ahead->branches, MIN_BRANCHES_AHEAD);
    ahead->start = *lp_emulated_settle(engine);
    ahead->request =
        (lp_runner_request){.instructions = LP_MIN(limit - done, LP_MAX_TRACED),
                            .branches = wrong_path ? WRONG_BRANCHES_AHEAD : ahead->branches,
                            .clock = *engine->base.host.clock + done,
                            .traces = true,
                            .values = engine->base.host.values,
                            .wrong_path = wrong_path};
    if (execute(engine, ahead->request))
        ahead->count = (uint32_t)exchange_of(engine)->reply.instructions;
}

static void give_run(lp_emulated_engine *engine, uint64_t limit, lp_run *run)
{
    const lp_exchange *exchange = exchange_of(engine);
    lp_run_ahead *ahead = &engine->ahead;
    while (ahead->given < ahead->count && run->count < limit) {
        const lp_traced *traced = &exchange->trace[ahead->given++];
        lp_known_instruction *known = lp_emulated_learn(engine, traced->pc, traced->word);
        if (!known->is_valid) lp_map_at(&engine->valid_words, known->word);
        known->is_valid = true;
        if (!lp_emulated_give(engine, known, traced->address,
                              exchange->contents + traced->contents_at, run))
            return;
    }
}

lp_status lp_emulated_step(lp_engine *interface, uint64_t limit, lp_run *run, lp_stop *stop,
                           lp_error *err)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_run_ahead *ahead = &engine->ahead;
    *run = (lp_run){.instructions = engine->instructions,
                    .addresses = engine->addresses,
                    .values = engine->base.host.values ? engine->values : NULL};
    if (ahead->given == ahead->count) {
        /* All of the last run-ahead was used. */
        if (ahead->count && !engine->forks.count)
            ahead->branches = LP_MIN(ahead->branches + ahead->branches / 4, MAX_BRANCHES_AHEAD);
        bool has_ended = engine->status == LP_OK && lp_emulated_interpret(engine, limit, run);
        /* A wrong path may have gone far enough by now, and not need the turn. */
        if (has_ended || (run->count && engine->forks.count)) {
            *stop = (lp_stop){.instructions = run->count};
            return LP_OK;
        }
        run_ahead(engine, limit, run->count);
    }
    give_run(engine, limit, run);
    *stop = (lp_stop){.instructions = run->count};
    return ahead->given == ahead->count ? report_halt(engine, stop, err) : LP_OK;
}
