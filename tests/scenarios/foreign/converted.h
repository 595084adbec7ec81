/* Converting a file for a test. */
#ifndef LP_TESTS_SCENARIOS_FOREIGN_CONVERTED_H
#define LP_TESTS_SCENARIOS_FOREIGN_CONVERTED_H
#include "scenarios/foreign/foreign.h"
#include "tests/support/process.h"

typedef struct {
    lp_machine machine;
    const char *unmapped; /* An entry to a line. */
    const char *warnings; /* The major ones alone. */
} converted;

/* Also asserts that the converter set every key, and put the major entries first. */
converted convert(const char *path);
converted convert_text(const char *text);
/* The message with which the file is refused. */
const char *refusal(const char *path);

/* Writes a config.ini from "[name] key=value key=a,b", in which a comma stands for a blank. */
const char *gem5_file(const char *objects);
#endif
