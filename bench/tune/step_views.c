#include "bench/tune/step_views.h"

#include <inttypes.h>
#include <math.h>

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"

static const char *const kind_names[KERNEL_KINDS] = {"vector", "cube", "communication", "other"};

static double percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}

static json_t *shapes_to_json(tensor_list list) {
    json_t *shapes = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(shapes, sizes_to_json(list.items[i].sizes, list.items[i].rank));
    return shapes;
}

static json_t *dtypes_to_json(tensor_list list) {
    json_t *dtypes = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(dtypes, text_to_json(list.items[i].dtype));
    return dtypes;
}

json_t *operands_to_json(const kernel_group *g) {
    return json_pack("{so so so so}", "shapes", shapes_to_json(g->inputs), "dtypes",
                     dtypes_to_json(g->inputs), "out_shapes", shapes_to_json(g->outputs),
                     "out_dtypes", dtypes_to_json(g->outputs));
}

/* Kinds and types. */

static char *share_cells(const analysis *a, const time_share *s) {
    char *cells = s->type ? without_controls(format_text("%.200s", s->type)) : NULL;
    append_text(&cells, "\t", "%s\t%" PRId64 "\t%s\t%.0f%%", kind_names[s->kind], s->calls,
                show_us(s->total_us).text, percent(s->total_us, a->step.total_us));
    return cells;
}

static json_t *share_record(const time_share *s) {
    return json_pack("{so* ss sI sf}", "type", s->type ? text_to_json(s->type) : NULL, "kind",
                     kind_names[s->kind], "calls", (json_int_t)s->calls, "total_us", s->total_us);
}

static size_t kind_rows(const analysis *a) {
    (void)a;
    return KERNEL_KINDS;
}

static char *kind_cells(const analysis *a, size_t row) {
    return share_cells(a, &a->step.kinds[row]);
}

static json_t *kind_record(const analysis *a, size_t row) {
    return share_record(&a->step.kinds[row]);
}

static size_t type_rows(const analysis *a) {
    return a->step.type_count;
}

static char *type_cells(const analysis *a, size_t row) {
    return share_cells(a, &a->step.types[row]);
}

static json_t *type_record(const analysis *a, size_t row) {
    return share_record(&a->step.types[row]);
}

/* Matmuls. */

static size_t matmul_rows(const analysis *a) {
    return a->step.matmul_count;
}

static const char *roof_name(const profiled_matmul *m) {
    return m->cube_us >= m->memory_us ? "cube" : "memory";
}

static char *matmul_cells(const analysis *a, size_t row) {
    const profiled_matmul *m = &a->step.matmuls[row];
    const kernel_group *g = m->group;
    autofree char *shapes = listed_shapes(g->inputs), *dtypes = listed_dtypes(g->inputs);
    autofree char *out_dtypes = listed_dtypes(g->outputs);
    char *cells = format_text("%.0fx%.0fx%.0f\t%.200s\t%.200s to %.200s", g->m, g->n, g->k, shapes,
                              without_controls(dtypes), without_controls(out_dtypes));
    double share = percent(fmax(m->cube_us, m->memory_us), g->median_us);
    append_text(&cells, "\t", "%" PRId64 "\t%s\t%s\t%.3g\t%.0f%%\t%s\t", g->calls,
                show_us(g->total_us).text, show_us(g->median_us).text,
                g->flops / g->median_us / 1e6, share, roof_name(m));
    if (!m->rival && share > 100 && m->memory_us > m->cube_us)
        append_text(&cells, "", "past the memory's roof: some bytes stay in the L2");
    if (m->rival) {
        autofree char *rival = listed_shapes(m->rival->inputs);
        append_text(&cells, "", "%.2f times as long as %.200s; matching that would save %s",
                    g->median_us / m->rival->median_us, rival, show_us(m->gain_us).text);
    }
    return cells;
}

static json_t *matmul_record(const analysis *a, size_t row) {
    const profiled_matmul *m = &a->step.matmuls[row];
    const kernel_group *g = m->group;
    double limit_us = fmax(m->cube_us, m->memory_us);
    /* clang-format off */
    json_t *record = json_pack("{so sI sf sf sf sf sf sf ss so? sf}",
        "type", text_to_json(g->type),
        "calls", (json_int_t)g->calls,
        "total_us", g->total_us,
        "median_us", g->median_us,
        "flops", g->flops,
        "gflops", g->flops / g->median_us / 1000,
        "limit_us", limit_us,
        "limit_share", limit_us / g->median_us,
        "roof", roof_name(m),
        "faster_shapes", m->rival ? shapes_to_json(m->rival->inputs) : NULL,
        "gain_us", m->gain_us);
    /* clang-format on */
    add_members(record, operands_to_json(g));
    return record;
}

/* Chains. */

static size_t chain_rows(const analysis *a) {
    return a->chains.count;
}

static char *chain_cells(const analysis *a, size_t row) {
    const chain *c = &a->chains.items[row];
    char *cells = NULL;
    for (int i = 0; i < c->length; i++)
        append_text(&cells, " > ", "%.40s", c->groups[i]->type);
    autofree char *shape =
        listed_shapes((tensor_list){c->groups[0]->inputs.items, c->groups[0]->inputs.count > 0});
    without_controls(cells);
    append_text(&cells, "\t", "%.200s\t%" PRId64 "\t%s\t%.0f%%\t%s to %s\t%s", shape, c->calls,
                show_us(c->total_us).text, percent(c->total_us, a->profile.total_us),
                show_bytes(c->bytes).text, show_bytes(c->kept_bytes).text,
                show_us(c->gain_us).text);
    return cells;
}

static json_t *chain_record(const analysis *a, size_t row) {
    const chain *c = &a->chains.items[row];
    json_t *types = json_array();
    for (int i = 0; i < c->length; i++)
        json_array_append_new(types, text_to_json(c->groups[i]->type));
    return json_pack("{so so sI sf sf sI sI}", "types", types, "shapes",
                     shapes_to_json(c->groups[0]->inputs), "calls", (json_int_t)c->calls,
                     "total_us", c->total_us, "gain_us", c->gain_us, "bytes", (json_int_t)c->bytes,
                     "fused_bytes", (json_int_t)c->kept_bytes);
}

const step_view step_views[STEP_VIEWS] = {
    {"kind", "Time by kind",
     "These are sums of measured durations; communication may overlap the other kinds.",
     "kind\tcalls\ttotal\tshare", "lrrr", KERNEL_KINDS, kind_rows, kind_cells, kind_record},
    {"type", "Time by type", NULL, "type\tkind\tcalls\ttotal\tshare", "llrrr", 10, type_rows,
     type_cells, type_record},
    {"matmul", "Matmuls against their roofline",
     "The roofline is the Cube's peak or the memory's, whichever takes longer. MxNxK is of one "
     "matrix in a batch, with any padding to fractals.",
     "MxNxK\tshapes\tdtypes\tcalls\ttotal\tmedian\tTFLOP/s\tof roofline\troof\tremark",
     "lllrrrrrll", 12, matmul_rows, matmul_cells, matmul_record},
    {"chain", "Chains to fuse",
     "A chain is guessed from the order and the shapes. Its gain is an estimate, which assumes "
     "that "
     "no later kernel needs the results in between.",
     "kernels\tfirst input\tcalls\ttotal\tof vector time\tbytes, once fused\tgain", "llrrrrr", 5,
     chain_rows, chain_cells, chain_record},
};

table step_table(const step_view *view, const analysis *a, size_t most) {
    table t = {.align = view->align};
    table_row(&t, "%s", view->heading);
    for (size_t row = 0; row < view->rows(a) && row < most; row++) {
        autofree char *cells = view->cells(a, row);
        table_row(&t, "%s", cells);
    }
    return t;
}
