#include "engine/data/function.h"
#include "base/alloc.h"
#include "base/function_name.h"
#include "base/text.h"
#include <string.h>

/* Such as "JS:*fib app.js:3", which is no declaration. Only those have a colon by itself. */
static bool is_of_generated_code(const char *name)
{
    const char *at = name + strcspn(name, ":(<[{");
    while (lp_starts_with(at, "::")) at += 2 + strcspn(at + 2, ":(<[{");
    return *at == ':';
}

char *lp_brief_function(const char *name)
{
    if (*name == '[' || is_of_generated_code(name)) return lp_strdup(name);
    char *plain = lp_function_plain_name(name);
    bool is_stub = lp_ends_with(name, "@plt") && !lp_ends_with(plain, "@plt");
    char *brief = lp_format("%s%s", plain, is_stub ? "@plt" : "");
    free(plain);
    return brief;
}
