/* From the axes' values to every combination of them. */
#include <omp.h>
#include <search.h>
#include <stdlib.h>
#include <strings.h>

#include "bench/axes/own_kernel.h"
#include "bench/axes/table.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

int usual_threads(int cores) {
    return tb_min(cores, tb_min(this_machine()->host.cores, omp_get_thread_limit()));
}

static bool sets_attribute(const axis_value *value, const tb_op *op, int attr) {
    return op->attrs[attr].name && attr != tb_op_dim(op) &&
           !strcasecmp(value->item, op->attrs[attr].name);
}

static const char *own_attribute(const tb_op *op, int attr) {
    return own_kernel_of(op) ? own_kernel_of(op)->attribute_name(op, attr) : NULL;
}

static void require_number(const axis_value *value, const tb_op *op) {
    char *end;
    if (strtod(value->text, &end), *end || end == value->text)
        die("--attr %s of %s is a number, not '%s'", (const char *)value->item, op->name,
            value->text);
}

static void check_attribute(const axes *a, const axis_value *value) {
    char *known = NULL;
    bool found = false;
    for (int i = 0; i < a->lists[AXIS_OP].count; i++) {
        const tb_op *op = a->lists[AXIS_OP].values[i].item;
        for (int attr = 0; attr < TB_MAX_ATTRS && op->attrs[attr].name; attr++) {
            found |= sets_attribute(value, op, attr);
            if (sets_attribute(value, op, attr))
                require_number(value, op);
            if (attr != tb_op_dim(op))
                append_text(&known, ", ", "%s (%s)", op->attrs[attr].name, op->name);
        }
        for (int attr = 0; own_attribute(op, attr); attr++) {
            found |= !strcasecmp(value->item, own_attribute(op, attr));
            append_text(&known, ", ", "%s (%s)", own_attribute(op, attr), op->name);
        }
    }
    if (!found)
        die("--attr '%s' belongs to none of the chosen operators; they take %s",
            (const char *)value->item, known ? known : "none");
    free(known);
}

static void append_workload(axes *a, const workload *w) {
    if (a->workload_count == MAX_WORKLOADS)
        die("the axes make more than %d workloads; give them fewer values", MAX_WORKLOADS);
    a->workloads = grow(a->workloads, a->workload_count, sizeof *w);
    a->workloads[a->workload_count++] = *w;
}

typedef struct {
    const char *flags;
    size_t index;
} known_workload;

static int by_flags(const void *a, const void *b) {
    return strcmp(((const known_workload *)a)->flags, ((const known_workload *)b)->flags);
}

size_t axes_add_workload(axes *a, workload w) {
    workload_simplify(&w);
    char *flags = axes_flags(&w, NULL);
    known_workload *added = pool_allocate(&a->storage, 1, sizeof *added);
    *added = (known_workload){pool_text(&a->storage, flags), a->workload_count};
    free(flags);
    const known_workload *found = *(known_workload **)or_die(tsearch(added, &a->known, by_flags));
    if (found == added) {
        w.shapes.each = pool_copy(&a->storage, w.shapes.each, w.shapes.count, sizeof(extents));
        w.dtypes.each = pool_copy(&a->storage, w.dtypes.each, w.dtypes.count, sizeof(tb_dtype));
        w.out_dtypes.each =
            pool_copy(&a->storage, w.out_dtypes.each, w.out_dtypes.count, sizeof(tb_dtype));
        w.own_attrs = w.own_attrs ? pool_text(&a->storage, w.own_attrs) : NULL;
        append_workload(a, &w);
    }
    return found->index;
}

static void expand_attributes(axes *a, workload w, int attr) {
    if (attr == TB_MAX_ATTRS) {
        append_workload(a, &w);
        return;
    }
    const axis_list *list = &a->lists[AXIS_ATTR];
    size_t before = a->workload_count;
    for (int i = 0; i < list->count; i++) {
        if (sets_attribute(&list->values[i], w.op, attr)) {
            w.attrs[attr] = tb_number(list->values[i].real);
            expand_attributes(a, w, attr + 1);
        }
    }
    if (a->workload_count == before)
        expand_attributes(a, w, attr + 1);
}

static void expand_own_attributes(axes *a, workload w, int attr) {
    const char *name = own_attribute(w.op, attr), *so_far = w.own_attrs;
    if (!name) {
        expand_attributes(a, w, 0);
        return;
    }
    const axis_list *list = &a->lists[AXIS_ATTR];
    for (const axis_value *v = list->values; v < list->values + list->count; v++) {
        if (!strcasecmp(v->item, name)) {
            char *text =
                format_text("%s%s%s=%s", so_far ? so_far : "", so_far ? "," : "", name, v->text);
            w.own_attrs = pool_text(&a->storage, text);
            free(text);
            expand_own_attributes(a, w, attr + 1);
        }
    }
    if (w.own_attrs == so_far)
        expand_own_attributes(a, w, attr + 1);
}

static void expand_workloads(axes *a, workload w, axis_id axis) {
    while (axis != AXIS_ATTR && !(a->lists[axis].count && axis_applies(axis, &w)))
        axis++;
    if (axis == AXIS_ATTR) {
        workload_simplify(&w);
        expand_own_attributes(a, w, 0);
        return;
    }
    for (int i = 0; i < a->lists[axis].count; i++) {
        axis_store(axis, &a->lists[axis].values[i], &w);
        if (axis == AXIS_OP)
            w = workload_of(w.op, w.dtype, w.shape);
        expand_workloads(a, w, axis + 1);
    }
}

/* What `all` and `auto` come to, given the earlier axes. */
static int64_t resolve(axis_id axis, const axis_value *value, const configuration *c) {
    if (value->capped)
        return tb_min(value->number, c->job.tiling.target->cores);
    if (axis == AXIS_THREADS && !value->number)
        return usual_threads(c->job.tiling.cores);
    if (axis == AXIS_UB && value->number == c->job.tiling.target->ub_bytes)
        return 0;
    return value->number;
}

static bool repeats_earlier(const axis_list *list, axis_id axis, int index,
                            const configuration *c) {
    if (axis != AXIS_UB && axis != AXIS_CORES && axis != AXIS_THREADS)
        return false;
    int64_t number = resolve(axis, &list->values[index], c);
    for (int i = 0; i < index; i++)
        if (resolve(axis, &list->values[i], c) == number)
            return true;
    return false;
}

static const tb_target *with_ub(axes *a, const tb_target *target, int64_t ub) {
    tb_target *copy = pool_copy(&a->storage, target, 1, sizeof *copy);
    copy->ub_bytes = ub;
    return copy;
}

static void expand_configurations(axes *a, const configuration *so_far, int turn) {
    axis_id axis = configuration_axis(turn);
    if (axis == AXIS_COUNT) {
        if (a->configuration_count == MAX_CONFIGURATIONS)
            die("the axes make more than %d configurations of a workload; give them fewer values",
                MAX_CONFIGURATIONS);
        a->configurations = grow(a->configurations, a->configuration_count, sizeof *so_far);
        a->configurations[a->configuration_count++] = *so_far;
        return;
    }
    const axis_list *list = &a->lists[axis];
    if (!list->count)
        expand_configurations(a, so_far, turn + 1);
    for (int i = 0; i < list->count; i++) {
        if (repeats_earlier(list, axis, i, so_far))
            continue;
        configuration c = *so_far;
        axis_value value = list->values[i];
        value.number = resolve(axis, &value, so_far);
        axis_store(axis, &value, &c);
        if (axis == AXIS_UB && c.ub)
            c.job.tiling.target = with_ub(a, c.job.tiling.target, c.ub);
        c.job.cold = c.cache == CACHE_COLD;
        expand_configurations(a, &c, turn + 1);
    }
}

void (*axes_adjust)(axes *a);

void axes_expand(axes *a) {
    if (axes_adjust)
        axes_adjust(a);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const char *text = a->given[axis]      ? a->given[axis]
                           : a->defaults[axis] ? a->defaults[axis]
                                               : axis_table[axis].usual;
        tb_error error;
        if (text && !axis_parse(a, axis, text, &error))
            die("%s", error.message);
    }
    for (int i = 0; i < a->lists[AXIS_ATTR].count; i++)
        check_attribute(a, &a->lists[AXIS_ATTR].values[i]);
    require_constants(a);
    expand_configurations(a, &(configuration){0}, 0);
    if (!a->source)
        expand_workloads(a, (workload){0}, AXIS_OP);
}

static void keep_item(void *item) {
    (void)item; /* the pool has it */
}

void axes_free(axes *a) {
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        free(a->given[axis]);
        free(a->lists[axis].values);
    }
    tdestroy(a->known, keep_item);
    pool_free(&a->storage);
    free(a->workloads);
    free(a->configurations);
    *a = (axes){0};
}
