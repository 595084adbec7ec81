#include "graph/stores.h"
#include "costs/bits.h"

/* Each store is chained into a hash bucket for every word that it touches, youngest first. */
enum { WORD_BYTES = 8, BUCKET_BITS = 13, RING = 2 * LP_MAX_WINDOW, LINK_RING = 4 * RING };

typedef struct {
    uint64_t address;
    uint64_t last_node;
    uint32_t bytes;
    bool split; /* Its address has a node of its own. */
    bool renamed;
} indexed_store;

typedef struct {
    uint64_t store;     /* Its number, from 1. */
    uint64_t older;     /* The number of the next link in the bucket that it does not hide. */
    uint64_t displaced; /* The bucket's youngest link before it. */
    uint32_t bucket;
} chain_link;

struct lp_store_index {
    uint64_t store_count, link_count;
    indexed_store ring[RING];
    chain_link links[LINK_RING];
    uint64_t youngest[1 << BUCKET_BITS];
};

lp_store_index *lp_store_index_new(void)
{
    return LP_NEW(lp_store_index);
}

void lp_store_index_free(lp_store_index *stores)
{
    free(stores);
}

static uint32_t bucket_of(uint64_t word)
{
    return (uint32_t)lp_spread_bits(word, BUCKET_BITS);
}

static uint32_t words_touched(uint64_t address, uint32_t bytes)
{
    return address && bytes ? (uint32_t)(address % WORD_BYTES + bytes - 1) / WORD_BYTES + 1 : 0;
}

/* Without this, a word that is stored again and again would make its chain thousands long. */
static uint64_t first_not_hidden(const lp_store_index *stores, uint64_t at, indexed_store hiding)
{
    if (!at || stores->link_count - at >= LINK_RING / 2) return 0;
    const chain_link *link = &stores->links[at % LINK_RING];
    const indexed_store *store = &stores->ring[link->store % RING];
    bool hidden = store->address == hiding.address && store->bytes <= hiding.bytes;
    return hidden && stores->store_count - link->store < RING ? link->older : at;
}

static void add_store(lp_store_index *stores, indexed_store store)
{
    stores->ring[++stores->store_count % RING] = store;
    for (uint32_t i = 0; i < words_touched(store.address, store.bytes); i++) {
        uint32_t bucket = bucket_of(store.address / WORD_BYTES + i);
        uint64_t youngest = stores->youngest[bucket];
        chain_link link = {stores->store_count, first_not_hidden(stores, youngest, store), youngest,
                           bucket};
        stores->links[++stores->link_count % LINK_RING] = link;
        stores->youngest[bucket] = stores->link_count;
    }
}

/* Returns how many stores back it is, or 0 for none. */
static uint32_t find_store(const lp_store_index *stores, uint64_t address, uint32_t bytes,
                           const indexed_store **found)
{
    uint64_t too_old = stores->store_count - LP_MIN(stores->store_count, (uint64_t)LP_MAX_WINDOW);
    uint64_t best = too_old;
    for (uint32_t i = 0; i < words_touched(address, bytes); i++) {
        uint64_t at = stores->youngest[bucket_of(address / WORD_BYTES + i)];
        while (at && stores->link_count - at < LINK_RING / 2) {
            const chain_link *link = &stores->links[at % LINK_RING];
            if (link->store <= best || link->older >= at) break;
            const indexed_store *store = &stores->ring[link->store % RING];
            if (address - store->address < store->bytes || store->address - address < bytes)
                best = link->store;
            at = link->older;
        }
    }
    *found = &stores->ring[best % RING];
    return best == too_old ? 0 : (uint32_t)(stores->store_count - best + 1);
}

void lp_store_index_link(lp_store_index *stores, lp_node *node, uint64_t number, uint64_t address)
{
    uint32_t bytes = node->op->access_bytes;
    if (node->flags & LP_CLOSES_STORE)
        add_store(stores, (indexed_store){address, number, bytes, !(node->flags & LP_OPENS_STORE),
                                          node->flags & LP_RENAMED});
    if ((node->flags & (LP_LOADS | LP_PREFETCHES)) != LP_LOADS) return;
    const indexed_store *store;
    node->stores_back = (uint16_t)find_store(stores, address, bytes, &store);
    if (!node->stores_back) return;
    node->store_distance = (uint16_t)LP_MIN(number - store->last_node, (uint64_t)LP_MAX_DISTANCE);
    if (store->split) node->flags |= LP_AFTER_SPLIT;
    if (address < store->address || address - store->address + bytes > store->bytes)
        node->flags |= LP_AFTER_PART;
    if (!store->renamed || address != store->address || bytes > store->bytes)
        node->flags &= ~(uint32_t)LP_RENAMED;
}

uint64_t lp_store_index_mark(const lp_store_index *stores)
{
    return stores->store_count;
}

void lp_store_index_undo(lp_store_index *stores, uint64_t mark)
{
    for (; stores->link_count; stores->link_count--) {
        chain_link *link = &stores->links[stores->link_count % LINK_RING];
        if (link->store <= mark) break;
        stores->youngest[link->bucket] = link->displaced;
        link->store = 0;
    }
    stores->store_count = mark;
}
