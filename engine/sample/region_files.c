/* SimPoint's .simpoints has "INTERVAL CLUSTER" lines, and its .weights "WEIGHT CLUSTER" lines. */
#include "base/file.h"
#include "base/number.h"
#include "engine/sample/regions.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_FILE_BYTES = 4 << 20 };
/* SimPoint rounds each weight, and some published files have only three digits. */
#define WEIGHT_SLACK 0.005

typedef struct {
    double value;
    uint64_t cluster;
    size_t line;
} row;

typedef struct {
    const char *path, *first_column;
    LP_ARRAY(row) rows;
    lp_map by_cluster; /* The row's index, plus one. */
} cluster_file;

static lp_status read_row(char *text, size_t line, cluster_file *file, lp_error *err)
{
    const char *const blanks = " \t\r";
    text[strcspn(text, "#")] = 0;
    char *rest, *value = strtok_r(text, blanks, &rest);
    if (!value) return LP_OK;
    row next = {.line = line};
    if (!lp_parse_real(value, &next.value) || !lp_parse_count(rest, &next.cluster))
        return lp_fail(err, LP_BAD_INPUT, "%s:%zu: expected %s and a cluster number", file->path,
                       line, file->first_column);
    if (file->rows.count == LP_MAX_REGIONS)
        return lp_fail(err, LP_BAD_INPUT, "%s has more than %d clusters", file->path,
                       LP_MAX_REGIONS);
    uint64_t *index = lp_map_at(&file->by_cluster, next.cluster);
    if (*index)
        return lp_fail(err, LP_BAD_INPUT, "%s:%zu: cluster %" PRIu64 " is on line %zu already",
                       file->path, line, next.cluster, file->rows.items[*index - 1].line);
    LP_PUSH(file->rows, next);
    *index = file->rows.count;
    return LP_OK;
}

static lp_status read_file(cluster_file *file, lp_error *err)
{
    char *bytes = NULL;
    lp_status status = lp_read_file(file->path, MAX_FILE_BYTES, &bytes, NULL, err);
    char *rest = bytes;
    for (size_t line = 1; status == LP_OK && rest; line++)
        status = read_row(strsep(&rest, "\n"), line, file, err);
    free(bytes);
    if (status == LP_OK && !file->rows.count)
        return lp_fail(err, LP_BAD_INPUT, "%s is empty", file->path);
    return status;
}

static lp_status check_clusters_in(const cluster_file *file, const cluster_file *other,
                                   lp_error *err)
{
    for (const row *at = file->rows.items; at < file->rows.items + file->rows.count; at++)
        if (!lp_map_find(&other->by_cluster, at->cluster))
            return lp_fail(err, LP_BAD_INPUT, "%s:%zu: cluster %" PRIu64 " is not in %s",
                           file->path, at->line, at->cluster, other->path);
    return LP_OK;
}

static lp_status join(const cluster_file *points, const cluster_file *weights,
                      lp_sample_regions *regions, lp_error *err)
{
    const double largest_interval = 0x1p53;
    double sum = 0;
    for (size_t i = 0; i < weights->rows.count; i++) sum += weights->rows.items[i].value;
    for (uint32_t i = 0; i < points->rows.count; i++) {
        const row *point = &points->rows.items[i];
        if (point->value != floor(point->value) || point->value > largest_interval)
            return lp_fail(err, LP_BAD_INPUT,
                           "%s:%zu: %g is not an interval's number; is this the file of weights?",
                           points->path, point->line, point->value);
        double weight =
            weights->rows.items[*lp_map_find(&weights->by_cluster, point->cluster) - 1].value;
        if (weight > 0)
            LP_PUSH(*regions, (lp_sample_region){(uint64_t)point->value, weight / sum, i});
    }
    if (fabs(sum - 1) > WEIGHT_SLACK)
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s: the weights sum to %.6g, not to 1; if clusters were left out on purpose, "
            "divide each weight by that sum",
            weights->path, sum);
    lp_regions_sort(regions);
    for (size_t i = 1; i < regions->count; i++)
        if (regions->items[i].interval == regions->items[i - 1].interval)
            return lp_fail(err, LP_BAD_INPUT, "%s: interval %" PRIu64 " stands for two clusters",
                           points->path, regions->items[i].interval);
    return LP_OK;
}

lp_status lp_regions_read(const char *simpoints_path, const char *weights_path,
                          lp_sample_regions *out, lp_error *err)
{
    cluster_file points = {.path = simpoints_path, .first_column = "an interval"};
    cluster_file weights = {.path = weights_path, .first_column = "a weight"};
    lp_sample_regions regions = {0};
    lp_status status = read_file(&points, err);
    if (status == LP_OK) status = read_file(&weights, err);
    if (status == LP_OK) status = check_clusters_in(&points, &weights, err);
    if (status == LP_OK) status = check_clusters_in(&weights, &points, err);
    if (status == LP_OK) status = join(&points, &weights, &regions, err);
    if (status == LP_OK)
        *out = regions;
    else
        free(regions.items);
    free(points.rows.items);
    free(weights.rows.items);
    lp_map_free(&points.by_cluster);
    lp_map_free(&weights.by_cluster);
    return status;
}

void lp_regions_write_simpoints(const lp_sample_regions *regions, FILE *file)
{
    for (size_t i = 0; i < regions->count; i++)
        fprintf(file, "%" PRIu64 " %zu\n", regions->items[i].interval, i);
}

void lp_regions_write_weights(const lp_sample_regions *regions, FILE *file)
{
    for (size_t i = 0; i < regions->count; i++)
        fprintf(file, "%.9g %zu\n", regions->items[i].share, i);
}
