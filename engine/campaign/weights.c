#include "engine/campaign/weights.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "engine/campaign/words.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

static lp_status read_first_column(const char *path, lp_ini_list *items, lp_error *err)
{
    char *text;
    size_t size;
    lp_status status = lp_read_file(path, LP_INI_MAX_BYTES, &text, &size, err);
    if (status != LP_OK) return status;
    char *rest = text + lp_byte_order_mark_length(text, size);
    while (rest) {
        char *line = strsep(&rest, "\r\n");
        line += strspn(line, " \t");
        line[strcspn(line, " \t#")] = '\0';
        if (*line) LP_PUSH(*items, lp_strdup(line));
    }
    free(text);
    return LP_OK;
}

static lp_status parse(const lp_ini_list *items, double *weights, size_t count, lp_error *err)
{
    const double rounding = 0.0101; /* 0.33, 0.33 and 0.33 will do. */
    double sum = 0;
    for (size_t i = 0; i < items->count; i++) {
        double weight;
        if (!lp_parse_share(items->items[i], &weight))
            return lp_fail(err, LP_BAD_INPUT,
                           "%.200s is neither a weight, such as 0.25, nor a file of them",
                           items->items[i]);
        if (i < count) weights[i] = weight;
        sum += weight;
    }
    if (items->count != count)
        return lp_fail(err, LP_BAD_INPUT, "there are %zu weights for %zu traces; give one for each",
                       items->count, count);
    if (fabs(sum - 1) > rounding)
        return lp_fail(err, LP_BAD_INPUT, "the weights sum to %.6g, and must sum to 1", sum);
    for (size_t i = 0; i < count; i++) weights[i] /= sum;
    return LP_OK;
}

lp_status lp_read_weights(const char *directory, const char *text, double *weights, size_t count,
                          lp_error *err)
{
    for (size_t i = 0; i < count; i++) weights[i] = 1 / (double)count;
    if (!text) return LP_OK;
    char *name = lp_ini_unquote(text), *path = lp_path_in(directory, name);
    bool is_file = *name && access(path, F_OK) == 0;
    lp_ini_list items = is_file ? (lp_ini_list){0} : lp_ini_split(name, ", \t");
    lp_status status = is_file ? read_first_column(path, &items, err) : LP_OK;
    if (status == LP_OK) status = parse(&items, weights, count, err);
    if (status != LP_OK && is_file) lp_fail_at(err, status, "%s", name);
    lp_ini_list_free(&items);
    free(path);
    free(name);
    return status;
}
