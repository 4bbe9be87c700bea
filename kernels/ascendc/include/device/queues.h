/* TPipe, and the queues and buffers that it lays out in a core's memories. */
#ifndef TILEBENCH_DEVICE_QUEUES_H
#define TILEBENCH_DEVICE_QUEUES_H

#include "order.h"

namespace tilebench {

template <bool isPipe> class Allocator;

/* The two ends of the queue that a position stands for. */
constexpr AscendC::TPosition source_of(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    tb_memory memory = memory_at(position);
    return position == P::VECIN || memory == TB_L1 ? P::GM
           : memory == TB_UB || memory == TB_L0C   ? position
                                                   : P::A1;
}
constexpr AscendC::TPosition destination_of(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    return position == P::VECOUT || position == P::CO2 ? P::GM
           : position == P::CO1                        ? P::CO2
                                                       : position;
}

/* The end at which a queue's buffers lie. */
constexpr AscendC::TPosition position_of(AscendC::TPosition from, AscendC::TPosition to) {
    using P = AscendC::TPosition;
    return from == P::GM || (memory_at(from) == TB_L1 && memory_at(to) > TB_L1) ? to : from;
}

/* Where the pipes are not known, a queue orders them all. */
constexpr tb_ac_hop hop_of(AscendC::TPosition from, AscendC::TPosition to) {
    using P = AscendC::TPosition;
    uint8_t filler = from == P::GM ? TB_PIPE_MTE2 : TB_PIPE_MTE1;
    switch (memory_at(position_of(from, to))) {
    case TB_L1: return {TB_PIPE_MTE2, uint8_t(from == P::GM ? TB_PIPE_MTE1 : TB_PIPE_MTE3)};
    case TB_L0C: return {TB_PIPE_M, __CCE_AICORE__ <= 200 ? TB_PIPE_V : TB_PIPE_FIX};
    case TB_FIXBUF: return {TB_PIPE_FIX, TB_PIPE_FIX};
    case TB_UB: break;
    default: return {filler, TB_PIPE_M};
    }
    return from == P::GM && to == P::VECIN ? tb_ac_hop{TB_PIPE_MTE2, TB_PIPE_V}
           : (from == P::VECOUT || from == P::CO2) && to == P::GM
               ? tb_ac_hop{TB_PIPE_V, TB_PIPE_MTE3}
           : from == P::VECIN && to == P::VECOUT ? tb_ac_hop{TB_PIPE_MTE2, TB_PIPE_MTE3}
                                                 : tb_ac_hop{TB_ALL_PIPES, TB_ALL_PIPES};
}

} // namespace tilebench

namespace AscendC {

/* A hint to the vendor's compiler. */
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition from, TPosition to, int32_t depth, auto config = 0> class TQueBind {
  public:
    template <typename T> LocalTensor<T> AllocTensor(TB_AC_HERE) {
        return LocalTensor<T>(tb_ac_alloc(at(TB_AC_AllocTensor), handle_), position_);
    }
    template <typename T> void AllocTensor(LocalTensor<T> &tensor, TB_AC_HERE) {
        tensor = AllocTensor<T>(at);
    }
    template <typename T> void FreeTensor(const LocalTensor<T> &tensor, TB_AC_HERE) {
        tb_ac_free(at(TB_AC_FreeTensor), handle_, tensor.local);
    }

    template <typename T> bool EnQue(const LocalTensor<T> &tensor, TB_AC_HERE) {
        return EnQue<from, to>(tensor, at);
    }
    template <TPosition source, TPosition destination, typename T>
    bool EnQue(const LocalTensor<T> &tensor, TB_AC_HERE) {
        tb_ac_enqueue(at(TB_AC_EnQue), handle_, tensor.local,
                      tilebench::hop_of(source, destination));
        return true;
    }
    template <typename T> LocalTensor<T> DeQue(TB_AC_HERE) {
        return LocalTensor<T>(tb_ac_dequeue(at(TB_AC_DeQue), handle_), position_);
    }
    template <TPosition, TPosition, typename T> LocalTensor<T> DeQue(TB_AC_HERE) {
        return DeQue<T>(at);
    }
    template <typename T> void DeQue(LocalTensor<T> &tensor, TB_AC_HERE) {
        tensor = DeQue<T>(at);
    }

    int32_t GetTensorCountInQue() const {
        return tb_ac_queue_state_of(handle_).waiting;
    }
    bool HasTensorInQue() const {
        return GetTensorCountInQue() > 0;
    }
    bool VacantInQue() const {
        return GetTensorCountInQue() < depth;
    }
    bool HasIdleBuffer() const {
        tb_ac_queue_state state = tb_ac_queue_state_of(handle_);
        return state.held < state.buffers;
    }
    void FreeAllEvent(TB_AC_HERE) {
        tb_ac_settle_queue(at(TB_AC_FreeAllEvent), handle_);
    }

  private:
    template <bool> friend class tilebench::Allocator;
    static constexpr TPosition position_ = tilebench::position_of(from, to);
    uint32_t handle_ = 0;
};

template <TPosition position, int32_t depth, auto config = 0>
class TQue
    : public TQueBind<tilebench::source_of(position), tilebench::destination_of(position), depth> {
};

template <TPosition position = TPosition::LCM> class TBuf {
  public:
    template <typename T> LocalTensor<T> Get() const {
        return LocalTensor<T>(whole_, position);
    }
    template <typename T> LocalTensor<T> Get(uint32_t elements, TB_AC_HERE) const {
        return LocalTensor<T>(
            tb_ac_part(at(TB_AC_Get), whole_, 0, tilebench::bytes_of<T>(elements)), position);
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t offset, TB_AC_HERE) const {
        return LocalTensor<T>(
            tb_ac_part(at(TB_AC_GetWithOffset), whole_, offset, tilebench::bytes_of<T>(elements)),
            position);
    }

    /* A TBuf has a queue's calls, and they order nothing. */
    template <typename T> LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T> LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <typename T> void EnQue(const LocalTensor<T> &) const {
    }
    template <typename T> void FreeTensor(const LocalTensor<T> &) const {
    }

  private:
    template <bool> friend class tilebench::Allocator;
    tb_ac_local whole_ = {};
};

} // namespace AscendC

namespace tilebench {

/* Lays buffers out: a TPipe in whole memories, and a TBufPool in its own stretch of one. */
template <bool isPipe> class Allocator {
  public:
    using TPosition = AscendC::TPosition;

    template <TPosition from, TPosition to, int32_t depth, auto config>
    bool InitBuffer(AscendC::TQueBind<from, to, depth, config> &queue, uint8_t buffers,
                    uint32_t bytes, TB_AC_HERE) {
        queue.handle_ = tb_ac_init_queue(at(TB_AC_InitBuffer), pool(position_of(from, to)),
                                         hop_of(from, to), depth, buffers, bytes);
        return true;
    }
    template <TPosition position>
    bool InitBuffer(AscendC::TBuf<position> &buffer, uint32_t bytes, TB_AC_HERE) {
        buffer.whole_ = tb_ac_init_buffer(at(TB_AC_InitBuffer), pool(position), bytes);
        return true;
    }
    /* A TBuf is a queue to the vendor's compiler, and Get() gives its first buffer. */
    template <TPosition position>
    bool InitBuffer(AscendC::TBuf<position> &buffer, uint8_t buffers, uint32_t bytes, TB_AC_HERE) {
        InitBuffer(buffer, bytes, at);
        for (AscendC::TBuf<position> unused; buffers > 1; buffers--)
            InitBuffer(unused, bytes, at);
        return true;
    }
    template <typename Pool> bool InitBufPool(Pool &part, uint32_t bytes, TB_AC_HERE) {
        part.pool_ = tb_ac_init_pool(at(TB_AC_InitBufPool), pool(Pool::position_), bytes);
        return true;
    }
    template <typename Pool>
    bool InitBufPool(Pool &part, uint32_t bytes, Allocator<false> shared, TB_AC_HERE) {
        shared.pool_.used = 0;
        return shared.InitBufPool(part, bytes, at);
    }
    void Reset(TB_AC_HERE) {
        tb_ac_reset(at(TB_AC_Reset), isPipe ? nullptr : &pool_);
    }

    tb_ac_pool pool_ = {};

  private:
    tb_ac_pool *pool(TPosition position) {
        return isPipe ? tb_ac_memory(memory_at(position)) : &pool_;
    }
};

} // namespace tilebench

namespace AscendC {

/* It is laid out anew for each phase of a kernel. */
template <TPosition position, uint32_t mostBuffers = 4>
struct TBufPool : tilebench::Allocator<false> {
    static constexpr TPosition position_ = position;
};

class TPipe : public tilebench::Allocator<true> {
  public:
    TPipe() {
        Init();
    }
    TPipe(const TPipe &other) : Allocator(other) {
    }
    TPipe &operator=(const TPipe &) = delete;
    ~TPipe() {
        if (open_)
            tb_ac_close_pipe(false);
    }
    void Init() {
        if (!std::exchange(open_, true))
            tb_ac_open_pipe();
    }
    /* Some libraries go on to use their TBufs, and order the pipes themselves. */
    void Destroy() {
        if (std::exchange(open_, false))
            tb_ac_close_pipe(true);
    }

    TEventID FetchEventID(HardEvent event, TB_AC_HERE) {
        return tb_ac_event(at(TB_AC_FetchEventID), tilebench::hop_of(event), 0);
    }
    template <HardEvent event> TEventID FetchEventID(TB_AC_HERE) {
        return FetchEventID(event, at);
    }
    template <HardEvent event> TEventID AllocEventID(TB_AC_HERE) {
        return tb_ac_event(at(TB_AC_AllocEventID), tilebench::hop_of(event), 0);
    }
    template <HardEvent event> void ReleaseEventID(TEventID id, TB_AC_HERE) {
        tb_ac_event(at(TB_AC_ReleaseEventID), tilebench::hop_of(event), id);
    }

  private:
    friend TPipe *GetTPipePtr();
    explicit TPipe(bool open) : open_(open) {
    }
    bool open_ = false;
};

/* The UB that InitBuffer has left free. */
template <typename T, TPosition position> bool PopStackBuffer(LocalTensor<T> &rest, TB_AC_HERE) {
    const tb_ac_pool *ub = tb_ac_memory(TB_UB);
    rest = LocalTensor<T>(position, ub->used, (ub->bytes - ub->used) / sizeof(T), at);
    return true;
}

enum class Hardware { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

/* Lays tensors out from the start of a memory, for a kernel without a TPipe. */
template <Hardware memory = Hardware::UB> class LocalMemAllocator {
    static constexpr TPosition positions_[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                               TPosition::A2, TPosition::B2,       TPosition::CO1,
                                               TPosition::C2, TPosition::C2PIPE2GM};

  public:
    template <TPosition position, typename T> LocalTensor<T> Alloc(uint32_t count, TB_AC_HERE) {
        uint32_t bytes = (tilebench::bytes_of<T>(count) + ONE_BLK_SIZE - 1) & -ONE_BLK_SIZE;
        return LocalTensor<T>(position, std::exchange(used_, used_ + bytes), count, at);
    }
    template <TPosition position, typename T, uint32_t count> LocalTensor<T> Alloc(TB_AC_HERE) {
        return Alloc<position, T>(count, at);
    }
    template <typename T> LocalTensor<T> Alloc(uint32_t count, TB_AC_HERE) {
        return Alloc<positions_[int(memory)], T>(count, at);
    }
    template <typename T, uint32_t count> LocalTensor<T> Alloc(TB_AC_HERE) {
        return Alloc<T>(count, at);
    }
    uint32_t GetCurAddr() const {
        return used_;
    }

  private:
    uint32_t used_ = 0;
};

/* The core holds all the state, so any TPipe serves. */
inline TPipe *GetTPipePtr() {
    static TPipe any(false);
    return &any;
}

} // namespace AscendC

using AscendC::GetTPipePtr;

#endif
