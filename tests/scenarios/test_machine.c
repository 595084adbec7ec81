#include "scenarios/machine.h"
#include "tests/support/test.h"

static void the_default_machine_is_six_wide(LP_UNUSED_STATE)
{
    lp_machine machine;
    lp_error err;
    assert_ok(lp_machine_load("Golden-Cove", &machine, &err), &err);
    assert_string_equal(machine.name, "golden-cove");
    assert_int_equal(machine.core_dispatch_width, 6);
    assert_int_equal(machine.ports[LP_OP_INT_ALU], 0x1f);
    assert_int_equal(machine.latency[LP_OP_INT_LEA], 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_default_machine_is_six_wide)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
