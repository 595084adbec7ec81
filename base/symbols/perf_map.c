#include "base/symbols/perf_map.h"
#include "base/names.h"
#include "base/text.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A function is listed under each page that it touches, so one of absurd size is left out. */
enum { PAGE_BITS = 14, MAX_FUNCTION_BYTES = 1 << 26 };

typedef struct {
    uint64_t start, size;
    const char *name;
    uint64_t older; /* The entry before it on its page, counted from 1. */
} entry;

struct lp_perf_map {
    char *path;
    off_t seen_bytes, whole_bytes; /* The second ends with the last line that had its newline. */
    lp_names names;
    LP_ARRAY(entry) entries;
    lp_map newest; /* By page. */
};

lp_perf_map *lp_perf_map_new(const char *path)
{
    lp_perf_map *map = LP_NEW(lp_perf_map);
    map->path = lp_strdup(path);
    return map;
}

void lp_perf_map_free(lp_perf_map *map)
{
    if (!map) return;
    lp_names_free(&map->names);
    lp_map_free(&map->newest);
    free(map->entries.items);
    free(map->path);
    free(map);
}

static bool take_number(char **at, uint64_t *number)
{
    char *start = *at + strspn(*at, " \t");
    *number = strtoull(start, at, 16);
    return isxdigit((unsigned char)*start) && isblank((unsigned char)**at);
}

static void add_line(lp_perf_map *map, char *line)
{
    uint64_t start, size;
    for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);) line[--end] = 0;
    if (!take_number(&line, &start) || !take_number(&line, &size)) return;
    if (!size || size > MAX_FUNCTION_BYTES || start + size < start) return;
    const char *name = lp_names_intern(&map->names, line + strspn(line, " \t"));
    for (uint64_t page = start >> PAGE_BITS; page <= (start + size - 1) >> PAGE_BITS; page++) {
        uint64_t *newest = lp_map_at(&map->newest, page);
        LP_PUSH(map->entries, (entry){start, size, name, *newest});
        *newest = map->entries.count;
    }
}

static void read_new_lines(lp_perf_map *map)
{
    struct stat status;
    if (stat(map->path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == map->seen_bytes)
        return;
    if (status.st_size < map->seen_bytes) map->whole_bytes = 0; /* It was written anew. */
    map->seen_bytes = status.st_size;
    FILE *file = fopen(map->path, "re");
    if (!file) return;
    fseeko(file, map->whole_bytes, SEEK_SET);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
        if (line[length - 1] == '\n') map->whole_bytes += length;
        add_line(map, line + lp_byte_order_mark_length(line, (size_t)length));
    }
    free(line);
    fclose(file);
}

const char *lp_perf_map_find(lp_perf_map *map, uint64_t address, uint64_t *start)
{
    read_new_lines(map);
    const uint64_t *newest = lp_map_find(&map->newest, address >> PAGE_BITS);
    for (uint64_t number = newest ? *newest : 0; number;) {
        const entry *each = &map->entries.items[number - 1];
        number = each->older;
        if (address - each->start >= each->size) continue;
        *start = each->start;
        return each->name;
    }
    return NULL;
}
