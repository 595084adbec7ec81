/* engine/commands/tools.h: what config and profile are given and what they find, for those who draw
 * it. Each struct is the `own` of its command's calls. */
#ifndef LP_ENGINE_COMMANDS_TOOLS_H
#define LP_ENGINE_COMMANDS_TOOLS_H
#include "engine/call/call.h"
#include "engine/data/profile.h"
#include "tracer/host/sampler.h"

typedef struct {
    bool keys, kinds, list; /* With none of these, it is about the call's baseline. */
} lp_config_work;

typedef struct {
    lp_profile_request request;
    lp_view view;
    uint64_t pid;
    lp_words watch, only, exclude, hide;
    const char *signal, *folded, *components, *earlier;
    bool flat, ignore_spins;
    double least_share;

    lp_answer_format beside; /* Of the report that goes to a stream, when -o has the profile. */
    lp_profile *profile, *before;
} lp_profile_work;
#endif
