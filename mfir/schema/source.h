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
    LP_HOLDS_PREDICTIONS = 1 << 15, /* LP_FLOW_MISPREDICTED means something. */
    LP_HOLDS_BLOCKS = 1 << 16,      /* Its instructions have an lp_block_place. */
    LP_HOLDS_PROGRAM = LP_HOLDS_REGISTERS | LP_HOLDS_CLASSES | LP_HOLDS_ADDRESSES |
                       LP_HOLDS_BRANCHES | LP_HOLDS_PCS | LP_HOLDS_SYMBOLS
};

typedef struct {
    char format[32]; /* "program", "mfir", "champsim", ... */
    char isa[16];    /* Empty when unknown. */
    unsigned holds;  /* lp_holds and lp_optional_columns */
    /* Physical registers that architectural state takes up. */
    uint32_t int_registers, fp_registers;

    /* The rest is complete once the last batch has been read. */
    bool exited; /* False when the region's count stopped the program, and for most traces. */
    int exit_status;
    lp_names assumptions; /* What the input lacks, and what stands in for it. */
    lp_names warnings;
} lp_source_facts;

/* The part of an execution to measure; applied in this order. */
typedef struct {
    uint64_t skip;
    const char *start_at; /* A function, or NULL. */
    uint64_t warmup;
    uint64_t count; /* 0 for all the rest. */
} lp_region;

/* An implementation embeds this as its first member. */
typedef struct lp_source lp_source;
struct lp_source {
    lp_status (*next)(lp_source *source, const lp_batch **batch, lp_error *err);
    void (*close)(lp_source *source); /* Frees everything but the names in `facts`. */
    lp_code *code;                    /* Grows as batches are read; lasts until the close. */
    lp_source_facts facts;
};

/* Gives a batch that is not empty and lasts until the next call, or NULL at the end. */
static inline lp_status lp_source_next(lp_source *source, const lp_batch **batch, lp_error *err)
{
    return source->next(source, batch, err);
}

/* Accepts NULL. */
static inline void lp_source_close(lp_source *source)
{
    if (!source) return;
    lp_names_free(&source->facts.assumptions);
    lp_names_free(&source->facts.warnings);
    source->close(source);
}
#endif
