#include "mfir/schema/edge_kind.h"

#define AS_ROW(enumerator, name, words) {#name, words},
static const struct {
    const char *name, *words;
} kinds[] = {LP_EDGE_KINDS(AS_ROW)};

const char *lp_edge_kind_name(lp_edge_kind kind)
{
    return kinds[kind].name;
}

const char *lp_edge_kind_words(lp_edge_kind kind)
{
    return kinds[kind].words;
}
