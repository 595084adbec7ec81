#include "base/symbols/symbols.h"
#include "tests/support/process.h"
#include <stdlib.h>
#include <string.h>

static void assert_demangles(const char *symbol, const char *expected)
{
    assert_string_equal(lp_test_keep(lp_demangle(symbol)), expected);
}

static void cpp_and_rust_names_read_as_in_the_source(LP_UNUSED_STATE)
{
    assert_demangles("_ZN3geo5Shape4areaEi", "geo::Shape::area(int)");
    assert_demangles("_ZN3geo5Shape4areaEi.constprop.0", "geo::Shape::area(int)");
    assert_demangles("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    assert_demangles("_ZN38_$LT$app..Tree$u20$as$u20$app..Sum$GT$3sum17h0123456789abcdefE",
                     "<app::Tree as app::Sum>::sum");
    assert_demangles("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar");
    assert_demangles("partition.isra.0", "partition");
    assert_demangles("main.coldStart", "main.coldStart");
    assert_demangles("_Znot", "_Znot");
}

static const lp_elf_function *function_named(lp_elf *elf, const char *name)
{
    size_t count;
    const lp_elf_function *functions = lp_elf_functions(elf, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(lp_elf_function_name(elf, &functions[i]), name) == 0) return &functions[i];
    fail_msg("no function is named %s", name);
    return NULL;
}

static void an_inlined_method_has_its_full_name(LP_UNUSED_STATE)
{
    lp_elf *elf = lp_elf_open(lp_test_compile_with(
        "c++", "shapes.cc",
        "namespace geo { struct Shape { int area(int x) { return x * x; } }; }\n"
        "int total(int x) { return geo::Shape().area(x); }\n",
        "-shared -fPIC -fcf-protection=none"));
    const lp_elf_function *total = function_named(elf, "total(int)");
    bool found = false;
    for (uint64_t address = total->begin; address < total->end; address++) {
        size_t count;
        const lp_elf_frame *frames = lp_elf_frames(elf, address, &count);
        assert_string_equal(frames[count - 1].function, "total(int)");
        assert_int_equal(frames[count - 1].line, count == 2 ? 2 : frames[0].line);
        found |= count == 2 && strcmp(frames[0].function, "geo::Shape::area(int)") == 0;
    }
    assert_true(found);
    lp_elf_close(elf);
}

static const char calls_puts[] = "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }\n";

static void a_stripped_program_keeps_its_functions_and_stubs_apart(LP_UNUSED_STATE)
{
    lp_elf *named = lp_elf_open(lp_test_compile("named", calls_puts, ""));
    lp_elf *bare = lp_elf_open(lp_test_compile("bare", calls_puts, "-s"));
    const lp_elf_function *entry = function_named(named, "main");
    const lp_elf_function *found = lp_elf_function_at(bare, entry->end - 1);
    assert_int_equal(found->begin, entry->begin);
    assert_string_equal(lp_elf_function_name(bare, found),
                        lp_test_format("bare+0x%lx", (unsigned long)entry->begin));
    const char *listing = LP_RUN("objdump", "-d", lp_test_path("bare")).out;
    assert_contains(listing,
                    lp_test_format("%016lx <puts@plt>:",
                                   (unsigned long)function_named(bare, "puts@plt")->begin));
    lp_elf_close(named);
    lp_elf_close(bare);
}

static void a_damaged_file_gives_fewer_names_and_no_crash(LP_UNUSED_STATE)
{
    assert_null(lp_elf_open(lp_test_write("text", "not a program\n")));
    size_t size, count, opened = 0;
    const char *whole = lp_test_read(lp_test_compile("whole", calls_puts, ""), &size);
    char *damaged = lp_test_keep(malloc(size));
    uint64_t seed = 1;
    for (unsigned trial = 0; trial < 200; trial++) {
        memcpy(damaged, whole, size);
        for (unsigned i = 0; i < 40; i++)
            damaged[lp_test_random(&seed) % size] = (char)lp_test_random(&seed);
        lp_elf *elf = lp_elf_open(lp_test_write_bytes("damaged", damaged, size));
        if (!elf) continue;
        opened++;
        const lp_elf_function *functions = lp_elf_functions(elf, &count);
        for (size_t i = 0, frames; i < count; i++) lp_elf_frames(elf, functions[i].begin, &frames);
        lp_elf_close(elf);
    }
    assert_true(opened > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_and_rust_names_read_as_in_the_source),
        cmocka_unit_test(an_inlined_method_has_its_full_name),
        cmocka_unit_test(a_stripped_program_keeps_its_functions_and_stubs_apart),
        cmocka_unit_test(a_damaged_file_gives_fewer_names_and_no_crash)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
