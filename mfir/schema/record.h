/* mfir/schema/record.h: Microtracer's one physical schema, and the file that holds it.
 *
 * A record is 64-bit words: a head, the cycle, the flow ID, then the parameters, with each flow key
 * replaced by its ID. IDs count from 1, and 0 is none.
 *
 * A raw trace is LP_RAW_MAGIC and then frames. The first holds the MessagePack array [version,
 * domain text, {setting: value}]. Each of the next holds whole records, compressed with zstd. The
 * last holds the number of dropped events. Numbers are little-endian. */
#ifndef LP_MFIR_SCHEMA_RECORD_H
#define LP_MFIR_SCHEMA_RECORD_H
#include "base/hash.h"
#include "longpole/microtracer.h"

enum { LP_RECORD_HEAD, LP_RECORD_CYCLE, LP_RECORD_FLOW, LP_RECORD_PARAMETERS };

/* Not an event: the PC is in place of the cycle, and the parameters hold text that ends in NUL. */
enum { LP_RECORD_TEXT = 0xffff, LP_RECORD_TEXT_WORDS = 32 };
/* Since version 2: a piece of the machine's file, likewise. In place of the cycle is the number of
 * bytes still to come. */
enum { LP_RECORD_MACHINE = 0xfffe };

static inline uint64_t lp_record_head(size_t event, size_t parameters, uint64_t resource_id)
{
    return event | parameters << 16 | resource_id << 24;
}

static inline size_t lp_record_event(const uint64_t *record)
{
    return record[LP_RECORD_HEAD] & 0xffff;
}

static inline size_t lp_record_parameters(const uint64_t *record)
{
    return record[LP_RECORD_HEAD] >> 16 & 0xff;
}

static inline uint64_t lp_record_resource_id(const uint64_t *record)
{
    return record[LP_RECORD_HEAD] >> 24;
}

struct mtrace_header {
    const char *domain_text;
    const mtrace_setting *settings;
    size_t setting_count;
};

#define LP_RAW_MAGIC "\x89MTRACE\n"
enum { LP_RAW_MAGIC_BYTES = 8, LP_RAW_VERSION = 2, LP_RAW_BLOCK_WORDS = 1 << 14 };
typedef enum { LP_FRAME_HEADER = 1, LP_FRAME_RECORDS, LP_FRAME_END } lp_raw_frame_kind;

typedef struct {
    uint32_t kind, size_bytes;
    uint64_t checksum; /* XXH3 of the bytes that follow. */
    uint64_t head_checksum;
} lp_raw_frame;

/* It tells a damaged size from a file that was cut short. */
static inline uint64_t lp_raw_head_checksum(const lp_raw_frame *frame)
{
    return lp_mix(frame->checksum ^ ((uint64_t)frame->kind << 32 | frame->size_bytes));
}
#endif
