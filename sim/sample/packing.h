/* sim/sample/packing.h: flows, code and facts as bytes, for another process of the same build. */
#ifndef LP_SIM_SAMPLE_PACKING_H
#define LP_SIM_SAMPLE_PACKING_H
#include "base/text.h"
#include "mfir/schema/source.h"
#include <sys/uio.h>

enum { LP_BATCH_PIECES = 9 };

/* A batch is these pieces, joined. They point into it and into `header`. */
typedef struct {
    struct lp_batch_header {
        uint64_t flows, accesses, branches;
        uint32_t columns, warmup;
    } header;
    struct iovec pieces[LP_BATCH_PIECES];
} lp_packed_batch;

void lp_pack_batch(const lp_batch *batch, lp_packed_batch *out);
/* It points into the bytes, which are aligned for any type. */
lp_batch lp_unpack_batch(const void *bytes);

void lp_pack_instruction(const lp_instruction *instruction, lp_text *bytes);
/* Adds it to the code, and returns the end of its bytes. */
const char *lp_unpack_instruction(const char *bytes, lp_code *code);

/* Without the huge pages and the windows. */
void lp_pack_facts(const lp_source_facts *facts, lp_text *bytes);
/* The holdings, assumptions and warnings that *facts has already stay. */
void lp_unpack_facts(const char *bytes, lp_source_facts *facts);
#endif
