/* tests/cli/programs/commands.h: every command that runs a program, and a program for them. The
 * tests of this folder work in their scratch folder, where the program is ./guest. */
#ifndef LP_TESTS_CLI_PROGRAMS_COMMANDS_H
#define LP_TESTS_CLI_PROGRAMS_COMMANDS_H
#include "tests/support/process.h"

typedef struct {
    const char *words;
    const char *product; /* The -o that it needs; NULL where -o names its report. */
    const char *heading; /* Part of its table. */
} program_command;

/* Ends with {0}. `report` and `profile` are unlike the rest, and are not among them. */
extern const program_command program_commands[];

/* A cmocka set-up. The program prints GUEST_OUTPUT, and then by its argument's first letter:
 *   f  exits with 3        a  appends a line to runs.log     r  reads the file `data`
 *   w  writes `data`       anything else, or none: nothing
 * It then runs some 6,000 instructions more. */
int prepare_guest(void **state);
#define GUEST_OUTPUT "its own\n"

/* The command with its product's -o, more options, and `-- ./guest MODE`, for sh. */
const char *command_line(const program_command *command, const char *options, const char *mode);
/* Skips the test where `longpole profile` cannot work. */
void need_sampling(void);
#endif
