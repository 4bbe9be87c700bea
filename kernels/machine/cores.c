/* Runs a block of cores on one thread. They take turns with one UB on the thread's own stack, until
 * one has to wait for others: only then does the next get a stack and a UB of its own. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "kernels/machine/core.h"
#include "kernels/simd/isa.h"

enum { PAGE = 4096, STACK_BYTES = 2 << 20, POISON = 0xff /* a NaN */ };

typedef struct fiber {
    tb_ac_core core;
    struct fiber *next; /* in the ring of those that run, or the list of spare ones */
    ucontext_t context;
    char *stack;
    int64_t room;
} fiber;

typedef struct {
    tb_ac_run *run;
    uint8_t *const *addresses;
    int next, end;
    int fibers, fruitless;
} worker;

_Thread_local tb_ac_core *tb_ac_running;
static _Thread_local worker *this_worker;
static pthread_key_t spares; /* a thread keeps its fibers from launch to launch */

static void free_fibers(void *first) {
    for (fiber *f = first, *next; f; f = next) {
        next = f->next;
        if (f->stack)
            munmap(f->stack, STACK_BYTES);
        free(f->core.local);
        free(f->core.cube_scratch);
        free(f);
    }
}

static void make_key(void) {
    pthread_key_create(&spares, free_fibers);
}

static void retire(fiber *f) {
    f->next = pthread_getspecific(spares);
    pthread_setspecific(spares, f);
}

#define MEMORY(name, overflow, alignment, bytes) {#name, overflow, alignment},
const tb_memory_info tb_memories[TB_MEMORY_COUNT] = {TB_MEMORIES(MEMORY)};

/* Every core has addresses for all memories, since both kinds lay out each other's buffers. Pages
 * that it does not use are never touched. Returns their bytes. */
static int64_t lay_out_memories(tb_ac_core *c, const tb_target *target) {
#define BYTES(name, overflow, alignment, bytes) tb_round_down(bytes, alignment),
    const tb_cube *cube = target->generation->cube;
    int64_t bytes[] = {TB_MEMORIES(BYTES)}, at = 0;
    for (tb_memory m = 0; m < TB_MEMORY_COUNT; m++) {
        at = m < TB_L1 ? at : tb_round_up(at + TB_AC_REPEAT, PAGE);
        c->memories[m] = (tb_ac_pool){at, bytes[m], .memory = m};
        c->dirty[m] = 0;
        at += bytes[m];
    }
    return at;
}

static void equip(tb_ac_core *c) {
#define KIND(name, memories, ...) {memories, {__VA_ARGS__}},
    static const struct {
        uint32_t memories;
        tb_pipe pipes[TB_PIPE_COUNT];
    } kinds[] = {TB_CORE_KINDS(KIND)};
    c->own_memories = kinds[c->self.kind].memories;
    c->pipes = kinds[c->self.kind].pipes;
    c->own_pipes = TB_SET(TB_PIPE_S) | TB_SET(TB_ALL_PIPES);
    for (const tb_pipe *pipe = c->pipes; *pipe != TB_PIPE_S; pipe++)
        c->own_pipes |= TB_SET(*pipe);
}

/* The core's memories, then their three shadows and the stamps. */
static bool give_memory(fiber *f) {
    tb_ac_core *c = &f->core;
    int64_t own = lay_out_memories(c, c->target);
    int64_t plane = tb_round_up(own + 2 * TB_AC_REPEAT, PAGE) + 5 * TB_AC_CACHE_LINE;
    int64_t blocks = plane / TB_AC_BLOCK, stamps = 2 * TB_PIPE_COUNT * blocks * sizeof(int32_t);
    int64_t suspects = tb_round_up(blocks / 8, TB_AC_CACHE_LINE) + TB_AC_CACHE_LINE;
    int64_t bytes = tb_round_up(c->checked ? 3 * plane + suspects + stamps : plane, PAGE);
    if (bytes > f->room) {
        free(c->local);
        c->local = aligned_alloc(PAGE, bytes);
        f->room = c->local ? bytes : 0;
    }
    if (!c->local || !c->checked)
        return c->local;
    c->unknown = (uint8_t *)c->local + plane;
    c->marks = (uint8_t *)c->local + 2 * plane;
    c->suspects = memset(c->marks + plane, 0xff, suspects);
    c->ready_memories = 0;
    int32_t *first = (int32_t *)(c->marks + plane + suspects);
    for (int i = 0; i < 2 * TB_PIPE_COUNT; i++)
        c->stamps[i % 2][i / 2] = first + i * blocks;
    memset(c->latest, 0, sizeof c->latest);
    c->timeline = (tb_timeline){0};
    return true;
}

static fiber *new_fiber(tb_ac_run *run) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    fiber *f = pthread_getspecific(spares);
    if (f)
        pthread_setspecific(spares, f->next);
    else if (!(f = calloc(1, sizeof *f)))
        return NULL;
    const tb_launch *launch = run->launch;
    tb_ac_core *c = &f->core;
    c->run = run;
    c->target = launch->target;
    c->loops = launch->loops ? launch->loops : tb_isa_best()->loops;
    c->checked = launch->mode != TB_LAUNCH_UNCHECKED;
    c->access = c->checked ? 0 : launch->access;
    c->has_data = launch->mode != TB_LAUNCH_ADDRESSES;
    c->shadowed = c->checked && c->has_data;
    c->timed = c->checked && c->target->timing;
    c->self = (tb_ac_identity){.cores = launch->cores, .tiling_key = launch->tiling_key};
    static uint8_t unknown_workspace; /* a program's; kernels that multiply test it for null */
    c->self.workspace = run->crew.cubes || run->crew.vector_kind ? &unknown_workspace : NULL;
    for (int i = 0; i < launch->global_count; i++)
        if (launch->globals[i].role == TB_GLOBAL_WORKSPACE)
            c->self.workspace = (uint8_t *)run->tensors[i].data;
    if (!give_memory(f)) {
        retire(f);
        return NULL;
    }
    c->self.local = c->shadowed ? c->local : NULL;
    return f;
}

void tb_ac_poison(tb_ac_core *c, int64_t at, int64_t bytes) {
    uint8_t chosen = c->run->launch->poison;
    memset(c->local + at, !c->has_data ? 0 : chosen ? chosen : POISON, bytes);
    memset(tb_ac_unknown_to_write(c, at, bytes), 0xff, bytes);
    if (c->run->origin_count > 1) /* until then no byte has a mark */
        memset(c->marks + at, 0, bytes);
}

void tb_ac_make_ready(tb_ac_core *c, tb_memory memory) {
    if (!(c->own_memories & ~c->ready_memories & TB_SET(memory)))
        return;
    c->ready_memories |= TB_SET(memory);
    int64_t at = c->memories[memory].at, bytes = c->memories[memory].bytes;
    memset(c->marks + at, 0, bytes);
    tb_ac_poison(c, at, bytes);
    for (int i = 0; i < 2 * TB_PIPE_COUNT; i++)
        if (c->own_pipes & TB_SET(i / 2))
            memset(c->stamps[i % 2][i / 2] + at / TB_AC_BLOCK, 0,
                   bytes / TB_AC_BLOCK * sizeof(int32_t));
}

static void begin_core(tb_ac_core *c, int turn) {
    const tb_launch *launch = c->run->launch;
    tb_ac_identify(&c->run->crew, turn, &c->self);
    equip(c);
    c->site = (tb_ac_site){.call = TB_AC_NO_CALL};
    tb_ac_fill_mask(c);
    c->has_pad_value = c->just_cleaned = false;
    c->atomic = TB_AC_NO_CALL;
    c->scale = 1;
    c->epoch = c->signals = 0;
    c->cleanings = 0;
    memset(c->reserved, 0, sizeof c->reserved);
    if (c->checked) {
        for (int m = 0; m < TB_MEMORY_COUNT; m++)
            tb_ac_poison(c, c->memories[m].at, c->dirty[m]);
        tb_ac_make_ready(c, TB_UB);
        tb_ac_make_ready(c, TB_COMPARE_MASK);
        c->calls_left = launch->most_calls ? launch->most_calls : INT64_MAX;
        c->bytes_moved = c->basic_blocks = 0;
        if (c->uses_flags)
            memset(c->flags, 0, sizeof c->flags);
        c->uses_flags = false;
        c->product_finished = c->product_fetched = (tb_signal){0};
        c->scalars = (tb_ac_scalars){0};
        c->estimate.file = NULL;
        c->sum = c->extreme = (struct tb_ac_register){0};
        memset(c->handed_out, 0, sizeof c->handed_out);
        memset(c->maybe_done, 0, sizeof c->maybe_done);

        memset(c->cached_lines, 0, sizeof c->cached_lines);
        tb_timeline_begin(&c->timeline, c->target, (int)c->self.core, launch->spans);
        if (launch->explanation && c->timed)
            tb_record_begin(&c->run->record, &c->timeline, &c->site);
    }
    tb_ac_begin_buffers(c);
}

static void end_core(tb_ac_core *c) {
    if (!c->checked)
        return;
    tb_ac_checked_entry(c);
    tb_ac_end_scalars(c);
    tb_ac_end_buffers(c);
    tb_ac_end_flags(c);
    if (c->timeline.log)
        tb_record_end(&c->timeline);
    /* Blocks beyond the chip's cores run in further rounds. */
    tb_ac_run *run = c->run;
    int place = c->self.kind == TB_CUBE_CORE ? run->crew.vectors : c->self.sub_block;
    int64_t lane = tb_ac_group_of(c) * (run->crew.cubes + run->crew.vectors) + place;
    tb_timeline_append(&run->lanes[lane % run->lane_count], &c->timeline, 1);
}

/* Gives the variables that a kernel forgets to set the same bytes in every run. */
static TB_AC_APART void fill_stack(uint8_t byte) {
    char below[32 << 10];
    memset(below, byte, sizeof below);
    __asm__ volatile("" : : "r"(below) : "memory");
}

static void run_core(tb_ac_core *c) {
    const tb_launch *launch = c->run->launch;
    if (!setjmp(c->stop)) {
        if (c->checked && !(launch->fills_stack_once && c->self.block))
            fill_stack(launch->poison);
        launch->entry(this_worker->addresses, launch->context);
        end_core(c);
    }
    tb_ac_end_matmuls(c);
    tb_ac_free_variables(c);
    free(c->seen);
    c->seen = NULL;
}

static void work(fiber *f) {
    worker *w = this_worker;
    tb_ac_running = &f->core;
    while (w->next < w->end && !w->run->ended) {
        begin_core(&f->core, w->next++);
        run_core(&f->core);
        w->fruitless = 0;
    }
}

static void switch_to_next(fiber *f) {
    tb_ac_running = &f->next->core;
    swapcontext(&f->context, &f->next->context);
}

static void work_on_own_stack(void) {
    fiber *f = (fiber *)tb_ac_running, *before = f, *next;
    work(f);
    while (before->next != f)
        before = before->next;
    before->next = next = f->next;
    this_worker->fibers--;
    retire(f);
    tb_ac_running = &next->core;
    setcontext(&next->context);
}

static bool give_stack(fiber *f) {
    if (!f->stack) {
        char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stack == MAP_FAILED)
            return false;
        mprotect(stack, PAGE, PROT_NONE);
        f->stack = stack;
    }
    getcontext(&f->context);
    f->context.uc_stack = (stack_t){.ss_sp = f->stack, .ss_size = STACK_BYTES};
    f->context.uc_link = NULL;
    makecontext(&f->context, work_on_own_stack, 0);
    return true;
}

static void add_fiber(fiber *after) {
    fiber *f = new_fiber(after->core.run);
    if (f && !give_stack(f)) {
        retire(f);
        f = NULL;
    }
    if (!f)
        tb_ac_give_up(&after->core, "no-memory", NULL, "no memory for another core's stack and UB");
    f->next = after->next;
    after->next = f;
    this_worker->fibers++;
}

/* Cores are started up to the turn before `end`. */
static bool yield(tb_ac_core *c, bool progress, int64_t end) {
    worker *w = this_worker;
    fiber *f = (fiber *)c;
    /* No more cores run at once than the chip has. */
    bool starts = w->next < end && (w->fibers < c->run->lane_count || c->target->is_host);
    w->fruitless = progress || starts || c->run->threads > 1 ? 0 : w->fruitless + 1;
    if (starts)
        add_fiber(f);
    if (f->next != f)
        switch_to_next(f);
    if (c->run->threads > 1 && !progress)
        sched_yield();
    if (c->run->ended)
        longjmp(c->stop, 1);
    return w->fruitless <= 3 * w->fibers;
}

bool tb_ac_yield(tb_ac_core *c, bool progress) {
    return yield(c, progress, this_worker->end);
}

bool tb_ac_yield_to_group(tb_ac_core *c) {
    return yield(c, false, (tb_ac_group_of(c) + 1) * (c->run->crew.cubes + c->run->crew.vectors));
}

void tb_ac_note_progress(void) {
    this_worker->fruitless = 0;
}

void tb_ac_run_cores(tb_ac_run *run, int first, int end) {
    uint8_t *addresses[run->launch->global_count + 1];
    for (int i = 0; i < run->launch->global_count; i++)
        addresses[i] = (uint8_t *)run->tensors[i].data;
    fiber *f = new_fiber(run);
    if (!f) {
        if (!atomic_exchange(&run->ended, true))
            tb_fail(&run->result->found.fault.detail, "no memory for a UB of %" PRId64 " bytes",
                    run->launch->target->ub_bytes);
        return;
    }
    int group = run->crew.cubes + run->crew.vectors;
    worker w = {run, addresses, first * group, end * group, .fibers = 1};
    this_worker = &w;
    f->next = f;
    work(f);
    while (f->next != f)
        switch_to_next(f);
    retire(f);
    tb_ac_running = NULL;
    this_worker = NULL;
    if (run->launch->access & TB_STREAMING) /* such stores are not ordered with later ones */
        atomic_thread_fence(memory_order_seq_cst);
}

const tb_ac_identity *tb_ac_self(void) {
    return &tb_ac_running->self;
}

void tb_launch_count_block(void) {
    if (tb_ac_running)
        tb_ac_running->basic_blocks++;
}

const tb_launch_result *tb_launch_so_far(void) {
    return tb_ac_running ? tb_ac_running->run->result : NULL;
}

bool tb_launch_position(tb_site *site, int *core) {
    const tb_ac_core *c = tb_ac_running;
    if (c) {
        *site = (tb_site){c->site.file, c->site.line};
        *core = (int)c->self.block;
    }
    return c;
}
