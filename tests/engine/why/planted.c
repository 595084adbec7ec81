#include "tests/engine/why/planted.h"
#include <string.h>

static const char *program, *source;

int build_program(LP_UNUSED_STATE)
{
    source = lp_test_read(LP_SOURCE_DIR "/tests/engine/why/programs/planted.c", NULL);
    program = lp_test_compile("planted", source, "");
    return 0;
}

const char *planted_program(void)
{
    return program;
}

const char *record(const char *name, const char *setting)
{
    const char *recording = lp_test_path(lp_test_format("%s %s.mfir", name, setting));
    if (!lp_test_exists(recording))
        assert_exits(LP_LONGPOLE("record", SMALL_CACHES, "--set", setting, "--start-at", name,
                                 "--warmup", "20k", "--count", "20k", "--stop", "-o", recording,
                                 "--", program, name),
                     0);
    return recording;
}

int line_with_mark(const char *text, const char *word)
{
    const char *mark = strstr(text, lp_test_format("/* %s */", word));
    int line = 1;
    assert_non_null(mark);
    for (const char *at = text; at < mark; at++) line += *at == '\n';
    return line;
}

int marked_line(const char *name)
{
    return line_with_mark(source, name);
}
