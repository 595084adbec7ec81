/* sim/guest/wire.h: what passes between the two ends of process.h and channel.h. The child gets a
 * socket and perhaps a ring, by their numbers in its arguments, and first reads its job. */
#ifndef LP_SIM_GUEST_WIRE_H
#define LP_SIM_GUEST_WIRE_H
#include "sim/guest/job.h"

#define LP_GUEST_EXECUTABLE "longpole-guest"

enum { LP_MAX_MESSAGE_BYTES = 1 << 30 };

/* A parcel of this size follows. */
typedef struct {
    uint64_t build; /* lp_build_signature() */
    uint64_t size;
    int32_t kind, parent;
} lp_job_header;

/* It goes through the socket, which also shows when the child dies. */
typedef struct {
    uint32_t kind, size;
    uint64_t ring_end; /* 0 for a message that is not in the ring, and follows in the socket. */
} lp_message_header;

typedef struct {
    lp_status status;
    lp_error error;
} lp_job_failure;

/* Structures cross as they are, so both ends must be of one build. */
uint64_t lp_build_signature(void);
bool lp_send_all(int socket, const void *bytes, size_t size);
#endif
