/* tilebench's side of a race; race.py describes the requests. Every call pays for both phases. */
#include <err.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_stack.h"
#include "aclnnop/aclnn_sub.h"
#include "aclnnop/aclnn_swi_glu.h"

enum { MAX_RANK = 8, MAX_OPERANDS = 8, MAX_ROWS = 1 << 16, WORKSPACE = 16 << 20, POISON = 0xa5 };

typedef struct cell {
    aclnnStatus (*call)(const struct cell *);
    aclTensor *in[MAX_OPERANDS], *out, *rstd;
    aclTensorList *inputs;
    aclScalar *one;
    aclIntArray *last_axis, *swapped_axes, *row_shape;
    int out_type;
    json_int_t dim, out_start, end;
    double largest;
} cell;

static char *image, *arena;
static _Alignas(64) char workspace[WORKSPACE];
static _Alignas(64) float rstd[MAX_ROWS];

/* Each operator, its aclnn function and that function's leading arguments. */
#define OPERATORS(ROW)                                                                             \
    ROW(add, Add, c->in[0], c->in[1], c->one, c->out)                                              \
    ROW(less_equal, LeTensor, c->in[0], c->in[1], c->out)                                          \
    ROW(nan_to_num, NanToNum, c->in[0], 0, (float)c->largest, (float)-c->largest, c->out)          \
    ROW(stack, Stack, c->inputs, c->dim, c->out)                                                   \
    ROW(sub, Sub, c->in[0], c->in[1], c->one, c->out)                                              \
    ROW(mul, Mul, c->in[0], c->in[1], c->out)                                                      \
    ROW(div, Div, c->in[0], c->in[1], c->out)                                                      \
    ROW(exp, Exp, c->in[0], c->out)                                                                \
    ROW(gelu, GeluV2, c->in[0], 0, c->out)                                                         \
    ROW(swiglu, SwiGlu, c->in[0], -1, c->out)                                                      \
    ROW(cast, Cast, c->in[0], c->out_type, c->out)                                                 \
    ROW(transpose, Permute, c->in[0], c->swapped_axes, c->out)                                     \
    ROW(softmax, Softmax, c->in[0], -1, c->out)                                                    \
    ROW(rms_norm, RmsNorm, c->in[0], c->in[1], 1e-6, c->out, c->rstd)                              \
    ROW(layer_norm, LayerNorm, c->in[0], c->row_shape, c->in[1], c->in[2], 1e-5, c->out, NULL,     \
        NULL)                                                                                      \
    ROW(reduce_sum, ReduceSum, c->in[0], c->last_axis, false, c->out_type, c->out)                 \
    ROW(matmul, Matmul, c->in[0], c->in[1], c->out, 0)                                             \
    ROW(addmm, Addmm, c->in[2], c->in[0], c->in[1], c->one, c->one, c->out, 0)                     \
    ROW(reduce_max, Amax, c->in[0], c->last_axis, false, c->out)

#define BOTH_PHASES(op, name, ...)                                                                 \
    static aclnnStatus call_##op(const cell *c) {                                                  \
        uint64_t bytes;                                                                            \
        aclOpExecutor *executor;                                                                   \
        aclnnStatus status = aclnn##name##GetWorkspaceSize(__VA_ARGS__, &bytes, &executor);        \
        return status ? status : aclnn##name(workspace, WORKSPACE, executor, NULL);                \
    }
OPERATORS(BOTH_PHASES)

static void choose_call(cell *c, const char *op) {
    c->call = NULL;
#define CHOOSE(name, ...) c->call = strcmp(op, #name) ? c->call : call_##name;
    OPERATORS(CHOOSE)
    if (!c->call)
        errx(2, "no operator is named %s", op);
}

/* What the norms take besides their operands. */
static void describe_rows(cell *c, json_t *shape) {
    int64_t sizes[] = {json_integer_value(json_array_get(shape, 0)), 1}, storage = MAX_ROWS;
    int64_t columns = json_integer_value(json_array_get(shape, 1));
    aclDestroyTensor(c->rstd);
    aclDestroyIntArray(c->row_shape);
    c->rstd = aclCreateTensor(sizes, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &storage, 1, rstd);
    c->row_shape = aclCreateIntArray(&columns, 1);
}

static aclTensor *create_tensor(json_t *operand) {
    json_t *shape, *strides;
    json_int_t start, storage;
    int type;
    if (json_unpack(operand, "{s:i, s:I, s:I, s:o, s:o}", "acl_type", &type, "start", &start,
                    "storage", &storage, "shape", &shape, "strides", &strides))
        errx(2, "a faulty operand");
    int64_t sizes[MAX_RANK], steps[MAX_RANK], elements = storage;
    size_t rank = json_array_size(shape);
    for (size_t d = 0; d < rank && d < MAX_RANK; d++) {
        sizes[d] = json_integer_value(json_array_get(shape, d));
        steps[d] = json_integer_value(json_array_get(strides, d));
    }
    return aclCreateTensor(sizes, rank, type, steps, 0, ACL_FORMAT_ND, &elements, 1, arena + start);
}

static json_t *load(cell *c, json_t *request) {
    const char *op;
    json_t *inputs, *out;
    if (json_unpack(request, "{s:s, s:I, s:F, s:o, s:o, s:I, s:I}", "op", &op, "dim", &c->dim,
                    "largest", &c->largest, "inputs", &inputs, "out", &out, "out_start",
                    &c->out_start, "end", &c->end) ||
        json_array_size(inputs) > MAX_OPERANDS)
        errx(2, "a faulty cell");
    choose_call(c, op);
    aclDestroyTensorList(c->inputs);
    aclDestroyTensor(c->out);
    size_t count = json_array_size(inputs);
    for (size_t i = 0; i < count; i++)
        c->in[i] = create_tensor(json_array_get(inputs, i));
    c->inputs = aclCreateTensorList((const aclTensor *const *)c->in, count);
    c->out = create_tensor(out);
    c->out_type = (int)json_integer_value(json_object_get(out, "acl_type"));
    describe_rows(c, json_object_get(out, "shape"));
    memcpy(arena, image, c->out_start);
    return json_pack("[s]", "aclnn");
}

static double seconds_per_call(const cell *c, json_int_t calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (json_int_t i = 0; i < calls; i++)
        if (c->call(c))
            errx(1, "%s", aclGetRecentErrMsg());
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) * 1e-9) / calls;
}

/* Leaves the output in the image, for the peers to compare theirs with. */
static json_t *check(const cell *c) {
    memset(arena + c->out_start, POISON, c->end - c->out_start);
    double seconds = seconds_per_call(c, 1);
    memcpy(image + c->out_start, arena + c->out_start, c->end - c->out_start);
    return json_real(seconds);
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "scripts/peers.sh starts this program");
    size_t bytes = strtoull(argv[2], NULL, 10);
    image = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(argv[1]), 0);
    if (image == MAP_FAILED || aclrtMalloc((void **)&arena, bytes, ACL_MEM_MALLOC_HUGE_FIRST))
        errx(2, "no memory for %zu bytes", bytes);

    cell c = {.call = call_add,
              .one = aclCreateScalar(&(int){1}, ACL_INT32),
              .last_axis = aclCreateIntArray((int64_t[]){-1}, 1),
              .swapped_axes = aclCreateIntArray((int64_t[]){1, 0}, 2)};
    json_t *request;
    while ((request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        json_t *to_load = json_object_get(request, "load");
        json_int_t calls = json_integer_value(json_object_get(request, "calls"));
        json_t *reply = to_load ? load(&c, to_load)
                        : calls ? json_real(seconds_per_call(&c, calls))
                                : check(&c);
        json_dumpf(reply, stdout, JSON_ENCODE_ANY);
        putchar('\n');
        fflush(stdout);
        json_decref(reply);
        json_decref(request);
    }
    return 0;
}
