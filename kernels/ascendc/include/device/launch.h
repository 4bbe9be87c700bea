/* For programs that launch their own kernels. `tilebench cxx` turns `name<<<cores, ...>>>(a, b)`
 * into `tilebench::kernel("name", a lambda that calls name).on(cores, ...)(a, b)`. */
#ifndef TILEBENCH_DEVICE_LAUNCH_H
#define TILEBENCH_DEVICE_LAUNCH_H

#include "types.h"

#ifdef TILEBENCH_TARGET /* in a program, and not in an operator project */
inline const bool tb_is_program = (tb_ac_begin_program(), true);
#else
#define TILEBENCH_TARGET "ascend910b2"
#endif

#ifndef TILEBENCH_SECONDS
#define TILEBENCH_SECONDS 10
#endif

namespace tilebench {

inline uint64_t tiling_key;

/* The host's `void *` stands for any pointer of a kernel. */
struct AnyPointer {
    template <typename T> operator T *() const {
        return static_cast<T *>(address);
    }
    void *address;
};
template <typename T> T &as_argument(T &value) {
    return value;
}
inline AnyPointer as_argument(void *address) {
    return {address};
}

/* An aclrtlaunch function takes a kernel's structures by address. */
template <typename T> struct EitherWay {
    operator T &() const {
        return *address;
    }
    template <typename U> operator U *() const {
        return (U *)address;
    }
    T *address;
};

template <typename T> const void *address_in(const T &value) {
    if constexpr (std::is_pointer<T>::value)
        return (const void *)value;
    else
        return nullptr;
}

template <typename Function> struct Launch {
    Launch on(int64_t blockDim, const void * = nullptr, void *onStream = nullptr) const {
        return {name, function, site, blockDim, onStream};
    }

    template <typename... Arguments> uint32_t operator()(Arguments... arguments) const {
        auto call = [&] { function(as_argument(arguments)...); };
        auto kernel = [](void *context) { (*static_cast<decltype(call) *>(context))(); };
        const void *addresses[] = {address_in(arguments)..., nullptr};
        tb_ac_program_launch launch = {site.file,
                                       site.line,
                                       name,
                                       TILEBENCH_TARGET,
                                       cores,
                                       tiling_key,
                                       kernel,
                                       &call,
                                       TILEBENCH_SECONDS,
                                       addresses,
                                       sizeof...(arguments),
                                       stream};
        return tb_ac_launch(&launch);
    }

    const char *name;
    Function function;
    tb_ac_site site;
    int64_t cores;
    void *stream;
};

/* Its line is the host's, so a traced build must not count it among the kernel's. */
#pragma push_macro("__builtin_LINE")
#undef __builtin_LINE
template <typename Function>
Launch<Function> kernel(const char *name, Function function,
                        Site at = Site(__builtin_FILE(), __builtin_LINE())) {
    return {name, function, at(TB_AC_NO_CALL), 0, nullptr};
}
#pragma pop_macro("__builtin_LINE")

template <typename T> auto from_launcher(T value) {
    if constexpr (std::is_pointer<T>::value && std::is_class<std::remove_pointer_t<T>>::value)
        return EitherWay<std::remove_pointer_t<T>>{value};
    else if constexpr (std::is_pointer<T>::value)
        return (void *)value;
    else
        return value;
}

} // namespace tilebench

#define TB_AC_KERNEL(...)                                                                          \
    ::tilebench::kernel(#__VA_ARGS__, [&](auto &&...tb_a) { __VA_ARGS__(tb_a...); })

#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name
#define TB_AC_LAUNCHER(name)                                                                       \
    template <typename... Arguments>                                                               \
    uint32_t aclrtlaunch_##name(uint32_t cores, void *stream, Arguments... arguments) {            \
        return TB_AC_KERNEL(name).on(cores, nullptr,                                               \
                                     stream)(::tilebench::from_launcher(arguments)...);            \
    }

#endif
