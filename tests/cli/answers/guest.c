#include "tests/cli/answers/guest.h"

static const char source[] =
    "#define LOOP(body, ...) __asm__ volatile(\"1: \" body \"; dec %0; jnz 1b\" : \"+r\"(n), "
    "__VA_ARGS__)\n"
    "__attribute__((noipa)) void multiply(long n, long x, long y) {\n"
    "    LOOP(\"imul %1, %1; add %2, %2; add %2, %2\", \"+r\"(x), \"+r\"(y));\n"
    "}\n"
    "__attribute__((noipa)) void load(long n, void *p, void *q, long unused) {\n"
    "    LOOP(\"mov (%1), %1; mov (%2), %3\", \"+r\"(p), \"+r\"(q), \"+r\"(unused));\n"
    "}\n"
    "volatile long sink;\n"
    "__attribute__((noipa)) void branch(long n, unsigned long x) {\n"
    "    while (n--) {\n"
    "        x = x * 6364136223846793005 + 1442695040888963407;\n"
    "        if (x >> 63)\n"
    "            sink = n;\n"
    "    }\n"
    "}\n"
    "int main(int argc, char **argv) {\n"
    "    static void *self = &self;\n"
    "    if (*argv[1] == 'm') multiply(1L << 40, 3, 5);\n"
    "    if (*argv[1] == 'l') load(1L << 40, self, self, 0);\n"
    "    if (*argv[1] == 'b') branch(1L << 40, 1);\n"
    "    return 3;\n"
    "}\n";

const char *guest_program(void)
{
    static const char *program;
    if (!program) program = lp_test_compile("guest", source, "-static");
    return program;
}

const char *guest_recording(const char *function)
{
    const char *path = lp_test_path(lp_test_format("%s.mfir", function));
    if (!lp_test_exists(path))
        assert_exits(LP_LONGPOLE("record", "--functional", "--start-at", function, "--warmup", "2k",
                                 "--count", "20k", "--stop", "-o", path, "--", guest_program(),
                                 function),
                     0);
    return path;
}

double sum_of(json_t *container, const char *field)
{
    double sum = 0;
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach(container, key, value) sum += json_number_value(value);
    json_array_foreach(container, index, value) sum += lp_test_number(value, field);
    return sum;
}
