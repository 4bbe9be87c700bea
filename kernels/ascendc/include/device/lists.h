/* A DYNAMIC list of tensors. Its first word is the offset of their addresses. Between the two, each
 * tensor has a word with its rank in the low half, and then its extents. */
#ifndef TILEBENCH_DEVICE_LISTS_H
#define TILEBENCH_DEVICE_LISTS_H

#include "tensors.h"

namespace AscendC {

template <typename T> class TensorDesc {
  public:
    void SetShapeAddr(uint64_t *room) {
        shape_ = room;
    }
    uint64_t GetDim() const {
        return rank_;
    }
    uint64_t GetIndex() const {
        return index_;
    }
    uint64_t GetShape(uint32_t dimension) const {
        return shape_[dimension];
    }
    T *GetDataPtr() const {
        return data_;
    }
    GlobalTensor<T> GetDataObj() const {
        uint64_t size = 1;
        for (uint32_t d = 0; d < rank_; d++)
            size *= shape_[d];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

  private:
    friend class ListTensorDesc;
    uint64_t *shape_ = nullptr;
    uint32_t rank_ = 0, index_ = 0;
    T *data_ = nullptr;
};

class ListTensorDesc {
  public:
    ListTensorDesc() = default;
    ListTensorDesc(const void *list, uint32_t = 0, uint32_t = 0) {
        Init(list);
    }
    void Init(const void *list, uint32_t = 0, uint32_t = 0) {
        words_ = static_cast<const uint64_t *>(list);
    }
    uint32_t GetSize() const {
        uint32_t count = 0;
        for (uint64_t at = 1; at < *words_ / sizeof *words_; at += 1 + uint32_t(words_[at]))
            count++;
        return count;
    }
    template <typename T> T *GetDataPtr(uint32_t index, TB_AC_HERE) const {
        if (index >= GetSize())
            tb_ac_trap(at(TB_AC_NO_CALL), "that the list has a tensor at this index");
        return tilebench::same_bits<T *>(words_[*words_ / sizeof *words_ + index]);
    }
    template <typename T> void GetDesc(TensorDesc<T> &desc, uint32_t index, TB_AC_HERE) const {
        desc.data_ = GetDataPtr<T>(index, at);
        const uint64_t *entry = words_ + 1;
        for (uint32_t i = 0; i < index; i++)
            entry += 1 + uint32_t(*entry);
        desc.rank_ = uint32_t(*entry);
        desc.index_ = index;
        memcpy(desc.shape_, entry + 1, desc.rank_ * sizeof *entry);
    }

  private:
    const uint64_t *words_ = nullptr;
};

} // namespace AscendC

#endif
