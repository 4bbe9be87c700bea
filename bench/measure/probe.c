#include "bench/measure/probe.h"

#include "bench/base/clock.h"
#include "kernels/simd/isa.h"
#include "kernels/simd/loops.h"

/* The gap keeps loads and stores apart in their low 12 address bits. */
enum { BYTES = 8192, GAP = 1024, COPIES = 80 };

static double time_copies(void) {
    _Alignas(64) char buffer[2 * BYTES + GAP] = {0};
    tb_copy_loop *copy = tb_isa_best()->loops->copy;
    double start = seconds_now();
    for (int i = 0; i < COPIES; i++)
        copy(buffer + BYTES + GAP, buffer, BYTES, 0);
    return seconds_now() - start;
}

double probe_cores(int threads) {
    double slowest = 0;
#pragma omp parallel num_threads(threads) reduction(max : slowest)
    slowest = time_copies();
    return slowest;
}
