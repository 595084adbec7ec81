#include "mfir/schema/timed.h"
#include <stddef.h>
#include <strings.h>

const char *const lp_moment_words[] = {"predict",  "line",     "fetch",  "decode",
                                       "rename",   "dispatch", "issue",  "translated",
                                       "complete", "commit",   "squash", NULL};
const char *const lp_flow_kind_words[] = {"instruction", "micro_op", "request", "other", NULL};
const char *const lp_squash_reason_words[] = {"branch", "return_stack", "memory_order",
                                              "value",  "other",        NULL};
const char *const lp_served_words[] = {"l1", "l2", "llc", "dram", "store", NULL};
const char *const lp_purpose_words[] = {"load", "store", "fetch", "prefetch", "write_back", NULL};
const char *const lp_link_words[] = {"flow",   "spawn",      "acquire",     "release",
                                     "wait",   "dependence", "merge",       "rob_head",
                                     "squash", "eviction",   "attribution", NULL};

int lp_word_number(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], word) == 0) return i;
    return -1;
}

const char *lp_word_at(const char *const *words, int64_t number)
{
    for (int64_t i = 0; words[i]; i++)
        if (i == number) return words[i];
    return NULL;
}
