#include "engine/characterize/dataflow.h"
#include "base/alloc.h"
#include "costs/bits.h"

/* Stores are remembered by aligned word, in a table far larger than any window. */
enum { LARGEST_WINDOW = 32 << 2 * (LP_DATAFLOW_WINDOWS - 1), WORD_BYTES = 8, STORES = 1 << 14 };

typedef struct {
    uint64_t in[LP_DATAFLOW_WINDOWS];
} times;

typedef struct {
    uint64_t word;
    times done;
} store;

struct lp_dataflow {
    uint64_t flows;
    times last_retired;
    times retired[LARGEST_WINDOW];
    times registers[LP_REG_COUNT];
    store stores[STORES];
};

lp_dataflow *lp_dataflow_new(void)
{
    return LP_NEW(lp_dataflow);
}

static void wait_for(times *time, const times *other)
{
    for (unsigned window = 0; window < LP_DATAFLOW_WINDOWS; window++)
        time->in[window] = LP_MAX(time->in[window], other->in[window]);
}

static store *store_of(lp_dataflow *dataflow, uint64_t word)
{
    return &dataflow->stores[lp_index_of(lp_spread(word), STORES)];
}

/* `word` is that of the instruction's latest access, or 0 when it is unknown. */
static times execute(lp_dataflow *dataflow, const lp_uop *uop, times time, uint64_t word)
{
    if (!(uop->flags & LP_UOP_ZEROING))
        for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
            if (uop->sources[i]) wait_for(&time, &dataflow->registers[uop->sources[i]]);
    store *latest = store_of(dataflow, word);
    if (uop->op_class == LP_OP_LOAD && word && latest->word == word) wait_for(&time, &latest->done);
    /* Steps of the stack pointer would chain every push and pop, which no program means. */
    if (!(uop->flags & LP_UOP_STACK))
        for (unsigned window = 0; window < LP_DATAFLOW_WINDOWS; window++) time.in[window]++;

    for (unsigned i = 0; i < LP_MAX_DESTS; i++)
        if (uop->dests[i]) dataflow->registers[uop->dests[i]] = time;
    if (uop->op_class == LP_OP_STORE) *latest = (store){word, time};
    if (uop->op_class == LP_OP_STORE_DATA) wait_for(&latest->done, &time);
    return time;
}

void lp_dataflow_add(lp_dataflow *dataflow, const lp_instruction *instruction,
                     const uint64_t *addresses)
{
    times entered;
    for (unsigned window = 0; window < LP_DATAFLOW_WINDOWS; window++) {
        uint64_t leaver = (dataflow->flows - lp_dataflow_window(window)) % LARGEST_WINDOW;
        entered.in[window] = dataflow->retired[leaver].in[window];
    }
    uint64_t word = 0;
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        const lp_uop *uop = &instruction->uops[i];
        if (lp_uop_accesses_memory(uop)) word = *addresses++ / WORD_BYTES;
        times done = execute(dataflow, uop, entered, word);
        wait_for(&dataflow->last_retired, &done);
    }
    dataflow->retired[dataflow->flows++ % LARGEST_WINDOW] = dataflow->last_retired;
}

uint64_t lp_dataflow_cycles(const lp_dataflow *dataflow, unsigned window)
{
    return dataflow->last_retired.in[window];
}
