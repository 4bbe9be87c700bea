/* Copies between global memory and the UB. */
#ifndef TILEBENCH_DEVICE_COPIES_H
#define TILEBENCH_DEVICE_COPIES_H

#include "tensors.h"

namespace AscendC {

struct DataCopyParams {
    DataCopyParams() = default;
    constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t srcGap, uint16_t dstGap)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap) {
    }
    uint16_t blockCount = 1, blockLen = 0, srcStride = 0, dstStride = 0;
};

struct DataCopyExtParams {
    DataCopyExtParams() = default;
    constexpr DataCopyExtParams(uint16_t count, uint32_t length, uint32_t srcGap, uint32_t dstGap,
                                uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap), rsv(reserved) {
    }
    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <typename T> struct DataCopyPadExtParams {
    DataCopyPadExtParams() = default;
    constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {
    }
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = {};
};

/* Its value is the element's bits. */
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

/* One dimension of a slice; the innermost comes first. Its bursts are blocks there, and single rows
 * in the others. The stride is the gap between bursts, in elements, and the end is included. */
struct SliceInfo {
    SliceInfo() = default;
    constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst,
                        uint32_t extent = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(extent) {
    }
    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

} // namespace AscendC

namespace tilebench {

/* The element at which a slice's burst starts; -1 beyond its last. */
template <typename Tensor>
int64_t start_of_burst(const Tensor &tensor, const AscendC::SliceInfo *slice, uint32_t rank,
                       int64_t burst) {
    int64_t start = 0, pitch = 1;
    for (uint32_t d = 0; d < rank; d++) {
        const AscendC::SliceInfo &s = slice[d];
        int64_t length = d ? 1 : s.burstLen * 32 / sizeof(typename Tensor::PrimType);
        int64_t step = length + s.stride, span = int64_t(s.endIndex) - s.startIndex + 1 + s.stride;
        if (!length || span < step)
            return -1;
        start += (s.startIndex + burst % (span / step) * step) * pitch;
        burst /= span / step;
        pitch *= s.shapeValue ? s.shapeValue : tensor.GetShapeInfo().shape[d];
    }
    return burst ? -1 : start;
}

/* Public kernels copy half a block of int4 and get their data, so that alone rounds up. */
template <typename T> tb_ac_copy counted_copy(uint32_t count) {
    int64_t extra = type_of<T>() == TB_AC_I4 && count % 64 ? 64 - count % 64 : 0;
    return {1, bytes_of<T>(count + extra), 0, 0, type_of<T>(), true, false, 0, 0, 0};
}

/* Each unit is the bytes that the field counts in. */
template <typename T, typename Params>
tb_ac_copy bursts(const Params &p, int64_t unit, int64_t source_unit, int64_t destination_unit) {
    tb_ac_copy copy = {};
    copy.bursts = p.blockCount;
    copy.length = p.blockLen * unit;
    copy.source_gap = p.srcStride * source_unit;
    copy.destination_gap = p.dstStride * destination_unit;
    copy.type = type_of<T>();
    return copy;
}

template <typename V>
tb_ac_copy padded(tb_ac_copy copy, const AscendC::DataCopyPadExtParams<V> &pad) {
    copy.has_pad_value = pad.isPad;
    copy.left = pad.leftPadding;
    copy.right = pad.rightPadding;
    copy.pad_value = scalar_of<V>(pad.paddingValue);
    return copy;
}

inline void copy(tb_ac_site site, tb_ac_local to, tb_ac_global from, const tb_ac_copy &how) {
    tb_ac_copy_in(site, to, from, &how);
}
inline void copy(tb_ac_site site, tb_ac_global to, tb_ac_local from, const tb_ac_copy &how) {
    tb_ac_copy_out(site, to, from, &how);
}
inline void copy(tb_ac_site site, tb_ac_local to, tb_ac_local from, const tb_ac_copy &how) {
    tb_ac_copy_within(site, to, from, &how);
}

} // namespace tilebench

namespace AscendC {

#define TB_AC_DATA_COPY(To, to, From, from)                                                        \
    template <typename T>                                                                          \
    void DataCopy(const To##Tensor<T> &dst, const From##Tensor<T> &src, uint32_t count,            \
                  TB_AC_HERE) {                                                                    \
        tilebench::copy(at(TB_AC_DataCopy), dst.to, src.from, tilebench::counted_copy<T>(count));  \
    }                                                                                              \
    template <typename T>                                                                          \
    void DataCopy(const To##Tensor<T> &dst, const From##Tensor<T> &src, const DataCopyParams &p,   \
                  TB_AC_HERE) {                                                                    \
        tilebench::copy(at(TB_AC_DataCopy), dst.to, src.from,                                      \
                        tilebench::bursts<T>(p, 32, 32, 32));                                      \
    }
TB_AC_DATA_COPY(Local, local, Global, global)
TB_AC_DATA_COPY(Global, global, Local, local)
TB_AC_DATA_COPY(Local, local, Local, local)

template <typename To, typename From>
void DataCopy(const To &dst, const From &src, const SliceInfo *to, const SliceInfo *from,
              uint32_t rank = 1, TB_AC_HERE) {
    for (int64_t burst = 0, source;
         (source = tilebench::start_of_burst(src, from, rank, burst)) >= 0; burst++) {
        int64_t destination = tilebench::start_of_burst(dst, to, rank, burst);
        if (destination < 0 || to->burstLen != from->burstLen)
            tb_ac_trap(at(TB_AC_DataCopy), "that the two slices have the same bursts");
        DataCopy(dst[destination], src[source], DataCopyParams(1, from->burstLen, 0, 0), at);
    }
}

#define TB_AC_DATA_COPY_PAD(Params, ...)                                                           \
    template <typename T>                                                                          \
    void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const Params &p,       \
                     const __VA_ARGS__ &pad, TB_AC_HERE) {                                         \
        tilebench::copy(at(TB_AC_DataCopyPad), dst.local, src.global,                              \
                        tilebench::padded(tilebench::bursts<T>(p, 1, 1, 32), pad));                \
    }                                                                                              \
    template <typename T>                                                                          \
    void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const Params &p,       \
                     TB_AC_HERE) {                                                                 \
        tilebench::copy(at(TB_AC_DataCopyPad), dst.global, src.local,                              \
                        tilebench::bursts<T>(p, 1, 32, 1));                                        \
    }
TB_AC_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
TB_AC_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)

template <typename T, TPosition = TPosition::GM> void SetPadValue(T value, TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetPadValue), tilebench::type_of<T>(), tilebench::scalar_of<T>(value), 0);
}

#define TB_AC_ATOMIC(Name)                                                                         \
    template <typename T> void Name(TB_AC_HERE) {                                                  \
        tb_ac_set(at(TB_AC_##Name), tilebench::type_of<T>(), 0, 0);                                \
    }
TB_AC_ATOMIC(SetAtomicAdd)
TB_AC_ATOMIC(SetAtomicMax)
TB_AC_ATOMIC(SetAtomicMin)
inline void SetAtomicNone(TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetAtomicNone), TB_AC_U8, 0, 0);
}

template <typename T, typename S>
void InitGlobalMemory(const GlobalTensor<T> &dst, uint64_t count, S value, TB_AC_HERE) {
    tb_ac_fill_global(at(TB_AC_InitGlobalMemory), dst.global, tilebench::type_of<T>(), count,
                      tilebench::scalar_of<T>(value));
}
template <typename T, typename S = int>
void InitOutput(const GlobalTensor<T> &dst, uint32_t count, S value = 0, TB_AC_HERE) {
    tb_ac_fill_global(at(TB_AC_InitOutput), dst.global, tilebench::type_of<T>(), count,
                      tilebench::scalar_of<T>(value));
}

} // namespace AscendC

#endif
