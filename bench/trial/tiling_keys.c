#include "bench/trial/tiling_keys.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/memory.h"

typedef struct {
    const tb_op *op;
    const user_library *kernel;
    uint64_t key;
} key_run;

static key_run *runs;
static size_t run_count;

bool has_key_run(const tb_op *op, uint64_t key) {
    for (size_t i = 0; i < run_count; i++)
        if (runs[i].op == op && runs[i].key == key)
            return true;
    return false;
}

void note_key_run(const tb_op *op, const ascendc_tiling *tiling) {
    if (has_key_run(op, tiling->result.key))
        return;
    runs = grow(runs, run_count, sizeof *runs);
    runs[run_count++] = (key_run){op, tiling->kernel, tiling->result.key};
}

json_t *keys_not_run(const tb_op *op) {
    const key_run *run = runs;
    while (run < runs + run_count && run->op != op)
        run++;
    json_t *keys = json_array();
    for (size_t i = 0; run < runs + run_count && i < run->kernel->key_count; i++)
        if (!has_key_run(op, run->kernel->keys[i]))
            json_array_append_new(keys, json_integer((json_int_t)run->kernel->keys[i]));
    if (json_array_size(keys))
        return keys;
    json_decref(keys);
    return NULL;
}
