#include "cli/html/page.h"
#include "base/embedded.h"
#include "base/text.h"
#include <assert.h>
#include <fnmatch.h>
#include <string.h>

extern const lp_embedded lp_page_files[];

enum { JSON_DIGITS = 12 };

static void write_files(FILE *file, const char *name, const char *ending)
{
    for (const lp_embedded *part = lp_page_files; part->name; part++)
        if (lp_starts_with(part->name, name) && fnmatch(ending, part->name + strlen(name), 0) == 0)
            fputs(part->text, file);
}

/* Only a < can end the script element or open a comment in it, and JSON has one only in a string.
 */
static int write_json_safely(const char *bytes, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(bytes[i], file);
    }
    return 0;
}

static void write_title(FILE *file, const char *title)
{
    lp_text safe = {0};
    lp_text_add_html(&safe, title);
    fputs(lp_text_string(&safe), file);
    lp_text_free(&safe);
}

static void fill_slot(FILE *file, const char *slot, const char *name, const char *title,
                      const json_t *data)
{
    if (lp_starts_with(slot, "{{title}}")) {
        write_title(file, title);
    } else if (lp_starts_with(slot, "{{style}}")) {
        write_files(file, "page", ".css");
        write_files(file, name, ".css");
    } else if (lp_starts_with(slot, "{{body}}")) {
        write_files(file, name, ".html");
    } else if (lp_starts_with(slot, "{{data}}")) {
        json_dump_callback(data, write_json_safely, file,
                           JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(JSON_DIGITS));
    } else {
        assert(lp_starts_with(slot, "{{script}}"));
        write_files(file, "page", ".js");
        write_files(file, "downloads", ".js");
        write_files(file, "charts", ".js");
        write_files(file, name, "_*.js");
        write_files(file, name, ".js");
    }
}

void lp_page_write(FILE *file, const char *name, const char *title, json_t *data)
{
    const char *rest = lp_embedded_text(lp_page_files, "page.html");
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        fwrite(rest, 1, (size_t)(slot - rest), file);
        fill_slot(file, slot, name, title, data);
    }
    fputs(rest, file);
    json_decref(data);
}
