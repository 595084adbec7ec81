/* engine/subject.h: what is analysed, a program or an input, as a source that can be opened again
 * for a further pass. Every pass sees the same execution: a program is replayed from a log of its
 * system calls, so that its side effects happen once, and a pipe is first copied to a file. */
#ifndef LP_ENGINE_SUBJECT_H
#define LP_ENGINE_SUBJECT_H
#include "engine/ending.h"
#include "mfir/input.h"
#include "sim/guest/program.h"

/* Fill the first group and zero the rest. What they point to must outlive the subject. */
typedef struct {
    lp_program program; /* Its argv is NULL for an input. */
    lp_guest_options guest;
    lp_input input;
    lp_region region;
    bool recorded_costs; /* Prefer the costs that the input recorded to those of the models. */

    char *folder;
    char *kept; /* The log, or the copy of the pipe. */
    unsigned passes;
    /* That of the first pass. A replay stops with its region, and so may not get that far. */
    lp_ending ending;
    bool has_ending;
} lp_subject;

/* Whether LONGPOLE_REPEATABLE asks for repeatable runs. */
bool lp_repeatable_by_default(void);

/* Call it before the first pass, if there may be a second. */
lp_status lp_subject_keep(lp_subject *subject, lp_error *err);
/* In place of that, a program's log may be a file of the caller's, which stays. If the execution
 * has been recorded there, even the first pass is a replay. */
lp_status lp_subject_use_log(lp_subject *subject, const char *path, bool is_recorded,
                             lp_error *err);
void lp_subject_release(lp_subject *subject); /* Removes what was kept. */

/* A program's wrong paths are those of `machine`. Read one source to its end before opening the
 * next. On success the caller closes *out. */
lp_status lp_subject_open(lp_subject *subject, const lp_machine *machine, bool values,
                          lp_source **out, lp_error *err);

/* The same for a subject that is an input, from any thread. The spans of `guest` apply to it too.
 */
lp_status lp_subject_open_input(const lp_subject *subject, lp_source **out, lp_error *err);

/* The input, or its copy. */
lp_input lp_subject_input(const lp_subject *subject);
/* The command line or the path, for headings. The caller frees it. */
char *lp_subject_name(const lp_subject *subject);
#endif
