/* The table of calls, and the types that each takes. */
#include "kernels/machine/core.h"

_Static_assert((int)TB_AC_BOOL == (int)TB_BOOL && (int)TB_AC_I8 == (int)TB_I8, "as tb_dtype");
_Static_assert((int)TB_AC_MTE3 == (int)TB_PIPE_MTE3 && (int)TB_AC_V == (int)TB_PIPE_V,
               "as tb_pipe");

enum {
    REAL = TB_SET(TB_AC_F16) | TB_SET(TB_AC_F32),
    NUMBER = REAL | TB_SET(TB_AC_I16) | TB_SET(TB_AC_I32),
    INTEGER = TB_SET(TB_AC_I16) | TB_SET(TB_AC_U16) | TB_SET(TB_AC_I32) | TB_SET(TB_AC_U32),
    WORD = REAL | INTEGER | TB_SET(TB_AC_BF16),
    ATOMIC = NUMBER | TB_SET(TB_AC_BF16) | TB_SET(TB_AC_I8),
    ANY = TB_SET(TB_AC_NO_TYPE) - 1,
    WIDE_OR_NARROW = TB_SET(TB_AC_I8) | TB_SET(TB_AC_U8) | TB_SET(TB_AC_I64) | TB_SET(TB_AC_U64)
};

#define ROW(name, types, cycles) {#name, types, cycles},
const tb_ac_call_info tb_ac_calls[TB_AC_CALL_COUNT + 1] = {TB_AC_CALLS(ROW){NULL, ANY, 0}};

const char *tb_ac_type_name(tb_ac_type type) {
    return type == TB_AC_I4 ? "i4" : tb_dtype_name((tb_dtype)type);
}

bool tb_ac_saturates(const tb_target *target) {
    return !target->bf16 && !target->is_host;
}

bool tb_ac_takes_any_type(const tb_target *target) {
    return !target->max_buffers;
}

void tb_ac_check_type(tb_ac_core *c, tb_ac_type type) {
    uint32_t types = tb_ac_calls[c->site.call].types;
    if (tb_ac_takes_any_type(c->target))
        types |= TB_SET(TB_AC_BF16) | (types & INTEGER ? INTEGER | WIDE_OR_NARROW : 0);
    if (tb_ac_saturates(c->target))
        types &= ~TB_SET(TB_AC_BF16);
    if (!(types & TB_SET(type)))
        tb_ac_fail(c, "operand-type", "Cast to one of those first",
                   "does not take %s on %s, only %s", tb_ac_type_name(type), c->target->name,
                   tb_dtype_names(types & (TB_SET(TB_AC_I4) - 1)).text);
}
