/* A CSV table with a header and a run to a row, for figures from anywhere else. Columns are named
 * as the metrics are, with `workload`, `scenario` (or `name`) and `seconds`; others are ignored. */
#include "base/number.h"
#include "base/text.h"
#include "engine/correlate/readers.h"
#include <strings.h>

enum { WORKLOAD = LP_METRIC_COUNT, SCENARIO, SECONDS, IGNORED };
typedef struct {
    LP_ARRAY(unsigned) kinds;
    char separator;
} columns;

/* Cuts the next field off *line, in place. NULL after the last. */
static char *cut_field(char **line, char separator)
{
    if (!*line) return NULL;
    char *field = *line + strspn(*line, " "), *from = field, *to = field;
    for (bool quoted = false; *from && (quoted || *from != separator); from++) {
        if (*from != '"' || (quoted && from[1] == '"' && from++))
            *to++ = *from;
        else
            quoted = !quoted;
    }
    *line = *from ? from + 1 : NULL;
    while (to > field && to[-1] == ' ') to--;
    *to = 0;
    return field;
}

static unsigned column_named(char *name)
{
    for (char *gap; (gap = strpbrk(name, " -"));) *gap = '_';
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
        if (strcasecmp(name, lp_metric_name(metric)) == 0) return metric;
    if (strcasecmp(name, "workload") == 0) return WORKLOAD;
    if (strcasecmp(name, "scenario") == 0 || strcasecmp(name, "name") == 0) return SCENARIO;
    return strcasecmp(name, "seconds") == 0 ? SECONDS : IGNORED;
}

static char *cut_row(char **text, size_t *number)
{
    char *line;
    do {
        line = lp_cut_line(text);
        ++*number;
    } while (line && (!line[strspn(line, ",;\t")] || *line == '#'));
    return line;
}

static columns read_header(char **text, size_t *number)
{
    columns header = {0};
    char *line = cut_row(text, number);
    header.separator = line && strpbrk(line, ",;\t") ? *strpbrk(line, ",;\t") : ',';
    for (char *field; (field = cut_field(&line, header.separator));)
        LP_PUSH(header.kinds, column_named(field));
    return header;
}

static bool recognize(const char *start)
{
    char *copy = lp_strdup(start), *text = copy;
    columns header = read_header(&text, &(size_t){0});
    bool found = false;
    for (size_t i = 0; i < header.kinds.count; i++)
        found |= header.kinds.items[i] < LP_METRIC_COUNT;
    free(header.kinds.items);
    free(copy);
    return found;
}

static lp_status read_row(char *line, const columns *header, lp_reading *reading, lp_error *err)
{
    lp_measurement measured = lp_nothing_measured();
    const char *workload = NULL, *scenario = NULL;
    size_t count = 0;
    for (char *field; (field = cut_field(&line, header->separator)); count++) {
        unsigned column =
            count < header->kinds.count && *field ? header->kinds.items[count] : IGNORED;
        if (column == WORKLOAD) workload = field;
        if (column == SCENARIO) scenario = field;
        if (column >= LP_METRIC_COUNT && column != SECONDS) continue;
        if (strcasecmp(field, "nan") == 0 || strcasecmp(field, "n/a") == 0) continue;
        if (!lp_parse_real(field, column == SECONDS ? &measured.seconds : &measured.values[column]))
            return lp_fail(err, LP_BAD_INPUT, "'%.40s' in column %zu is not a number", field,
                           count + 1);
    }
    /* Trimming a line takes its last tabs. */
    if (count > header->kinds.count || (count < header->kinds.count && header->separator != '\t'))
        return lp_fail(err, LP_BAD_INPUT, "the row has %zu fields, and the header %zu", count,
                       header->kinds.count);
    lp_reading_add(reading, workload, scenario, measured);
    return LP_OK;
}

static lp_status read_table(char *text, lp_reading *reading, lp_error *err)
{
    size_t number = 0;
    columns header = read_header(&text, &number);
    lp_status status = LP_OK;
    for (char *line; status == LP_OK && (line = cut_row(&text, &number));)
        status = read_row(line, &header, reading, err);
    free(header.kinds.items);
    return status == LP_OK ? LP_OK : lp_fail_at(err, status, "%s:%zu", reading->label.path, number);
}

const lp_report_reader lp_table_reader = {"table", recognize, read_table};
