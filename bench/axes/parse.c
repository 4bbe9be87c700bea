/* From the text of a flag to an axis's values. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/axes/table.h"
#include "bench/base/files.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "tiling/target.h"

typedef struct {
    axes *axes;
    axis_id axis;
    const char *text;      /* the value in hand */
    const char *attribute; /* the last one named, which a bare number continues */
    int numbers;           /* so far, with their repeats */
    tb_error *error;
} parser;

static bool refuse(const parser *p, const char *cause) {
    return tb_fail(p->error, "--%s '%.80s' %s; allowed: %s", axis_name(p->axis), p->text, cause,
                   axis_allowed(p->axes, p->axis).text);
}

static const char *skip_spaces(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Steps over the word and the spaces after it, if it comes next. */
static bool take(const char **at, const char *word) {
    if (strncasecmp(*at, word, strlen(word)) != 0)
        return false;
    *at = skip_spaces(*at + strlen(word));
    return true;
}

/* Reads "12", "4K" or, for bytes, "4 KiB". What overflows comes out as the nearest int64_t. */
static bool take_number(const char **at, bool bytes, int64_t *number) {
    static const char *const prefixes[] = {"K", "M", "G", "T"};
    char *end;
    *number = strtoll(*at, &end, 10);
    if (end == *at)
        return false;
    *at = skip_spaces(end);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!take(at, prefixes[i]))
            continue;
        int64_t plain = *number;
        if (__builtin_mul_overflow(plain, INT64_C(1024) << 10 * i, number))
            *number = plain < 0 ? INT64_MIN : INT64_MAX;
        if (bytes && take(at, "iB"))
            return true;
        break;
    }
    if (bytes)
        take(at, "B");
    return true;
}

bool parse_number(const char *text, int64_t *number) {
    return take_number(&text, false, number) && !*text;
}

static bool same_value(axis_kind kind, const axis_value *a, const axis_value *b) {
    if (kind == KIND_ITEM && b->item)
        return !strcmp(item_name(a->item), item_name(b->item));
    if (kind == KIND_ATTR && b->item)
        return a->number == b->number && !strcasecmp(a->item, b->item);
    return a->number == b->number && a->capped == b->capped && a->shape.rank == b->shape.rank &&
           !memcmp(a->shape.sizes, b->shape.sizes, sizeof a->shape.sizes) && a->item == b->item;
}

static bool refuse_count(const parser *p) {
    return tb_fail(p->error, "--%s '%.80s' goes past the %d values that an axis may have",
                   axis_name(p->axis), p->text, MAX_AXIS_VALUES);
}

/* The slot of the list's hash table that holds this value, or the free one that would. */
static uint16_t *slot_of(parser *p, const axis_value *value) {
    enum { SLOTS = 2 * MAX_AXIS_VALUES };
    axis_list *list = &p->axes->lists[p->axis];
    if (!list->slots)
        list->slots = pool_allocate(&p->axes->storage, SLOTS, sizeof *list->slots);
    size_t at = hash_bytes(value->number, value->shape.sizes, sizeof value->shape.sizes) % SLOTS;
    while (list->slots[at] &&
           !same_value(axis_table[p->axis].kind, &list->values[list->slots[at] - 1], value))
        at = (at + 1) % SLOTS;
    return &list->slots[at];
}

static bool add(parser *p, axis_value value) {
    axis_list *list = &p->axes->lists[p->axis];
    uint16_t *slot = slot_of(p, &value);
    if (*slot)
        return true;
    if (list->count == MAX_AXIS_VALUES)
        return refuse_count(p);
    list->values = grow(list->values, list->count, sizeof *list->values);
    list->values[list->count++] = value;
    *slot = list->count;
    return true;
}

static bool add_number(parser *p, int64_t number, bool capped) {
    if (++p->numbers > MAX_AXIS_VALUES) /* a repeated range is short to type and long to walk */
        return refuse_count(p);
    axis_value value = {.number = number, .capped = capped};
    if (p->axis == AXIS_SHAPE)
        value.shape = (extents){1, {number}};
    return add(p, value);
}

/* N, LOW..HIGH or LOW..HIGH:STEP. */
static bool parse_range(parser *p) {
    const axis_row *row = &axis_table[p->axis];
    const char *at = p->text;
    bool bytes = row->kind == KIND_BYTES, capped = false, stepped = false;
    int64_t low, high, step = 0;
    if (!take_number(&at, bytes, &low))
        return refuse(p, "is not a number");
    high = low;
    if (take(&at, "..")) {
        capped = p->axis == AXIS_CORES && take(&at, "all");
        high = row->high;
        if ((!capped && !take_number(&at, bytes, &high)) ||
            ((stepped = take(&at, ":")) && !take_number(&at, bytes, &step)))
            return refuse(p, "is not a range, LOW..HIGH or LOW..HIGH:STEP");
    }
    if (*at)
        return refuse(p, "is not a whole number or a range");
    if (tb_min(low, high) < row->low || tb_max(low, high) > row->high)
        return refuse(p, "is out of range");
    if (low > high)
        return refuse(p, "is a range that runs backwards");
    if (stepped ? step < 1 : low < 1 && low < high)
        return refuse(p, "is a range that never advances: give it a step such as ':1'");

    for (int64_t n = low;; n += stepped ? step : n) {
        if (!add_number(p, n, capped))
            return false;
        if (n == high || high - n < (stepped ? step : n))
            return !capped || add_number(p, high, true);
    }
}

/* Room for the parts of a value that + joins. */
static void *allocate_parts(parser *p, size_t size) {
    size_t count = 1;
    for (const char *at = p->text; *at; at++)
        count += *at == '+';
    return pool_allocate(&p->axes->storage, count, size);
}

/* Its pooled text tells a value of several parts from others with the same first. */
static bool add_parts(parser *p, axis_value value, int count) {
    value.item = count > 1 ? pool_text(&p->axes->storage, p->text) : NULL;
    return count <= MAX_INPUTS ? add(p, value) : refuse(p, "has too many parts");
}

/* Any but the x between sizes, and only on its own. */
static bool take_letter(const char **at, int64_t *size) {
    int letter = toupper((unsigned char)**at), next = letter ? toupper((unsigned char)(*at)[1]) : 0;
    if (!isupper(letter) || letter == 'X' || (isalnum(next) && next != 'X'))
        return false;
    *size = -letter;
    *at = skip_spaces(*at + 1);
    return true;
}

static bool take_shape(parser *p, const char **at, extents *shape) {
    extents fixed = {0};
    bool is_whole = take(at, "broadcast");
    if (is_whole || take(at, "...")) {
        shape->sizes[shape->rank++] = is_whole ? SIZE_BROADCAST : SIZE_ELLIPSIS;
        if (!p->axes->takes_letters)
            return refuse(p, "is not a shape: only 'check' takes a pattern");
        if (is_whole || !take(at, "x"))
            return true;
    }
    do {
        if (shape->rank == TB_MAX_RANK)
            return refuse(p, "has too many dimensions");
        int64_t *size = &shape->sizes[shape->rank++];
        if (take_letter(at, size)) {
            if (!p->axes->takes_letters)
                return refuse(p, "is not a shape: only 'check' takes letters");
            continue;
        }
        if (!take_number(at, false, size))
            return refuse(p, "is not a shape");
        if (*size < !p->axes->added.count) /* a project's operator may get an empty tensor */
            return refuse(p, "has a size below 1");
        fixed.sizes[fixed.rank++] = tb_max(*size, 1);
    } while (take(at, "x"));
    return tb_count_elements(fixed.sizes, fixed.rank) > 0 || refuse(p, "has too many elements");
}

static bool parse_shape(parser *p) {
    if (strstr(p->text, "..") && !strstr(p->text, "..."))
        return parse_range(p);
    const char *at = p->text;
    extents *each = allocate_parts(p, sizeof *each);
    int count = 0;
    do {
        if (!take_shape(p, &at, &each[count++]))
            return false;
    } while (take(&at, "+"));
    axis_value value = {.number = tb_count_elements(each->sizes, each->rank),
                        .shape = *each,
                        .shapes = {count > 1 ? count : 0, each}};
    return *at ? refuse(p, "is not a shape") : add_parts(p, value, count);
}

static bool parse_dtypes(parser *p, bool all) {
    bool ok = true;
    for (int i = 0; ok && i < (all ? TB_DTYPE_COUNT : 1); i++) {
        tb_dtype *each = allocate_parts(p, sizeof *each);
        char *copy = format_text("%s", all ? tb_dtype_name(i) : p->text), *rest = copy;
        int count = 0;
        while (ok && rest)
            ok = tb_dtype_find(trim(strsep(&rest, "+")), &each[count++]) || refuse(p, "is unknown");
        free(copy);
        ok = ok && add_parts(p, (axis_value){.number = *each, .dtypes = {count, each}}, count);
    }
    return ok;
}

static bool parse_attribute(parser *p) {
    const char *equals = strchr(p->text, '='), *digits = equals ? equals + 1 : p->text;
    if (equals) {
        autofree char *name = format_text("%.*s", (int)(equals - p->text), p->text);
        p->attribute = pool_text(&p->axes->storage, trim(name));
    }
    char *end;
    errno = 0;
    axis_value value = {.item = p->attribute};
    double real = strtod(digits, &end);
    if (!p->attribute || !*p->attribute)
        return refuse(p, "names no attribute");
    bool is_number = end > digits && !*end && !errno;
    if (!is_number && !p->axes->added.count) /* whose attributes may be texts and lists */
        return refuse(p, "has no number that a double can hold");
    value.text = pool_text(&p->axes->storage, skip_spaces(digits));
    memcpy(&value.number, &real, sizeof value.number); /* so that NaN equals itself */
    if (!is_number)
        value.number = (int64_t)hash_bytes(0, value.text, strlen(value.text));
    return add(p, value);
}

static bool parse_target_file(parser *p) {
    tb_target *target = pool_allocate(&p->axes->storage, 1, sizeof *target);
    const char *path = pool_text(&p->axes->storage, p->text);
    note_input(path);
    return tb_target_read(path, target, p->error) && add(p, (axis_value){.item = target});
}

static bool parse_item(parser *p, bool all) {
    const axis_row *row = &axis_table[p->axis];
    const char *name = p->text;
    if (p->axis == AXIS_ISA && !strcasecmp(name, "auto"))
        name = tb_isa_best()->name;
    int found = 0;
    for (int i = 0; row->item_at(p->axes, i); i++)
        if (all || !strcasecmp(name, item_name(row->item_at(p->axes, i))))
            found += add(p, (axis_value){.item = row->item_at(p->axes, i), .unnamed = all});
    if (!found && p->axis == AXIS_TARGET && strpbrk(name, "./"))
        return parse_target_file(p);
    return found || refuse(p, p->axis == AXIS_ISA ? "is not available here" : "is unknown");
}

static bool add_sides(void *p, axis_value value) {
    return add(p, value);
}

static bool parse_value(parser *p) {
    axis_kind kind = axis_table[p->axis].kind;
    bool all = !strcasecmp(p->text, "all");
    if (kind == KIND_ITEM)
        return parse_item(p, all);
    if (kind == KIND_SHAPE)
        return parse_shape(p);
    if (kind == KIND_SIDES)
        return parse_sides(p->axes, p->axis, p->text, add_sides, p, p->error);
    if (kind == KIND_DTYPE)
        return parse_dtypes(p, all);
    if (kind == KIND_ATTR)
        return parse_attribute(p);
    if (p->axis == AXIS_CORES && all)
        return add_number(p, TB_MAX_CORES, true);

    int found = 0;
    int64_t number;
    const char *word;
    for (int i = 0; (word = axis_word_at(p->axis, i, &number)); i++)
        if ((all && kind == KIND_WORD) || !strcasecmp(p->text, word))
            found += add_number(p, number, false);
    return found || (kind == KIND_WORD ? refuse(p, "is unknown") : parse_range(p));
}

bool axis_parse_range(axes *a, axis_id axis, const char *text, tb_error *error) {
    return parse_range(&(parser){a, axis, text, .error = error});
}

bool axis_parse(axes *a, axis_id axis, const char *text, tb_error *error) {
    if (axis_table[axis].kind == KIND_SETTINGS)
        return parse_settings(a, axis, text, error);
    parser p = {.axes = a, .axis = axis, .error = error};
    autofree char *copy = format_text("%s", text);
    bool ok = true, empty = true;
    for (char *rest = copy; ok && rest;) {
        p.text = next_item(&rest);
        if (*p.text) {
            ok = parse_value(&p);
            empty = false;
        }
    }
    p.text = text;
    return empty ? refuse(&p, "is empty") : ok;
}
