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

static void compute_floats(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                           const char *b, int64_t count) {
    float x[CHUNK], y[CHUNK], z[CHUNK];
    int size = tb_ac_size(f->type), to_size = tb_ac_size(f->to_type);
    if (!a || !b) {
        float scalar = tb_ac_float_of(c, f->type, &f->scalar);
        c->loops->fill(a ? y : x, &scalar, sizeof scalar, tb_min(count, CHUNK));
    }
    for (int64_t at = 0; at < count; at += CHUNK) {
        int n = (int)tb_min(count - at, CHUNK);
        if (a)
            tb_ac_load_floats(c, x, f->type, a + at * size, n);
        if (b)
            tb_ac_load_floats(c, y, f->type, b + at * size, n);
        if (f->call->reads_dst)
            tb_ac_load_floats(c, z, f->to_type, to + at * to_size, n);
        f->call->on_floats(f, z, x, y, n);
        tb_ac_store_floats(c, to + at * to_size, f->to_type, z, n);
    }
}

static void compute_integers(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                             const char *b, int64_t count) {
    uint64_t x[CHUNK], y[CHUNK], scalar;
    tb_dtype dtype = (tb_dtype)f->type;
    int size = tb_dtype_size(dtype);
    c->loops->cast(&scalar, TB_I64, &f->scalar, dtype, 1);
    for (int64_t at = 0; at < count; at += CHUNK) {
        int n = (int)tb_min(count - at, CHUNK);
        for (int side = 0; side < 2; side++) {
            const char *from = side ? b : a;
            if (from)
                c->loops->cast(side ? y : x, TB_I64, from + at * size, dtype, n);
            else
                c->loops->fill(side ? y : x, &scalar, sizeof scalar, n);
        }
        f->call->on_integers(f, x, x, y, n);
        c->loops->cast(to + at * size, dtype, x, TB_I64, n);
    }
}

void tb_ac_on_numbers(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                      const char *b, int64_t count) {
    (tb_ac_is_real(f->type) ? compute_floats : compute_integers)(c, f, to, a, b, count);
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
