/* The modelled hardware, as tables. The checks, the timeline, traces and the Ascend C headers all
 * follow them. */
#ifndef TILEBENCH_DEVICE_HARDWARE_H
#define TILEBENCH_DEVICE_HARDWARE_H

/* clang-format off */
/* X(pipe, its title in a trace, its work, whether its own calls may overtake each other). The
 * scalar unit comes first, and issues every call. The chip's compiler orders vector calls. */
#define TB_PIPES(X) \
    X(S,    "scalar",   SCALAR,   false) \
    X(V,    "vector",   VECTOR,   false) \
    X(MTE2, "copy in",  COPY_IN,  true) \
    X(MTE3, "copy out", COPY_OUT, true)

/* X(from, to) for each HardEvent. */
#define TB_EVENTS(X) \
    X(S, S) X(S, V) X(S, MTE2) X(S, MTE3) X(MTE2, S) X(MTE2, V) X(MTE2, MTE2) X(MTE2, MTE3) \
    X(V, S) X(V, V) X(V, MTE2) X(V, MTE3) X(MTE3, S) X(MTE3, V) X(MTE3, MTE2) X(MTE3, MTE3)

/* X(a memory inside a core, the fault when it is full, its buffers' alignment, its bytes) */
#define TB_MEMORIES(X) \
    X(UB,           "ub-overflow",       32, target->ub_bytes) \
    X(COMPARE_MASK, "register-overflow", 32, 32)

/* X(from, to, the pipe that makes such a copy) */
#define TB_ROUTES(X) X(GM, UB, MTE2) X(UB, GM, MTE3) X(UB, UB, V)

/* X(kind of core, its memories, its pipes besides the scalar unit) */
#define TB_CORE_KINDS(X) \
    X(VECTOR, TB_SET(TB_UB) | TB_SET(TB_COMPARE_MASK), TB_PIPE_V, TB_PIPE_MTE3, TB_PIPE_MTE2)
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

#endif
