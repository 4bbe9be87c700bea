#include "kernels/machine/costs.h"

#include "tiling/timing.h"

enum { BANK_GROUPS = 16 };
static const double CONTENTION_COST = 0.15;

#define PIPE(name, title, work, overtakes) {#name, title, TB_##work##_WORK, overtakes},
const tb_pipe_info tb_pipes[TB_PIPE_COUNT] = {TB_PIPES(PIPE)};

static uint8_t copies_in(int64_t bytes, const tb_region *copy) {
    return (uint8_t)tb_min(tb_ceil_div(bytes, tb_max(copy->bursts * copy->bytes, 1)), UINT8_MAX);
}

tb_cost tb_copy_cost(const tb_target *target, const tb_region *global) {
    bool strided = global->bursts > 1 && global->stride != global->bytes;
    int64_t kept = tb_round_up(global->bytes, TB_AC_BLOCK);
    int64_t fetched = strided ? tb_round_up(kept, TB_REQUEST_BYTES) : kept;
    int64_t starts = global->at | (strided ? global->stride : 0);
    return (tb_cost){.bytes = (float)(global->bursts * kept),
                     .wasted_bytes = (float)(global->bursts * (fetched - kept)),
                     .source = (uint32_t)((uintptr_t)global->input * 0x9e3779b97f4a7c15 >> 32),
                     .parts = copies_in(global->input_bytes, global),
                     .row_parts = copies_in(global->row_bytes, global),
                     .unaligned = starts % target->burst_bytes != 0};
}

tb_cost tb_element_cost(const tb_target *target, const tb_region *element) {
    bool far = element->memory == TB_GM && !element->cached && target->timing;
    double cycles = far ? target->timing->in->latency_ns * target->mhz / 1000 : TB_ELEMENT_CYCLES;
    return (tb_cost){.cycles = (float)cycles, .assumed = true};
}

/* Each cycle reads one block from each group of banks, and writes one. */
static int fullest_group(const tb_blocks *operands, int count, int64_t repeat) {
    uint8_t blocks[BANK_GROUPS] = {0};
    int most = 0;
    for (const tb_blocks *o = operands; o < operands + count; o++)
        for (int i = 0; i < (o->block_step ? o->count : o->count > 0); i++) {
            uint64_t block = o->at + repeat * o->repeat_step + i * o->block_step;
            most = (int)tb_max(most, ++blocks[block % BANK_GROUPS]);
        }
    return most;
}

double tb_bank_cycles(const tb_blocks *to, const tb_blocks sources[2], int64_t repeats, int least) {
    const tb_blocks *a = sources, *b = a + 1;
    bool two = b->count && (a->at != b->at || a->block_step != b->block_step ||
                            a->repeat_step != b->repeat_step);
    if (!repeats || (!two && to->block_step <= 1 && a->block_step <= 1))
        return (double)(repeats * least);
    /* Unless the sources drift against each other, every repeat is like the first. */
    bool drift = two && (a->repeat_step - b->repeat_step) % BANK_GROUPS;
    int64_t period = drift ? tb_min(repeats, BANK_GROUPS) : 1, cycles = 0;
    int writes = to->block_step > 1 ? fullest_group(to, 1, 0) : 1;
    for (int64_t repeat = 0; repeat < period; repeat++)
        cycles += tb_max(tb_max(least, writes), fullest_group(sources, 1 + two, repeat));
    return (double)cycles * (double)repeats / (double)period;
}

static tb_duration copy_duration(const tb_timing *timing, const tb_dma *dma, const tb_cost *cost) {
    double penalty = cost->unaligned ? 1 + timing->unaligned_cost : 1;
    double useful = tb_copies_ns(dma, 1, cost->bytes);
    double all =
        cost->wasted_bytes > 0 ? tb_copies_ns(dma, 1, cost->bytes + cost->wasted_bytes) : useful;
    double queued = cost->contended ? CONTENTION_COST * all : 0;
    return (tb_duration){penalty * (all + queued),
                         penalty * (all - cost->bytes / dma->sustained_gbps),
                         penalty * (all + queued - useful)};
}

tb_duration tb_duration_of(const tb_target *target, tb_pipe pipe, const tb_cost *cost) {
    const tb_timing *timing = target->timing;
    bool reads = tb_pipes[pipe].work == TB_COPY_IN_WORK;
    tb_duration d = cost->bytes > 0 ? copy_duration(timing, reads ? timing->in : timing->out, cost)
                                    : (tb_duration){0};
    double cycle_ns = 1000.0 / target->mhz;
    double added = cycle_ns * (cost->start_cycles + cost->conflict_cycles);
    d.ns += added + cycle_ns * cost->cycles;
    d.overhead_ns += cycle_ns * cost->start_cycles;
    d.assumed_ns += added + (cost->assumed ? cycle_ns * cost->cycles : 0);
    return d;
}
