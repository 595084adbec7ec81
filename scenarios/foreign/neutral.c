/* The value of each key that a converter does not put. A new key of scenarios/parameters.h needs a
 * row here, with the value that switches its mechanism off, unless every converter puts it. */
#include "base/text.h"
#include "scenarios/foreign/conversion.h"
#include "scenarios/keys.h"

typedef enum {
    OFF,      /* The mechanism is off, at the row's value. */
    NO_LIMIT, /* It is as large as it can be. */
    /* Its initial value switches it off, or sets up a model, an edit or a recording of ours that no
     * other simulator's file can ask for. */
    OUR_OWN
} neutral_kind;

static const struct {
    const char *keys; /* A pattern for lp_foreign_matches(). */
    neutral_kind kind;
    const char *value;
} neutral_values[] = {
    {"core.@(macro_fusion|move_elimination|zeroing_idioms|stack_engine|cracking)", OFF, "off"},
    /* In the others an instruction, such as a store with its data, is one entry of the window. */
    {"core.micro_fusion", OFF, "on"},
    /* One block is fetched while the next is predicted, so nothing runs ahead of the cache. */
    {"core.ftq", OFF, "2"},
    {"core.@(fetch_queue|iq|lq|sq|int_regs|fp_regs|squash_width)", NO_LIMIT, NULL},
    {"core.forward_fail_penalty", OFF, "0"},
    {"x86.*", OUR_OWN, NULL},
    {"branch.@(size|btb|ras)", NO_LIMIT, NULL},
    {"branch.@(btb_miss_penalty|indirect)", OFF, "0"},
    {"branch.ras_repair", OFF, "full"},
    {"*.mshrs", NO_LIMIT, NULL},
    {"*.prefetcher", OFF, "none"},
    {"*.prefetch_@(degree|distance)", OFF, "1"},
    {"tlb.page", OFF, "4KiB"},
    {"tlb.@(itlb|dtlb)", NO_LIMIT, NULL},
    {"tlb.@(stlb|stlb_latency|walk_latency)", OFF, "0"},
    {"dram.@(row_hit_saving|row_cycle)", OFF, "0"},
    {"dram.@(channels|banks)", OFF, "1"},
    {"dram.row", OFF, "64"},
    {"dram.bandwidth", NO_LIMIT, NULL},
    {"core.@(fetch_blocks|fetch_gap|uop_cache*|decode_width|decode_switch|iq_*|port_binding|"
     "writeback_width|recovery_delay)",
     OUR_OWN, NULL},
    {"core.@(memory_wait|forward_fail_blocks|*split_penalty|@(alias|conflict)_penalty|store_drain)",
     OUR_OWN, NULL},
    {"core.@(fetch_buffer|serial_recovery|hold_squashed|commit_delay|micro_ops|branch_chain)",
     OUR_OWN, NULL},
    {"core.@(posted_stores|fetch_across_lines|store_set*)", OUR_OWN, NULL},
    {"branch.@(targets|btb_shift|btb_l?|*_bubble)", OUR_OWN, NULL},
    {"@(l1?|l2|llc).@(prefetch_*|adjacent_line|bandwidth)", OUR_OWN, NULL},
    {"tlb.@(madvise|host_page|placement|walkers|first_walk|walk_cache)", OUR_OWN, NULL},
    {"dram.@(scheduling|column_cycle|in_order_bus|refresh*|turnaround)", OUR_OWN, NULL},
    {"kernel.*", OFF, "0"},
    {"*.@(model|replacement|hit_rate|accuracy)", OUR_OWN, NULL},
    {"@(edge|wrong_path|model|faster|wp_throttle|replace|prefetch|value_predict).*", OUR_OWN, NULL},
};

void lp_put_neutral_values(lp_conversion *conversion)
{
    lp_text list = {0};
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        if (lp_key_is_shorthand(key) || key->type == LP_KEY_UNITS ||
            lp_ini_find(&conversion->keys, key->name))
            continue;
        size_t row = 0;
        while (row < LP_COUNT_OF(neutral_values) &&
               !lp_foreign_matches(key->name, neutral_values[row].keys))
            row++;
        if (row == LP_COUNT_OF(neutral_values)) {
            lp_foreign_fail(conversion, 0,
                            "nothing in this file gives %s, which has no neutral value", key->name);
            break;
        }
        const neutral_kind kind = neutral_values[row].kind;
        const char *value = kind == OFF        ? neutral_values[row].value
                            : kind == NO_LIMIT ? key->max
                                               : key->initial;
        lp_put_text(conversion, key->name, value);
        if (kind != OUR_OWN && !lp_is_overridden(conversion, key->name))
            lp_text_printf(&list, "%s%s=%s", list.length ? ", " : "", key->name, value);
    }
    if (list.length)
        lp_note_unmapped(conversion, LP_RANK_KEYS, NULL,
                         "no parameter gives these keys, so they are neutral: %s", list.bytes);
    lp_text_free(&list);
}
