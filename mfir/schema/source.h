/* mfir/schema/source.h: the one reader interface. A live program, an MFIR file and a foreign
 * trace all look like this. One thread reads a source at a time. */
#ifndef LP_MFIR_SCHEMA_SOURCE_H
#define LP_MFIR_SCHEMA_SOURCE_H
#include "base/error.h"
#include "base/names.h"
#include "mfir/schema/batch.h"

/* What an input can inform. The low bits are lp_optional_columns. */
enum lp_holds {
    LP_HOLDS_REGISTERS = 1 << 8,
    LP_HOLDS_CLASSES = 1 << 9, /* Beyond telling loads, stores and branches apart. */
    LP_HOLDS_ADDRESSES = 1 << 10,
    LP_HOLDS_BRANCHES = 1 << 11,
    LP_HOLDS_PCS = 1 << 12,
    LP_HOLDS_SYMBOLS = 1 << 13,
    LP_HOLDS_WRONG_PATH = 1 << 14,
    LP_HOLDS_PREDICTIONS = 1 << 15,   /* LP_FLOW_MISPREDICTED means something. */
    LP_HOLDS_BLOCKS = 1 << 16,        /* Its instructions have an lp_block_place. */
    LP_HOLDS_KERNEL = 1 << 17,        /* Flows stand for the kernel's work. */
    LP_HOLDS_FOREIGN_TIMES = 1 << 18, /* Of a machine that the input does not name. */
    LP_HOLDS_PARTIAL_PATHS = 1 << 19, /* Its wrong paths are only what another simulator ran. */
    LP_HOLDS_PROGRAM = LP_HOLDS_REGISTERS | LP_HOLDS_CLASSES | LP_HOLDS_ADDRESSES |
                       LP_HOLDS_BRANCHES | LP_HOLDS_PCS | LP_HOLDS_SYMBOLS
};

enum { LP_KERNEL_CLASSES = LP_OP_KERNEL_COPY - LP_OP_KERNEL_CALL + 1 };

typedef struct {
    char name[16];
    uint64_t instructions; /* All that it ran, measured or not. */
    bool measured;
    uint32_t process, number; /* Within that process. Both count from 0, in order of creation. */
    /* Counted for each of a sample's several threads, and otherwise 0: its own flows, and the
     * kernel's calls, faults and copies for it. */
    uint64_t flows, kernel_flows[LP_KERNEL_CLASSES];
} lp_thread_facts;

/* Consecutive measured flows of one thread. */
typedef struct {
    uint64_t instructions; /* Not 0. */
    uint64_t flows;        /* Those by which it was sampled. */
    double weight;         /* Each stands for so many of the whole run. */
    uint32_t thread;       /* Among the facts' threads, if there are any. */
    /* Neighbours that were chosen together have the same. It is 0 if chance had no part in it. */
    uint32_t cluster;
} lp_window;

typedef struct {
    uint64_t begin, end;
} lp_address_range;
typedef LP_ARRAY(lp_address_range) lp_address_ranges;

typedef struct {
    char format[32]; /* "program", "mfir", "champsim", ... */
    char isa[16];    /* Empty when unknown. */
    unsigned holds;  /* lp_holds and lp_optional_columns */
    /* Physical registers that architectural state takes up. */
    uint32_t int_registers, fp_registers;
    bool starts_warm; /* Its warm-up stands for all that ran before it. */
    /* With any, the measured flows are these, in order, and a warm-up may come before each. */
    LP_ARRAY(lp_window) windows;
    uint64_t whole_instructions; /* That they stand for; 0 unless they are only a sample. */
    uint64_t warm_lines;         /* The most that the warm-up of a window brings back; or 0. */
    uint64_t predictor;          /* Names the one whose verdicts the windows hold; or 0. */
    /* For which the program has asked for huge pages so far. It grows as batches are read. */
    lp_address_ranges huge_pages;

    /* The rest is complete once the last batch has been read. */
    bool exited; /* False when the count or the user stopped the program, and for most traces. */
    int exit_status;
    bool ran_on;          /* The region ended first, and the program then ran to its exit. */
    bool interrupted;     /* The user stopped a live program. */
    bool was_interrupted; /* That happened to the program of a recording, and not to this pass. */
    bool repeatable;      /* The program had fixed random bytes, date and PID. */
    int log_error;        /* The errno with which a program's system-call log was lost, or 0. */
    uint64_t recorded_cycles; /* That the measured flows took in a timed input; or 0. */
    lp_names assumptions;     /* What the input lacks, and what stands in for it. */
    lp_names warnings;
    LP_ARRAY(lp_thread_facts) threads; /* Of a live program, in order of creation. */
} lp_source_facts;

/* Whether the markers of longpole/region.h bound what is measured. */
typedef enum { LP_MARKERS_AUTO, LP_MARKERS_ON, LP_MARKERS_OFF } lp_markers;

/* The part of an execution to measure; applied in this order. */
typedef struct {
    uint64_t skip;
    const char *start_at; /* A function, or NULL. */
    uint64_t warmup;
    uint64_t count; /* 0 for all the rest. */
    /* With any, what comes before the region warms the predictors, and caches of up to this many
     * lines. With 0 they start empty. */
    uint64_t warm_lines;

    /* These narrow what the warm-up and the count apply to, in a live program. */
    const char *thread; /* Its number or name; NULL for the first to reach the region. */
    const char *only;   /* A function, or NULL. */
    lp_markers markers;
} lp_region;

/* An implementation embeds this as its first member. */
typedef struct lp_source lp_source;
struct lp_source {
    lp_status (*next)(lp_source *source, const lp_batch **batch, lp_error *err);
    void (*close)(lp_source *source); /* Frees everything but `facts`. */
    lp_code *code;                    /* Grows as batches are read; lasts until the close. */
    lp_source_facts facts;
};

/* Gives a batch that is not empty and lasts until the next call, or NULL at the end. */
static inline lp_status lp_source_next(lp_source *source, const lp_batch **batch, lp_error *err)
{
    return source->next(source, batch, err);
}

static inline void lp_source_facts_free(lp_source_facts *facts)
{
    lp_names_free(&facts->assumptions);
    lp_names_free(&facts->warnings);
    free(facts->threads.items);
    free(facts->windows.items);
    free(facts->huge_pages.items);
    *facts = (lp_source_facts){0};
}

static inline uint64_t lp_sampled_instructions(const lp_source_facts *facts)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < facts->windows.count; i++) sum += facts->windows.items[i].instructions;
    return sum;
}

/* Accepts NULL. */
static inline void lp_source_close(lp_source *source)
{
    if (!source) return;
    lp_source_facts_free(&source->facts);
    source->close(source);
}
#endif
