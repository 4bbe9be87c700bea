#include "kernels/tensor/dtype.h"

#include <stdio.h>
#include <strings.h>

static bool answers_to(const tb_dtype_info *info, const char *name) {
    for (size_t i = 0; i < sizeof info->aliases / sizeof *info->aliases; i++)
        if (info->aliases[i] && !strcasecmp(name, info->aliases[i]))
            return true;
    return !strcasecmp(name, info->name);
}

bool tb_dtype_find(const char *name, tb_dtype *dtype) {
    for (int d = 0; d < TB_DTYPE_COUNT; d++) {
        if (answers_to(&tb_dtypes[d], name)) {
            *dtype = d;
            return true;
        }
    }
    return false;
}

tb_dtype_list tb_dtype_names(uint32_t set) {
    tb_dtype_list list = {""};
    int used = 0;
    for (int d = 0; d < TB_DTYPE_COUNT; d++)
        if (set & TB_SET(d))
            used += snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? " " : "",
                             tb_dtype_name(d));
    return list;
}

/* The narrowest dtype of `higher`'s kind that holds every value of both. */
static tb_dtype holding_both(tb_dtype higher, tb_dtype lower) {
    if (higher == TB_C64 && lower == TB_F64)
        return TB_C128;
    if (tb_dtype_kind(higher) != tb_dtype_kind(lower))
        return higher;
    if (tb_dtype_size(higher) != tb_dtype_size(lower))
        return tb_dtype_size(higher) > tb_dtype_size(lower) ? higher : lower;
    return tb_dtype_kind(higher) == TB_KIND_FLOATING ? TB_F32 : TB_I16; /* f16 + bf16, i8 + u8 */
}

bool tb_promote(tb_dtype a, tb_dtype b, tb_dtype *promoted) {
    if (a == b) {
        *promoted = a;
        return true;
    }
    if ((TB_SET(a) | TB_SET(b)) & (TB_SET(TB_U16) | TB_SET(TB_U32) | TB_SET(TB_U64)))
        return false;
    *promoted = tb_dtype_kind(a) >= tb_dtype_kind(b) ? holding_both(a, b) : holding_both(b, a);
    return true;
}
