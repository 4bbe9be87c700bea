/* For programs that launch their own kernels. `tilebench cxx` turns `name<<<cores, ...>>>(a, b)`
 * into `tilebench::kernel(a lambda that calls name).on(cores, ...)(a, b)`. */
#ifndef TILEBENCH_DEVICE_LAUNCH_H
#define TILEBENCH_DEVICE_LAUNCH_H

#include "types.h"

#ifndef TILEBENCH_TARGET
#define TILEBENCH_TARGET "ascend910b2"
#endif

#ifndef TILEBENCH_SECONDS
#define TILEBENCH_SECONDS 10
#endif

namespace tilebench {

inline void report(const char *text, int status) {
    fflush(stdout);
    fprintf(stderr, "%s\n", text);
    if (status)
        _Exit(status);
}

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

template <typename Function> struct Launch {
    Launch on(int64_t blockDim, const void * = nullptr, const void * = nullptr) const {
        return {function, site, blockDim};
    }

    /* Ends the program at a fault. */
    template <typename... Arguments> uint32_t operator()(Arguments... arguments) const {
        auto call = [&] { function(as_argument(arguments)...); };
        auto kernel = [](void *context) { (*static_cast<decltype(call) *>(context))(); };
        tb_ac_program_launch launch = {site.file, site.line, TILEBENCH_TARGET,  cores, tiling_key,
                                       kernel,    &call,     TILEBENCH_SECONDS, report};
        tb_ac_launch(&launch);
        return 0;
    }

    Function function;
    tb_ac_site site;
    int64_t cores;
};

template <typename Function> Launch<Function> kernel(Function function, TB_AC_HERE) {
    return {function, at(TB_AC_NO_CALL), 0};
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
template <typename T> auto from_launcher(T value) {
    if constexpr (std::is_pointer<T>::value && std::is_class<std::remove_pointer_t<T>>::value)
        return EitherWay<std::remove_pointer_t<T>>{value};
    else if constexpr (std::is_pointer<T>::value)
        return (void *)value;
    else
        return value;
}

} // namespace tilebench

#define TB_AC_KERNEL(...) ::tilebench::kernel([&](auto &&...tb_a) { __VA_ARGS__(tb_a...); })

#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name
#define TB_AC_LAUNCHER(name)                                                                       \
    template <typename... Arguments>                                                               \
    uint32_t aclrtlaunch_##name(uint32_t cores, void *, Arguments... arguments) {                  \
        return TB_AC_KERNEL(name).on(cores)(::tilebench::from_launcher(arguments)...);             \
    }

#endif
