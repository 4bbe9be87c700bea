/* Flags and barriers, within a core and across cores. */
#ifndef TILEBENCH_DEVICE_ORDER_H
#define TILEBENCH_DEVICE_ORDER_H

#include "tensors.h"

#define TB_AC_PIPE(name, ...) PIPE_##name,
enum pipe_t { TB_PIPES(TB_AC_PIPE) PIPE_ALL };
enum event_t : int {
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    EVENT_ID3,
    EVENT_ID4,
    EVENT_ID5,
    EVENT_ID6,
    EVENT_ID7
};

inline void set_flag(pipe_t from, pipe_t to, int id, TB_AC_HERE) {
    tb_ac_event(at(TB_AC_SetFlag), {uint8_t(from), uint8_t(to)}, id);
}
inline void wait_flag(pipe_t from, pipe_t to, int id, TB_AC_HERE) {
    tb_ac_event(at(TB_AC_WaitFlag), {uint8_t(from), uint8_t(to)}, id);
}
inline void pipe_barrier(pipe_t pipe, TB_AC_HERE) {
    tb_ac_barrier(at(TB_AC_PipeBarrier), pipe);
}

/* The configuration holds 1, the mode from bit 4, and the id from bit 8. */
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t configuration, TB_AC_HERE) {
    tb_ac_cross_set(at(TB_AC_CrossCoreSetFlag), configuration >> 4 & 3, pipe,
                    configuration >> 8 & 15);
}
inline void wait_flag_dev(int64_t id, TB_AC_HERE) {
    tb_ac_cross_wait(at(TB_AC_CrossCoreWaitFlag), id);
}
inline void set_ffts_base_addr(uint64_t) {
}

namespace AscendC {

using TEventID = int8_t;

#define TB_AC_EVENT(from, to) from##_##to = PIPE_ALL * int(PIPE_##from) + PIPE_##to,
enum class HardEvent : uint8_t { TB_EVENTS(TB_AC_EVENT) };

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT { ALL, DDR, UB, SEQ };

} // namespace AscendC

namespace tilebench {

constexpr tb_ac_hop hop_of(AscendC::HardEvent event) {
    return {uint8_t(int(event) / PIPE_ALL), uint8_t(int(event) % PIPE_ALL)};
}

} // namespace tilebench

namespace AscendC {

template <HardEvent event> void SetFlag(int32_t id, TB_AC_HERE) {
    tb_ac_event(at(TB_AC_SetFlag), tilebench::hop_of(event), id);
}
template <HardEvent event> void WaitFlag(int32_t id, TB_AC_HERE) {
    tb_ac_event(at(TB_AC_WaitFlag), tilebench::hop_of(event), id);
}
template <pipe_t from, pipe_t to> struct TQueSync {
    void SetFlag(TEventID id, TB_AC_HERE) {
        set_flag(from, to, id, at);
    }
    void WaitFlag(TEventID id, TB_AC_HERE) {
        wait_flag(from, to, id, at);
    }
};

template <pipe_t pipe> void PipeBarrier(TB_AC_HERE) {
    pipe_barrier(pipe, at);
}
template <MemDsbT> void DataSyncBarrier(TB_AC_HERE) {
    pipe_barrier(PIPE_ALL, at);
}

template <bool isAIVOnly = true> void SyncAll(TB_AC_HERE) {
    tb_ac_sync_all(at(TB_AC_SyncAll), isAIVOnly);
}
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t> &counters, const LocalTensor<int32_t> &work,
             int32_t cores = 0, TB_AC_HERE) {
    tb_ac_sync_by_memory(at(TB_AC_SyncAll), counters.global, work.local, cores);
}
template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t> &, const LocalTensor<int32_t> &, int32_t core, int32_t id,
           TB_AC_HERE) {
    tb_ac_signal_core(at(TB_AC_IBSet), core, id);
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t> &, const LocalTensor<int32_t> &, int32_t core, int32_t id,
            TB_AC_HERE) {
    tb_ac_signal_core(at(TB_AC_IBWait), core, id);
}

template <uint8_t mode, pipe_t pipe> void CrossCoreSetFlag(uint16_t id, TB_AC_HERE) {
    tb_ac_cross_set(at(TB_AC_CrossCoreSetFlag), mode, pipe, id);
}
template <uint8_t mode = 0, pipe_t = PIPE_S> void CrossCoreWaitFlag(uint16_t id, TB_AC_HERE) {
    tb_ac_cross_wait(at(TB_AC_CrossCoreWaitFlag), id);
}
/* Their earlier names. */
template <pipe_t pipe> void NotifyEvent(uint16_t id, TB_AC_HERE) {
    CrossCoreSetFlag<2, pipe>(id, at);
}
inline void WaitEvent(uint16_t id, TB_AC_HERE) {
    CrossCoreWaitFlag(id, at);
}
inline void SetSyncBaseAddr(uint64_t) {
}

template <typename T, CacheLine, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T> &, TB_AC_HERE) {
    tb_ac_clean_cache(at(TB_AC_DataCacheCleanAndInvalid));
}

} // namespace AscendC

#endif
