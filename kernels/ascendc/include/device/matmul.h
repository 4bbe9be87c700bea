/* The Matmul object. It holds nothing: each call forwards its address and its template arguments.
 */
#ifndef TILEBENCH_DEVICE_MATMUL_H
#define TILEBENCH_DEVICE_MATMUL_H

#include "../kernel_tiling/kernel_tiling.h"
#include "matmul_config.h"
#include "queues.h"
#include "scalars.h"

namespace tilebench {

template <class Type> constexpr tb_ac_matrix_type matrix_type() {
    return {type_of<typename Type::T>(), int(Type::format), int(Type::layout), Type::isTrans,
            Type::ibShare};
}

template <class... Types>
constexpr tb_ac_matmul_form matmul_form(bool is_direct, const MatmulApiStaticTiling &t) {
#define TB_TILING_FIELD(name) t.name,
    return {{matrix_type<Types>()...},
            is_direct,
            t.cfg.doMultiDataLoad || t.cfg.doSpecialMDL,
            t.cfg.doBasicBlock || t.cfg.doSpecialBasicBlock,
            t.cfg.intrinsicsCheck,
            !t.cfg.isBiasBatch,
            int(t.cfg.doMTE2Preload),
            {TB_CUBE_TILING_FIELDS(TB_TILING_FIELD)}};
#undef TB_TILING_FIELD
}

/* A tensor of these elements, of either kind. */
template <typename T> struct Place : tb_ac_tensor_place {
    Place(const AscendC::GlobalTensor<T> &tensor) : tb_ac_tensor_place{false, tensor.global, {}} {
    }
    Place(const AscendC::LocalTensor<T> &tensor) : tb_ac_tensor_place{true, {}, tensor.local} {
    }
};

template <bool is_direct, class A, class B, class C, class Bias, const auto &CONFIG,
          class CallBacks>
class MatmulObject {
    static constexpr MatmulConfig config = constants_of(CONFIG).cfg;
    static_assert(!CallBacks::tb_calls_back, "tilebench lacks a Matmul object's callbacks");
    static_assert(!config.intraBlockPartSum && !config.isPartialOutput &&
                      !config.enableMixDualMaster && !config.isEnableChannelSplit,
                  "tilebench lacks intraBlockPartSum, isPartialOutput, enableMixDualMaster and "
                  "isEnableChannelSplit");
    using Output = Place<typename C::T>;

  public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;

    void Init(const TCubeTiling *tiling, AscendC::TPipe * = nullptr, TB_AC_HERE) {
        tb_ac_init_matmul(at(TB_AC_Init), object(), tiling);
    }
    void SetOrgShape(int m, int n, int k, TB_AC_HERE) {
        set(at(TB_AC_SetOrgShape), {m, n, k, k});
    }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0, TB_AC_HERE) {
        set(at(TB_AC_SetOrgShape), {m, n, ka, kb, kc});
    }
    void SetSingleShape(int m, int n, int k, TB_AC_HERE) {
        set(at(TB_AC_SetSingleShape), {m, n, k});
    }
    void SetTail(int m = -1, int n = -1, int k = -1, TB_AC_HERE) {
        set(at(TB_AC_SetTail), {m, n, k});
    }

    void SetTensorA(const Place<typename A::T> &a, bool isTransposed = false, TB_AC_HERE) {
        tb_ac_give_matrix(at(TB_AC_SetTensorA), object(), &a, isTransposed);
    }
    void SetTensorB(const Place<typename B::T> &b, bool isTransposed = false, TB_AC_HERE) {
        tb_ac_give_matrix(at(TB_AC_SetTensorB), object(), &b, isTransposed);
    }
    void SetBias(const Place<typename Bias::T> &bias, TB_AC_HERE) {
        tb_ac_give_matrix(at(TB_AC_SetBias), object(), &bias, false);
    }
    void DisableBias(TB_AC_HERE) {
        set(at(TB_AC_DisableBias), {0});
    }
    void ClearBias(TB_AC_HERE) {
        DisableBias(at);
    }
    void SetQuantScalar(uint64_t scale, TB_AC_HERE) {
        set(at(TB_AC_SetQuantScalar), {int64_t(scale)});
    }
    void SetQuantVector(const Place<uint64_t> &scales, TB_AC_HERE) {
        tb_ac_give_matrix(at(TB_AC_SetQuantVector), object(), &scales, false);
    }
    template <typename T> void SetWorkspace(const AscendC::GlobalTensor<T> &space, TB_AC_HERE) {
        Place<T> place = space;
        tb_ac_give_matrix(at(TB_AC_SetWorkspace), object(), &place, false);
    }
    template <typename T> void SetWorkspace(const T *address, int, TB_AC_HERE) {
        AscendC::GlobalTensor<uint8_t> space;
        space.SetGlobalBuffer((uint8_t *)address);
        SetWorkspace(space, at);
    }

    template <bool sync = true> bool Iterate(bool enPartialSum = false, TB_AC_HERE) {
        return tb_ac_iterate(at(TB_AC_Iterate), object(), sync, enPartialSum);
    }
    template <bool sync = true>
    void GetTensorC(const Output &c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                    TB_AC_HERE) {
        tb_ac_delivery delivery = {c, sync, false, enAtomic, enSequentialWrite};
        tb_ac_get_tile(at(TB_AC_GetTensorC), object(), &delivery);
    }
    template <bool sync = true>
    void GetTensorC(const AscendC::GlobalTensor<typename C::T> &global,
                    const AscendC::LocalTensor<typename C::T> &local, uint8_t enAtomic = 0,
                    bool enSequentialWrite = false, TB_AC_HERE) {
        GetTensorC<sync>(global, enAtomic, enSequentialWrite, at);
        GetTensorC<sync>(local, 0, enSequentialWrite, at);
    }
    template <bool sync = true>
    AscendC::GlobalTensor<typename C::T> GetTensorC(uint8_t = 0, bool = false, TB_AC_HERE) {
        tb_ac_delivery delivery = {{}, true, false, 0, true, false, true};
        AscendC::GlobalTensor<typename C::T> tile;
        tile.global = tb_ac_get_tile(at(TB_AC_GetTensorC), object(), &delivery);
        return tile;
    }
    template <bool sync = true>
    void IterateAll(const Output &c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                    bool waitIterateAll = false, bool fakeMsg = false, TB_AC_HERE) {
        tb_ac_delivery delivery = {c, sync, waitIterateAll, enAtomic, enSequentialWrite};
        if (fakeMsg)
            set(at(TB_AC_IterateAll), {!sync && waitIterateAll});
        else
            tb_ac_iterate_all(at(TB_AC_IterateAll), object(), &delivery);
    }
    void WaitIterateAll(TB_AC_HERE) {
        set(at(TB_AC_WaitIterateAll), {0});
    }

    template <bool sync = true, bool waitIterateBatch = false>
    void IterateBatch(const Output &c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                      uint32_t strideA = 0, uint32_t strideB = 0, uint32_t strideC = 0,
                      bool enPartialSum = false, uint8_t enAtomic = 0, TB_AC_HERE) {
        tb_ac_delivery delivery = {c,
                                   sync,
                                   waitIterateBatch,
                                   enAtomic,
                                   enSequentialWrite,
                                   enPartialSum,
                                   false,
                                   {batchA, batchB},
                                   {strideA, strideB, strideC}};
        if (is_direct) /* there the two numbers are enPartialSum and enAtomic */
            delivery = {c,
                        true,
                        false,
                        int(batchB),
                        enSequentialWrite,
                        batchA != 0,
                        false,
                        {},
                        {strideA, strideB, strideC}};
        tb_ac_iterate_all(at(TB_AC_IterateBatch), object(), &delivery);
    }
    void SetBatchNum(int batchA, int batchB, TB_AC_HERE) {
        set(at(TB_AC_SetBatchNum), {batchA, batchB});
    }
    void WaitIterateBatch(TB_AC_HERE) {
        set(at(TB_AC_WaitIterateBatch), {0});
    }
    void End(TB_AC_HERE) {
        set(at(TB_AC_End), {0});
    }

    /* These change nothing here. */
    void SetSubBlockIdx(uint8_t) {
    }
    void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t> &) {
    }
    void SetHF32(bool = false, int32_t = 0) {
    }
    void SetSelfDefineData(uint64_t) {
    }
    void SetUserDefInfo(uint64_t) {
    }

    tb_ac_object object() const {
        static constexpr tb_ac_matmul_form form =
            matmul_form<A, B, C, Bias>(is_direct, constants_of(CONFIG));
        return {this, &form};
    }

  private:
    void set(tb_ac_site site, const int64_t (&values)[5]) {
        tb_ac_set_matmul(site, object(), values);
    }

    char address_; /* keeps the addresses of two objects apart */
};

/* The macro's objects, each of which a tiling may follow. */
class Registration {
  public:
    explicit Registration(bool (*serve)(tb_ac_site), TB_AC_HERE)
        : serve_(serve), site_(at(TB_AC_REGIST_MATMUL_OBJ)) {
    }
    /* True on a Cube core that has served its vector cores, and so has nothing left to do. */
    template <typename... Rest> bool operator()(const void *, const void *, Rest &&...rest) {
        (take(rest), ...);
        take(nullptr);
        return !is_direct_ && serve_(site_);
    }

  private:
    template <typename Object> auto take(Object &next) -> decltype(void(next.object())) {
        take(nullptr);
        pending_ = next.object();
        is_direct_ = pending_.form->is_direct;
    }
    void take(const TCubeTiling *tiling) {
        if (pending_.form)
            tb_ac_init_matmul(site_, std::exchange(pending_, {}), tiling);
    }

    bool (*serve_)(tb_ac_site);
    tb_ac_site site_;
    tb_ac_object pending_ = {};
    bool is_direct_ = false;
};

/* A kernel's type is inferred from which of these two names the macro leaves in it. */
#ifdef ASCENDC_CUBE_ONLY
constexpr bool cube_only = true;
constexpr std::nullptr_t tb_ac_cube_matmul_used = nullptr;
#define TB_AC_MATMUL_SERVER ::tilebench::tb_ac_cube_matmul_used
#else
constexpr bool cube_only = false;
#define TB_AC_MATMUL_SERVER tb_ac_serve_matmuls
#endif

} // namespace tilebench

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto &CONFIG = CFG_NORM,
          class CallBacks = MatmulCallBackFunc<>>
using Matmul = tilebench::MatmulObject<tilebench::cube_only, A, B, C, Bias, CONFIG, CallBacks>;

template <class A, class B, class C, class Bias = C, const auto &CONFIG = CFG_NORM,
          class CallBacks = MatmulCallBackFunc<>>
using MatmulImpl = tilebench::MatmulObject<true, A, B, C, Bias, CONFIG, CallBacks>;

} // namespace AscendC

namespace matmul {
using namespace AscendC;
}

using AscendC::GetSysWorkSpacePtr;

#define __kfc_workspace__
#define REGIST_MATMUL_OBJ(...)                                                                     \
    do {                                                                                           \
        if (::tilebench::Registration(TB_AC_MATMUL_SERVER)(__VA_ARGS__))                           \
            return;                                                                                \
    } while (0)
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ

#endif
