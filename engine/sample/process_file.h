/* engine/sample/process_file.h: the segments that one process has left, by thread, and the way of
 * its code into a table for all processes. */
#ifndef LP_ENGINE_SAMPLE_PROCESS_FILE_H
#define LP_ENGINE_SAMPLE_PROCESS_FILE_H
#include "sim/isa/locator.h"
#include "sim/sample/collector.h"

typedef struct {
    lp_segment segment;
    uint64_t offset;
} lp_listed_segment;

typedef LP_ARRAY(lp_listed_segment) lp_segment_list;

typedef struct {
    lp_segment_list segments; /* The last one has its totals and its name. */
} lp_thread_segments;

/* Processes that run the same file at the same address share its instructions. Set the first two,
 * and zero the rest. */
typedef struct {
    lp_code *code;
    lp_modules *modules;
    lp_map mappings, ids, stacks; /* By a hash: one more than the number. */
} lp_merged_code;

/* Empty when zeroed. */
typedef struct {
    uint32_t number;
    lp_segment_list others; /* Of the whole process. */
    LP_ARRAY(lp_thread_segments) threads;

    /* While it is open. */
    lp_segment_file file;
    lp_code *code;                 /* NULL for a trace, whose flows have the merged table's ids. */
    LP_ARRAY(int32_t) mappings;    /* By id: in the merged modules, or -1. */
    LP_ARRAY(uint32_t) merged_ids; /* By id: one more, or 0. */
    LP_ARRAY(uint32_t) stacks;     /* By its own number: that in the merged table. */
} lp_process_file;

/* Lists its segments. A process that has left no file has none. */
void lp_process_file_list(const char *folder, uint32_t number, lp_process_file *out);
void lp_process_file_release(lp_process_file *process);

/* `merged` has no modules for a trace. Close it even after a failure. */
lp_status lp_process_file_open(lp_process_file *process, const char *folder, lp_merged_code *merged,
                               lp_error *err);
void lp_process_file_close(lp_process_file *process);
lp_status lp_process_file_read(lp_process_file *process, const lp_listed_segment *listed,
                               const void **bytes, lp_error *err);

/* The instruction's id in the merged table, which has room for all of an open file's. */
uint32_t lp_merged_id(lp_merged_code *merged, lp_process_file *process, uint32_t id);
#endif
