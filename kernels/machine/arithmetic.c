/* Elementwise arithmetic. The vector layer has the common steps; the others widen a chunk to f32 or
 * to 64-bit integers, and round once. */
#include <math.h>

#include "kernels/machine/numbers.h"
#include "kernels/simd/step.h"
#include "kernels/tensor/reference.h"

enum { CHUNK = 256 };

void tb_ac_load_floats(const tb_ac_core *c, float *to, tb_ac_type type, const void *from,
                       int64_t count) {
    if (type == TB_AC_F32)
        memcpy(to, from, count * sizeof *to);
    else
        c->loops->cast(to, TB_F32, from, (tb_dtype)type, count);
}

void tb_ac_store_floats(const tb_ac_core *c, void *to, tb_ac_type type, float *values,
                        int64_t count) {
    float most = tb_ac_largest(type);
    for (int64_t i = c->target->generation->saturates ? 0 : count; i < count; i++)
        values[i] = isnan(values[i]) ? 0 : fminf(fmaxf(values[i], -most), most);
    if (type == TB_AC_F32)
        memcpy(to, values, count * sizeof *values);
    else
        c->loops->cast(to, (tb_dtype)type, values, TB_F32, count);
}

static void by_vector_layer(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                            const char *b, int64_t count) {
    tb_dtype dtype = (tb_dtype)f->type;
    tb_step step; /* field by field: to clear it all takes longer than a short step */
    step.kind = f->call->step;
    step.to = (tb_local){to, count, dtype, 0};
    step.a = (tb_local){(char *)a, count, dtype, 0};
    step.b = (tb_local){(char *)b, count, dtype, 0};
    step.result = NULL;
    if (!b)
        step.scalar = tb_decode(dtype, &f->scalar);
    c->loops->step(&step);
}

void tb_ac_on_numbers(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                      const char *b, int64_t count) {
    _Alignas(TB_AC_CACHE_LINE) union {
        float floats[CHUNK];
        uint64_t integers[CHUNK];
    } x, z, y; /* a store to z that lay 4 KiB after x would hold up the loads */
    bool real = tb_ac_is_real(f->type);
    tb_dtype from = (tb_dtype)f->type, dtype = (tb_dtype)f->to_type, wide = real ? TB_F32 : TB_I64;
    int size = tb_dtype_size(from), to_size = tb_dtype_size(dtype);
    if (!a || !b) {
        c->loops->cast(&z, wide, &f->scalar, from, 1);
        c->loops->fill(a ? &y : &x, &z, tb_dtype_size(wide), tb_min(count, CHUNK));
    }
    for (int64_t at = 0; at < count; at += CHUNK) {
        int n = (int)tb_min(count - at, CHUNK);
        if (a)
            c->loops->cast(&x, wide, a + at * size, from, n);
        if (b)
            c->loops->cast(&y, wide, b + at * size, from, n);
        if (f->call->reads_dst)
            c->loops->cast(&z, wide, to + at * to_size, dtype, n);
        if (real) {
            f->call->on_floats(f, z.floats, x.floats, y.floats, n);
            tb_ac_store_floats(c, to + at * to_size, f->to_type, z.floats, n);
        } else {
            f->call->on_integers(f, z.integers, x.integers, y.integers, n);
            c->loops->cast(to + at * to_size, dtype, &z, wide, n);
        }
    }
}

void tb_ac_on_bits(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                   const char *b, int64_t count) {
    uint64_t x[CHUNK], y[CHUNK];
    for (int64_t at = 0, bytes = count * tb_ac_bits(f->type) / 8; at < bytes; at += sizeof x) {
        int64_t n = tb_min(bytes - at, sizeof x);
        memcpy(x, a + at, n);
        f->call->on_integers(f, x, x, b ? memcpy(y, b + at, n) : x, (int)tb_ceil_div(n, 8));
        c->loops->copy(to + at, x, n, 0);
    }
}

void tb_ac_copy_run(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                    const char *b, int64_t count) {
    (void)c, (void)b;
    memmove(to, a, count * tb_ac_size(f->type));
}

void tb_ac_duplicate(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                     const char *b, int64_t count) {
    (void)a, (void)b;
    c->loops->fill(to, &f->scalar, tb_ac_size(f->type), count);
}

void tb_ac_compute(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                   const char *b, int64_t count) {
    if (f->call->step && !c->target->generation->saturates) /* the vector layer has infinities */
        by_vector_layer(c, f, to, a, b, count);
    else
        f->call->compute(c, f, to, a, b, count);
}
