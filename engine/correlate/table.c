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
    /* In Longpole's own CSV these come later, and so replace the MPKI with late prefetches. */
    static const char *const of_tags[] = {"tag_mpki.l1i", "tag_mpki.l1d", "tag_mpki.l2",
                                          "tag_mpki.llc"};
    for (unsigned cache = 0; cache < LP_COUNT_OF(of_tags); cache++)
        if (strcmp(name, of_tags[cache]) == 0) return LP_METRIC_L1I_MPKI + cache;
    if (strcasecmp(name, "workload") == 0) return WORKLOAD;
    if (strcasecmp(name, "scenario") == 0 || strcasecmp(name, "name") == 0) return SCENARIO;
    return strcasecmp(name, "seconds") == 0 ? SECONDS : IGNORED;
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, are cells. */
static bool is_comment(const char *line)
{
    if (*line != '#') return false;
    const size_t letters = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return !letters || !line[1 + letters] || !strchr("/!?", line[1 + letters]);
}

/* A spreadsheet quotes a cell that has a line break. Such breaks in the row at `text` become
 * spaces. Returns how many there were. */
static size_t join_quoted_lines(char *text)
{
    size_t breaks = 0;
    for (char *at = text; *at && !strchr("\r\n", *at); at++) {
        if (*at != '"' || (at > text && !strchr(",;\t ", at[-1]))) continue;
        char *close = strchr(at + 1, '"');
        while (close && close[1] == '"') close = strchr(close + 2, '"');
        if (!close || !strchr(",;\t\r\n ", close[1])) break;
        for (; at < close; at++) {
            breaks += *at == '\n' || (*at == '\r' && at[1] != '\n');
            if (*at == '\n' || *at == '\r') *at = ' ';
        }
    }
    return breaks;
}

static char *cut_row(char **text, size_t *number)
{
    char *line;
    do {
        if (*text && !is_comment(*text)) *number += join_quoted_lines(*text);
        line = lp_cut_line(text);
        ++*number;
    } while (line && (!line[strspn(line, ",;\t")] || is_comment(line)));
    return line;
}

static bool names_a_metric(const columns *header)
{
    for (size_t i = 0; i < header->kinds.count; i++)
        if (header->kinds.items[i] < LP_METRIC_COUNT) return true;
    return false;
}

/* A title may come first. A line of a trace that happens to hold a metric's name has numbers too.
 */
static columns read_header(char **text, size_t *number)
{
    enum { MOST_TITLE_ROWS = 5 };
    columns header = {0};
    char *line;
    for (int row = 0;
         row <= MOST_TITLE_ROWS && !names_a_metric(&header) && (line = cut_row(text, number));
         row++) {
        bool has_number = false;
        header.kinds.count = 0;
        header.separator = strpbrk(line, ",;\t") ? *strpbrk(line, ",;\t") : ',';
        for (char *field; (field = cut_field(&line, header.separator));) {
            has_number |= lp_parse_real(field, &(double){0});
            LP_PUSH(header.kinds, column_named(field));
        }
        if (row && has_number) header.kinds.count = 0;
    }
    return header;
}

static bool recognize(const char *start)
{
    char *copy = lp_strdup(start), *text = copy;
    columns header = read_header(&text, &(size_t){0});
    const bool found = names_a_metric(&header);
    free(header.kinds.items);
    free(copy);
    return found;
}

/* The sign between the digits of a number such as 12,345,678, or 0 if it is not so written. */
static char group_sign(const char *text, unsigned *groups)
{
    const size_t first = strspn(text, "0123456789");
    const char sign = text[first];
    if (!first || first > 3 || *text == '0' || !sign || !strchr(",. '", sign)) return 0;
    *groups = 0;
    for (text += first; *text == sign && strspn(text + 1, "0123456789") == 3; text += 4) ++*groups;
    return *text ? 0 : sign;
}

/* A spreadsheet groups digits and marks decimals as its locale does, and one with a decimal comma
 * separates its fields with something else. Returns what is wrong, or NULL. */
static const char *read_number(const char *field, unsigned column, char separator, double *out)
{
    const bool is_count = column == LP_METRIC_INSTRUCTIONS || column == LP_METRIC_CYCLES;
    unsigned groups = 0;
    const char sign = group_sign(field, &groups);
    const bool may_be_decimal = groups == 1 && (sign == '.' || (sign == ',' && separator != ','));
    if (sign && may_be_decimal && is_count)
        return "may be thousands or a fraction; write it without the sign";
    const bool is_grouped = sign && !may_be_decimal && (is_count || groups > 1);
    char *plain = lp_strdup(field), *to = plain;
    for (const char *from = field; *from; from++)
        if (!is_grouped || *from != sign) *to++ = *from == ',' && separator != ',' ? '.' : *from;
    *to = '\0';
    const bool is_number = lp_parse_real(plain, out);
    free(plain);
    return is_number ? NULL : "is not a number";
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
        const char *problem =
            read_number(field, column, header->separator,
                        column == SECONDS ? &measured.seconds : &measured.values[column]);
        if (problem)
            return lp_fail(err, LP_BAD_INPUT, "'%.40s' in column %zu %s", field, count + 1,
                           problem);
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
