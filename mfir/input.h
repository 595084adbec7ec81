/* mfir/input.h: opening a command's INPUT, whatever its format and compression. */
#ifndef LP_MFIR_INPUT_H
#define LP_MFIR_INPUT_H
#include "mfir/file.h"

/* Which call stacks the flows are given: none, a recording's own, or else inferred ones too. */
typedef enum { LP_STACKS_OFF, LP_STACKS_RECORDED, LP_STACKS_ANY } lp_stacks_wanted;

typedef struct {
    const char *path;   /* "-" is standard input. */
    const char *format; /* From --from; NULL to recognize it by content. */
    /* Where lp_input_peek() leaves its stream for the next open to take, since a pipe can be read
     * only once. It may be NULL for a regular file. The owner closes a stream that stays there. */
    lp_stream **peeked;
    lp_stacks_wanted stacks;
    const lp_input_watch
        *watch; /* For all that is opened from it, which it must outlive; or NULL. */
} lp_input;

lp_status lp_input_open_stream(const lp_input *input, lp_stream **out, lp_error *err);

/* What a recording says of the machine that made it. Each is NULL when it is absent. */
typedef struct {
    char *origin; /* What messages call the recording. NULL for any other input. */
    char *name, *text, *edits;
} lp_recorded_machine;

/* Reads that from the start of the input, and consumes none of it. Release *out even after a
 * failure. */
lp_status lp_input_peek(const lp_input *input, lp_recorded_machine *out, lp_error *err);
void lp_recorded_machine_release(lp_recorded_machine *machine);

/* The flows of `region`, which may be NULL for all of them. */
lp_status lp_input_open_flows(const lp_input *input, const lp_region *region, lp_source **out,
                              lp_error *err);

/* The input as a seekable MFIR file. Anything else, MFIR from a pipe too, is first converted to a
 * temporary file that has no name. */
lp_status lp_input_open_file(const lp_input *input, lp_mfir_file **out, lp_error *err);

/* The same, for an input that has the table "events". Fails with LP_UNSUPPORTED, and with a
 * message that says how to get timed events, for any other. */
lp_status lp_input_open_timed(const lp_input *input, lp_mfir_file **out, lp_error *err);

/* The same as lp_input_open_flows(), from a stream that it owns from then on, even on failure. */
lp_status lp_input_read_stream(lp_stream *stream, const lp_input *input, const lp_region *region,
                               lp_source **out, lp_error *err);

/* The same as lp_input_open_file(), likewise, once mfir/import/formats.h has chosen the format. */
struct lp_trace_format;
lp_status lp_input_convert(lp_stream *stream, const struct lp_trace_format *format,
                           lp_mfir_file **out, lp_error *err);

/* The names that --from takes, by index; NULL past the last. */
const char *lp_input_format_name(size_t index);
#endif
