/* The table of the calls that tilebench has. The headers, the runtime, the tests and
 * docs/ascendc-calls.md all follow it.
 *
 * A row is X(name, the element types that the chip takes, vector cycles for each 256 bytes). Cycles
 * above 1 are assumptions. */
#ifndef TILEBENCH_DEVICE_CALLS_H
#define TILEBENCH_DEVICE_CALLS_H

/* clang-format off */
#define TB_AC_MEMORY_CALLS(X) \
    X(InitBuffer, ANY, 0) X(InitBufPool, ANY, 0) X(AllocTensor, ANY, 0) X(EnQue, ANY, 0) \
    X(DeQue, ANY, 0) \
    X(FreeTensor, ANY, 0) X(FreeAllEvent, ANY, 0) X(Get, ANY, 0) X(GetWithOffset, ANY, 0) \
    X(Reset, ANY, 0) X(GetValue, ANY, 0) X(SetValue, ANY, 0) X(GetPhyAddr, ANY, 0)

#define TB_AC_COPY_CALLS(X) \
    X(DataCopy, ANY, 1) X(DataCopyPad, ANY, 1) X(SetPadValue, ANY, 0) \
    X(SetAtomicAdd, ATOMIC, 0) X(SetAtomicMax, ATOMIC, 0) X(SetAtomicMin, ATOMIC, 0) \
    X(SetAtomicNone, ANY, 0) X(InitGlobalMemory, ANY, 0) X(InitOutput, ANY, 0)

#define TB_AC_ORDER_CALLS(X) \
    X(SetFlag, ANY, 0) X(WaitFlag, ANY, 0) X(FetchEventID, ANY, 0) X(AllocEventID, ANY, 0) \
    X(ReleaseEventID, ANY, 0) X(PipeBarrier, ANY, 0) X(SyncAll, ANY, 0) X(IBSet, ANY, 0) \
    X(IBWait, ANY, 0) X(DataCacheCleanAndInvalid, ANY, 0)

#define TB_AC_STATE_CALLS(X) \
    X(SetVectorMask, ANY, 0) X(ResetMask, ANY, 0) X(SetMaskCount, ANY, 0) X(SetMaskNorm, ANY, 0) \
    X(SetDeqScale, ANY, 0) X(GetCmpMask, ANY, 1) X(SetCmpMask, ANY, 1)

#define TB_AC_BINARY_CALLS(X) \
    X(Add, NUMBER, 1) X(Sub, NUMBER, 1) X(Mul, NUMBER, 1) X(Div, REAL, 2) X(Max, NUMBER, 1) \
    X(Min, NUMBER, 1) X(And, ANY, 1) X(Or, ANY, 1) X(AddRelu, NUMBER, 1) \
    X(SubRelu, NUMBER, 1) X(MulAddDst, REAL, 1) X(FusedMulAdd, REAL, 1) X(FusedMulAddRelu, REAL, 1)

#define TB_AC_SCALAR_CALLS(X) \
    X(Adds, NUMBER, 1) X(Muls, NUMBER, 1) X(Maxs, NUMBER, 1) X(Mins, NUMBER, 1) \
    X(LeakyRelu, REAL, 1) X(Axpy, REAL, 1) X(ShiftLeft, INTEGER, 1) X(ShiftRight, INTEGER, 1)

#define TB_AC_UNARY_CALLS(X) \
    X(Exp, REAL, 2) X(Ln, REAL, 2) X(Abs, REAL, 1) X(Sqrt, REAL, 2) X(Rsqrt, REAL, 1) \
    X(Reciprocal, REAL, 1) X(Relu, NUMBER, 1) X(Not, ANY, 1)

#define TB_AC_LANE_CALLS(X) \
    X(Cast, ANY, 1) X(Duplicate, WORD, 1) X(Copy, WORD, 1) X(CreateVecIndex, NUMBER, 1) \
    X(ArithProgression, NUMBER, 1) X(Compare, NUMBER, 1) X(CompareScalar, NUMBER, 1) \
    X(Select, WORD, 1)

#define TB_AC_REDUCE_CALLS(X) \
    X(ReduceSum, REAL, 2) X(ReduceMax, REAL, 2) X(ReduceMin, REAL, 2) X(WholeReduceSum, REAL, 2) \
    X(WholeReduceMax, REAL, 2) X(WholeReduceMin, REAL, 2) X(RepeatReduceSum, REAL, 2) \
    X(BlockReduceSum, REAL, 1) X(BlockReduceMax, REAL, 1) X(BlockReduceMin, REAL, 1) \
    X(PairReduceSum, REAL, 1) X(GetAccVal, REAL, 0) X(GetReduceMaxMinCount, REAL, 0)

#define TB_AC_REARRANGE_CALLS(X) \
    X(Brcb, WORD, 1) X(Gather, WORD, 8) X(Gatherb, ANY, 1) X(GatherMask, WORD, 1) \
    X(Transpose, WORD, 1) X(TransDataTo5HD, WORD, 1) X(Broadcast, ANY, 1) X(BroadCast, ANY, 1) \
    X(UnPad, WORD, 1) X(Sort32, REAL, 8) X(MrgSort, REAL, 8) X(GetMrgSortResult, ANY, 0) \
    X(Sort, REAL, 24) X(Concat, REAL, 0) X(Extract, REAL, 2)

#define TB_AC_MATH_CALLS(X) \
    X(Sigmoid, REAL, 6) X(Tanh, REAL, 10) X(Erf, REAL, 24) X(Erfc, REAL, 24) X(Gelu, REAL, 10) \
    X(FasterGelu, REAL, 6) X(Silu, REAL, 6) X(Sin, REAL, 24) X(Cos, REAL, 24) X(Tan, REAL, 32) \
    X(Asin, REAL, 32) X(Acos, REAL, 32) X(Atan, REAL, 32) X(Sinh, REAL, 10) X(Cosh, REAL, 10) \
    X(Asinh, REAL, 10) X(Acosh, REAL, 10) X(Atanh, REAL, 10) X(Log, REAL, 2) X(Log2, REAL, 3) \
    X(Log10, REAL, 3) X(Floor, REAL, 1) X(Ceil, REAL, 1) X(Round, REAL, 1) X(Trunc, REAL, 1) \
    X(Rint, REAL, 1) X(Frac, REAL, 2) X(Sign, REAL, 6)

#define TB_AC_COMPOUND_CALLS(X) \
    X(Power, NUMBER, 24) X(Fmod, REAL, 8) X(Xor, INTEGER, 4) X(ClampMin, REAL, 1) \
    X(ClampMax, REAL, 1) X(Swish, REAL, 6) X(SwiGLU, REAL, 7) X(Sum, REAL, 2) X(Mean, REAL, 2) \
    X(SoftMax, REAL, 10) X(GeGLU, REAL, 11) X(ReGlu, REAL, 2)

#define TB_AC_CALLS(X) \
    TB_AC_MEMORY_CALLS(X) TB_AC_COPY_CALLS(X) TB_AC_ORDER_CALLS(X) TB_AC_STATE_CALLS(X) \
    TB_AC_BINARY_CALLS(X) TB_AC_SCALAR_CALLS(X) TB_AC_UNARY_CALLS(X) TB_AC_LANE_CALLS(X) \
    TB_AC_REDUCE_CALLS(X) TB_AC_REARRANGE_CALLS(X) TB_AC_MATH_CALLS(X) TB_AC_COMPOUND_CALLS(X)
/* clang-format on */

#define TB_AC_ENUMERATOR(name, types, cycles) TB_AC_##name,
typedef enum { TB_AC_CALLS(TB_AC_ENUMERATOR) TB_AC_CALL_COUNT } tb_ac_call;

#endif
