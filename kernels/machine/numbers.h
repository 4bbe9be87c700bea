/* The arithmetic of vector calls, on contiguous elements. */
#ifndef KERNELS_MACHINE_NUMBERS_H
#define KERNELS_MACHINE_NUMBERS_H

#include "kernels/machine/core.h"

typedef struct {
    tb_ac_call call;
    tb_ac_type to_type, type; /* the second is the sources' */
    tb_ac_scalar scalar;
    int mode;
} tb_ac_formula;

/* As RoundMode. */
typedef enum {
    TB_AC_ROUND_NONE,
    TB_AC_ROUND_EVEN,
    TB_AC_ROUND_DOWN,
    TB_AC_ROUND_UP,
    TB_AC_ROUND_AWAY,
    TB_AC_ROUND_TO_ZERO,
    TB_AC_ROUND_ODD
} tb_ac_rounding;

static inline bool tb_ac_reads_destination(tb_ac_call call) {
    return call == TB_AC_Axpy || call == TB_AC_MulAddDst || call == TB_AC_FusedMulAdd ||
           call == TB_AC_FusedMulAddRelu;
}

/* The scalar stands in for a source that is NULL. */
void tb_ac_compute(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                   const char *b, int64_t count);

void tb_ac_cast(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *from,
                int64_t count);
void tb_ac_check_cast(tb_ac_core *c, tb_ac_type to, tb_ac_type from, tb_ac_rounding mode);

/* For f16, bf16 and f32. Storing may change the values. */
void tb_ac_load_floats(const tb_ac_core *c, float *to, tb_ac_type type, const void *from,
                       int64_t count);
void tb_ac_store_floats(const tb_ac_core *c, void *to, tb_ac_type type, float *values,
                        int64_t count);

static inline float tb_ac_float_of(const tb_ac_core *c, tb_ac_type type, const void *element) {
    float value;
    tb_ac_load_floats(c, &value, type, element, 1);
    return value;
}

/* Of f16, bf16 or f32. */
static inline float tb_ac_largest(tb_ac_type type) {
    return type == TB_AC_F16 ? 65504 : type == TB_AC_BF16 ? 0x1.fep127f : __FLT_MAX__;
}

#endif
