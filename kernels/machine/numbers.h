/* The arithmetic of vector calls, on contiguous elements. */
#ifndef KERNELS_MACHINE_NUMBERS_H
#define KERNELS_MACHINE_NUMBERS_H

#include "kernels/machine/core.h"

struct tb_ac_formula {
    const tb_ac_call_info *call;
    tb_ac_type to_type, type; /* the second is the sources' */
    tb_ac_scalar scalar;
    int64_t mode;
};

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

/* The first does it for any call, by the others. */
tb_ac_computation tb_ac_compute, tb_ac_on_numbers, tb_ac_on_bits, tb_ac_copy_run, tb_ac_duplicate,
    tb_ac_cast;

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
