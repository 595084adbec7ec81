#include "base/alloc.h"
#include "base/function_name.h"
#include "tests/support/scratch.h"

static void plain_names_lose_what_people_do_not_type(LP_UNUSED_STATE)
{
    static const char *const names[][2] = {
        {"partition.constprop.0", "partition"},
        {"(anonymous namespace)::A::f(int) const [clone .cold]", "A::f"},
        {"unsigned long A<B<int> >::operator()(int)", "A::operator()"},
        {"std::ostream& operator<< <char>(std::ostream&)", "operator<<"},
        {"pool::run::h0123456789abcdef", "pool::run"},
        {"libc.so.6+0x4f0", "libc.so.6+0x4f0"},
        {"main.coldStart", "main.coldStart"},
        {"main.(*Tree).Insert", "main.(*Tree).Insert"},
        {"memcpy@plt", "memcpy"}};
    for (size_t i = 0; i < LP_COUNT_OF(names); i++)
        assert_string_equal(lp_test_keep(lp_function_plain_name(names[i][0])), names[i][1]);
}

static void a_pattern_may_leave_out_scopes_arguments_and_parameters(LP_UNUSED_STATE)
{
    static const char *const pairs[][2] = {
        {"Core::step", "(anonymous namespace)::Core::step()"},
        {"Core::*", "(anonymous namespace)::Core::step()"},
        {"Cache::access", "sim::Cache<8, sim::Lru>::access(unsigned long)"},
        {"Cache<8>::access", "sim::Cache<8>::access(unsigned long)"},
        {"Shape::area(int)", "geo::Shape::area(int)"},
        {"sum", "<app::Tree as app::Sum>::sum"},
        {"kernel", "kernel._omp_fn.0"}};
    for (size_t i = 0; i < LP_COUNT_OF(pairs); i++) {
        assert_true(lp_frame_matches(pairs[i][0], pairs[i][1]));
        assert_true(lp_function_matches(pairs[i][0], pairs[i][1]));
    }
}

static void the_types_of_arguments_are_not_scopes(LP_UNUSED_STATE)
{
    assert_false(lp_frame_matches("Cache::*", "std::vector<sim::Cache::Line>::clear()"));
    assert_false(lp_function_matches("Cache::*", "flush(sim::Cache::Line*)"));
}

static void case_counts_only_for_frames(LP_UNUSED_STATE)
{
    assert_true(lp_function_matches("memory::*", "Memory::read()"));
    assert_false(lp_frame_matches("memory::*", "Memory::read()"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_names_lose_what_people_do_not_type),
        cmocka_unit_test(a_pattern_may_leave_out_scopes_arguments_and_parameters),
        cmocka_unit_test(the_types_of_arguments_are_not_scopes),
        cmocka_unit_test(case_counts_only_for_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
