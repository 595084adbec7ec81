/* longpole/plugin.h: the interface of branch predictors, prefetchers and replacement policies,
 * built in or loaded with `plugin:FILE.so`. A plug-in defines one object:
 *
 *     const lp_plugin longpole_plugin = {.version = LP_PLUGIN_VERSION, ...};
 *
 * Longpole makes one instance for each distinct model. Instances may run on different threads at
 * once, but each is used by one thread at a time. An instance must be deterministic.
 * docs/plugins.md has examples.
 *
 * A new version only adds to the ends of these structures, so older plug-ins still load. */
#ifndef LONGPOLE_PLUGIN_H
#define LONGPOLE_PLUGIN_H
#include "status.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LP_PLUGIN_VERSION = 2, LP_PLUGIN_LINE_BYTES = 64 };
enum { LP_PLUGIN_MAX_PREFETCHES = 32, LP_PLUGIN_MAX_REQUESTS = 1024 };
#define LP_PLUGIN_BYPASS UINT32_MAX

/* `SECTION.plugin.KEY = VALUE` in a machine or a scenario. */
typedef struct {
    const char *key, *value;
} lp_plugin_setting;

typedef struct {
    uint64_t address;
    uint32_t levels_down; /* To the cache that gets the line: 0 for this one, 1 for the next. */
    uint32_t metadata;    /* For the plug-ins that see it on its way. */
} lp_plugin_request;

/* It lasts only for the call to `create`, but `prefetch` and `host` may be kept. */
typedef struct {
    uint64_t size_bytes;       /* branch.size, or the cache's size. */
    uint32_t seed;             /* model.seed */
    uint32_t level;            /* A cache's: 1, 2 or 3. */
    uint32_t sets, ways;       /* A cache's. */
    uint32_t degree, distance; /* A cache's prefetch_degree and prefetch_distance. */
    size_t setting_count;
    const lp_plugin_setting *settings;
    uint32_t max_stride;            /* A cache's prefetch_max_stride. */
    bool crosses_pages;             /* A cache's prefetch_across_pages. */
    bool holds_code;                /* The cache is the L1I. */
    uint32_t mshrs, prefetch_queue; /* Those keys of a cache. */
    /* A prefetcher may call this from any of its own calls. False if the request is dropped: for
     * leaving the page of that call's address where that is not allowed, or because
     * LP_PLUGIN_MAX_REQUESTS are waiting. They leave with this access, or else with the next. */
    bool (*prefetch)(void *host, const lp_plugin_request *request);
    void *host;
} lp_plugin_setup;

typedef enum {
    LP_PLUGIN_CONDITIONAL = 1,
    LP_PLUGIN_JUMP,
    LP_PLUGIN_INDIRECT_JUMP,
    LP_PLUGIN_CALL,
    LP_PLUGIN_INDIRECT_CALL,
    LP_PLUGIN_RETURN
} lp_plugin_branch_kind;

typedef struct {
    uint64_t pc, next_pc;
    lp_plugin_branch_kind kind;
    bool taken;
} lp_plugin_branch;

typedef struct {
    bool taken, low_confidence;
} lp_plugin_guess;

/* Predicts the direction of conditional branches. Longpole predicts the targets. */
typedef struct {
    lp_plugin_guess (*predict)(void *self, uint64_t pc);
    /* Comes directly after `predict`, on the correct path only. */
    void (*train)(void *self, uint64_t pc, bool taken);
    /* Optional. Adds a branch of any kind to the history, after any `train`. */
    void (*record)(void *self, const lp_plugin_branch *branch);
    /* Optional, as a pair. On a wrong path the calls are `save`, any number of `predict` and
     * `record`, then `restore`, which must undo them all. Without the pair the plug-in never sees a
     * wrong path, and a bimodal predictor steers there. */
    void (*save)(void *self);
    void (*restore)(void *self);
} lp_plugin_predictor;

typedef enum {
    LP_PLUGIN_FETCH,
    LP_PLUGIN_LOAD, /* Below the first level, also a store's request for its line. */
    LP_PLUGIN_STORE,
    LP_PLUGIN_PREFETCH,
    LP_PLUGIN_WRITE_BACK,
    LP_PLUGIN_WRONG_PATH
} lp_plugin_access_kind;

typedef struct {
    uint64_t address; /* In bytes, virtual. */
    uint64_t pc;      /* Of the instruction that set it off; 0 if it has metadata. */
    lp_plugin_access_kind kind;
    bool hit;
    bool used_prefetch;   /* The first hit on a line that this cache prefetched. */
    bool for_store;       /* A store set it off, at whatever level this is. */
    bool for_page_walk;   /* It reads the page table. */
    uint32_t metadata;    /* Of a prefetch, as it was requested. */
    uint32_t instruction; /* The number of the one that set it off. It may wrap. */
    uint32_t set, way; /* Only in `fill`. The way of a line that bypassed is the number of ways. */

    /* The rest are 0 without LP_PLUGIN_READS_CLOCK. */
    uint64_t cycle;   /* Of the core: when it asked, or in `fill` when the line came. */
    uint32_t latency; /* In `fill`: the cycles since the request. */
    /* Other lines that this cache is waiting for, those that have no MSHR yet included, and how
     * many of them are prefetches. */
    uint32_t misses_in_flight, prefetches_in_flight;
    bool on_its_way; /* A hit on a line that has yet to come. */
} lp_plugin_access;

typedef struct {
    /* Sees each correct-path fetch, load and store that reaches its cache, and each prefetch from
     * the levels above. Writes the addresses to prefetch, and returns how many. */
    size_t (*observe)(void *self, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES]);
    /* Optional. A line came in, but not for a wrong path. `evicted` is an address, or 0. With a
     * clock this comes once the line has, and `used_prefetch` says that it was wanted before then.
     */
    void (*fill)(void *self, const lp_plugin_access *access, uint64_t evicted);
    /* Optional, for the L1I. Each correct-path branch as it was predicted, with a `next_pc` of 0 if
     * there was no target. It implies LP_PLUGIN_READS_CLOCK. */
    void (*branch)(void *self, const lp_plugin_branch *branch, uint64_t cycle);
} lp_plugin_prefetcher;

typedef struct {
    /* After each hit, and after each fill, for which access->hit is false. */
    void (*touch)(void *self, uint32_t set, uint32_t way, const lp_plugin_access *access);
    /* The way to evict from a full set, taken modulo the number of ways. With
     * LP_PLUGIN_BYPASS the line is used but not kept, and `touch` is not called. */
    uint32_t (*victim)(void *self, uint32_t set, const lp_plugin_access *access);
} lp_plugin_replacement;

enum lp_plugin_flags {
    /* It keeps its state in globals, so each instance gets its own copy of the library. */
    LP_PLUGIN_USES_GLOBALS = 1 << 0,
    /* A cache's plug-in that needs time. Each lane with it is timed alone, which is slower. */
    LP_PLUGIN_READS_CLOCK = 1 << 1
};

typedef struct {
    uint32_t version;        /* LP_PLUGIN_VERSION. It comes first in every version. */
    uint32_t flags;          /* lp_plugin_flags */
    const char *const *keys; /* Of its settings, in lower case, ending with NULL. NULL for none. */
    /* Returns the `self` of the other calls, or NULL with the reason in *err. */
    void *(*create)(const lp_plugin_setup *setup, lp_error *err);
    void (*destroy)(void *self);
    /* What it is. The others are NULL. */
    const lp_plugin_predictor *predictor;
    const lp_plugin_prefetcher *prefetcher;
    const lp_plugin_replacement *replacement;
} lp_plugin;

extern LP_API const lp_plugin longpole_plugin;

/* A setting's text, or NULL when the machine does not give it. */
static inline const char *lp_plugin_text(const lp_plugin_setup *setup, const char *key)
{
    for (size_t i = 0; i < setup->setting_count; i++)
        if (strcmp(setup->settings[i].key, key) == 0) return setup->settings[i].value;
    return NULL;
}

/* Reads a whole number into *value, which keeps its default when the machine does not give one.
 * Returns false, with the reason in *err, unless it is from `min` to `max`. */
static inline bool lp_plugin_number(const lp_plugin_setup *setup, const char *key, uint64_t min,
                                    uint64_t max, uint64_t *value, lp_error *err)
{
    const char *text = lp_plugin_text(setup, key);
    if (!text) return true;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || number < min || number > max) {
        snprintf(err->message, sizeof err->message, "%s = %s: use a whole number from %llu to %llu",
                 key, text, (unsigned long long)min, (unsigned long long)max);
        return false;
    }
    *value = number;
    return true;
}

#ifdef __cplusplus
}
#endif
#endif
