#include "bench/axes/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "kernels/model/team.h"
#include "tiling/policies.h"
#include "tiling/target.h"

const tb_machine *this_machine(void) {
    const tb_machine *machine = tb_this_machine();
    if (!machine)
        die("hwloc finds no usable CPU on this machine; check the HWLOC_* variables");
    return machine;
}

static const void *op_at(int index) {
    return tb_op_at(index);
}

static const void *policy_at(int index) {
    return tb_policy_at(index);
}

static const void *target_at(int index) {
    return index ? tb_chip_at(index - 1) : &this_machine()->host;
}

static const void *supported_isa_at(int index) {
    for (int i = 0; tb_isa_at(i); i++)
        if (tb_isa_at(i)->supported() && index-- == 0)
            return tb_isa_at(i);
    return NULL;
}

#define IN(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)

/* clang-format off */
const axis_row axis_table[AXIS_COUNT] = {
    [AXIS_OP] = {"op", "Operators", "add", KIND_ITEM, IN(workload, op),
        .always_shown = true, .item_at = op_at},
    [AXIS_DTYPE] = {"dtype", "Element types", "f32", KIND_WORD, IN(workload, dtype),
        .always_shown = true},
    [AXIS_SHAPE] = {"shape", "Each input's shape", "1M", KIND_SHAPE, IN(workload, shape),
        .always_shown = true, .low = 1, .high = TB_MAX_ELEMENTS},
    [AXIS_LAYOUT] = {"layout", "The last input's layout", "contiguous", KIND_WORD,
        IN(workload, layout),
        .words = {{"contiguous", LAYOUT_CONTIGUOUS}, {"transposed", LAYOUT_TRANSPOSED},
                  {"strided", LAYOUT_STRIDED}, {"broadcast", LAYOUT_BROADCAST}}},
    [AXIS_INPUTS] = {"inputs", "Inputs of an operator that takes any number", "2", KIND_NUMBER,
        IN(workload, inputs), .low = 1, .high = MAX_INPUTS},
    [AXIS_DIM] = {"dim", "The dimension along which it joins them", "0", KIND_NUMBER,
        IN(workload, dim), .low = -TB_MAX_RANK - 1, .high = TB_MAX_RANK},
    [AXIS_ATTR] = {"attr", "Operators' attributes", NULL, KIND_ATTR, IN(workload, attrs)},

    [AXIS_TARGET] = {"target", "The machine being modelled", "host", KIND_ITEM,
        IN(configuration, job.tiling.target), .item_at = target_at},
    [AXIS_UB] = {"ub", "A core's Unified Buffer, in place of the target's", "auto", KIND_BYTES,
        IN(configuration, ub), .words = {{"auto", 0}}, .low = 32, .high = 1 << 30},
    [AXIS_CORES] = {"cores", "Model cores", "all", KIND_NUMBER,
        IN(configuration, job.tiling.cores), .always_shown = true, .low = 1, .high = TB_MAX_CORES},
    [AXIS_THREADS] = {"threads", "Host threads", "auto", KIND_NUMBER,
        IN(configuration, job.threads), .words = {{"auto", 0}}, .low = 1, .high = TB_MAX_THREADS},
    [AXIS_POLICY] = {"policy", "Tiling policies", "auto", KIND_ITEM,
        IN(configuration, job.tiling.policy), .always_shown = true, .item_at = policy_at},
    [AXIS_TILE] = {"tile", "A tile of the widest operand", "auto", KIND_BYTES,
        IN(configuration, job.tiling.tile_bytes), .always_shown = true,
        .words = {{"auto", TB_TILE_AUTO}, {"max", TB_TILE_MAX}}, .low = 1, .high = 1 << 30},
    [AXIS_BUFFERS] = {"buffers", "Buffers per queue", "2", KIND_NUMBER,
        IN(configuration, job.tiling.buffers), .low = 1, .high = 2},
    [AXIS_PATH] = {"path", "Through the UB, or straight on memory", "staged", KIND_WORD,
        IN(configuration, job.tiling.path),
        .words = {{"staged", TB_PATH_STAGED}, {"direct", TB_PATH_DIRECT}}},
    [AXIS_STORE] = {"store", "The kind of stores", "auto", KIND_WORD, IN(configuration, job.store),
        .words = {{"auto", TB_STORE_AUTO}, {"cached", TB_STORE_CACHED},
                  {"streaming", TB_STORE_STREAMING}}},
    [AXIS_CACHE] = {"cache", "The caches' state at each call", "warm", KIND_WORD,
        IN(configuration, cache), .words = {{"warm", CACHE_WARM}, {"cold", CACHE_COLD}}},
    [AXIS_PIN] = {"pin", "The threads' placement", "compact", KIND_WORD, IN(configuration, pin),
        .words = {{"compact", TB_PIN_COMPACT}, {"scatter", TB_PIN_SCATTER}, {"none", TB_PIN_NONE}}},
    [AXIS_ISA] = {"isa", "Instruction sets of this CPU", "auto", KIND_ITEM,
        IN(configuration, job.isa), .item_at = supported_isa_at},
};
/* clang-format on */

const char *axis_name(axis_id axis) {
    return axis_table[axis].name;
}

const char *axis_word_at(axis_id axis, int index, int64_t *number) {
    if (axis == AXIS_DTYPE) {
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

allowed_text axis_allowed(axis_id axis) {
    static const char *const extras[AXIS_COUNT] = {
        [AXIS_SHAPE] = "sizes such as 8x2048 or 64M, in up to 8 dimensions, of 1 to 2^48 elements",
        [AXIS_ATTR] = "NAME=NUMBER",
        [AXIS_TARGET] = "FILE.ini",
        [AXIS_CORES] = "all",
        [AXIS_ISA] = "auto",
    };
    const axis_row *row = &axis_table[axis];
    char *list = NULL;
    int64_t number;
    if (row->kind == KIND_NUMBER)
        append_text(&list, ", ", "%" PRId64 " to %" PRId64, row->low, row->high);
    if (row->kind == KIND_BYTES)
        append_text(&list, ", ", "%" PRId64 " to %" PRId64 "G bytes", row->low, row->high >> 30);
    for (int i = 0; axis_word_at(axis, i, &number); i++)
        append_text(&list, ", ", "%s", axis_word_at(axis, i, &number));
    for (int i = 0; row->item_at && row->item_at(i); i++)
        append_text(&list, ", ", "%s", item_name(row->item_at(i)));
    if (extras[axis])
        append_text(&list, ", ", "%s", extras[axis]);
    allowed_text allowed;
    snprintf(allowed.text, sizeof allowed.text, "%s", list ? list : "");
    free(list);
    return allowed;
}

void axis_store(axis_id axis, const axis_value *value, void *owner) {
    const axis_row *row = &axis_table[axis];
    int narrow = (int)value->number;
    const void *source = row->kind == KIND_ITEM       ? (const void *)&value->item
                         : row->kind == KIND_SHAPE    ? (const void *)&value->shape
                         : row->size == sizeof narrow ? (const void *)&narrow
                                                      : &value->number;
    memcpy((char *)owner + row->offset, source, row->size);
}

/* "4K" for 4096. */
static char *append_size(char *text, int64_t size) {
    int power = 0;
    for (; power < 3 && size >= 1024 && size % 1024 == 0; power++)
        size /= 1024;
    append_text(&text, "x", "%" PRId64 "%s", size, (const char *[]){"", "K", "M", "G"}[power]);
    return text;
}

static char *shape_text(const extents *shape) {
    if (shape->rank == 1)
        return append_size(NULL, shape->sizes[0]);
    char *text = format_text("%s", "");
    for (int d = 0; d < shape->rank; d++)
        append_text(&text, "x", "%" PRId64, shape->sizes[d]);
    return text;
}

char *axis_text(axis_id axis, const workload *w, const configuration *c) {
    const axis_row *row = &axis_table[axis];
    const void *member = (axis < AXIS_TARGET ? (const char *)w : (const char *)c) + row->offset;
    if (row->kind == KIND_ATTR)
        return workload_attrs(w);
    if (row->kind == KIND_SHAPE)
        return shape_text(member);
    if (row->kind == KIND_ITEM) {
        const void *item;
        memcpy(&item, member, sizeof item);
        return format_text("%s", item_name(item));
    }
    int64_t number = row->size == sizeof(int) ? *(const int *)member : *(const int64_t *)member;
    if (axis_word_for(axis, number))
        return format_text("%s", axis_word_for(axis, number));
    return row->kind == KIND_BYTES ? append_size(NULL, number) : format_text("%" PRId64, number);
}
