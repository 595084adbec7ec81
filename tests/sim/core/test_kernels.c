#include "tests/sim/core/simulate.h"

int main(void)
{
    return lp_test_run_kernels(lp_test_simulated_cycles);
}
