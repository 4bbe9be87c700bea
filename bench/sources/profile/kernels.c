#include "bench/sources/profile/kernels.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "bench/base/memory.h"

kernel_kind kind_of_kernel(const csv_row *row, const columns *c, const char *core,
                           const char *type) {
    static const struct {
        const char *core;
        kernel_kind kind;
    } cores[] = {
        {"AI_VECTOR_CORE", KIND_VECTOR},
        {"MIX_AIV", KIND_VECTOR},
        {"vector", KIND_VECTOR},
        {"MIX_AIC", KIND_CUBE},
        {"cube", KIND_CUBE},
        {"mix", KIND_CUBE},
        {"HCCL", KIND_COMMUNICATION},
        {"COMMUNICATION", KIND_COMMUNICATION},
    };
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (!strcasecmp(core, cores[i].core))
            return cores[i].kind;
    if (!*core) /* the lowest profiler level names none */
        return find_kernel_type(type) ? KIND_VECTOR : KIND_OTHER;
    if (strcasecmp(core, "AI_CORE") != 0)
        return KIND_OTHER;
    double cube_work = cell_number(row, c, COLUMN_CUBE_WORK);
    bool is_vector = isnan(cube_work) ? find_kernel_type(type) != NULL : cube_work == 0;
    return is_vector ? KIND_VECTOR : KIND_CUBE;
}

static bool add_bytes(tensor_list list, int first, int end, int64_t *bytes) {
    for (int i = first; i < tb_min(end, list.count); i++)
        if (list.items[i].elements < 0 || !list.items[i].bits ||
            (*bytes += profiled_bytes(&list.items[i])) > INT64_C(1) << 56)
            return false;
    return true;
}

bool count_traffic(kernel_group *g) {
    unsigned traits = g->known ? g->known->traits : 0;
    int updates = g->known && !g->outputs.count ? g->known->updates : 0;
    if (!add_bytes(g->outputs, 0, g->outputs.count, &g->written) ||
        !add_bytes(g->inputs, 0, updates, &g->written) ||
        !add_bytes(g->inputs, traits & PICKS ? 1 : 0, traits & FILLS ? 0 : g->inputs.count,
                   &g->read))
        return false;
    if (traits & PICKS && !updates)
        g->read += g->written;
    return g->inputs.count || g->outputs.count;
}

/* The elements of one matrix in a batch. In the format FRACTAL_NZ it has four dimensions. */
static double matrix_elements(tensor_list list, int index, const char *formats) {
    for (int i = 0; i < index && strchr(formats, ';'); i++)
        formats = strchr(formats, ';') + 1;
    int sides = memmem(formats, strcspn(formats, ";"), "_NZ", 3) ? 4 : 2;
    const profiled_tensor *t = &list.items[index];
    double elements = 1;
    for (int d = (int)tb_max(t->rank - sides, 0); d < t->rank; d++)
        elements *= (double)t->sizes[d];
    return elements;
}

/* The file does not say which operand is transposed, but MK * KN / MN is K squared either way. */
void size_matmul(kernel_group *g, const csv_row *row, const columns *c) {
    bool is_matmul = !strncasecmp(g->type, "MatMul", 6) || !strncasecmp(g->type, "BatchMatMul", 11);
    if (!is_matmul || g->kind != KIND_CUBE || !g->has_shapes || g->inputs.count < 2 ||
        !g->outputs.count || !g->outputs.items->elements)
        return;
    const char *formats = cell_text(row, c, COLUMN_INPUT_FORMATS);
    double a = matrix_elements(g->inputs, 0, formats), b = matrix_elements(g->inputs, 1, formats);
    double k =
        sqrt(a * b / matrix_elements(g->outputs, 0, cell_text(row, c, COLUMN_OUTPUT_FORMATS)));
    if (k != round(k) || !k)
        return;
    g->m = a / k, g->n = b / k, g->k = k;
    g->flops = 2 * k * (double)g->outputs.items->elements;
}
