#include "bench/tune/step.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "bench/base/memory.h"
#include "tiling/generation.h"
#include "tiling/timing.h"

static const double OUTLIER = 1.15; /* repeats of one kernel differ by 3 to 7% */

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

static int by_type(const void *a, const void *b) {
    const time_share *x = a, *y = b;
    return x->kind != y->kind ? (int)x->kind - (int)y->kind : strcasecmp(x->type, y->type);
}

static int longest_type_first(const void *a, const void *b) {
    int order =
        compare_numbers(((const time_share *)b)->total_us, ((const time_share *)a)->total_us);
    return order ? order : by_type(a, b);
}

static void add_share(time_share *sum, const time_share *part) {
    sum->calls += part->calls;
    sum->total_us += part->total_us;
}

static void add_up_types(step_survey *s, const profile *p) {
    s->types = allocate(p->all_count, sizeof *s->types);
    for (size_t i = 0; i < p->all_count; i++) {
        const kernel_group *g = p->groups[i];
        s->types[i] = (time_share){g->type, g->kind, g->calls, g->total_us};
        add_share(&s->kinds[g->kind], &s->types[i]);
        s->total_us += g->total_us;
    }
    qsort(s->types, p->all_count, sizeof *s->types, by_type);
    for (size_t i = 0; i < p->all_count; i++) {
        if (i && !by_type(&s->types[s->type_count - 1], &s->types[i]))
            add_share(&s->types[s->type_count - 1], &s->types[i]);
        else
            s->types[s->type_count++] = s->types[i];
    }
    qsort(s->types, s->type_count, sizeof *s->types, longest_type_first);
}

static int compare_work(const kernel_group *x, const kernel_group *y) {
    int order = compare_numbers(x->flops, y->flops);
    return order ? order : x->inputs.items->bits - y->inputs.items->bits;
}

static int by_work_then_time(const void *a, const void *b) {
    const kernel_group *x = ((const profiled_matmul *)a)->group;
    const kernel_group *y = ((const profiled_matmul *)b)->group;
    int order = compare_work(x, y);
    order = order ? order : compare_numbers(x->median_us, y->median_us);
    return order ? order : x->rank - y->rank;
}

static int by_rank(const void *a, const void *b) {
    return ((const profiled_matmul *)a)->group->rank - ((const profiled_matmul *)b)->group->rank;
}

static profiled_matmul rooflines_of(const kernel_group *g, const tb_target *chip, double mhz) {
    int bits = g->inputs.items->bits;
    double terms = chip->generation->cube->rates->terms[(bits > 8) + (bits > 16)];
    return (profiled_matmul){g, g->flops / (2 * terms * tb_cube_cores(chip) * mhz),
                             (double)(g->read + g->written) / chip->timing->memory_gbps / 1000};
}

static void list_matmuls(step_survey *s, const profile *p, const tb_target *chip) {
    s->matmuls = allocate(p->all_count - p->count, sizeof *s->matmuls);
    for (size_t i = p->count; i < p->all_count; i++)
        if (p->groups[i]->flops > 0 && p->groups[i]->median_us > 0)
            s->matmuls[s->matmul_count++] =
                rooflines_of(p->groups[i], chip, p->mhz > 0 ? p->mhz : chip->mhz);
    qsort(s->matmuls, s->matmul_count, sizeof *s->matmuls, by_work_then_time);
    const kernel_group *fastest = NULL;
    for (profiled_matmul *m = s->matmuls; m < s->matmuls + s->matmul_count; m++) {
        if (!fastest || compare_work(fastest, m->group))
            fastest = m->group;
        /* A shape that must move more bytes cannot be held to the other's time. */
        if (m->group->median_us > OUTLIER * fastest->median_us &&
            m->memory_us <= fastest->median_us) {
            m->rival = fastest;
            m->gain_us = (m->group->median_us - fastest->median_us) * (double)m->group->calls;
        }
    }
    qsort(s->matmuls, s->matmul_count, sizeof *s->matmuls, by_rank);
}

/* A spreadsheet may have rounded the start times, so that most are equal. */
static void find_idle_time(step_survey *s, const profile *p) {
    double busy = 0, idle = 0, end = 0;
    size_t distinct = 0;
    for (const profile_row *row = p->rows; row < p->rows + p->row_count; row++) {
        bool is_first = row == p->rows || row->file != row[-1].file;
        if (!row->start_us)
            return;
        distinct += !is_first && row->start_us != row[-1].start_us;
        end = is_first ? row->start_us : end;
        idle += fmax(row->start_us - end, 0);
        busy += fmax(row->us - fmax(end - row->start_us, 0), 0);
        end = fmax(end, row->start_us + row->us);
    }
    if (2 * distinct >= p->row_count)
        s->span_us = busy + idle, s->idle_us = idle;
}

step_survey survey_step(const profile *p, const tb_target *chip) {
    step_survey s = {0};
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        s.kinds[kind].kind = kind;
    add_up_types(&s, p);
    find_idle_time(&s, p);
    list_matmuls(&s, p, chip);
    return s;
}

void step_free(step_survey *s) {
    free(s->types);
    free(s->matmuls);
}
