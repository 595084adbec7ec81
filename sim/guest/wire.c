#include "sim/guest/wire.h"
#include <errno.h>
#include <sys/socket.h>
#include <xxhash.h>

uint64_t lp_build_signature(void)
{
    const size_t sizes[] = {sizeof(lp_scenario), sizeof(lp_execution), sizeof(lp_program),
                            sizeof(lp_region), sizeof(lp_source_facts)};
    return XXH3_64bits_withSeed(LP_VERSION, sizeof LP_VERSION, XXH3_64bits(sizes, sizeof sizes));
}

bool lp_send_all(int socket, const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        ssize_t sent = send(socket, next, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0) return false;
        next += sent;
        size -= (size_t)sent;
    }
    return true;
}
