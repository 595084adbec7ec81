/* Multiplies two square matrices in the textbook order.
 * Bottleneck: each element is one chain of floating-point adds, fed by a walk down a column. */
#include "example.h"

NOINLINE static void multiply(size_t n, const double *left, const double *right, double *product)
{
    for (size_t row = 0; row < n; row++) {
        for (size_t column = 0; column < n; column++) {
            double sum = 0;
            for (size_t k = 0; k < n; k++) sum += left[row * n + k] * right[k * n + column];
            product[row * n + column] = sum;
        }
    }
}

int main(int argc, char **argv)
{
    size_t n = read_arguments(argc, argv, "matmul [ROWS]", 100, 1 << 13).size;
    double *left = allocate(3 * n * n, sizeof *left), *right = left + n * n;
    double *product = right + n * n;
    uint64_t random = 1, checksum = 0;
    /* Small whole numbers are exact, so the result is the same with a fused multiply-add. */
    for (size_t i = 0; i < 2 * n * n; i++) left[i] = next_random(&random) % 16;
    multiply(n, left, right, product);
    for (size_t i = 0; i < n * n; i++) checksum = checksum * 31 + (uint64_t)product[i];
    free(left);
    return print_checksum(checksum);
}
