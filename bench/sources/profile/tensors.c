#include "bench/sources/profile/tensors.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "tiling/footprint.h"

enum { MAX_TENSORS = 4096, SHOWN_TENSORS = 4 };

/* Those that profilers name and no operator of ours takes. */
static const struct {
    const char *prefix;
    int bits;
} other_dtypes[] = {
    {"float8", 8}, {"hifloat8", 8}, {"float4", 4}, {"int4", 4}, {"uint1", 1}, {"complex32", 32},
};

static size_t parts_of(const char *text, char separator) {
    size_t count = 1;
    for (; (text = strchr(text, separator)); text++)
        count++;
    return count;
}

static void parse_dtype(char *name, pool *storage, profiled_tensor *t) {
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (!strncmp(name, "dt_", 3))
        name += 3;
    tb_dtype dtype;
    bool ours = tb_dtype_find(name, &dtype);
    t->dtype = ours ? tb_dtype_name(dtype) : pool_text(storage, name);
    t->bits = ours ? tb_dtype_bits(dtype) : 0;
    for (size_t i = 0; !t->bits && i < COUNT_OF(other_dtypes); i++)
        if (!strncmp(name, other_dtypes[i].prefix, strlen(other_dtypes[i].prefix)))
            t->bits = other_dtypes[i].bits;
}

static bool parse_shape(const char *text, int64_t *sizes, profiled_tensor *t, tb_error *error) {
    t->sizes = sizes;
    t->rank = 0;
    double elements = 1;
    bool open = false;
    for (const char *at = text; *at;) {
        char *end;
        int64_t size = sizes[t->rank++] = strtoll(at, &end, 10);
        if (end == at || (*end && (*end != ',' || !end[1])))
            return tb_fail(error, "'%.60s' is not a shape", text);
        open |= size < 0;
        if ((elements *= (double)tb_max(size, 0)) > (double)TB_MAX_ELEMENTS)
            return tb_fail(error, "the shape '%.60s' has over 2^48 elements", text);
        at = end + (*end == ',');
    }
    t->elements = open ? -1 : (int64_t)elements;
    return true;
}

bool parse_tensors(char *shapes, char *dtypes, pool *storage, tensor_list *list, tb_error *error) {
    *list = (tensor_list){0};
    if (!*dtypes)
        return true;
    size_t count = parts_of(dtypes, ';');
    if (count != parts_of(shapes, ';'))
        return tb_fail(error, "it has %zu shape%s for %zu data type%s", parts_of(shapes, ';'),
                       plural(parts_of(shapes, ';')), count, plural(count));
    if (count > MAX_TENSORS)
        return tb_fail(error, "it has over %d operands", MAX_TENSORS);
    size_t room =
        count * sizeof(profiled_tensor) + (count + parts_of(shapes, ',')) * sizeof(int64_t);
    profiled_tensor *tensors = pool_allocate(storage, 1, room);
    int64_t *sizes = (int64_t *)(tensors + count);
    list->items = tensors;
    for (char *shape; (shape = strsep(&shapes, ";"));) {
        profiled_tensor *t = &tensors[list->count];
        parse_dtype(strsep(&dtypes, ";"), storage, t);
        if (!parse_shape(shape, sizes, t, error))
            return false;
        sizes += t->rank;
        list->count += *t->dtype && strcmp(t->dtype, "undefined") != 0;
    }
    return true;
}

static char *with_the_rest(char *text, tensor_list list) {
    if (list.count > SHOWN_TENSORS)
        append_text(&text, "+", "(%d more)", list.count - SHOWN_TENSORS);
    return text ? text : format_text("%s", "");
}

char *listed_shapes(tensor_list list) {
    char *text = NULL;
    for (int i = 0; i < tb_min(list.count, SHOWN_TENSORS); i++) {
        const profiled_tensor *t = &list.items[i];
        append_text(&text, "+", "%" PRId64, t->rank ? t->sizes[0] : 1);
        for (int d = 1; d < t->rank; d++)
            append_text(&text, "x", "%" PRId64, t->sizes[d]);
    }
    return with_the_rest(text, list);
}

char *listed_dtypes(tensor_list list) {
    int differing = 0;
    for (int i = 0; i < list.count; i++)
        differing += strcmp(list.items[i].dtype, list.items[0].dtype) != 0;
    if (list.count && !differing)
        list.count = 1;
    char *text = NULL;
    for (int i = 0; i < tb_min(list.count, SHOWN_TENSORS); i++)
        append_text(&text, "+", "%s", list.items[i].dtype);
    return with_the_rest(text, list);
}
