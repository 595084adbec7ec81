/* tests/mfir/import/imported.h: a whole trace, imported. It lasts until the next import. */
#ifndef LP_TESTS_MFIR_IMPORT_IMPORTED_H
#define LP_TESTS_MFIR_IMPORT_IMPORTED_H
#include "base/text.h"
#include "mfir/schema/source.h"
#include "tests/support/process.h"

typedef struct {
    lp_status status;
    lp_error err;
    lp_source *source;
    lp_batch flows;
    uint64_t instructions;
    const char *warning; /* The first, or "". */
} lp_imported;

/* Messages call it "trace". */
const lp_imported *lp_test_try_import(const void *bytes, size_t size);
/* Fails the test unless the text can be read. */
const lp_imported *lp_test_import(const char *text);
const lp_instruction *lp_test_flow(const lp_imported *trace, size_t flow);
/* Whether any micro-op of one flow reads a register that one of the other writes. */
bool lp_test_feeds(const lp_imported *trace, size_t producer, size_t consumer);
/* The rows of a query as CSV, without their heading. */
const char *lp_test_query(const char *path, const char *query);
#endif
