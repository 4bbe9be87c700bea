/* Contiguous copies, and the plain loops that measure the limit. */
#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"

INLINE vec copy_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)dtype, (void)b, (void)k;
    return vec_load(a);
}

void PER_ISA(tb_copy)(void *to, const void *from, int64_t bytes, bool streaming) {
    /* Ragged ends go first, by the C library, which does a few bytes with no loop. */
    int64_t head = streaming ? tb_min(-(uintptr_t)to % LINE_BYTES, bytes) : 0;
    int64_t tail = (bytes - head) % VEC_BYTES;
    if (head)
        memmove(to, from, head);
    if (tail)
        memmove((char *)to + bytes - tail, (const char *)from + bytes - tail, tail);
    const char *rest = (const char *)from + head;
    operands x = {(char *)to + head, rest, rest, bytes - head - tail, streaming};
    vec_map(same_dtype(copy_step, TB_U8), x, (constants){0});
}

/* The dtype only carries how many input vectors go into one of output. */
INLINE vec mix_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    vec mixed = {0};
    UNROLLED for (int i = 0; i < tb_dtype_size(dtype); i++) mixed +=
        vec_load(a + i * VEC_BYTES) + vec_load(b + i * VEC_BYTES);
    return mixed;
}

INLINE void mix(int ratio, operands x) {
    static const tb_dtype of_size[] = {[1] = TB_U8, [2] = TB_U16, [4] = TB_U32, [8] = TB_U64};
    vec_map((kernel){mix_step, of_size[ratio], ratio, 1}, x, (constants){0});
}

void PER_ISA(tb_traffic)(void *out, const void *a, const void *b, int64_t bytes, int ratio,
                         bool streaming) {
    SPECIALISE_SIZE(ratio, 8, mix, (operands){out, a, b, bytes, streaming})
}

void PER_ISA(tb_read_only)(const void *from, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += LINE_BYTES)
        (void)((const volatile char *)from)[at];
}
