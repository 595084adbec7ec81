/* Lines of source for a page. */
#include "engine/report_page/report_page.h"
#include <string.h>

enum { CONTEXT_LINES = 3, MAX_LINE_BYTES = 240 };

/* Empty when the file cannot or may not be read. */
static json_t *read_lines(lp_quoting *quoting, const char *path)
{
    json_t *lines = json_array();
    bool withheld;
    char *text = lp_read_source(&quoting->trust, path, &withheld);
    if (withheld) lp_names_intern(&quoting->withheld, path);
    for (char *rest = text; rest && *rest;) {
        char *line = strsep(&rest, "\n");
        line[LP_MIN(strcspn(line, "\r"), MAX_LINE_BYTES)] = '\0';
        json_array_append_new(lines, lp_json_text(line));
    }
    free(text);
    return lines;
}

static void add_context(json_t *excerpts, const char *path, const json_t *lines, json_int_t centre)
{
    json_int_t last = LP_MIN(centre + CONTEXT_LINES, (json_int_t)json_array_size(lines));
    for (json_int_t line = LP_MAX(centre - CONTEXT_LINES, 1); line <= last; line++) {
        if (!json_object_get(excerpts, path)) json_object_set_new(excerpts, path, json_object());
        char key[24];
        snprintf(key, sizeof key, "%" JSON_INTEGER_FORMAT, line);
        json_object_set(json_object_get(excerpts, path), key,
                        json_array_get(lines, (size_t)line - 1));
    }
}

void lp_add_excerpts(json_t *excerpts, lp_quoting *quoting, const json_t *spots)
{
    json_t *files = json_object();
    for (size_t i = 0; i < json_array_size(spots); i++) {
        const json_t *spot = json_array_get(spots, i);
        const char *path = json_string_value(json_object_get(spot, "file"));
        json_int_t line = json_integer_value(json_object_get(spot, "line"));
        if (!path || !line) continue;
        if (!json_object_get(files, path))
            json_object_set_new(files, path, read_lines(quoting, path));
        add_context(excerpts, path, json_object_get(files, path), line);
    }
    json_decref(files);
}
