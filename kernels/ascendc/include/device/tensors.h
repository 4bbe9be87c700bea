/* Views of a core's memories and of global memory. */
#ifndef TILEBENCH_DEVICE_TENSORS_H
#define TILEBENCH_DEVICE_TENSORS_H

#include "types.h"

namespace tilebench {

template <typename T> struct Expression;

template <typename T> T load(const void *from) {
    std::remove_cv_t<T> value;
    memcpy(static_cast<void *>(&value), from, sizeof value);
    return value;
}

} // namespace tilebench

namespace AscendC {

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode { READ = 1, WRITE, RW };
enum class DataFormat { ND, NZ, NCHW, NC1HWC0, NHWC };

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t *extents, DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, extents, rank, extents, format) {
    }
    ShapeInfo(uint8_t rank, const uint32_t *extents, uint8_t realRank, const uint32_t *real,
              DataFormat format)
        : shapeDim(rank < 8 ? rank : 8), originalShapeDim(realRank < 8 ? realRank : 8),
          dataFormat(format) {
        memcpy(shape, extents, shapeDim * sizeof *shape);
        memcpy(originalShape, real, originalShapeDim * sizeof *shape);
    }
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[8] = {}, originalShape[8] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo &info) {
    int size = info.shapeDim > 0;
    for (int d = 0; d < info.shapeDim; d++)
        size *= static_cast<int>(info.shape[d]);
    return size;
}

} // namespace AscendC

namespace tilebench {

/* Tensors are copied all the time, so they hold only a pointer. Equal shapes share one entry. */
class Shaped {
  public:
    void SetShapeInfo(const AscendC::ShapeInfo &info) {
        static thread_local const Entry *entries;
        for (shape_ = entries; shape_ && !is_same(shape_->info, info);)
            shape_ = shape_->next;
        if (!shape_)
            shape_ = entries = new Entry{info, entries};
    }
    AscendC::ShapeInfo GetShapeInfo() const {
        return shape_ ? shape_->info : AscendC::ShapeInfo();
    }

  private:
    struct Entry {
        AscendC::ShapeInfo info;
        const Entry *next;
    };
    static bool is_same(const AscendC::ShapeInfo &a, const AscendC::ShapeInfo &b) {
        return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim &&
               a.dataFormat == b.dataFormat && !memcmp(a.shape, b.shape, sizeof a.shape) &&
               !memcmp(a.originalShape, b.originalShape, sizeof a.shape);
    }
    const Entry *shape_ = nullptr;
};

constexpr tb_memory memory_at(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    switch (position) {
    case P::A1:
    case P::B1:
    case P::C1:
    case P::SPM:
    case P::TSCM: return TB_L1;
    case P::A2: return TB_L0A;
    case P::B2: return TB_L0B;
    case P::CO1: return TB_L0C;
    case P::C2: return TB_BIAS;
    case P::C2PIPE2GM:
    case P::C2PIPE2LOCAL: return TB_FIXBUF;
    default: return TB_UB;
    }
}

/* Where a local tensor lies. Some libraries give it an address, and then its position by writing to
 * the toolkit's own member. */
struct Placed {
    struct LogicPos {
        LogicPos &operator=(uint8_t number) {
            auto *tensor = (Placed *)((char *)this - offsetof(Placed, position));
            tensor->place(AscendC::TPosition(number), tensor->address(), tensor->local.bytes,
                          Site::here());
            return *this;
        }
        operator uint8_t() const {
            return uint8_t(position);
        }
        AscendC::TPosition position;
    };

    constexpr Placed() : local{}, position(AscendC::TPosition::VECCALC) {
    }
    void place(AscendC::TPosition where, int64_t address, int64_t bytes, Site at) {
        local = tb_ac_place(at(TB_AC_GetWithOffset), memory_at(where), address, bytes);
        position = where;
    }
    int64_t address() const {
        return local.buffer ? local.at - tb_ac_memory(memory_at(position))->at : 0;
    }

    tb_ac_local local;
    union {
        AscendC::TPosition position;
        struct {
            LogicPos logicPos;
        } address_;
    };
};

} // namespace tilebench

namespace AscendC {

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    void *bufferHandle = nullptr;
    uint8_t logicPos = 0;
};

template <typename T> class LocalTensor : public tilebench::Shaped, public tilebench::Placed {
  public:
    using PrimType = T;

    LocalTensor() = default;
    explicit LocalTensor(tb_ac_local from, TPosition where = TPosition::VECCALC) {
        local = from;
        position = where;
    }
    LocalTensor(TPosition where, uint32_t address, uint32_t elements, TB_AC_HERE) {
        place(where, address, tilebench::bytes_of<T>(elements), at);
    }
    void InitBuffer(uint32_t address, uint32_t elements, TB_AC_HERE) {
        place(position, address, tilebench::bytes_of<T>(elements), at);
    }
    void SetAddr(const TBuffAddr &to, TB_AC_HERE) {
        place(TPosition(to.logicPos), to.bufferAddr, to.dataLen, at);
    }

    template <typename U> LocalTensor &operator=(const tilebench::Expression<U> &expression) {
        expression.store(*this);
        return *this;
    }

    /* UB addresses have 32 bits, so an offset that has wrapped steps back. */
    LocalTensor operator[](uint32_t offset) const {
        int64_t bytes = tilebench::bytes_of<T>(static_cast<int32_t>(offset));
        auto rest = static_cast<uint32_t>(bytes < local.bytes ? local.bytes - bytes : 0);
        return LocalTensor({local.at + bytes, rest, local.buffer, local.lease}, position);
    }
    template <typename U> LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(local, position);
    }
    template <typename U> void SetAddrWithOffset(const LocalTensor<U> &from, uint32_t offset) {
        local = from[offset].local;
        position = from.position;
    }

    T GetValue(uint32_t index, TB_AC_HERE) const {
        return tilebench::load<T>(element(at(TB_AC_GetValue), index, TB_AC_READ, 0));
    }
    template <typename S> void SetValue(uint32_t index, S value, TB_AC_HERE) const {
        tb_ac_scalar bits = tilebench::scalar_of<T>(value);
        memcpy(element(at(TB_AC_SetValue), index, TB_AC_WRITE, bits), &bits, sizeof(T));
    }
    T &operator()(uint32_t index, TB_AC_HERE) const {
        return *static_cast<T *>(element(at(TB_AC_GetValue), index, TB_AC_REFER, 0));
    }
    uint64_t GetPhyAddr(uint32_t offset = 0, TB_AC_HERE) const {
        return reinterpret_cast<uintptr_t>(
            tb_ac_local_address(at(TB_AC_GetPhyAddr), (*this)[offset].local));
    }

    uint32_t GetSize() const {
        return local.bytes * 2 / tilebench::bytes_of<T>(2);
    }
    void SetSize(uint32_t elements) {
        local.bytes = tilebench::bytes_of<T>(elements);
    }
    uint32_t GetLength() const {
        return local.bytes;
    }
    void SetBufferLen(uint32_t bytes) {
        local.bytes = bytes;
    }
    int32_t GetPosition() const {
        return int32_t(position);
    }

  private:
    void *element(tb_ac_site site, uint32_t index, tb_ac_intent intent, tb_ac_scalar value) const {
        return tb_ac_local_element(site, (*this)[index].local, tilebench::type_of<T>(), intent,
                                   value);
    }
};

template <typename T> class GlobalTensor : public tilebench::Shaped {
  public:
    using PrimType = T;

    /* The chip does not enforce the size. The real tensor's is checked. */
    void SetGlobalBuffer(T *data, uint64_t elements) {
        global = {(char *)data, tb_ac_owner_of((const void *)data)};
        size_ = elements;
        has_size_ = true;
    }
    void SetGlobalBuffer(T *data) {
        SetGlobalBuffer(data, 0);
        has_size_ = false;
    }
    /* Member by member: a copy of the whole would wait for the stores that made it. */
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest;
        static_cast<Shaped &>(rest) = *this;
        rest.global.data = global.data + tilebench::bytes_of<T>(static_cast<int64_t>(offset));
        rest.global.owner = global.owner;
        rest.size_ = offset < size_ ? size_ - offset : 0;
        rest.has_size_ = has_size_;
        return rest;
    }
    template <typename U> GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.SetGlobalBuffer(reinterpret_cast<U *>(global.data), size_ * sizeof(T) / sizeof(U));
        other.global = global;
        other.has_size_ = has_size_;
        return other;
    }

    T GetValue(uint64_t index, TB_AC_HERE) const {
        return tilebench::load<T>(element(at(TB_AC_GetValue), index, TB_AC_READ, 0));
    }
    template <typename S> void SetValue(uint64_t index, S value, TB_AC_HERE) const {
        tb_ac_scalar bits = tilebench::scalar_of<T>(value);
        memcpy(element(at(TB_AC_SetValue), index, TB_AC_WRITE, bits), &bits, sizeof(T));
    }
    T &operator()(uint64_t index, TB_AC_HERE) const {
        return *static_cast<T *>(element(at(TB_AC_GetValue), index, TB_AC_REFER, 0));
    }
    T *GetPhyAddr(uint64_t offset = 0) const {
        return reinterpret_cast<T *>((*this)[offset].global.data);
    }

    uint64_t GetSize(TB_AC_HERE) const {
        if (!has_size_)
            tb_ac_ask_unset_size(at(TB_AC_NO_CALL));
        return size_;
    }
    template <CacheRwMode = CacheRwMode::RW> void SetL2CacheHint(CacheMode) {
    }

    union {
        tb_ac_global global = {};
        T *address_; /* some kernels reach for the toolkit's own member */
    };

  private:
    void *element(tb_ac_site site, uint64_t index, tb_ac_intent intent, tb_ac_scalar value) const {
        return tb_ac_global_element(site, (*this)[index].global, tilebench::type_of<T>(), intent,
                                    value);
    }

    template <typename> friend class GlobalTensor;
    uint64_t size_ = 0;
    bool has_size_ = false;
};

template <typename T, typename Offset> void DataCachePreload(const GlobalTensor<T> &, Offset) {
}
inline void ICachePreLoad(int64_t) {
}

} // namespace AscendC

namespace tilebench {

/* It reads past the checks, so that a dump orders nothing. */
template <typename T> void dump(const char *data, uint32_t label, uint64_t count) {
    printf("DumpTensor: desc=%u, core %d:", label, static_cast<int>(tb_ac_self()->block));
    for (uint64_t i = 0; i < count; i++)
        printf(" %g", static_cast<double>(load<T>(data + i * sizeof(T))));
    putchar('\n');
}

} // namespace tilebench

namespace AscendC {

template <typename T>
void DumpTensor(const LocalTensor<T> &tensor, uint32_t label, uint32_t count,
                const ShapeInfo & = {}) {
    bool is_in_ub = tilebench::memory_at(tensor.position) == TB_UB;
    if (tb_ac_self()->local && tb_ac_self()->kind != (is_in_ub ? TB_CUBE_CORE : TB_VECTOR_CORE))
        tilebench::dump<T>(tb_ac_self()->local + tensor.local.at, label,
                           count < tensor.GetSize() ? count : tensor.GetSize());
}
template <typename T>
void DumpTensor(const GlobalTensor<T> &tensor, uint32_t label, uint32_t count,
                const ShapeInfo & = {}) {
    if (tb_ac_self()->local)
        tilebench::dump<T>(tensor.global.data, label, count);
}
template <typename Tensor>
void DumpAccChkPoint(const Tensor &tensor, uint32_t label, uint32_t offset, uint32_t count) {
    DumpTensor(tensor[offset], label, count);
}

} // namespace AscendC

#endif
