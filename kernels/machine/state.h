/* Inside a launch: what its cores share, and one core. Calls are carried out in program order, and
 * the core's timeline tells which of them the chip could run in another. */
#ifndef KERNELS_MACHINE_STATE_H
#define KERNELS_MACHINE_STATE_H

#include <inttypes.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>

#include "kernels/machine/extents.h"
#include "kernels/machine/launch.h"
#include "kernels/machine/record.h"
#include "kernels/simd/loops.h"
#include "kernels/simd/step.h"
#include "kernels/tensor/dtype.h"
#include "tiling/generation.h"

enum {
    TB_AC_CACHE_LINE = 64,
    TB_AC_MOST_REPEATS = 255,
    TB_AC_MOST_BUFFERS = 64,
    TB_AC_HANDLE_BITS = 8, /* of a queue's handle are its index, and the rest its generation */
    TB_AC_EVENT_IDS = 8,
    TB_AC_MOST_ORIGINS = 256,
    TB_AC_COMPARED_COPIES = 16,
    TB_AC_RECENT_CALLS = 512
};

/* Sound kernels compute on padding all the time. So bytes that cannot be trusted are only followed,
 * each with the origin of the doubt, and become a fault if an output is left holding them. */
typedef enum {
    TB_AC_PRODUCED,   /* no doubt: the call that made the bytes, for blame */
    TB_AC_REPORTED,   /* follows from a fault that is on record */
    TB_AC_STALE_MASK, /* may be meant, so it only explains a wrong result */
    TB_AC_FILLER,     /* harmless to a maximum or a minimum; this and the rest are faults */
    TB_AC_UNWRITTEN,
    TB_AC_UNWRITTEN_OPERAND, /* in the Cube's memories */
    TB_AC_UNSTARTED_SUMS,
    TB_AC_UNWRITTEN_GLOBAL,
    TB_AC_SCRATCH,
    TB_AC_ROUNDED_DOWN,
    TB_AC_PART_OF_A_REPEAT,
    TB_AC_PAST_THE_END,
    TB_AC_SHORT_SOURCE,
    TB_AC_UNCLEANED,       /* this and the rest are races */
    TB_AC_RUNNING_EXTREME, /* harmless if it only goes into another atomic maximum or minimum */
    TB_AC_RACED
} tb_ac_doubt_kind;

typedef struct {
    tb_ac_site site;
    tb_ac_doubt_kind kind;
    int core;
    char detail[240];
} tb_ac_origin;

typedef struct {
    const tb_global *global;
    char *data;                /* its own, or addresses that stand in for it */
    char filler;               /* of an output at first; a change reveals writes through pointers */
    char beyond[TB_AC_REPEAT]; /* a copy of what follows its own bytes, for the same purpose */
    tb_ac_extents writes, reads;
    tb_ac_extents lines; /* that scalar writes hold in a core's cache */
    int64_t bytes_in, bytes_out;
    int64_t furthest_read; /* the end of that read, in bytes */
    bool misplaced;        /* a write to it went astray, which explains a gap */
} tb_ac_tensor;

/* The cores of a launch. Each block is a group of cores, which share a thread. */
typedef struct {
    tb_kernel_type type;
    int cubes, vectors; /* in a group; a core of both kinds counts as a vector core */
    tb_core_kind vector_kind;
    bool has_cross_flags;
    int first_cube, count; /* as tb_ac_identity numbers cores */
    int groups_at_once;    /* that the chip runs */
} tb_ac_crew;

/* What a core knows to have finished on another: the calls that came before so many of that core's
 * signals, as far as each of its pipes had got. */
typedef struct {
    uint32_t signals;
    int32_t done[TB_PIPE_COUNT];
} tb_ac_progress;

/* A signal from one core to others, with all that the sender knew. It starts as zeros. */
typedef struct {
    double ns;
    tb_ac_progress *seen; /* of each core; its holder frees it */
} tb_ac_message;

typedef struct {
    const tb_launch *launch;
    tb_launch_result *result;
    tb_ac_tensor *tensors;
    tb_ac_crew crew;
    _Atomic tb_kernel_type wanted_type; /* by the entry */
    int threads;
    int narrowest;       /* element of the inputs and outputs, in bytes */
    atomic_bool ended;   /* early */
    int64_t recurrences; /* of faults that it has gone on from */

    int64_t *cleanings; /* of each core's cache so far, in a checked launch */

    /* See across.c and cross_flags.c. */
    _Atomic int64_t arrivals;
    double barrier_ns[2];
    struct tb_ac_mailbox *_Atomic mailboxes;
    struct tb_ac_cross_flags *_Atomic cross_flags;
    struct tb_ac_service *_Atomic services; /* see matmul_service.c */

    tb_ac_origin *origins;
    int origin_count;
    int lane_count;
    tb_timeline *lanes; /* the sum of the blocks that each of the chip's cores runs */
    tb_record record;   /* for the launch's explanation */
    /* Where the latest core's first copies in and out started. See spend.c. */
    struct tb_ac_copy_start {
        int64_t burst;
        int line;
    } copy_starts[2][TB_AC_COMPARED_COPIES];
} tb_ac_run;

typedef struct {
    int64_t at, bytes;
    enum { TB_AC_IS_FREE, TB_AC_IS_HELD, TB_AC_IS_QUEUED } state;
    uint16_t lease;
    int pool;  /* its number; 0 for the TPipe, and -1 once that pool has been reset */
    int queue; /* its index, or -1 for a TBuf */
    tb_memory memory;
    tb_ac_site since; /* the call that brought it into its state */
    tb_signal ready;  /* raised by that call */
    tb_pipe awaited_by;
    bool has_pointers;
    bool survives;          /* a TBuf whose TPipe was destroyed on purpose */
    bool overrun, outlived; /* such a fault is on record, and more would only follow from it */
    tb_clocks latest[2];    /* its last read and write by each pipe */
} tb_ac_buffer;

typedef struct {
    tb_ac_hop hop;
    int depth, first, count; /* of its buffers */
    int turn, held;
    uint8_t waiting[TB_AC_MOST_BUFFERS];
    unsigned enqueued, dequeued;
    bool is_foreign; /* its memory is the other kind of core's */
} tb_ac_queue;

typedef struct {
    int raised;
    tb_ac_site site;
    tb_signal signal;
} tb_ac_flag;

/* An operand that is this core's to use. */
typedef struct {
    int64_t at, end; /* the end is its buffer's */
    int buffer;
    tb_memory memory;
    const char *role;
} tb_ac_view;

typedef struct {
    tb_ac_tensor *tensor;
    int64_t at;
    int64_t bytes; /* that exist: the padding of the tensor's last block is left out */
} tb_ac_stretch;

/* An element that operator() has handed out. It was for writing if it changes. */
typedef struct {
    tb_ac_view view;
    tb_ac_stretch global; /* instead of the view, if it has a tensor */
    tb_ac_type type;
    uint8_t mark;
    tb_ac_scalar before;
} tb_ac_reference;

/* What is known of a core's scalar code. See scalar.c. */
typedef struct {
    uint8_t doubt; /* the origin of the last garbage that it read */
    struct tb_ac_taken {
        uint8_t origin;
        tb_ac_scalar value;
        tb_ac_site site;
        int64_t at; /* in the core's memories, or -1 */
    } taken;        /* garbage that it has read, and not handed back */
    bool refers;
    tb_ac_reference reference;
    tb_ac_reference kept[4]; /* to garbage, which the kernel may yet write through them */
    int kept_count;
    unsigned tags;
} tb_ac_scalars;

/* The bytes after a buffer into which the kernel has a raw pointer. See pointers.c. */
typedef struct {
    int buffer;
    tb_ac_site site;
    bool is_up; /* no call has written there since the copy */
    char before[TB_AC_REPEAT];
} tb_ac_guard;

/* The rows of TB_MEMORIES. */
typedef struct {
    const char *name, *overflow;
    int alignment;
} tb_memory_info;
extern const tb_memory_info tb_memories[TB_MEMORY_COUNT];

typedef struct tb_ac_core {
    tb_ac_identity self;
    tb_ac_run *run;
    const tb_target *target;
    const tb_loops *loops;
    tb_owed_fetches owed;
    tb_access access;
    bool checked, has_data;
    bool shadowed; /* both */
    bool timed;    /* checked, on a target that has timing */
    tb_ac_site site;
    int64_t calls_left, bytes_moved;
    int64_t basic_blocks; /* of the kernel's own code, since its last call */

    char *local; /* its memories, end to end */
    tb_ac_pool memories[TB_MEMORY_COUNT];
    int64_t dirty[TB_MEMORY_COUNT];   /* how much of each it has used */
    uint32_t own_memories, own_pipes; /* as sets: a call on any other does nothing */
    const tb_pipe *pipes;             /* those of its kind, and then the scalar unit */
    int open_pipes, buffer_count, queue_count, pool_count;
    bool has_two_pipes; /* and that fault is on record */
    uint16_t leases;
    uint32_t generation; /* of queue handles */

    uint64_t mask[2];
    bool counts;       /* the mask is a number of elements */
    tb_ac_call atomic; /* that combines a copy with global memory, or TB_AC_NO_CALL */
    tb_ac_type atomic_type;
    bool has_pad_value;
    tb_ac_scalar pad_value;
    float scale;
    struct tb_ac_register {
        char bytes[8];
        uint8_t origin;
    } sum, extreme;                                 /* of the last reductions */
    uint8_t reserved[TB_PIPE_COUNT][TB_PIPE_COUNT]; /* a bit for each id of each event */

    char *cube_scratch; /* see cube.h */
    int64_t cube_scratch_bytes;
    struct tb_ac_matmul *matmuls;     /* see matmul.h */
    struct tb_ac_variable *variables; /* see block_local.c */

    uint32_t epoch, signals;
    tb_ac_progress *seen; /* of each core; may be NULL */
    int64_t cleanings;
    bool just_cleaned;
    uint32_t ready_memories; /* whose shadows have been set up in this launch */

    /* The rest is for checked launches. See shadow.c and races.c. */
    const uint8_t *unknown; /* tb_ac_unknown_to_write() opens it */
    uint8_t *marks;
    uint64_t *suspects;
    int32_t *stamps[2][TB_PIPE_COUNT]; /* each block's last read and write by each pipe */
    tb_clocks latest[2];               /* the highest of those */
    uint32_t overlaid; /* the memories in which one buffer's blocks may be another's too */
    tb_pipe pipe;      /* of the current call */
    int32_t maybe_done[TB_PIPE_COUNT]; /* calls that the compiler may have made scalar code await */
    const char *cached_lines[8];
    tb_ac_scalars scalars;
    int guard_count;
    tb_ac_guard guards[TB_AC_MOST_BUFFERS];
    uint8_t handed_out[TB_PIPE_COUNT][TB_PIPE_COUNT]; /* ids of events, as `reserved` */
    bool uses_flags;
    tb_signal product_finished, product_fetched; /* by calls with a unit flag */
    tb_ac_site estimate;                         /* the last call that gave one */
    tb_timeline timeline;

    tb_ac_buffer buffers[TB_AC_FIRST_BUFFER + TB_AC_MOST_BUFFERS];
    tb_ac_queue queues[TB_AC_MOST_BUFFERS];
    tb_ac_flag flags[TB_PIPE_COUNT][TB_PIPE_COUNT][TB_AC_EVENT_IDS];
    tb_ac_site recent[TB_PIPE_COUNT][TB_AC_RECENT_CALLS];
    jmp_buf stop;
} tb_ac_core;

/* Every call reads it. In any other model, each would save its registers for a look-up. */
extern _Thread_local tb_ac_core *tb_ac_running __attribute__((tls_model("initial-exec")));

#endif
