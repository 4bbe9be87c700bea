/* The modelled hardware, as tables. The checks, the timeline, traces and the Ascend C headers all
 * follow them. */
#ifndef TILEBENCH_DEVICE_HARDWARE_H
#define TILEBENCH_DEVICE_HARDWARE_H

/* clang-format off */
/* X(pipe, its title in a trace, its work, whether its own calls may overtake each other). The
 * scalar unit comes first, and issues every call. The chip's compiler orders the calls of V, and
 * those of M. */
#define TB_PIPES(X) \
    X(S,    "scalar",     SCALAR,   false) \
    X(V,    "vector",     VECTOR,   false) \
    X(MTE2, "copy in",    COPY_IN,  true) \
    X(MTE3, "copy out",   COPY_OUT, true) \
    X(MTE1, "load to L0", LOAD,     true) \
    X(M,    "Cube",       CUBE,     false) \
    X(FIX,  "fixpipe",    COPY_OUT, true)

/* X(from, to) for each HardEvent. */
#define TB_EVENTS_FROM(X, from) \
    X(from, S) X(from, V) X(from, MTE2) X(from, MTE3) X(from, MTE1) X(from, M) X(from, FIX)
#define TB_EVENTS(X) \
    TB_EVENTS_FROM(X, S) TB_EVENTS_FROM(X, V) TB_EVENTS_FROM(X, MTE2) TB_EVENTS_FROM(X, MTE3) \
    TB_EVENTS_FROM(X, MTE1) TB_EVENTS_FROM(X, M) TB_EVENTS_FROM(X, FIX)

/* X(a memory inside a core, the fault when it is full, its buffers' alignment, its bytes) */
#define TB_MEMORIES(X) \
    X(UB,           "ub-overflow",        32, target->ub_bytes) \
    X(COMPARE_MASK, "register-overflow",  32, 32) \
    X(L1,           "l1-overflow",        32, tb_round_up(cube->l1_bytes, 1024)) \
    X(L0A,          "l0a-overflow",      512, cube->l0a_bytes) \
    X(L0B,          "l0b-overflow",      512, cube->l0b_bytes) \
    X(L0C,          "l0c-overflow",       64, cube->l0c_bytes) \
    X(BIAS,         "bias-overflow",      64, cube->bias_bytes) \
    X(FIXBUF,       "fixpipe-overflow",  128, 7 * cube->bias_bytes)

/* X(from, to, the pipe that makes such a copy) */
#define TB_ROUTES(X) \
    X(GM, UB, MTE2)  X(UB, GM, MTE3)  X(UB, UB, V)      X(GM, L1, MTE2)    X(L1, GM, MTE3) \
    X(GM, L0A, MTE2) X(GM, L0B, MTE2) X(L1, L0A, MTE1)  X(L1, L0B, MTE1)   X(L1, BIAS, MTE1) \
    X(L0C, GM, FIX)  X(L0C, L1, FIX)  X(L1, FIXBUF, FIX) \
    X(UB, L1, MTE3)  X(L1, UB, MTE1)  X(L0C, UB, V)     X(UB, L0C, V)

/* X(kind of core, its memories, its pipes besides the scalar unit). Chips that do not keep the
 * first two apart have the last. */
#define TB_VECTOR_MEMORIES (TB_SET(TB_UB) | TB_SET(TB_COMPARE_MASK))
#define TB_CUBE_MEMORIES (TB_SET(TB_MEMORY_COUNT) - TB_SET(TB_L1))
#define TB_CORE_KINDS(X) \
    X(VECTOR, TB_VECTOR_MEMORIES, TB_PIPE_V, TB_PIPE_MTE3, TB_PIPE_MTE2) \
    X(CUBE,   TB_CUBE_MEMORIES,   TB_PIPE_M, TB_PIPE_MTE1, TB_PIPE_FIX, TB_PIPE_MTE3, TB_PIPE_MTE2) \
    X(AI,     TB_VECTOR_MEMORIES | TB_CUBE_MEMORIES, \
      TB_PIPE_V, TB_PIPE_M, TB_PIPE_MTE1, TB_PIPE_FIX, TB_PIPE_MTE3, TB_PIPE_MTE2)

/* X(kernel type, Cube cores and vector cores for each block, whether it has cross-core flags). A
 * launch starts as the first. */
#define TB_KERNEL_TYPES(X) \
    X(MIX_AIV_1_0, 0, 1, true) X(AIV_ONLY, 0, 1, false) X(MIX_AIC_1_0, 1, 0, true) \
    X(AIC_ONLY, 1, 0, false)   X(MIX_AIC_1_1, 1, 1, true) X(MIX_AIC_1_2, 1, 2, true)
/* clang-format on */

#define TB_PIPE_ENUMERATOR(name, ...) TB_PIPE_##name,
typedef enum { TB_PIPES(TB_PIPE_ENUMERATOR) TB_PIPE_COUNT, TB_ALL_PIPES = TB_PIPE_COUNT } tb_pipe;

#define TB_MEMORY_ENUMERATOR(name, ...) TB_##name,
typedef enum {
    TB_MEMORIES(TB_MEMORY_ENUMERATOR) TB_MEMORY_COUNT,
    TB_GM = TB_MEMORY_COUNT
} tb_memory;

#define TB_CORE_ENUMERATOR(name, ...) TB_##name##_CORE,
typedef enum { TB_CORE_KINDS(TB_CORE_ENUMERATOR) } tb_core_kind;

#define TB_TYPE_ENUMERATOR(name, ...) TB_##name,
typedef enum { TB_KERNEL_TYPES(TB_TYPE_ENUMERATOR) } tb_kernel_type;

#endif
