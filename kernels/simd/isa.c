#include "kernels/simd/isa.h"

#include <stdatomic.h>
#include <stddef.h>

#include "kernels/simd/loops.h"

extern const tb_loops tb_loops_portable, tb_loops_avx2, tb_loops_avx512, tb_loops_neon;

static bool always(void) {
    return true;
}

#ifdef __x86_64__
#include <cpuid.h>

/* Every CPU with AVX2 and FMA has F16C, for which older compilers have no test. */
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

/* Intel's cores have the instruction too, but at a lower rate. Older compilers have no test. */
bool tb_has_fast_bf16_dot(void) {
    static _Atomic int found; /* 1 + the answer: CPUID is slow in a virtual machine */
    if (!found) {
        unsigned features = 0, other;
        __get_cpuid_count(7, 1, &features, &other, &other, &other);
        found = 1 + (features >> 5 & 1 && __builtin_cpu_is("amd"));
    }
    return found == 2;
}
#endif

static const tb_isa isas[] = {
    {"portable", always, &tb_loops_portable},
#ifdef __x86_64__
    {"avx2", has_avx2, &tb_loops_avx2},
    {"avx512", has_avx512, &tb_loops_avx512},
#elif defined __aarch64__
    {"neon", always, &tb_loops_neon},
#endif
};
enum { ISA_COUNT = sizeof isas / sizeof *isas };

const tb_isa *tb_isa_at(int index) {
    return index < ISA_COUNT ? &isas[index] : NULL;
}

const tb_isa *tb_isa_best(void) {
    static const tb_isa *_Atomic found;
    const tb_isa *best = atomic_load_explicit(&found, memory_order_relaxed);
    if (best)
        return best;
    for (best = &isas[ISA_COUNT - 1]; !best->supported();)
        best--;
    found = best;
    return best;
}
