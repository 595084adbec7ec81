#include "tests/graph/run.h"

int main(void)
{
    return lp_test_run_kernels(graph_cycles);
}
