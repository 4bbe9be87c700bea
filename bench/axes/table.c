#include "bench/axes/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "kernels/model/team.h"
#include "tiling/matmul/cube_tiling.h"
#include "tiling/policies.h"
#include "tiling/target.h"

bool find_machine(tb_error *error) {
    return tb_this_machine() ||
           tb_fail(error, "hwloc finds no usable CPU on this machine; check the HWLOC_* variables");
}

const tb_machine *this_machine(void) {
    return tb_this_machine();
}

static bool is_hidden(const axes *a, const tb_op *op) {
    for (int i = 0; i < a->added.count; i++)
        if (!strcasecmp(a->added.each[i]->name, op->name))
            return true;
    return false;
}

static const void *op_at(const axes *a, int index) {
    if (index < a->added.count)
        return a->added.each[index];
    const tb_op *op;
    for (int i = 0; (op = tb_op_at(i)) && (is_hidden(a, op) || index-- > a->added.count);)
        i++;
    return op;
}

static bool refuse_plan(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)request, (void)plan;
    return tb_fail(why_not, "only an Ascend C operator has a tiling function of its own");
}

/* With a project, OWN_POLICY follows the others. */
static const void *policy_at(const axes *a, int index) {
    static const tb_policy own = {OWN_POLICY, "an Ascend C operator's tiling function",
                                  refuse_plan};
    const tb_policy *policy = tb_policy_at(index);
    return !policy && a->added.count && tb_policy_at(index - 1) ? &own : policy;
}

static const void *target_at(const axes *a, int index) {
    (void)a;
    return index ? tb_chip_at(index - 1) : &this_machine()->host;
}

static const void *supported_isa_at(const axes *a, int index) {
    (void)a;
    for (int i = 0; tb_isa_at(i); i++)
        if (tb_isa_at(i)->supported() && index-- == 0)
            return tb_isa_at(i);
    return NULL;
}

static const void *cube_tiling_at(const axes *a, int index) {
    (void)a;
    return index < TB_CUBE_VARIANTS ? &tb_cube_variants[index] : NULL;
}

static bool is_first_of_its_name(const axes *a, int op, const op_version *version) {
    while (op--)
        if (version_named(a->added.each[op], version->name))
            return false;
    return true;
}

static const void *version_at(const axes *a, int index) {
    const op_version *version;
    for (int op = 0; op < a->added.count; op++)
        for (int i = 0; (version = version_of(a->added.each[op], i)); i++)
            if (is_first_of_its_name(a, op, version) && !index--)
                return version;
    return NULL;
}

static bool has_inputs_axis(const workload *w) {
    return !w->op->inputs && !w->shapes.count && !w->dtypes.count;
}

static bool has_dim_axis(const workload *w) {
    return !w->op->inputs || tb_op_dim(w->op) >= 0;
}

#define OWNER_WORKLOAD workload
#define OWNER_CONFIGURATION configuration

const axis_row axis_table[AXIS_COUNT] = {
#define AXIS(id, owner, member, field, type, ...)                                                  \
    {__VA_ARGS__, .offset = offsetof(OWNER_##owner, member),                                       \
     .size = sizeof(((OWNER_##owner *)0)->member)},
#include "bench/axes/axes.def"
#undef AXIS
};

axis_id configuration_axis(int turn) {
    for (int of_machine = 1; of_machine >= 0; of_machine--)
        for (axis_id axis = AXIS_TARGET; axis < AXIS_COUNT; axis++)
            if (axis_table[axis].of_machine == of_machine && !turn--)
                return axis;
    return AXIS_COUNT;
}

bool axis_applies(axis_id axis, const workload *w) {
    return !axis_table[axis].applies || axis_table[axis].applies(w);
}

bool axis_suits(axis_id axis, bool matmul) {
    return axis_table[axis].scope != (matmul ? NOT_FOR_MATMUL : ONLY_FOR_MATMUL);
}

const char *axis_name(axis_id axis) {
    return axis_table[axis].name;
}

const char *axis_word_at(axis_id axis, int index, int64_t *number) {
    if (axis_table[axis].kind == KIND_DTYPE) {
        *number = index;
        return index < TB_DTYPE_COUNT ? tb_dtype_name(index) : NULL;
    }
    *number = axis_table[axis].words[index].number;
    return axis_table[axis].words[index].text;
}

const char *axis_word_for(axis_id axis, int64_t number) {
    const char *word;
    int64_t meaning;
    for (int i = 0; (word = axis_word_at(axis, i, &meaning)); i++)
        if (meaning == number)
            break;
    return word;
}

allowed_text axis_allowed(const axes *a, axis_id axis) {
    const axis_row *row = &axis_table[axis];
    autofree char *list = NULL;
    int64_t number;
    if (row->kind == KIND_NUMBER)
        append_text(&list, ", ", "%" PRId64 " to %" PRId64, row->low, row->high);
    if (row->kind == KIND_BYTES)
        append_text(&list, ", ", "%" PRId64 " to %" PRId64 "G bytes", row->low, row->high >> 30);
    for (int i = 0; axis_word_at(axis, i, &number); i++)
        append_text(&list, ", ", "%s", axis_word_at(axis, i, &number));
    for (int i = 0; row->item_at && row->item_at(a, i); i++)
        append_text(&list, ", ", "%s", item_name(row->item_at(a, i)));
    if (row->also)
        append_text(&list, ", ", "%s", row->also);
    allowed_text allowed;
    snprintf(allowed.text, sizeof allowed.text, "%s", list ? list : "");
    return allowed;
}

void axis_store(axis_id axis, const axis_value *value, void *owner) {
    const axis_row *row = &axis_table[axis];
    int narrow = (int)value->number;
    const void *source = row->kind == KIND_ITEM || row->kind == KIND_SETTINGS
                             ? (const void *)&value->item
                         : row->kind == KIND_SHAPE    ? (const void *)&value->shape
                         : row->kind == KIND_SIDES    ? (const void *)value->shape.sizes
                         : row->size == sizeof narrow ? (const void *)&narrow
                         : row->kind == KIND_DTYPE    ? (const void *)&value->dtypes
                                                      : &value->number;
    memcpy((char *)owner + row->offset, source, row->size);
    if (axis == AXIS_SHAPE)
        ((workload *)owner)->shapes = value->shapes;
    if (axis == AXIS_DTYPE)
        ((workload *)owner)->dtypes = value->dtypes.count > 1 ? value->dtypes : (dtype_list){0};
}

int64_t axis_number(axis_id axis, const void *owner) {
    const void *member = (const char *)owner + axis_table[axis].offset;
    return axis_table[axis].size == sizeof(int) ? *(const int *)member : *(const int64_t *)member;
}

const char *axis_word_of(axis_id axis, const void *owner) {
    const axis_row *row = &axis_table[axis];
    if (row->kind == KIND_ITEM || row->kind == KIND_SETTINGS) {
        const void *item;
        memcpy(&item, (const char *)owner + row->offset, sizeof item);
        return !item ? "" : row->kind == KIND_ITEM ? item_name(item) : item;
    }
    return row->size <= sizeof(int64_t) ? axis_word_for(axis, axis_number(axis, owner)) : NULL;
}

/* "4K" for 4096. */
static void print_size(FILE *out, int64_t size) {
    int power = 0;
    for (; power < 3 && size >= 1024 && size % 1024 == 0; power++)
        size /= 1024;
    fprintf(out, "%" PRId64 "%s", size, (const char *[]){"", "K", "M", "G"}[power]);
}

static void print_shapes(FILE *out, shape_list list) {
    for (const extents *shape = list.each; shape < list.each + list.count; shape++) {
        fputs(shape > list.each ? "+" : "", out);
        if (shape->rank <= 1)
            print_size(out, shape->rank ? shape->sizes[0] : 1);
        for (int d = 0; shape->rank > 1 && d < shape->rank; d++)
            fprintf(out, "%s%" PRId64, d ? "x" : "", shape->sizes[d]);
    }
}

static void print_sides(FILE *out, const axis_row *row, const void *owner) {
    int64_t sides[3];
    memcpy(sides, (const char *)owner + row->offset, sizeof sides);
    for (int i = 0; sides[0] && i < row->sides; i++)
        fprintf(out, "%s%" PRId64, i ? "x" : "", sides[i]);
    fputs(sides[0] ? "" : "auto", out);
}

static void print_dtypes(FILE *out, dtype_list list) {
    for (int i = 0; i < list.count; i++)
        fprintf(out, "%s%s", i ? "+" : "", tb_dtype_name(list.each[i]));
}

char *axis_text(axis_id axis, const workload *w, const configuration *c) {
    axis_kind kind = axis_table[axis].kind;
    const void *owner = axis < AXIS_TARGET ? (const void *)w : c;
    if (kind == KIND_ATTR)
        return workload_attrs(w);
    char *text = NULL;
    size_t length;
    FILE *out = or_die(open_memstream(&text, &length));
    if (kind == KIND_SHAPE)
        print_shapes(out, w->shapes.count ? w->shapes : (shape_list){1, &w->shape});
    else if (axis == AXIS_OUT_DTYPE || (axis == AXIS_DTYPE && w->dtypes.count))
        print_dtypes(out, axis == AXIS_DTYPE ? w->dtypes : w->out_dtypes);
    else if (kind == KIND_SIDES)
        print_sides(out, &axis_table[axis], owner);
    else if (axis_word_of(axis, owner))
        fputs(axis_word_of(axis, owner), out);
    else if (kind == KIND_BYTES)
        print_size(out, axis_number(axis, owner));
    else if (kind == KIND_NUMBER)
        fprintf(out, "%" PRId64, axis_number(axis, owner));
    fclose(out);
    return or_die(text);
}
