/* tests/support/flows.h: flows written by hand, for tests of anything that reads a source. */
#ifndef LP_TESTS_SUPPORT_FLOWS_H
#define LP_TESTS_SUPPORT_FLOWS_H
#include "mfir/schema/source.h"

typedef struct {
    lp_code *code;
    lp_batch flows; /* The whole stream. */
    size_t warmup;  /* How many flows at its start are the warm-up. */
} lp_test_flows;

lp_test_flows lp_test_flows_new(void);
void lp_test_flows_free(lp_test_flows *flows);

/* Declares a four-byte instruction of one micro-op. A load or store accesses 8 bytes, and a
 * branch is conditional. Registers may be LP_NO_REG. Returns its id. */
uint32_t lp_test_declare(lp_test_flows *flows, uint64_t pc, lp_op_class op_class, lp_reg dest,
                         lp_reg source, lp_reg other_source);

/* Appends one execution. `operand` is a load's or store's address, or a branch's next PC. */
void lp_test_execute(lp_test_flows *flows, uint32_t id, uint8_t flags, uint64_t operand);

/* Reads the flows, `batch_size` correct-path flows at a time. `flows` must outlive the source. */
lp_source *lp_test_source(const lp_test_flows *flows, size_t batch_size);
#endif
