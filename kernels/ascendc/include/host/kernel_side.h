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
#define FORMAT_FRACTAL_NZ 29

/* #if takes tb_key_test for 0. Elsewhere, tilebench puts tested_key<key>::zero in its place. */
#define TILING_KEY_IS(key) (tb_key_test + TILING_KEY_VAR == (key))

#include <utility>

#include "../kernel_operator.h"
#include "../kernel_tiling/kernel_tiling.h"

#define REGISTER_TILING_DEFAULT(Type) using tb_tiling_type = Type
#define REGISTER_TILING_FOR_TILINGKEY(condition, Type) static_assert(sizeof(Type), "")

#define GET_TILING_DATA_WITH_STRUCT(Type, name, address)                                           \
    Type name;                                                                                     \
    ::tb_host::tb_read_tiling(name, (const void *)(address));
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(tb_tiling_type, name, address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address)                                        \
    GET_TILING_DATA_WITH_STRUCT(Type, tb_whole_##name, address);                                   \
    auto &name = tb_whole_##name.member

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

    template <class... Params, size_t... i>
    void enter(void (*kernel)(Params...), uint8_t *const *addresses, std::index_sequence<i...>) {
        kernel((Params)addresses[i]...);
    }

    template <size_t tensors, bool reads_tiling, class... Params>
    void enter(void (*kernel)(Params...), uint8_t *const *addresses) {
        static_assert(
            sizeof...(Params) >= tensors + 2 * reads_tiling && sizeof...(Params) <= tensors + 2,
            "a kernel takes its prototype's inputs and outputs, then workspace and tiling");
        enter(kernel, addresses, std::index_sequence_for<Params...>());
    }

} // namespace tb_host

#endif
