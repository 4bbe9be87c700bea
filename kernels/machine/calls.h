/* The one description of each call. The headers, the checks, the timeline and docs/ascendc-calls.md
 * follow it. A row is
 *
 *     X(name, pipe, types, cycles for each 256 bytes, meaning, other members of tb_ac_call_info)
 *
 * Its group gives a call its operands. calls.c defines the types of each chip and the kinds of
 * meaning, and refuses a meaning that leaves out one of the types. A formula makes an element from
 * x and y, the sources' elements or the scalar, and z, the destination's. TIMED marks
 * cycles that were measured on a 910B, and gives those of f16. Any others are assumed. */
#ifndef TILEBENCH_DEVICE_CALLS_H
#define TILEBENCH_DEVICE_CALLS_H

/* clang-format off */
/* (dst, a, b), by count or by mask. */
#define TB_AC_BINARY_CALLS(X) \
    X(Add,             V, NUMBER,  1, NUMBERS(x + y, x + y), .step = TB_ADD, .accumulates = true, \
      TIMED(1)) \
    X(Sub,             V, NUMBER,  1, NUMBERS(x - y, x - y), .step = TB_SUB, .accumulates = true, \
      TIMED(1)) \
    X(Mul,             V, NUMBER,  1, NUMBERS(x * y, x * y), .step = TB_MUL, .multiplies = true, \
      .accumulates = true, TIMED(1)) \
    X(Div,             V, REAL,    4, REALS(x / y), .step = TB_DIV, TIMED(4)) \
    X(Max,             V, NUMBER,  1, NUMBERS(larger(x, y), tb_max(x, y)), .step = TB_MAXIMUM, \
      .accumulates = true, TIMED(1)) \
    X(Min,             V, NUMBER,  1, NUMBERS(smaller(x, y), tb_min(x, y)), .step = TB_MINIMUM, \
      .accumulates = true, TIMED(1)) \
    X(And,             V, ANY,     1, BITS(x & y), .bitwise = true, TIMED(1)) \
    X(Or,              V, ANY,     1, BITS(x | y), .bitwise = true, TIMED(1)) \
    X(AddRelu,         V, REAL_OR_I16, 1, NUMBERS(larger(x + y, 0), tb_max(x + y, 0)), \
      .accumulates = true, TIMED(1)) \
    X(SubRelu,         V, NUMBER,  1, NUMBERS(larger(x - y, 0), tb_max(x - y, 0)), \
      .accumulates = true, TIMED(1)) \
    X(MulAddDst,       V, REAL,    6, REALS(x * y + z), .reads_dst = true, .widens = true, \
      TIMED(6)) \
    X(FusedMulAdd,     V, REAL,    6, REALS(x * z + y), .reads_dst = true, TIMED(6)) \
    X(FusedMulAddRelu, V, REAL,    6, REALS(larger(x * z + y, 0)), .reads_dst = true, TIMED(6))

/* (dst, a, scalar), by count or by mask. */
#define TB_AC_SCALAR_CALLS(X) \
    X(Adds,       V, NUMBER,  1, NUMBERS(x + y, x + y), .step = TB_ADDS, TIMED(1)) \
    X(Muls,       V, NUMBER,  1, NUMBERS(x * y, x * y), .step = TB_MULS, .multiplies = true, \
      TIMED(1)) \
    X(Maxs,       V, NUMBER,  1, NUMBERS(larger(x, y), tb_max(x, y)), .step = TB_MAXS, TIMED(1)) \
    X(Mins,       V, NUMBER,  1, NUMBERS(smaller(x, y), tb_min(x, y)), .step = TB_MINS, TIMED(1)) \
    X(LeakyRelu,  V, REAL,    1, REALS(x < 0 ? x * y : x), TIMED(1)) \
    X(Axpy,       V, REAL,    2, REALS(x * y + z), .reads_dst = true, .widens = true, TIMED(2)) \
    X(ShiftLeft,  V, INTEGER, 1, INTEGERS(y < 64 ? x << y : 0), TIMED(1)) \
    X(ShiftRight, V, INTEGER, 1, INTEGERS((int64_t)x >> (y < 64 ? y : 63)), TIMED(1))

/* (dst, a), by count or by mask. */
#define TB_AC_UNARY_CALLS(X) \
    X(Exp,        V, REAL,    2, REALS(expf(x)), .step = TB_EXP, TIMED(4)) \
    X(Ln,         V, REAL,    2, REALS(logf(x)), .step = TB_LOG, TIMED(4)) \
    X(Abs,        V, REAL,    1, REALS(fabsf(x)), TIMED(1)) \
    X(Sqrt,       V, REAL,    2, REALS(sqrtf(x)), .step = TB_SQRT, TIMED(4)) \
    X(Rsqrt,      V, REAL,    1, REALS(to_8_bits(1 / sqrtf(middle(x, 7)))), .estimates = true, \
      TIMED(1)) \
    X(Reciprocal, V, REAL,    1, REALS(to_8_bits(1 / middle(x, 8))), .estimates = true, TIMED(1)) \
    X(Relu,       V, NUMBER,  1, NUMBERS(larger(x, 0), tb_max(x, 0)), TIMED(1)) \
    X(Not,        V, ANY,     1, BITS(~x), .bitwise = true, TIMED(1))

/* High-level: (dst, a), and then a tmp tensor, a count, both or neither. */
#define TB_AC_MATH_CALLS(X) \
    X(Sigmoid,    V, REAL,    9, REALS(gated(1, x)), .spoils_tmp = true, .in_place = TB_AC_WORKS) \
    X(Silu,       V, REAL_FROM_310P, 8, REALS(gated(x, x)), .in_place = TB_AC_WRONG) \
    X(FasterGelu, V, REAL,    9, REALS(gated(x, 1.702F * x)), .spoils_tmp = true) \
    X(Gelu,       V, REAL,   14, REALS(gelu(x)), .spoils_tmp = true) \
    X(FasterGeluV2, V, REAL,  8, REALS(quadratic_gelu(x)), .spoils_tmp = true) \
    X(Lgamma,     V, REAL,   48, REALS(log_gamma(x)), .spoils_tmp = true) \
    X(Digamma,    V, REAL,   48, REALS(digamma(x)), .spoils_tmp = true) \
    X(Tanh,       V, REAL,   12, REALS(tanhf(x)), .spoils_tmp = true, .step = TB_TANH) \
    X(Erf,        V, REAL,   24, REALS(erff(x)), .spoils_tmp = true) \
    X(Erfc,       V, REAL,   24, REALS(erfcf(x)), .spoils_tmp = true) \
    X(Sin,        V, REAL,   24, REALS(sinf(x)), .spoils_tmp = true) \
    X(Cos,        V, REAL,   24, REALS(cosf(x)), .spoils_tmp = true) \
    X(Tan,        V, REAL,   32, REALS(tanf(x)), .spoils_tmp = true) \
    X(Asin,       V, REAL,   32, REALS(asinf(x)), .spoils_tmp = true) \
    X(Acos,       V, REAL,   32, REALS(acosf(x)), .spoils_tmp = true) \
    X(Atan,       V, REAL,   32, REALS(atanf(x)), .spoils_tmp = true) \
    X(Sinh,       V, REAL,   10, REALS(sinhf(x)), .spoils_tmp = true) \
    X(Cosh,       V, REAL,   10, REALS(coshf(x)), .spoils_tmp = true) \
    X(Asinh,      V, REAL,   10, REALS(asinhf(x)), .spoils_tmp = true) \
    X(Acosh,      V, REAL,   10, REALS(acoshf(x)), .spoils_tmp = true) \
    X(Atanh,      V, REAL,   10, REALS(atanhf(x)), .spoils_tmp = true) \
    X(Sign,       V, REAL,    6, REALS((float)((x > 0) - (x < 0))), .spoils_tmp = true) \
    X(Log,        V, REAL,    2, REALS(logf(x)), .step = TB_LOG, TIMED(4)) \
    X(Log2,       V, REAL,    3, REALS(log2f(x))) \
    X(Log10,      V, REAL,    3, REALS(log10f(x))) \
    X(Floor,      V, REAL,    1, REALS(floorf(x))) \
    X(Ceil,       V, REAL,    1, REALS(ceilf(x))) \
    X(Round,      V, REAL,    1, REALS(rintf(x))) \
    X(Rint,       V, REAL,    1, REALS(rintf(x))) \
    X(Trunc,      V, REAL,    1, REALS(truncf(x))) \
    X(Frac,       V, REAL,    2, REALS(x - truncf(x)))

/* The same with (dst, a, b), where either source may be a scalar. */
#define TB_AC_MATH_OF_TWO_CALLS(X) \
    X(Power,      V, NUMBER, 24, NUMBERS(powf(x, y), power(x, y)), .spoils_tmp = true) \
    X(Fmod,       V, REAL,    8, REALS(fmodf(x, y)), .spoils_tmp = true) \
    X(Hypot,      V, REAL,   12, REALS(hypotf(x, y)), .spoils_tmp = true) \
    X(Xor,        V, INTEGER, 4, INTEGERS(x ^ y), .spoils_tmp = true, .bitwise = true) \
    X(GeGLU,      V, REAL,   15, REALS(x * gelu(y)), .spoils_tmp = true) \
    X(ReGlu,      V, REAL,    2, REALS(x * larger(y, 0)), .spoils_tmp = true)

/* The rest have operands of their own, in the headers. */
#define TB_AC_LANE_CALLS(X) \
    X(ClampMin,         V, REAL,   1, REALS(larger(x, y))) \
    X(ClampMax,         V, REAL,   1, REALS(smaller(x, y))) \
    X(Swish,            V, REAL_FROM_310P, 8, REALS(gated(x, x * y)), .in_place = TB_AC_WRONG) \
    X(SwiGLU,           V, REAL,  10, REALS(x * gated(y, beta(f) * y)), .spoils_tmp = true) \
    X(Copy,             V, WORD,   1, COPIES, .bitwise = true, TIMED(1)) \
    X(Cast,             V, ANY,    1, EACH_RUN(tb_ac_cast), .casts = true, TIMED(1)) \
    X(Duplicate,        V, WORD,   1, EACH_RUN(tb_ac_duplicate), TIMED(1)) \
    X(CreateVecIndex,   V, NUMBER, 1, WHOLE(tb_ac_sequence)) \
    X(ArithProgression, V, NUMBER, 1, WHOLE(tb_ac_sequence)) \
    X(Compare,          V, COMPARED, 1, WHOLE(tb_ac_compare), TIMED(1)) \
    X(CompareScalar,    V, COMPARED_FROM_310P, 1, WHOLE(tb_ac_compare), TIMED(1)) \
    X(Select,           V, WORD,   2, WHOLE(tb_ac_select), TIMED(2))

#define TB_AC_REDUCE_CALLS(X) \
    X(ReduceSum,            V, REAL,  4, REDUCES(SUM, ALL), .f16_cycles = 8, .start_cycles = 40) \
    X(ReduceMax,            V, REAL,  8, REDUCES(MOST, ALL), .start_cycles = 40) \
    X(ReduceMin,            V, REAL,  8, REDUCES(LEAST, ALL), .start_cycles = 40) \
    X(WholeReduceSum,       V, REAL,  3, REDUCES(SUM, REPEAT), TIMED(7)) \
    X(WholeReduceMax,       V, REAL,  7, REDUCES(MOST, REPEAT), TIMED(7)) \
    X(WholeReduceMin,       V, REAL,  7, REDUCES(LEAST, REPEAT), TIMED(7)) \
    X(RepeatReduceSum,      V, REAL,  3, REDUCES(SUM, REPEAT), TIMED(7)) \
    X(BlockReduceSum,       V, REAL,  1, REDUCES(SUM, BLOCK), TIMED(7)) \
    X(BlockReduceMax,       V, REAL,  1, REDUCES(MOST, BLOCK), TIMED(7)) \
    X(BlockReduceMin,       V, REAL,  1, REDUCES(LEAST, BLOCK), TIMED(7)) \
    X(PairReduceSum,        V, REAL,  1, REDUCES(SUM, PAIR), TIMED(1)) \
    X(Sum,                  V, REAL,  3, REDUCES(SUM, PADDED_ROW)) \
    X(Mean,                 V, REAL,  3, REDUCES(SUM, PADDED_ROW), .averages = true) \
    X(SoftMax,              V, REAL, 20, ENTRY(tb_ac_softmax), .spoils_tmp = true) \
    X(ReduceMean,           V, REAL,  4, REDUCES(SUM, ALL), .averages = true, \
      .f16_cycles = 8, .start_cycles = 40) \
    X(ReduceProd,           V, REAL,  2, BY_ROWS(tb_ac_fold)) \
    X(ReduceAny,            V, ANY,   2, BY_ROWS(tb_ac_fold)) \
    X(ReduceAll,            V, ANY,   2, BY_ROWS(tb_ac_fold)) \
    X(AscendQuant,          V, REAL,  4, BY_ROWS(tb_ac_quantise)) \
    X(AscendDequant,        V, ANY,   3, BY_ROWS(tb_ac_dequantise)) \
    X(SimpleSoftMax,        V, REAL,  8, BY_ROWS(tb_ac_simple_softmax), .spoils_tmp = true) \
    X(SoftmaxGrad,          V, REAL,  6, BY_ROWS(tb_ac_softmax_gradient), .spoils_tmp = true) \
    X(SoftmaxGradFront,     V, REAL,  3, BY_ROWS(tb_ac_softmax_gradient), .spoils_tmp = true) \
    X(LayerNorm,            V, REAL, 16, BY_ROWS(tb_ac_normalise), .spoils_tmp = true) \
    X(RmsNorm,              V, REAL,  9, BY_ROWS(tb_ac_normalise), .spoils_tmp = true) \
    X(CumSum,               V, REAL,  6, BY_ROWS(tb_ac_running_sum)) \
    X(TopK,                 V, REAL, 24, BY_ROWS(tb_ac_top), .spoils_tmp = true) \
    X(GetAccVal,            S, REAL,  0, ENTRY(tb_ac_last_reduction)) \
    X(GetReduceMaxMinCount, S, REAL,  0, ENTRY(tb_ac_last_reduction))

#define TB_AC_REARRANGE_CALLS(X) \
    X(Brcb,             V, WORD,       1, WHOLE(tb_ac_brcb), TIMED(1)) \
    X(Gather,           V, WORD,      12, WHOLE(tb_ac_gather), TIMED(24), .start_cycles = 3) \
    X(Gatherb,          V, ANY,        2, WHOLE(tb_ac_gather_blocks), TIMED(2)) \
    X(GatherMask,       V, WORD,      14, WHOLE(tb_ac_gather_mask), TIMED(14)) \
    X(Transpose,        V, HALFWORD,   1, ENTRY(tb_ac_transpose)) \
    X(TransDataTo5HD,   V, UP_TO_WORD, 1, ENTRY(tb_ac_transpose)) \
    X(Broadcast,        V, ANY_FROM_310P, 1, ENTRY(tb_ac_spread)) \
    X(BroadCast,        V, ANY_FROM_310P, 1, ENTRY(tb_ac_spread)) \
    X(UnPad,            V, WORD,       1, ENTRY(tb_ac_spread)) \
    X(Pad,              V, WORD,       2, BY_ROWS(tb_ac_pad)) \
    X(GetCmpMask,       V, ANY,        1, ENTRY(tb_ac_spread)) \
    X(SetCmpMask,       V, ANY,        1, ENTRY(tb_ac_spread)) \
    X(Extract,          V, WORD,       2, ENTRY(tb_ac_spread)) \
    X(Sort32,           V, REAL,       8, WHOLE(tb_ac_sort)) \
    X(Sort,             V, REAL,      24, WHOLE(tb_ac_sort)) \
    X(MrgSort,          V, REAL,      16, ENTRY(tb_ac_merge_sorted), TIMED(16), .start_cycles = 6) \
    X(GetMrgSortResult, S, ANY,        0, IN_HEADER) \
    X(Concat,           S, REAL,       0, IN_HEADER)

#define TB_AC_COPY_CALLS(X) \
    X(DataCopy,         BY_ROUTE, ANY,           1, ENTRY(tb_ac_copy_in)) \
    X(DataCopyPad,      BY_ROUTE, ANY_FROM_910B, 1, ENTRY(tb_ac_copy_in), \
      .if_missing = {"unaligned", "round the length up to whole blocks, and use DataCopy"}) \
    X(InitGlobalMemory, BY_ROUTE, WORD_FROM_310P, 0, ENTRY(tb_ac_fill_global), .borrows_ub = true) \
    X(InitOutput,       BY_ROUTE, ANY,           0, ENTRY(tb_ac_fill_global))

/* cube.c gives these their time, from the chip's rates. */
#define TB_AC_CUBE_CALLS(X) \
    X(LoadData,              BY_ROUTE, ANY,        0, ENTRY(tb_ac_load)) \
    X(LoadDataWithTranspose, BY_ROUTE, ANY_FROM_910B, 0, ENTRY(tb_ac_load)) \
    X(InitConstValue,        BY_ROUTE, WORD,       0, ENTRY(tb_ac_fill)) \
    X(Mmad,                  M,        MULTIPLIED, 0, ENTRY(tb_ac_mmad)) \
    X(Fixpipe,               BY_ROUTE, ANY_FROM_910B, 0, ENTRY(tb_ac_fixpipe)) \
    X(BroadCastVecToMM,      BY_ROUTE, WORD,       0, ENTRY(tb_ac_spread_to_sums))

#define TB_AC_STATE_CALLS(X) \
    X(SetVectorMask, S, ANY,          0, SETS(c->mask[0] = value, c->mask[1] = high)) \
    X(ResetMask,     S, ANY,          0, SETS(c->mask[0] = c->mask[1] = UINT64_MAX)) \
    X(SetMaskCount,  S, ANY,          0, SETS(c->counts = true)) \
    X(SetMaskNorm,   S, ANY,          0, SETS(c->counts = false)) \
    X(SetDeqScale,   S, ANY,          0, SETS(c->scale = tb_ac_float_of(c, type, &value))) \
    X(SetPadValue,   S, ANY,          0, SETS(c->pad_value = value, c->has_pad_value = true)) \
    X(SetAtomicNone, S, ANY,          0, SETS(c->atomic = TB_AC_NO_CALL)) \
    X(SetAtomicAdd,  S, ATOMIC_SUM,   0, SETS(c->atomic = TB_AC_Add, c->atomic_type = type)) \
    X(SetAtomicMax,  S, ATOMIC_BOUND, 0, SETS(c->atomic = TB_AC_Max, c->atomic_type = type)) \
    X(SetAtomicMin,  S, ATOMIC_BOUND, 0, SETS(c->atomic = TB_AC_Min, c->atomic_type = type))

/* These have no type and take no time, so a name and a function of runtime.h describe them. */
#define TB_AC_PLAIN(X, name, entry) X(name, S, ANY, 0, ENTRY(tb_ac_##entry))
#define TB_AC_PLAIN_CALLS(X, P) \
    P(X, InitBuffer, init_buffer)   P(X, InitBufPool, init_pool)  P(X, Reset, reset) \
    P(X, AllocTensor, alloc)        P(X, EnQue, enqueue)          P(X, DeQue, dequeue) \
    P(X, FreeTensor, free)          P(X, Get, part)               P(X, GetWithOffset, part) \
    P(X, GetValue, local_element)   P(X, SetValue, local_element) P(X, GetPhyAddr, local_address) \
    P(X, SetFlag, event)            P(X, WaitFlag, event)         P(X, PipeBarrier, barrier) \
    P(X, FetchEventID, event)       P(X, AllocEventID, event)     P(X, ReleaseEventID, event) \
    P(X, SyncAll, sync_all)         P(X, IBSet, signal_core)      P(X, IBWait, signal_core) \
    P(X, FreeAllEvent, settle_queue) P(X, DataCacheCleanAndInvalid, clean_cache) \
    P(X, GetSystemCycle, system_cycle) \
    P(X, CrossCoreSetFlag, cross_set) P(X, CrossCoreWaitFlag, cross_wait)

/* The Matmul object's. It decides the pipes of each. */
#define TB_AC_OBJECT(X, name, entry) X(name, BY_ROUTE, ANY, 0, ENTRY(tb_ac_##entry))
#define TB_AC_OBJECT_CALLS(X, O) \
    O(X, REGIST_MATMUL_OBJ, serve_matmuls) O(X, Init, init_matmul)    O(X, End, set_matmul) \
    O(X, SetOrgShape, set_matmul)     O(X, SetSingleShape, set_matmul) O(X, SetTail, set_matmul) \
    O(X, SetTensorA, give_matrix)     O(X, SetTensorB, give_matrix)   O(X, SetBias, give_matrix) \
    O(X, SetQuantVector, give_matrix) O(X, SetWorkspace, give_matrix) O(X, DisableBias, set_matmul) \
    O(X, SetQuantScalar, set_matmul)  O(X, SetBatchNum, set_matmul)   O(X, Iterate, iterate) \
    O(X, GetTensorC, get_tile)        O(X, IterateAll, iterate_all)   O(X, IterateBatch, iterate_all) \
    O(X, WaitIterateAll, set_matmul)  O(X, WaitIterateBatch, set_matmul)

#define TB_AC_CALLS(X) \
    TB_AC_BINARY_CALLS(X) TB_AC_SCALAR_CALLS(X) TB_AC_UNARY_CALLS(X) TB_AC_MATH_CALLS(X) \
    TB_AC_MATH_OF_TWO_CALLS(X) TB_AC_LANE_CALLS(X) TB_AC_REDUCE_CALLS(X) TB_AC_REARRANGE_CALLS(X) \
    TB_AC_COPY_CALLS(X) TB_AC_CUBE_CALLS(X) TB_AC_STATE_CALLS(X) \
    TB_AC_PLAIN_CALLS(X, TB_AC_PLAIN) \
    TB_AC_OBJECT_CALLS(X, TB_AC_OBJECT)
/* clang-format on */

/* The least scratch that a high-level call needs, in bytes. The checks and the host's
 * Get...TmpSize functions both ask here. The chip's library works in pieces of up to a repeat. */
static inline long long tb_ac_scratch_to_map(long long bytes) {
    return bytes < 256 ? (bytes + 31) / 32 * 32 : 256;
}
/* A row's sum keeps the result of each repeat. */
static inline long long tb_ac_scratch_to_sum(long long columns, long long size) {
    return ((columns * size + 255) / 256 * size + 31) / 32 * 32;
}

#define TB_AC_ENUMERATOR(name, ...) TB_AC_##name,
typedef enum { TB_AC_CALLS(TB_AC_ENUMERATOR) TB_AC_NO_CALL } tb_ac_call;

#endif
