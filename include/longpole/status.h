/* longpole/status.h: how every Longpole function reports failure. */
#ifndef LONGPOLE_STATUS_H
#define LONGPOLE_STATUS_H

/* Marks the functions that the shared libraries export. */
#define LP_API __attribute__((visibility("default")))

typedef enum {
    LP_OK = 0,
    LP_BAD_INPUT,   /* A file, program or value is wrong. */
    LP_BAD_USAGE,   /* The command line or the call is wrong. */
    LP_SYSTEM,      /* The operating system refused. */
    LP_UNSUPPORTED, /* Valid, but Longpole cannot do it with this input. */
    LP_INTERRUPTED
} lp_status;

/* Filled only when a call fails: where, what was found, and what would work. */
typedef struct {
    char message[4096];
} lp_error;
#endif
