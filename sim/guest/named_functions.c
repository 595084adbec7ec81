#include "sim/guest/named_functions.h"

void lp_named_functions_free(lp_named_functions *functions)
{
    for (size_t i = 0; i < functions->found.count; i++) free(functions->found.items[i].items);
    free(functions->found.items);
    lp_names_free(&functions->searches);
}

/* True if the search is new. */
static bool add_search(lp_named_functions *functions, const char *search, lp_function_ranges **out)
{
    uint32_t number = lp_names_number(&functions->searches, search);
    bool is_new = number == functions->found.count;
    if (is_new) LP_PUSH(functions->found, (lp_function_ranges){0});
    *out = &functions->found.items[number];
    return is_new;
}

const lp_function_ranges *lp_find_function_in(lp_named_functions *functions, lp_modules *modules,
                                              const lp_area *module, const char *name)
{
    char *search = lp_format("%llx-%llx %s\n%s", (unsigned long long)module->start,
                             (unsigned long long)module->end, module->path, name);
    lp_function_ranges *ranges;
    if (add_search(functions, search, &ranges))
        lp_modules_find_function(modules, name, module->start, module->end - module->start, ranges);
    free(search);
    return ranges;
}

static void log_ranges(lp_log *log, lp_function_ranges *ranges)
{
    uint64_t count = ranges->count;
    LP_LOG_VALUE(log, count);
    for (size_t i = 0; i < count && !log->diverged; i++) {
        if (i == ranges->count) LP_PUSH(*ranges, (lp_function_range){0});
        lp_function_range *range = &ranges->items[i];
        uint64_t words[] = {range->begin, range->end, range->entry, range->inlined};
        LP_LOG_VALUE(log, words);
        *range = (lp_function_range){words[0], words[1], words[2], words[3]};
    }
}

void lp_log_named_functions(lp_log *log, lp_named_functions *functions)
{
    uint64_t count = functions->found.count;
    LP_LOG_VALUE(log, count);
    for (size_t i = 0; i < count && !log->diverged; i++) {
        char *search = lp_log_text(log, log->input ? NULL : functions->searches.texts.items[i]);
        lp_function_ranges *ranges;
        add_search(functions, search, &ranges);
        log_ranges(log, ranges);
        free(search);
    }
}
