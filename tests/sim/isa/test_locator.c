/* Places of instructions in a shared library, for each instruction set. */
#include "sim/isa/locator.h"
#include "tests/sim/isa/targets.h"
#include <string.h>

enum { BASE = 0x40000000, MAPPED_BYTES = 1 << 20 };

typedef struct {
    const char *path, *symbols;
    lp_modules *modules;
    lp_code *code;
} library;

static library map_library(const char *path, const char *with_symbols)
{
    library self = {path, assert_exits(LP_RUN("nm", with_symbols), 0).out, lp_modules_new(),
                    lp_code_new()};
    lp_modules_map(self.modules, path, BASE, MAPPED_BYTES, 0);
    lp_code_set_locator(self.code, lp_modules_locator(self.modules));
    return self;
}

static library build_library(void **state)
{
    const char *path =
        lp_test_build(*state, LP_PROGRAMS "loops.c", "-O1 -shared -fPIC -Wl,-z,noseparate-code");
    return map_library(path, path);
}

static void close_library(library *self)
{
    lp_code_free(self->code);
    lp_modules_free(self->modules);
}

static uint64_t address_of(const library *self, const char *label)
{
    enum { ADDRESS_DIGITS = 16 };
    const char *line = strstr(self->symbols, lp_test_format(" T %s\n", label));
    assert_non_null(line);
    return BASE + strtoull(line - ADDRESS_DIGITS, NULL, 16);
}

static const lp_place *place_of(const library *self, const char *label)
{
    lp_instruction nop = {.pc = address_of(self, label), .uops = &(lp_uop){0}, .uop_count = 1};
    return lp_code_place(self->code, lp_code_add(self->code, &nop));
}

static uint32_t line_of(const char *text)
{
    const char *source = lp_test_read(LP_SOURCE_DIR "/" LP_PROGRAMS "loops.c", NULL);
    uint32_t line = 1;
    for (const char *at = strstr(source, text); at-- > source;) line += *at == '\n';
    return line;
}

static void loops_nest_and_are_named_by_their_headers(void **state)
{
    library self = build_library(state);
    const lp_place *inner = place_of(&self, "inner"), *between = place_of(&self, "between");
    assert_int_equal(inner->loop_count, 2);
    assert_int_equal(inner->loops[0], address_of(&self, "inner"));
    assert_int_equal(inner->loops[1], address_of(&self, "outer"));
    assert_int_equal(between->loop_count, 1);
    assert_int_equal(between->loops[0], address_of(&self, "outer"));
    assert_int_equal(place_of(&self, "before")->loop_count, 0);
    assert_int_equal(place_of(&self, "after")->loop_count, 0);
    close_library(&self);
}

static void the_cases_of_a_jump_table_are_in_its_loop(void **state)
{
    library self = build_library(state);
    const lp_place *top = place_of(&self, "top"), *in_case = place_of(&self, "in_case");
    assert_int_equal(top->loop_count, 1);
    assert_int_equal(in_case->loop_count, 1);
    assert_int_equal(in_case->loops[0], top->loops[0]);
    close_library(&self);
}

static void assert_inlined_frames(const library *self)
{
    const lp_place *place = place_of(self, "inlined");
    assert_string_equal(place->module, self->path);
    assert_int_equal(place->function_pc, address_of(self, "trunk"));
    assert_int_equal(place->frame_count, 3);
    static const char *const expected[][2] = {
        {"leaf", "AT(inlined)"}, {"branch", "leaf();"}, {"trunk", "branch();"}};
    for (size_t i = 0; i < LP_COUNT_OF(expected); i++) {
        assert_string_equal(place->frames[i].function, expected[i][0]);
        assert_contains(place->frames[i].file, "loops.c");
        assert_int_equal(place->frames[i].line, line_of(expected[i][1]));
    }
}

static void inlined_frames_keep_their_lines(void **state)
{
    library self = build_library(state);
    assert_inlined_frames(&self);
    lp_function_ranges ranges = {0};
    lp_modules_find_function(self.modules, "le?f", 0, UINT64_MAX, &ranges);
    assert_int_equal(ranges.count, 1);
    assert_int_equal(ranges.items[0].begin, address_of(&self, "inlined"));
    free(ranges.items);
    close_library(&self);
}

static void a_separate_debug_file_counts_only_if_it_is_the_right_one(void **state)
{
    library whole = build_library(state);
    const char *stripped = lp_test_path("stripped.so"), *debug = lp_test_path("stripped.debug");
    assert_exits(
        LP_RUN("objcopy", "--only-keep-debug", "--compress-debug-sections", whole.path, debug), 0);
    assert_exits(
        LP_RUN("objcopy", "--strip-all", "--add-gnu-debuglink", debug, whole.path, stripped), 0);
    library self = map_library(stripped, whole.path);
    assert_inlined_frames(&self);
    close_library(&self);

    const char *other = lp_test_build(*state, LP_PROGRAMS "loops.c", "-O0 -shared -fPIC");
    assert_exits(LP_RUN("objcopy", "--only-keep-debug", other, debug), 0);
    self = map_library(stripped, whole.path);
    const lp_place *place = place_of(&self, "inlined");
    assert_int_equal(place->frame_count, 1);
    assert_string_equal(lp_place_function(place), "trunk");
    assert_null(place->frames[0].file);
    close_library(&self);
    close_library(&whole);
}

#define ON_ALL(test) LP_ON(x86, test), LP_ON(riscv, test), LP_ON(aarch64, test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(loops_nest_and_are_named_by_their_headers),
        ON_ALL(the_cases_of_a_jump_table_are_in_its_loop), ON_ALL(inlined_frames_keep_their_lines),
        LP_ON(x86, a_separate_debug_file_counts_only_if_it_is_the_right_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
