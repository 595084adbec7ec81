#include "tracer/host/spin.h"
#include "base/alloc.h"
#include "base/hash.h"
#include <string.h>

enum { FRAME_BYTES = 256, DIGEST_BITS = 16 };

static uint16_t digest_of(const lp_host_sample *sample)
{
    uint64_t digest = 0, word;
    for (unsigned i = 0; i < LP_HOST_REGISTERS; i++)
        if (i != LP_HOST_PC) digest = lp_mix(digest ^ sample->registers[i]);
    for (size_t at = 0; at + sizeof word <= LP_MIN(sample->stack_bytes, FRAME_BYTES);
         at += sizeof word) {
        memcpy(&word, sample->stack + at, sizeof word);
        digest = lp_mix(digest ^ word);
    }
    return (uint16_t)(digest | 1); /* 0 marks an empty place. */
}

bool lp_spin_repeats(lp_spin_detector *detector, pid_t thread, const lp_host_sample *sample)
{
    if (!sample->has_registers) return false;
    uint16_t digest = digest_of(sample);
    uint64_t *recent = lp_map_at(&detector->recent, (uint64_t)thread);
    bool repeats = false;
    for (uint64_t rest = *recent; rest; rest >>= DIGEST_BITS) repeats |= (uint16_t)rest == digest;
    *recent = *recent << DIGEST_BITS | digest;
    return repeats;
}

void lp_spin_forget(lp_spin_detector *detector, pid_t thread)
{
    lp_map_remove(&detector->recent, (uint64_t)thread);
}

void lp_spin_detector_free(lp_spin_detector *detector)
{
    lp_map_free(&detector->recent);
}
