#!/usr/bin/env bats
# tilebench cxx: programs that launch their own Ascend C kernels.
load common

KERNELS=$ROOT/tests/e2e/fixtures/ascendc

setup_file() {
    tilebench cxx "$KERNELS/launch.asc" -o "$BATS_FILE_TMPDIR/add"
}

@test "each way of launching runs the tutorial's Add at 8x2048" {
    for way in chevrons acl cpu; do
        run -0 "$BATS_FILE_TMPDIR/add" 16384 $way
        [ "$output" = "<<<16384 of 16384>>>" ]
    done
}

@test "the same Add is wrong where its copies round down to whole blocks" {
    line=$(grep -n 'rounds down' "$KERNELS/launch.asc" | cut -d: -f1)
    for case in 128:1 1152:9 1999:15; do
        run -1 "$BATS_FILE_TMPDIR/add" "${case%:*}" chevrons
        [[ ${lines[0]} == "$KERNELS/launch.asc:$line: error[unaligned]: core 0: DataCopy: a copy of ${case#*:} f16 silently rounds down to 0"* ]]
    done
}

# build_with STATEMENT: a kernel whose fourth line is that.
build_with() {
    printf '%s\n' '#include "lib/matmul_intf.h"' 'using namespace AscendC;' \
        'void kernel(LocalTensor<half> x) {' "$1" '}' >k.cpp
    tilebench cxx -fsyntax-only k.cpp
}

@test "a call that we lack gets one line that names it" {
    for CXX in g++ clang++; do
        export CXX
        for case in 'MicroAPI::RegTensor<half> r;@register calls, such as MicroAPI' \
            'Simt::GetThreadIdx();@tilebench lacks SIMT kernels' \
            'Hccl<0> h;@tilebench lacks communication between chips' \
            'CubeResGroupHandle<int> h;@tilebench lacks Cube groups' \
            'AscendC::Unheard<half>(x);@tilebench lacks Unheard' \
            'DropOut(x, x);@tilebench lacks DropOut' \
            'Add(x, x);@tilebench lacks this form of Add' \
            'x.Unheard();@tilebench lacks Unheard' \
            'mad(x, x, x);@own Cube instructions, such as mad'; do
            run -2 build_with "${case%@*}"
            [[ ${#lines[@]} -eq 1 && $output == "k.cpp:4: error[unsupported]: "*"${case#*@}"* ]]
        done
    done
}

@test "empty braces are a call's parameters" {
    build_with 'DataCopy(x, GlobalTensor<half>(), DataCopyParams(), {});'
}

@test "any other error is the compiler's own, at the user's line" {
    run -2 build_with 'misspelt(x);'
    [[ $output == *"k.cpp:4:"*misspelt* && $output != *unsupported* ]]
}

@test "sources build one by one, for the chip that is named" {
    printf '%s\n' '#include "kernel_operator.h"' \
        '__global__ __aicore__ void k() { AscendC::printf("%d\n", __CCE_AICORE__); AscendC::SyncAll(); }' \
        'int main() { k<<<9, nullptr, nullptr>>>(); }' >'my kernel.cpp'
    tilebench cxx --target Ascend310P3 -std=c++11 -c 'my kernel.cpp'
    tilebench cxx 'my kernel.o' -o app
    run -1 ./app
    [[ $output == *"my kernel.cpp:2: error[deadlock]"*"ascend310p3 runs only 8"* && $output == *200* ]]
    [ "$(ls)" = "$(printf '%s\n' app 'my kernel.cpp' 'my kernel.o')" ]
}

@test "bad usage is refused" {
    refused "name the program's sources" cxx
    refused "'host' is no chip" cxx --target host k.cpp
    refused "-o needs a value" cxx k.cpp -o
    refused "missing.cpp" cxx missing.cpp
}

@test "a program uses the runtime's calls, and asks the platform for its cores" {
    cat >main.cpp <<'END'
#include "acl/acl.h"
#include "kernel_operator.h"
#include "platform/platform_ascendc.h"
__global__ __aicore__ void count(__gm__ int32_t *to) { *to += 1; }
int main() {
    aclrtContext context;
    void *device;
    int32_t n = 0;
    if (aclrtCreateContext(&context, 0) || aclrtSetCurrentContext(context) ||
        aclrtMalloc(&device, 4, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMemset(device, 4, 0, 4))
        return 3;
    count<<<platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv(), 0, 0>>>(device);
    aclrtMemcpyAsync(&n, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST, nullptr);
    printf("%d\n", n);
    return aclrtDestroyContext(context) != ACL_ERROR_NONE;
}
END
    tilebench cxx --target=ascend910b4 main.cpp -o app
    run -0 ./app
    [ "$output" = 40 ]
}

@test "a kernel that crashes or never ends is a fault" {
    cat >main.cpp <<'END'
#include "kernel_operator.h"
__global__ __aicore__ void k(volatile int n) {
    AscendC::PipeBarrier<PIPE_V>();
    while (n == 1) {}
    *(volatile int *)(intptr_t)n = 0;
}
int main(int argc, char **) { k<<<1, 0, 0>>>(argc); }
END
    tilebench cxx -DTILEBENCH_SECONDS=0.1 main.cpp -o app
    run -1 ./app
    [[ $output == "main.cpp:3: error[endless-loop]: core 0: "* ]]
    run -1 ./app crash
    [[ $output == "main.cpp:3: error[crash]: core 0: "* ]]
}

@test "launches and entries may come from macros, and operator<<<T> is no launch" {
    cat >k.cpp <<'END'
#include "kernel_operator.h"
#define KERNEL(name) extern "C" __global__ __aicore__ void name(int n)
KERNEL(say) { AscendC::printf("%d\n", n); }
END
    cat >main.cpp <<'END'
#include "aclrtlaunch_say.h"
#include "kernel_operator.h"
template <class T> struct Box {};
template <class T> int operator<<(Box<T>, int n) { return n; }
namespace ns { template <class T> __global__ __aicore__ void size() { say(sizeof(T)); } }
#define LAUNCH(kernel) kernel<<<1, nullptr, nullptr>>>
int main() {
    ACLRT_LAUNCH_KERNEL(say)(1, nullptr, operator<<<int>(Box<int>{}, 7));
    return ::ns::size<Box<Box<int>>><<<1, 0, 0>>>() + LAUNCH(say)(3);
}
END
    for compiler in g++ clang++; do
        CXX=$compiler tilebench cxx -O0 main.cpp k.cpp -o app
        [ "$(./app | xargs)" = '7 1 3' ]
    done
}

@test "the output may not replace a source or a header" {
    echo '#include "m.h"' >m.cpp
    echo 'int main() { return 0; }' >m.h
    cp m.cpp m.asc
    refused m.cpp cxx m.cpp -o m.cpp
    refused m.asc cxx m.asc -o./m.asc
    refused m.h cxx m.cpp -o m.h
    cmp m.cpp m.asc && grep -q return m.h
}
