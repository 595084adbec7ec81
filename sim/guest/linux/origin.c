#include "sim/guest/linux/origin.h"
#include "base/text.h"
#include <string.h>

void lp_word_list_add_all(lp_word_list *list, char *const *words)
{
    for (; *words; words++) LP_PUSH(*list, lp_strdup(*words));
}

void lp_word_list_free(lp_word_list *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (lp_word_list){0};
}

/* Gives the words as the log has them. */
static lp_word_list log_words(lp_log *log, const lp_word_list *given)
{
    lp_word_list logged = {0};
    uint64_t count = given->count;
    LP_LOG_VALUE(log, count);
    for (uint64_t i = 0; i < count && !log->diverged; i++)
        LP_PUSH(logged, lp_log_text(log, lp_log_is_replaying(log) ? NULL : given->items[i]));
    return logged;
}

static bool have_same_arguments(const lp_word_list *a, const lp_word_list *b)
{
    for (size_t i = 1; i < a->count && i < b->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0) return false;
    return a->count == b->count;
}

static lp_status refuse(const lp_word_list *given, const lp_word_list *recorded, bool same_file,
                        lp_error *err)
{
    lp_text command = {0};
    for (size_t i = 0; i < recorded->count; i++) {
        if (i) lp_text_add(&command, " ");
        lp_text_add_shell(&command, recorded->items[i]);
    }
    lp_fail(err, LP_BAD_INPUT,
            "the checkpoints and the log are of %s: they were made from `%s`, and %s %s; run "
            "that command, or sample this one",
            same_file ? "another command" : "another binary", lp_text_string(&command),
            given->items[0], same_file ? "has other arguments here" : "is not the file it ran");
    lp_text_free(&command);
    return LP_BAD_INPUT;
}

static void replace(lp_word_list *list, lp_word_list with)
{
    lp_word_list_free(list);
    *list = with;
}

lp_status lp_log_origin(lp_log *log, const char *path, lp_word_list *arguments,
                        lp_word_list *environment, lp_error *err)
{
    if (!lp_log_is_on(log)) return LP_OK;
    uint64_t digest = lp_file_digest(path), recorded_digest = digest;
    LP_LOG_VALUE(log, recorded_digest);
    lp_word_list recorded = log_words(log, arguments);
    replace(environment, log_words(log, environment));
    lp_status status = lp_log_check(log, err);
    /* A program that has gone, or that removed itself, lives on in the log. */
    bool same_file = digest == recorded_digest ||
                     (!digest && recorded.count && !strcmp(*recorded.items, *arguments->items));
    if (status == LP_OK && !(same_file && have_same_arguments(arguments, &recorded)))
        status = refuse(arguments, &recorded, same_file, err);
    replace(arguments, recorded);
    return status;
}
