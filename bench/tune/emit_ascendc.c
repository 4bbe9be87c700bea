/* One rule for each range of lengths: a winner's near its length, and the cost model's elsewhere.
 */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "bench/base/embed.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/trial/trial.h"
#include "bench/tune/emit.h"
#include "bench/tune/templates/core_length.h"
#include "tiling/policies.h"
#include "tiling/timing.h"

EMBED(tiling_template, "bench/tune/templates/tiling.hpp.in");
EMBED(core_length_source, "bench/tune/templates/core_length.h");

enum { SHORTEST = 1 << 8, LONGEST = 1 << 26 };

static const char *const ge_dtypes[TB_DTYPE_COUNT] = {
    [TB_F16] = "FLOAT16", [TB_BF16] = "BF16",     [TB_F32] = "FLOAT",       [TB_F64] = "DOUBLE",
    [TB_I8] = "INT8",     [TB_U8] = "UINT8",      [TB_I16] = "INT16",       [TB_U16] = "UINT16",
    [TB_I32] = "INT32",   [TB_U32] = "UINT32",    [TB_I64] = "INT64",       [TB_U64] = "UINT64",
    [TB_BOOL] = "BOOL",   [TB_C64] = "COMPLEX64", [TB_C128] = "COMPLEX128",
};

typedef struct {
    int64_t length; /* for which it was chosen */
    int cores;
    int64_t tile;
    bool was_tuned;
} rule;

typedef struct {
    configuration widest; /* with the most cores and buffers that the axes allow */
    char *rules, *ub_use;
    int64_t plans, ub_bytes;
    tb_error *error;
} function;

/* The calls whose first input has one dtype. They share rules, which must suit the buffers of each.
 */
typedef struct {
    const tuned **unlike; /* one winner for each set of buffers */
    size_t count;
    int64_t block, burst, longest_tile;
} dtype_group;

static int64_t emitted_burst;

/* The emitted function, as a policy. Both call the same TunedCoreLength(). */
static bool plan_as_emitted(const tb_request *r, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    int64_t each = (int64_t)TunedCoreLength(r->elements, r->cores, emitted_burst);
    for (int64_t start = 0; start < r->elements; start += each)
        tb_plan_add(plan, start, tb_min(each, r->elements - start), r->tile, 0);
    return true;
}

static const tb_policy emitted = {"emitted", "the tiling function", plan_as_emitted};

bool same_buffers(const tb_footprint *a, const tb_footprint *b) {
    bool same = a->slot_count == b->slot_count && a->narrowest == b->narrowest;
    for (int i = 0; same && i < a->slot_count; i++)
        same = a->slots[i].bits == b->slots[i].bits && a->slots[i].bytes == b->slots[i].bytes;
    return same;
}

bool suits_one_function(const axes *a, tb_error *error) {
    const tb_target *target = a->configurations->job.tiling.target;
    for (const configuration *c = a->configurations; c < a->configurations + a->configuration_count;
         c++)
        if (strcmp(c->job.tiling.target->name, target->name) != 0 ||
            c->job.tiling.target->ub_bytes != target->ub_bytes || target->is_host)
            return tb_fail(error,
                           "--emit ascendc writes for one chip and one UB; name it with --target");
    for (const workload *w = a->workloads; w < a->workloads + a->workload_count; w++) {
        if (w->op != a->workloads->op)
            return tb_fail(
                error,
                "--emit ascendc writes for one operator, not for %s and %s; name it with --op",
                a->workloads->op->name, w->op->name);
        if (w->layout != LAYOUT_CONTIGUOUS)
            return tb_fail(error,
                           "--emit ascendc writes for contiguous inputs, and its kernel would "
                           "misread another --layout; use --emit c");
        if (!tb_kind_of(w->op)->broadcasts)
            return tb_fail(
                error,
                "--emit ascendc tiles by length alone, which does not describe %s; use --emit c",
                w->op->name);
    }
    return true;
}

static bool is_near_any(const rule *rules, size_t count, int64_t length) {
    for (size_t i = 0; i < count; i++)
        if (rules[i].was_tuned && fabs(log2((double)rules[i].length / (double)length)) <= 0.5)
            return true;
    return false;
}

static int by_length(const void *a, const void *b) {
    const rule *x = a, *y = b;
    return x->length != y->length ? (x->length > y->length ? 1 : -1)
           : x->cores != y->cores ? x->cores - y->cores
                                  : (int)(x->tile - y->tile);
}

static size_t add_untuned(const function *f, const workload *w, rule *rules, size_t count) {
    trial *t = trial_open(w, USUAL_CRITERIA);
    tb_tiling tiling = f->widest.job.tiling;
    tiling.policy = &tb_policy_auto;
    tiling.tile_bytes = TB_TILE_AUTO;
    for (int64_t length = SHORTEST; length <= LONGEST; length *= 2) {
        workload flat = at_length(*w, length);
        tb_footprint footprint;
        if (!is_near_any(rules, count, length) &&
            workload_footprint(&flat, &footprint, &(tb_error){""}) &&
            trial_plan_for(t, &footprint, &tiling) == TRIAL_SOUND)
            rules[count++] = (rule){length, t->plan.cores, tb_plan_tile(&t->plan), false};
    }
    trial_close(t);
    return count;
}

static bool prove(function *f, const tuned *like, const rule *r) {
    configuration c = f->widest;
    c.job.tiling.policy = &emitted;
    c.job.tiling.cores = r->cores;
    c.job.tiling.tile_bytes = r->tile * like->footprint.widest;
    int64_t plans = prove_every_length(like->workload, &c, f->error);
    f->plans += plans;
    f->ub_bytes = tb_max(f->ub_bytes, tb_ub_bytes(&like->footprint, c.job.tiling.target, r->tile,
                                                  c.job.tiling.buffers));
    return plans || fail_within(f->error, "the tiling function is not proved, and so not printed");
}

static bool write_rules(function *f, const dtype_group *g, rule *rules, size_t count) {
    tb_dtype dtype = g->unlike[0]->workload->dtype;
    emitted_burst = g->burst;
    for (rule *r = rules; r < rules + count; r++)
        r->tile = tb_min(tb_round_up(r->tile, g->block), tb_round_down(g->longest_tile, g->block));
    qsort(rules, count, sizeof *rules, by_length);
    for (const rule *r = rules, *last = rules + count - 1; r <= last; r++) {
        if (r < last && (r[1].length == r->length ||
                         (!r->was_tuned && r[1].cores == r->cores && r[1].tile == r->tile)))
            continue;
        for (size_t i = 0; i < g->count; i++)
            if (!prove(f, g->unlike[i], r))
                return false;
        autofree char *up_to =
            r == last ? format_text("UINT64_MAX")
                      : format_text("%.0f", floor(sqrt((double)r->length * r[1].length)));
        append_text(&f->rules, "", "    {ge::DT_%s, %s, %d, %" PRId64 ", %" PRId64 "},",
                    ge_dtypes[dtype], up_to, r->cores, r->tile, g->burst);
        if (r->was_tuned)
            append_text(&f->rules, " ", "// tuned at %" PRId64, r->length);
        append_text(&f->rules, "", "\n");
    }
    append_text(&f->ub_use, ", ", "%.3g (%s)",
                (double)f->widest.job.tiling.target->ub_bytes / (double)g->longest_tile,
                tb_dtype_name(dtype));
    return true;
}

static void join_group(dtype_group *g, const tuned *t, const tb_tiling *tiling) {
    for (size_t i = 0; i < g->count; i++)
        if (same_buffers(&g->unlike[i]->footprint, &t->footprint))
            return;
    g->unlike[g->count++] = t;
    g->block = tb_max(g->block, tb_block_elements(&t->footprint, tiling->target));
    g->burst = tb_max(g->burst, tb_burst_elements(&t->footprint, tiling->target));
    g->longest_tile =
        tb_min(g->longest_tile, tb_max_tile(&t->footprint, tiling->target, tiling->buffers));
}

static bool add_dtype(function *f, const tuned *winners, size_t count, tb_dtype dtype) {
    autofree const tuned **unlike = allocate(count, sizeof *unlike);
    autofree rule *rules = allocate(count + 64, sizeof *rules);
    size_t used = 0;
    dtype_group g = {unlike, .longest_tile = INT64_MAX};
    for (const tuned *t = winners; t < winners + count; t++) {
        if (t->workload->dtype != dtype)
            continue;
        join_group(&g, t, &f->widest.job.tiling);
        rules[used++] = (rule){t->footprint.elements, t->counts.cores_used,
                               t->counts.tile_bytes / t->footprint.widest, true};
    }
    if (used && g.longest_tile < g.block)
        return tb_fail(f->error, "the UB holds no tile of %s with %d buffers", tb_dtype_name(dtype),
                       f->widest.job.tiling.buffers);
    return !used || write_rules(f, &g, rules, add_untuned(f, g.unlike[0]->workload, rules, used));
}

/* less_equal gives LessEqualCustom. */
static char *class_of(const tb_op *op) {
    char *name = format_text("_%s_custom", op->name), *to = name;
    bool starts_word = true;
    for (const char *c = name; *c; c++) {
        bool kept = isalnum((unsigned char)*c);
        if (kept)
            *to++ = (char)(starts_word ? toupper((unsigned char)*c) : *c);
        starts_word = !kept;
    }
    *to = '\0';
    return name;
}

/* A target may be named by any path. */
static char *as_comment(const char *text) {
    char *safe = format_text("%s", text);
    for (char *c = safe; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\\?@", *c))
            *c = '_';
    return safe;
}

/* Bit i stands for input i. The template's kernel reads as much of each as it writes. */
static void warn_of_broadcasts(const tuned *winners, size_t count) {
    unsigned all = (1U << winners->workload->op->inputs) - 1, whole = all;
    for (const tuned *t = winners; t < winners + count; t++) {
        tb_call call;
        workload_start_call(t->workload, &call);
        for (int i = 0; i < call.input_count; i++)
            if (tb_elements(&call.inputs[i]) != t->footprint.elements)
                whole &= ~(1U << i);
        call_free(&call);
    }
    if (whole != all)
        warning("some inputs are shorter than the output, and the function refuses such calls; "
                "once your kernel broadcasts them, set TUNED_WHOLE_INPUTS to 0x%x",
                whole);
}

static void print_function(FILE *out, const function *f, const tb_op *op, const char *class_name) {
    const tb_tiling *tiling = &f->widest.job.tiling;
    autofree char *name = as_comment(op->name), *target = as_comment(tiling->target->name),
                  *usual_class = class_of(op), *plans = format_text("%" PRId64, f->plans),
                  *buffers = format_text("%d", tiling->buffers),
                  *ub_bytes = format_text("%" PRId64, f->ub_bytes),
                  *inputs = format_text("0x%x", (1U << op->inputs) - 1);
    const char *const parts[][2] = {
        {"@OP@", name},
        {"@TARGET@", target},
        {"@CLASS@", class_name ? class_name : usual_class},
        {"@CALIBRATION@", tb_calibration_text(tiling->target->timing)},
        {"@PLANS@", plans},
        {"@BUFFERS@", buffers},
        {"@UB_BYTES@", ub_bytes},
        {"@CORE_LENGTH@", core_length_source},
        {"@WHOLE_INPUTS@", inputs},
        {"@UB_USE@", f->ub_use},
        {"@RULES@", f->rules},
    };
    autofree char *text = fill_template(tiling_template, parts, COUNT_OF(parts));
    fputs(text, out);
}

bool emit_ascendc(FILE *out, const axes *a, const tuned *winners, size_t count,
                  const char *class_name, tb_error *error) {
    function f = {.widest = winners->configuration, .error = error};
    tb_tiling *tiling = &f.widest.job.tiling;
    for (size_t i = 0; i < a->configuration_count; i++) {
        tiling->cores = (int)tb_max(tiling->cores, a->configurations[i].job.tiling.cores);
        tiling->buffers = (int)tb_max(tiling->buffers, a->configurations[i].job.tiling.buffers);
    }
    bool proved = true;
    for (int dtype = 0; proved && dtype < TB_DTYPE_COUNT; dtype++)
        proved = add_dtype(&f, winners, count, dtype);
    if (proved) {
        warn_of_broadcasts(winners, count);
        print_function(out, &f, a->workloads->op, class_name);
    }
    free(f.ub_use);
    free(f.rules);
    return proved;
}
