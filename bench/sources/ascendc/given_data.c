/* --data: what a tensor holds where made-up numbers will not do. */
#include <math.h>
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/sources/ascendc/operator.h"
#include "bench/sources/ascendc/source_text.h"
#include "bench/sources/bin_file.h"
#include "kernels/tensor/reference.h"

const char *data_for(const tb_host_prototype *p, int index) {
    const char *name = p->params[index].name, *found = NULL;
    for (int input = 0; index >= p->input_count && input < p->input_count; input++)
        if (!strcmp(name, p->params[input].name))
            return NULL;
    for (size_t i = 0; i < ascendc.data.count; i++) {
        const char *item = ascendc.data.items[i];
        if (!strncasecmp(item, name, strlen(name)) && item[strlen(name)] == '=')
            found = item + strlen(name) + 1;
    }
    return found;
}

static bool is_whole(const tb_tensor *t) {
    return tb_dtype_kind(t->dtype) <= TB_KIND_INTEGER;
}

static void store(const tb_tensor *t, int64_t index, double number) {
    tb_encode(tb_real(number), TB_F64, t->dtype, (char *)t->data + index * tb_dtype_size(t->dtype));
}

static bool read_number(const char *text, size_t length, double *number) {
    char *part = format_text("%.*s", (int)length, text), *end;
    *number = strtod(part, &end);
    bool ok = end > part && !*skip_space(end);
    free(part);
    return ok;
}

static bool fill_range(const char *spec, const char *dots, int index, const tb_tensor *t) {
    double low, high;
    if (!read_number(spec, dots - spec, &low) || !read_number(dots + 2, strlen(dots + 2), &high) ||
        !(low <= high) || !isfinite(high - low))
        return false;
    generator g = {.seed = 1000 + index};
    for (int64_t i = 0, count = t->data ? tb_elements(t) : 0; i < count; i++)
        store(t, i,
              is_whole(t) ? low + floor(random_unit(&g) * (high - low + 1))
                          : low + random_unit(&g) * (high - low));
    return true;
}

/* The list repeats to the tensor's end. */
static bool fill_list(const char *spec, const tb_tensor *t) {
    int64_t listed = 0, count = t->data ? tb_elements(t) : 0, size = tb_dtype_size(t->dtype);
    for (const char *at = spec + (*spec == '['); *at && *at != ']'; at += *at == ',', listed++) {
        double number;
        size_t length = strcspn(at, ",]");
        if (!read_number(at, length, &number))
            return false;
        if (listed < count)
            store(t, listed, number);
        at += length;
    }
    for (int64_t done = listed; done && done < count; done *= 2)
        memcpy((char *)t->data + done * size, t->data, tb_min(done, count - done) * size);
    return listed;
}

bool fill_as_given(const char *spec, int index, const tb_tensor *t, tb_error *error) {
    const char *dots = strstr(spec, "..");
    if (!*spec || (dots && fill_range(spec, dots, index, t)) || fill_list(spec, t))
        return true;
    if (strchr(spec, '/') || strcasestr(spec, ".bin"))
        return t->data ? bin_read(spec, t, error) : bin_fits(spec, t, error);
    return tb_fail(error, "'%s' is not LOW..HIGH, a list of numbers, FILE.bin or none", spec);
}

void must_fill(const char *spec, int index, const tb_tensor *tensor) {
    tb_error error;
    if (!fill_as_given(spec, index, tensor, &error))
        die("%s", error.message);
}
