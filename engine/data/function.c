#include "engine/data/function.h"
#include "base/alloc.h"
#include "base/function_name.h"
#include "base/text.h"

char *lp_brief_function(const char *name)
{
    if (*name == '[') return lp_strdup(name);
    char *plain = lp_function_plain_name(name);
    bool is_stub = lp_ends_with(name, "@plt") && !lp_ends_with(plain, "@plt");
    char *brief = lp_format("%s%s", plain, is_stub ? "@plt" : "");
    free(plain);
    return brief;
}
