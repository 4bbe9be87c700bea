#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/trial/plan_file.h"

/* More than a sweep can run, since another program's plan may hold any number. */
enum { MAX_BUFFERS = 64 };

bool plan_follows(FILE *in) {
    int c;
    while ((c = getc(in)) != EOF && (isspace(c) || c == 0xef || c == 0xbb || c == 0xbf))
        continue;
    return ungetc(c, in) != EOF;
}

static bool refuse(const char *name, const json_t *value, const char *wanted, tb_error *error) {
    if (!value)
        return tb_fail(error, "%s is missing; it must be %s", name, wanted);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII);
    tb_fail(error, "%s is %.60s; it must be %s", name, text, wanted);
    free(text);
    return false;
}

/* Some programs write every number as a real. */
static bool is_whole(const json_t *value, int64_t *number) {
    double real = json_real_value(value);
    bool whole_real = json_is_real(value) && real == trunc(real) && fabs(real) <= 0x1p53;
    *number = whole_real ? (int64_t)real : json_integer_value(value);
    return whole_real || json_is_integer(value);
}

/* Leaves *number alone if the key is not there. */
static bool read_number(const json_t *record, const char *key, int64_t low, int64_t high,
                        int64_t *number, tb_error *error) {
    const json_t *value = json_object_get(record, key);
    if (!value || (is_whole(value, number) && *number >= low && *number <= high))
        return true;
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, low, high);
    return refuse(key, value, wanted, error);
}

/* One value of the axis, as its flag would take it. Without a fallback, the key is required. */
static const axis_value *read_name(const json_t *record, axis_id axis, const char *fallback,
                                   axes *owner, tb_error *error) {
    const json_t *value = json_object_get(record, axis_name(axis));
    const char *text = value ? json_string_value(value) : fallback;
    if (text && !axis_parse(owner, axis, text, error)) {
        if (!strncmp(error->message, "--", 2)) /* it is a key here, and no flag */
            memmove(error->message, error->message + 2, strlen(error->message) - 1);
        return NULL;
    }
    if (owner->lists[axis].count == 1)
        return owner->lists[axis].values;
    refuse(axis_name(axis), value, "one name", error);
    return NULL;
}

static bool read_shape(const json_t *sizes, extents *shape, tb_error *error) {
    *shape = (extents){.rank = (int)tb_min((int64_t)json_array_size(sizes), TB_MAX_RANK + 1)};
    bool ok = shape->rank >= 1 && shape->rank <= TB_MAX_RANK;
    for (int d = 0; ok && d < shape->rank; d++)
        ok = is_whole(json_array_get(sizes, d), &shape->sizes[d]) && shape->sizes[d] >= 1;
    return (ok && tb_count_elements(shape->sizes, shape->rank) > 0) ||
           refuse("shape", sizes, "a list of 1 to 8 sizes, with 1 to 2^48 elements in all", error);
}

static bool read_attributes(const json_t *text, axes *owner, workload *w, tb_error *error) {
    if (!text)
        return true;
    bool ok = json_is_string(text) && axis_parse(owner, AXIS_ATTR, json_string_value(text), error);
    const axis_list *list = &owner->lists[AXIS_ATTR];
    for (int i = 0; ok && i < list->count; i++) {
        int attr = tb_op_attr(w->op, list->values[i].item);
        if ((ok = attr >= 0))
            w->attrs[attr] = list->values[i].real;
    }
    return ok || refuse("attrs", text, "NAME=NUMBER,... with attributes of the operator", error);
}

static bool read_workload(const json_t *record, axes *owner, workload *w, tb_error *error) {
    const axis_value *op = read_name(record, AXIS_OP, NULL, owner, error);
    const axis_value *dtype = op ? read_name(record, AXIS_DTYPE, NULL, owner, error) : NULL;
    const axis_value *layout =
        dtype ? read_name(record, AXIS_LAYOUT, "contiguous", owner, error) : NULL;
    extents shape;
    if (!layout || !read_shape(json_object_get(record, "shape"), &shape, error))
        return false;
    *w = workload_of(op->item, dtype->number, shape);
    w->layout = layout->number;
    int64_t inputs = w->inputs, dim = 0;
    if (!w->op->inputs && !(read_number(record, "inputs", 1, MAX_INPUTS, &inputs, error) &&
                            read_number(record, "dim", -TB_MAX_RANK - 1, TB_MAX_RANK, &dim, error)))
        return false;
    w->inputs = (int)inputs;
    w->dim = (int)dim;
    return read_attributes(json_object_get(record, "attrs"), owner, w, error);
}

static bool read_configuration(const json_t *record, axes *owner, configuration *c,
                               tb_error *error) {
    *c = (configuration){0};
    const axis_value *named = read_name(record, AXIS_TARGET, "host", owner, error);
    int64_t buffers = 2;
    if (!named || !read_number(record, "buffers", 1, MAX_BUFFERS, &buffers, error) ||
        !read_number(record, "ub", axis_table[AXIS_UB].low, axis_table[AXIS_UB].high, &c->ub,
                     error))
        return false;
    tb_target *target = axes_own(owner, allocate(1, sizeof *target));
    *target = *(const tb_target *)named->item;
    if (c->ub)
        target->ub_bytes = c->ub;
    c->job.tiling = (tb_tiling){.target = target, .buffers = (int)buffers};
    return true;
}

/* Any whole numbers will do: judging them is the checker's job. */
static bool read_share(const json_t *object, int core, tb_share *share, tb_error *error) {
    static const char *const keys[] = {"start", "length", "tile", "step"};
    int64_t numbers[COUNT_OF(keys)] = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(object, keys[i]);
        if (value ? is_whole(value, &numbers[i]) : !strcmp(keys[i], "step"))
            continue;
        char name[40];
        snprintf(name, sizeof name, "cores[%d].%s", core, keys[i]);
        return refuse(name, value, "a whole number of elements", error);
    }
    *share = (tb_share){numbers[0], numbers[1], numbers[2], numbers[3] ? numbers[3] : numbers[2]};
    if (!share->length) /* an idle core stays, so that the others keep their numbers */
        *share = (tb_share){.tile = 1, .step = 1};
    return true;
}

static bool read_plan(const json_t *record, trial *t, tb_error *error) {
    const json_t *cores = json_object_get(record, "cores");
    const char *status = json_string_value(json_object_get(record, "status"));
    t->plan = (tb_plan){.shares = t->shares};
    t->fault_count = 0;
    if (!cores && status && !strcmp(status, "infeasible")) {
        const char *reason = json_string_value(json_object_get(record, "reason"));
        tb_fail(&t->why_not, "%s", reason ? reason : "the file gives no reason");
        t->verdict = TRIAL_INFEASIBLE;
        return true;
    }
    if (!workload_footprint(&t->workload, &t->footprint, error))
        return false;
    if (!json_is_array(cores) || json_array_size(cores) > TB_MAX_CORES)
        return refuse("cores", cores, "a list of at most 1024 shares", error);
    t->plan.cores = t->configuration.job.tiling.cores = (int)json_array_size(cores);
    t->plan.dynamic = json_is_true(json_object_get(record, "dynamic"));
    for (int core = 0; core < t->plan.cores; core++)
        if (!read_share(json_array_get(cores, core), core, &t->shares[core], error))
            return false;
    trial_check(t, &t->footprint, &t->configuration.job.tiling);
    return true;
}

bool plan_read(FILE *in, axes *owner, trial *t, tb_error *error) {
    json_error_t syntax;
    json_t *record = json_loadf(in, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &syntax);
    if (!record)
        return tb_fail(error, "not JSON in UTF-8, at its line %d: %s", syntax.line, syntax.text);
    bool ok = (json_is_object(record) || refuse("the plan", record, "an object", error)) &&
              read_workload(record, owner, &t->workload, error) &&
              read_configuration(record, owner, &t->configuration, error) &&
              read_plan(record, t, error);
    json_decref(record);
    return ok;
}
