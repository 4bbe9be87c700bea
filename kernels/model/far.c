#include "kernels/model/far.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/simd/isa.h"

enum { LINE = 64, OPERAND_BYTES = 512 << 10, TURNS = 5 };

static tb_access best = TB_FAR;

static void evict(const char *data, int64_t bytes) {
    for (const char *line = data; line < data + bytes; line += LINE) {
#if defined __x86_64__
        __builtin_ia32_clflush(line);
#elif defined __aarch64__
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
    }
    atomic_thread_fence(memory_order_seq_cst);
}

/* One thread cannot show how parts crowd the memory when all threads work, hence the margin. */
static bool gains_by(tb_access hint, char *a) {
    const tb_loops *loops = tb_isa_best()->loops;
    char *b = a + OPERAND_BYTES, *out = b + OPERAND_BYTES;
    double seconds[2] = {INFINITY, INFINITY};
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        tb_access access = TB_FAR | TB_STREAMING | (turn % 2 ? hint : 0);
        evict(a, 2 * (int64_t)OPERAND_BYTES);
        double start = omp_get_wtime();
        if (hint == TB_READS_IN_PARTS)
            loops->read(a, 2 * (int64_t)OPERAND_BYTES, access);
        else
            loops->traffic(out, a, b, OPERAND_BYTES, 1, access);
        seconds[turn % 2] = fmin(seconds[turn % 2], omp_get_wtime() - start);
    }
    return seconds[1] < 0.9 * seconds[0];
}

static void measure(void) {
    char *operands = aligned_alloc(LINE, 3 * (size_t)OPERAND_BYTES);
    if (!operands)
        return;
    memset(operands, 1, 3 * (size_t)OPERAND_BYTES);
    best |= gains_by(TB_IN_PARTS, operands) ? TB_IN_PARTS : 0;
    best |= gains_by(TB_READS_IN_PARTS, operands) ? TB_READS_IN_PARTS : 0;
    free(operands);
}

tb_access tb_far_access(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return best;
}
