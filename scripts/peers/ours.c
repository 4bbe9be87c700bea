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
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_stack.h"

enum { MAX_RANK = 8, MAX_OPERANDS = 8, POISON = 0xa5 };

typedef struct cell {
    aclnnStatus (*call)(const struct cell *);
    aclTensor *operands[MAX_OPERANDS], *out;
    aclTensorList *inputs;
    aclScalar *one;
    json_int_t dim, out_start, end;
    double largest;
} cell;

static char *image, *arena;

#define BOTH_PHASES(name, ...)                                                                     \
    uint64_t bytes;                                                                                \
    aclOpExecutor *executor;                                                                       \
    aclnnStatus status = name##GetWorkspaceSize(__VA_ARGS__, c->out, &bytes, &executor);           \
    return status ? status : name(NULL, 0, executor, NULL)

static aclnnStatus add(const cell *c) {
    BOTH_PHASES(aclnnAdd, c->operands[0], c->operands[1], c->one);
}

static aclnnStatus less_equal(const cell *c) {
    BOTH_PHASES(aclnnLeTensor, c->operands[0], c->operands[1]);
}

static aclnnStatus nan_to_num(const cell *c) {
    BOTH_PHASES(aclnnNanToNum, c->operands[0], 0, (float)c->largest, (float)-c->largest);
}

static aclnnStatus stack(const cell *c) {
    BOTH_PHASES(aclnnStack, c->inputs, c->dim);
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
    c->call = !strcmp(op, "add")          ? add
              : !strcmp(op, "less_equal") ? less_equal
              : !strcmp(op, "nan_to_num") ? nan_to_num
                                          : stack;
    aclDestroyTensorList(c->inputs);
    aclDestroyTensor(c->out);
    size_t count = json_array_size(inputs);
    for (size_t i = 0; i < count; i++)
        c->operands[i] = create_tensor(json_array_get(inputs, i));
    c->inputs = aclCreateTensorList((const aclTensor *const *)c->operands, count);
    c->out = create_tensor(out);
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

    cell c = {.call = add, .one = aclCreateScalar(&(int){1}, ACL_INT32)};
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
