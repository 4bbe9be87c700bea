/* What an operator project's kernel gets without including anything. */
#ifndef TILEBENCH_ASCENDC_HOST_KERNEL_SIDE_H
#define TILEBENCH_ASCENDC_HOST_KERNEL_SIDE_H

/* Macros, because kernels test ORIG_DTYPE_X and FORMAT_X with #if. */
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_INT4 29
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_NCL 47

/* #if takes tb_key_test for 0. Elsewhere, tilebench puts tested_key<key>::zero in its place. */
#define TILING_KEY_IS(key) (tb_key_test + TILING_KEY_VAR == (key))

#include <utility>

#include "../kernel_operator.h"
#include "../kernel_tiling/kernel_tiling.h"
#include "abi.h"
#include "acl/acl.h"

#define REGISTER_TILING_DEFAULT(Type) using tb_tiling_type = Type
#define REGISTER_NONE_TILING
#define REGISTER_TILING_FOR_TILINGKEY(condition, Type) static_assert(sizeof(Type), "")

#define GET_TILING_DATA_WITH_STRUCT(Type, name, address)                                           \
    Type name;                                                                                     \
    ::tb_host::tb_read_tiling(name, (const void *)(address));
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(tb_tiling_type, name, address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address)                                        \
    GET_TILING_DATA_WITH_STRUCT(Type, tb_whole_##name, address);                                   \
    auto &name = tb_whole_##name.member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address)                                       \
    GET_TILING_DATA_WITH_STRUCT(Type, tb_whole_##name, address);                                   \
    const Type *name = &tb_whole_##name
#define __tiling_data_ptr__

TB_TILING_STRUCTS /* the host's, from the command line */

    namespace tb_host {

    template <class T> void tb_read_tiling(T & data, const void *address) {
        __builtin_memcpy((void *)&data, address, sizeof data);
    }

    /* Its symbols tell which keys the kernel tests, however it spells them. */
    template <uint64_t key> struct tested_key {
        static constexpr uint64_t zero = 0;
        __attribute__((used, visibility("default"))) static void symbol() {
        }
    };

    /* A template's type parameter, from the number in a tiling key. */
    template <uint64_t dtype> struct type_of_dtype;
    struct complex64;
    struct complex128;
#define TB_HOST_ROW(name, number, bytes, Type)                                                     \
    template <> struct type_of_dtype<number> { using type = Type; };
    TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW

    /* A DYNAMIC list, as ListTensorDesc reads it. It lasts until the kernel returns. */
    template <int count> struct tensor_list {
        tensor_list(uint8_t *const *addresses, const void *call_tensors, int first) {
            const tb_host_tensor *tensors = static_cast<const tb_host_tensor *>(call_tensors);
            uint64_t *at = words + 1;
            for (const tb_host_tensor *t = tensors + first; t < tensors + first + count; t++) {
                *at++ =
                    uint64_t(t == tensors + first ? count : t - tensors - first) << 32 | t->rank;
                for (int d = 0; d < t->rank; d++)
                    *at++ = t->shape[d];
            }
            words[0] = (at - words) * sizeof *at;
            __builtin_memcpy(at, addresses + first, count * sizeof *at);
        }
        uint64_t words[1 + count * (TB_HOST_RANK + 2)];
    };

    template <class... Params, size_t... i>
    void enter(void (*kernel)(Params...), void *const *arguments, std::index_sequence<i...>) {
        kernel((Params)arguments[i]...);
    }

    /* The arguments end with the workspace and the tiling data. */
    template <bool reads_tiling, size_t count, class... Params>
    void enter(void (*kernel)(Params...), void *const(&arguments)[count]) {
        static_assert(
            sizeof...(Params) >= count - 2 * !reads_tiling && sizeof...(Params) <= count,
            "a kernel takes its prototype's inputs and outputs, then workspace and tiling");
        enter(kernel, arguments, std::index_sequence_for<Params...>());
    }

} // namespace tb_host

#endif
