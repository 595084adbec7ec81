#include "graph/kernel.h"
#include <strings.h>

extern const lp_kernel lp_kernel_avx2, lp_kernel_avx512, lp_kernel_neon;

enum { MAX_KERNELS = 3 };

/* Narrowest first. */
static size_t list_usable(const lp_kernel *kernels[MAX_KERNELS])
{
    size_t count = 0;
    kernels[count++] = &lp_kernel_scalar;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) kernels[count++] = &lp_kernel_avx2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        kernels[count++] = &lp_kernel_avx512;
#elif defined(__aarch64__)
    kernels[count++] = &lp_kernel_neon;
#endif
    return count;
}

lp_status lp_kernel_choose(const char *name, const lp_kernel **out, lp_error *err)
{
    const lp_kernel *kernels[MAX_KERNELS];
    size_t count = list_usable(kernels);
    for (size_t i = count; i--;) {
        if (name && *name && strcasecmp(name, kernels[i]->name) != 0) continue;
        *out = kernels[i];
        return LP_OK;
    }
    return lp_fail(err, LP_BAD_INPUT, "LONGPOLE_SIMD=%s is no kernel for this CPU; use %s%s%s%s%s",
                   name, kernels[0]->name, count > 1 ? ", " : "", count > 1 ? kernels[1]->name : "",
                   count > 2 ? ", " : "", count > 2 ? kernels[2]->name : "");
}

const lp_kernel *lp_kernel_narrow(const lp_kernel *widest, size_t lanes)
{
    const lp_kernel *kernels[MAX_KERNELS];
    size_t count = list_usable(kernels);
    for (size_t i = 0; i < count; i++)
        if (lanes <= kernels[i]->width && kernels[i]->width <= widest->width) return kernels[i];
    return widest;
}
