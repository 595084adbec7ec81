/* Compressed and split DWARF gives, at every address, the frames that plain DWARF gives. */
#include "base/alloc.h"
#include "base/symbols/symbols.h"
#include "base/text.h"
#include "tests/support/process.h"
#include <string.h>

/* In a loop, the scheduler scatters an inlined copy over several ranges. */
#define UNIT(name) \
    "static inline long step_" name "(long x) { return x * x % 7 + (x >> 3); }\n" \
    "static inline long pair_" name "(long x) { return x & 1 ? step_" name "(x) : step_" name \
    "(x + 5) / x; }\n" \
    "long sum_" name \
    "(long *p, long n) { long s = 0; for (long i = 0; i < n; i++) s += pair_" name \
    "(p[i]) ^ step_" name "(s); return s; }\n" \
    "long twice_" name "(long x) { return pair_" name "(x) * pair_" name "(x + 1); }\n"

static void build(const char *compiler, const char *flags, const char *afterwards)
{
    lp_test_write("a.c", UNIT("a"));
    lp_test_write("b.c", UNIT("b"));
    assert_exits(lp_test_shell("cd %s && rm -rf *.dwo *.dwp lib.so moved && %s -O2 -g -fPIC -c a.c "
                               "b.c %s && %s -shared -nostdlib -o lib.so a.o b.o && %s",
                               lp_test_path("."), compiler, flags, compiler, afterwards),
                 0);
}

static const char *problem;

static const char *frames_of(const char *name)
{
    lp_elf *elf = lp_elf_open(lp_test_path(name));
    lp_text text = {0};
    size_t function_count, count;
    const lp_elf_function *functions = lp_elf_functions(elf, &function_count);
    for (size_t f = 0; f < function_count; f++) {
        for (uint64_t address = functions[f].begin; address < functions[f].end; address++) {
            const lp_elf_frame *frames = lp_elf_frames(elf, address, &count);
            for (size_t i = 0; i < count; i++)
                lp_text_printf(&text, "%s %s:%u%c", frames[i].function,
                               frames[i].file ? strrchr(frames[i].file, '/') + 1 : "",
                               frames[i].line, i + 1 < count ? '<' : '\n');
        }
    }
    problem = lp_test_keep(lp_strdup(lp_elf_debug_problem(elf)));
    lp_elf_close(elf);
    return lp_test_keep(lp_text_take(&text));
}

static const char *plain_frames(const char *compiler, const char *flags)
{
    build(compiler, flags, "true");
    const char *frames = frames_of("lib.so");
    assert_contains(frames, "step_a a.c:1<pair_a a.c:2<sum_a a.c:3\n");
    assert_contains(frames, "step_b b.c:1<pair_b b.c:2<twice_b b.c:4\n");
    return frames;
}

static void assert_frames(const char *name, const char *expected)
{
    assert_string_equal(frames_of(name), expected);
    assert_null(problem);
}

static void every_compression(LP_UNUSED_STATE)
{
    static const char *const kinds[] = {"zlib", "zlib-gnu", "zstd"};
    const char *plain = plain_frames("cc", "");
    for (size_t i = 0; i < LP_COUNT_OF(kinds); i++) {
        assert_exits(
            lp_test_shell(
                "cd %s && objcopy --compress-debug-sections=%s lib.so packed.so && ! cmp -s lib.so "
                "packed.so && "
                "objcopy --only-keep-debug --compress-debug-sections=%s lib.so lib.debug && "
                "objcopy --strip-debug --add-gnu-debuglink=lib.debug lib.so linked.so",
                lp_test_path("."), kinds[i], kinds[i]),
            0);
        assert_frames("packed.so", plain);
        assert_frames("linked.so", plain);
    }
}

/* `packager` may be NULL. */
static void assert_split_is_as_plain(const char *compiler, const char *flags, const char *packager)
{
    const char *plain = plain_frames(compiler, flags);
    build(compiler, lp_test_format("%s -gsplit-dwarf", flags), "test -f a.dwo");
    assert_frames("lib.so", plain);
    if (!packager) return;
    assert_exits(lp_test_shell("cd %s && %s -o lib.so.dwp a.dwo b.dwo && rm *.dwo",
                               lp_test_path("."), packager),
                 0);
    assert_frames("lib.so", plain);
}

/* GNU's packager knows only version 4. */
static void split_units_of_gnus_tools(LP_UNUSED_STATE)
{
    assert_split_is_as_plain("cc", "-gdwarf-4", "dwp");
    assert_split_is_as_plain("cc", "-gdwarf-5 -ffunction-sections", NULL);
}

static void split_units_of_llvms_tools(LP_UNUSED_STATE)
{
    lp_test_need("clang");
    lp_test_need("llvm-dwp-19");
    assert_split_is_as_plain("cc", "-gdwarf-5", "llvm-dwp-19");
    assert_split_is_as_plain("clang", "-gdwarf-5", "llvm-dwp-19");
    assert_split_is_as_plain("clang", "-gdwarf-4", "llvm-dwp-19");
}

static void a_dwo_file_may_be_moved_and_compressed_but_not_of_another_build(LP_UNUSED_STATE)
{
    const char *plain = plain_frames("cc", "");
    build("cc", "-gsplit-dwarf",
          "objcopy --compress-debug-sections=zstd a.dwo && mkdir moved && mv lib.so *.dwo moved");
    assert_frames("moved/lib.so", plain);
    assert_exits(lp_test_shell("cd %s && cp a.dwo b.dwo", lp_test_path("moved")), 0);
    const char *frames = frames_of("moved/lib.so");
    assert_contains(frames, "pair_a a.c:2<sum_a a.c:3\n");
    assert_contains(frames, "\nsum_b b.c:1\n");
    assert_contains(problem, "b.dwo is missing or is of another build");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_compression),
        cmocka_unit_test(split_units_of_gnus_tools),
        cmocka_unit_test(split_units_of_llvms_tools),
        cmocka_unit_test(a_dwo_file_may_be_moved_and_compressed_but_not_of_another_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
