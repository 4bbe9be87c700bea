/* Templates of tiling keys, for both halves. The host packs a kernel's template arguments into the
 * key, the first in the lowest bits, and tilebench unpacks them to instantiate the kernel. */
#ifndef TILEBENCH_ASCENDC_HOST_KEY_TEMPLATES_H
#define TILEBENCH_ASCENDC_HOST_KEY_TEMPLATES_H

#include <initializer_list>

#include "abi.h"

enum { ASCENDC_TPL_UI_RANGE, ASCENDC_TPL_UI_LIST, ASCENDC_TPL_UI_MIX };
enum { ASCENDC_TPL_1_BW = 1, ASCENDC_TPL_2_BW, ASCENDC_TPL_4_BW = 4, ASCENDC_TPL_8_BW = 8 };
enum {
    ASCENDC_TPL_AIV_ONLY,
    ASCENDC_TPL_AIC_ONLY,
    ASCENDC_TPL_MIX_AIV_1_0 = 4,
    ASCENDC_TPL_MIX_AIC_1_0,
    ASCENDC_TPL_MIX_AIC_1_1,
    ASCENDC_TPL_MIX_AIC_1_2
};
enum {
#define TB_HOST_ROW(name, number, ...) C_DT_##name = (number),
    TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW
#define TB_HOST_ROW(name, number) C_FORMAT_##name = (number),
        TB_HOST_FORMATS(TB_HOST_ROW)
#undef TB_HOST_ROW
            C_FORMAT_FRACTAL_NZ = 29
};

namespace tb_host {

constexpr uint64_t NO_VALUE = UINT64_MAX;

/* A number of any type. It also becomes any type of template parameter. */
struct key_value {
    template <class T> constexpr key_value(T given) : value(static_cast<uint64_t>(given)) {
    }
    template <class T> constexpr operator T() const {
        return static_cast<T>(value);
    }
    uint64_t value;
};

/* The values that one argument may have. */
struct key_argument {
    constexpr key_argument() = default;
    constexpr key_argument(const char *name_, int bits_, bool by_place_, int form,
                           std::initializer_list<key_value> given)
        : name(name_), bits(bits_), by_place(by_place_) {
        const key_value *at = given.begin();
        for (uint64_t ranges = form == ASCENDC_TPL_UI_LIST ? 0 : at++->value; ranges--; at += 2)
            first[count] = at[0].value, last[count++] = at[1].value;
        for (; at != given.end(); at++, count++)
            first[count] = last[count] = at->value;
    }

    constexpr uint64_t encode(uint64_t value) const {
        uint64_t place = 0;
        for (int i = 0; i < count; place += last[i] - first[i] + 1, i++)
            if (first[i] <= value && value <= last[i])
                return by_place ? place + value - first[i] : value;
        return NO_VALUE;
    }
    constexpr uint64_t decode(uint64_t code) const {
        for (int i = 0; by_place && i < count; code -= last[i] - first[i] + 1, i++)
            if (code <= last[i] - first[i])
                return first[i] + code;
        return code;
    }

    const char *name = "";
    int bits = 0, count = 0;
    bool by_place = false; /* the key holds the value's place in the list, and not the value */
    uint64_t first[TB_HOST_LIST] = {}, last[TB_HOST_LIST] = {};
};

struct key_template {
    constexpr key_template(std::initializer_list<key_argument> given) {
        for (const key_argument &argument : given)
            arguments[count++] = argument;
    }

    /* NO_VALUE unless each value is declared. */
    constexpr uint64_t pack(std::initializer_list<key_value> values) const {
        uint64_t key = 0;
        if (int(values.size()) != count)
            return NO_VALUE;
        for (int i = count; i--;) {
            uint64_t code = arguments[i].encode(values.begin()[i].value);
            if (code >> arguments[i].bits)
                return NO_VALUE;
            key = key << arguments[i].bits | code;
        }
        return key;
    }
    constexpr key_value unpack(uint64_t key, int index) const {
        for (int i = 0; i < index; i++)
            key >>= arguments[i].bits;
        return arguments[index].decode(key & ~(NO_VALUE << arguments[index].bits));
    }
    constexpr bool selects(uint64_t key, std::initializer_list<key_argument> selection) const {
        for (const key_argument &allowed : selection)
            for (int i = 0; i < count; i++)
                if (!__builtin_strcmp(allowed.name, arguments[i].name) &&
                    allowed.encode(unpack(key, i).value) == NO_VALUE)
                    return false;
        return key != NO_VALUE;
    }

    key_argument arguments[TB_HOST_TENSORS];
    int count = 0;
};

constexpr bool any_of(std::initializer_list<bool> conditions) {
    bool any = false;
    for (bool condition : conditions)
        any |= condition;
    return any;
}

} // namespace tb_host

#define TB_HOST_KEY_LIST(name, bits, ...)                                                          \
    ::tb_host::key_argument(#name, bits, false, ASCENDC_TPL_UI_LIST, {__VA_ARGS__})

#define ASCENDC_TPL_ARGS_DECL(op, ...)                                                             \
    static constexpr ::tb_host::key_template tb_key_template = {__VA_ARGS__};
#define ASCENDC_TPL_UINT_DECL(name, bits, form, ...)                                               \
    ::tb_host::key_argument(#name, bits, true, form, {__VA_ARGS__})
#define ASCENDC_TPL_BOOL_DECL(name, ...) TB_HOST_KEY_LIST(name, 1, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) TB_HOST_KEY_LIST(name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_INPUT(index) ::tb_host::NO_VALUE
#define ASCENDC_TPL_OUTPUT(index) ::tb_host::NO_VALUE

#define ASCENDC_TPL_SEL(...)                                                                       \
    static inline bool tb_is_selected(uint64_t tb_key) {                                           \
        return ::tb_host::any_of({__VA_ARGS__});                                                   \
    }
#define ASCENDC_TPL_ARGS_SEL(...) tb_key_template.selects(tb_key, {__VA_ARGS__})
#define ASCENDC_TPL_UINT_SEL(name, form, ...) ASCENDC_TPL_UINT_DECL(name, 0, form, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ::tb_host::key_argument()
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ::tb_host::key_argument()
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ::tb_host::key_argument()

#define GET_TPL_TILING_KEY(...) tb_key_template.pack({__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
