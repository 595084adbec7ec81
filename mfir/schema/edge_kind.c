#include "mfir/schema/edge_kind.h"

#define AS_ROW(enumerator, name, freedom, words, ...) {#name, words, LP_EDGE_##freedom},
static const struct {
    const char *name, *words;
    lp_edge_freedom freedom;
} kinds[] = {LP_EDGE_KINDS(AS_ROW)};

const char *lp_edge_kind_name(lp_edge_kind kind)
{
    return kinds[kind].name;
}

const char *lp_edge_kind_words(lp_edge_kind kind)
{
    return kinds[kind].words;
}

lp_edge_freedom lp_edge_kind_freedom(lp_edge_kind kind)
{
    return kinds[kind].freedom;
}
