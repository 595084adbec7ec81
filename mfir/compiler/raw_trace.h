/* mfir/compiler/raw_trace.h: reading a raw trace (mfir/schema/record.h) into a sink. */
#ifndef LP_MFIR_COMPILER_RAW_TRACE_H
#define LP_MFIR_COMPILER_RAW_TRACE_H
#include "longpole/microtracer.h"
#include "mfir/container/stream.h"

typedef struct {
    uint64_t bytes, dropped_events;
    bool cut_short; /* It has no end, as when the simulator was killed. Whole frames were read. */
} lp_raw_summary;

/* Reads the stream to its end. */
lp_status lp_raw_trace_read(lp_stream *stream, const mtrace_sink *sink, lp_raw_summary *summary,
                            lp_error *err);
#endif
