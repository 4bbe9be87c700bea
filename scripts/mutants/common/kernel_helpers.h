// What the kernels of the benchmark's operators share.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

__aicore__ inline uint64_t Least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// A number of elements, rounded up to whole blocks.
template <typename T> __aicore__ inline uint32_t Padded(uint32_t count) {
    constexpr uint32_t block = 32 / sizeof(T);
    return (count + block - 1) / block * block;
}

template <typename T> __aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T *)address);
    return tensor;
}

template <HardEvent EVENT> __aicore__ inline void Order() {
    TEventID id = GetTPipePtr()->FetchEventID(EVENT);
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

// Copies elements in through a queue. The caller frees the result.
template <typename T, typename Queue>
__aicore__ inline LocalTensor<T> Load(Queue &queue, const GlobalTensor<T> &from, uint32_t count) {
    LocalTensor<T> tile = queue.template AllocTensor<T>();
    DataCopyExtParams copy{1, uint32_t(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(tile, from, copy, DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(tile);
    return queue.template DeQue<T>();
}

template <typename T>
__aicore__ inline void Write(const GlobalTensor<T> &to, const LocalTensor<T> &from,
                             uint32_t count) {
    DataCopyPad(to, from, DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0});
}

// Copies a queue's tensor out, and frees it.
template <typename T, typename Queue>
__aicore__ inline void Store(Queue &queue, const GlobalTensor<T> &to, LocalTensor<T> &result,
                             uint32_t count) {
    queue.EnQue(result);
    result = queue.template DeQue<T>();
    Write(to, result, count);
    queue.FreeTensor(result);
}

template <typename T>
__aicore__ inline void Widen(const LocalTensor<float> &to, const LocalTensor<T> &from,
                             uint32_t count) {
    if constexpr (sizeof(T) == 4)
        Muls(to, from, 1.0f, count);
    else
        Cast(to, from, RoundMode::CAST_NONE, count);
}

template <typename T>
__aicore__ inline void Narrow(const LocalTensor<T> &to, const LocalTensor<float> &from,
                              uint32_t count) {
    if constexpr (sizeof(T) == 4)
        Muls(to, from, 1.0f, count);
    else
        Cast(to, from, RoundMode::CAST_RINT, count);
}
