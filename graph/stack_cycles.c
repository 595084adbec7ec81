#include "graph/stack_cycles.h"
#include <string.h>

enum { ALL_ENTRIES = 1 << 19, LEAST_ENTRIES = 1 << 12 };

struct lp_stack_cycles {
    lp_map entries; /* Each value has the bits of a double. */
    size_t most;
    double total;
};

lp_stack_cycles *lp_stack_cycles_new(size_t lanes)
{
    lp_stack_cycles *table = LP_NEW(lp_stack_cycles);
    table->most = LP_MAX(ALL_ENTRIES / lanes, (size_t)LEAST_ENTRIES);
    return table;
}

void lp_stack_cycles_clear(lp_stack_cycles *table)
{
    lp_map_free(&table->entries);
    table->total = 0;
}

void lp_stack_cycles_free(lp_stack_cycles *table)
{
    if (table) lp_stack_cycles_clear(table);
    free(table);
}

static int by_stack(const void *a, const void *b)
{
    const lp_stack_charge *first = a, *second = b;
    if (first->stack != second->stack) return first->stack < second->stack ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

lp_stack_charges lp_stack_cycles_list(const lp_stack_cycles *table)
{
    lp_stack_charges charges = {0};
    for (size_t i = 0; table && i < table->entries.capacity; i++) {
        const lp_map_entry *entry = &table->entries.entries[i];
        lp_stack_charge charge = {(uint32_t)(entry->key >> 32), (uint32_t)entry->key, 0};
        memcpy(&charge.cycles, &entry->value, sizeof charge.cycles);
        if (entry->used) LP_PUSH(charges, charge);
    }
    if (charges.count) qsort(charges.items, charges.count, sizeof *charges.items, by_stack);
    return charges;
}

static void add_entry(lp_stack_cycles *table, lp_stack_charge charge)
{
    uint64_t *bits = lp_map_at(&table->entries, (uint64_t)charge.stack << 32 | charge.id);
    double cycles;
    memcpy(&cycles, bits, sizeof cycles);
    cycles += charge.cycles;
    memcpy(bits, &cycles, sizeof cycles);
    table->total += charge.cycles;
}

/* Systematic sampling: of the light entries in a row, the one that brings their sum to `least` gets
 * all of it. So an entry is kept with a chance in proportion to its cycles, and half the room or
 * more comes free. */
static void pool_light_entries(lp_stack_cycles *table)
{
    lp_stack_charges charges = lp_stack_cycles_list(table);
    const double least = 2 * table->total / (double)table->most;
    lp_stack_cycles_clear(table);
    lp_stack_charge pool = {0};
    for (const lp_stack_charge *each = charges.items; each < charges.items + charges.count;
         each++) {
        if (each->cycles >= least) {
            add_entry(table, *each);
            continue;
        }
        pool = (lp_stack_charge){each->stack, each->id, pool.cycles + each->cycles};
        if (pool.cycles < least) continue;
        add_entry(table, pool);
        pool.cycles = 0;
    }
    if (pool.cycles) add_entry(table, pool);
    free(charges.items);
}

void lp_stack_cycles_add(lp_stack_cycles *table, lp_stack_charge charge)
{
    if (table->entries.count >= table->most) pool_light_entries(table);
    add_entry(table, charge);
}
