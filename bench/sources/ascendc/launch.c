#include "bench/sources/ascendc/launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"

static void enter(uint8_t *const *addresses, void *context) {
    const call_launch *l = context;
    uint8_t *arguments[COUNT_OF(l->arguments)];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = l->arguments[i] < 0 ? NULL : addresses[l->arguments[i]];
    l->entry(arguments, NULL);
}

static int add_global(call_launch *l, const char *name, tb_global_role role, const tb_tensor *t) {
    l->globals[l->launch.global_count] =
        (tb_global){name, role, t->dtype, t->data, tensor_bytes(t)};
    return l->launch.global_count++;
}

static tb_tensor bytes_at(const void *data, uint64_t count) {
    return (tb_tensor){(void *)data, TB_U8, 1, {(int64_t)count}, {1}};
}

void describe_launch(call_launch *l, const tb_call *call, const tb_tensor *outputs,
                     const own_tiling *tiling, const tb_target *target) {
    const ascendc_call *c = call->own;
    const tb_host_prototype *p = c->prototype;
    const tb_host_tiling *t = &tiling->result;
    l->output_count = p->output_count;
    l->launch = (tb_launch){enter,
                            l,
                            l->globals,
                            .cores = (int)t->cores,
                            .tiling_key = t->key,
                            .target = target,
                            .whole_outputs = true};
    memset(l->arguments, -1, sizeof l->arguments);
    int next = 0;
    for (; next < p->input_count; next++) {
        if (!tensor_at(call, next))
            continue;
        l->arguments[next] =
            add_global(l, p->params[next].name, TB_GLOBAL_INPUT, tensor_at(call, next));
        l->globals[l->arguments[next]].change =
            !c->data[next] && reference_reads(call, next) ? TB_CHANGE_FAILS : TB_CHANGE_WARNS;
    }
    for (int i = 0; i < p->output_count; i++, next++) {
        tb_global_role role =
            c->data[next] || t->clears_outputs ? TB_GLOBAL_INPUT : TB_GLOBAL_OUTPUT;
        int global = c->overwrites[i] >= 0 ? l->arguments[c->overwrites[i]]
                                           : add_global(l, p->params[next].name, role, &outputs[i]);
        l->globals[global].data = outputs[i].data;
        l->globals[global].change = TB_CHANGE_ALLOWED;
        l->arguments[next] = l->output_globals[i] = global;
    }
    static uint8_t
        empty[64]; /* kernels give up on a null workspace, even one that they never use */
    tb_tensor workspace = bytes_at(t->workspace_bytes ? NULL : empty, t->workspace_bytes),
              data = bytes_at(t->data, sizeof t->data);
    l->arguments[next] = add_global(l, "workspace", TB_GLOBAL_WORKSPACE, &workspace);
    l->globals[l->arguments[next]].system_bytes = target->generation->system_workspace_bytes;
    l->arguments[next + 1] = add_global(l, "tiling", TB_GLOBAL_TILING, &data);
}

void preset_outputs(const tb_call *call, const tb_tensor *outputs, const own_tiling *tiling,
                    int poison) {
    const ascendc_call *c = call->own;
    tb_error error;
    for (int i = 0, index = c->prototype->input_count; i < tb_output_count(call); i++, index++) {
        if (c->overwrites[i] >= 0)
            memcpy(outputs[i].data, tensor_at(call, c->overwrites[i])->data,
                   tensor_bytes(&outputs[i]));
        else if (!c->data[index])
            memset(outputs[i].data, tiling->result.clears_outputs ? 0 : poison,
                   tensor_bytes(&outputs[i]));
        else if (!input_data_fill(c->data[index], index, &outputs[i], &error))
            die("%s", error.message);
    }
}

typedef struct {
    bool is_sound;
    tb_launch_counts counts;
    tb_estimate estimate;
    int warning_count;
    packed_diagnostic found, blamed, warnings[TB_MAX_WARNINGS];
} packed_outcome;

enum { MARGIN_BYTE = 0xa5 };

static void fill_margins(const call_launch *l) {
    for (int i = 0; i < l->output_count && l->launch.mode == TB_LAUNCH_CHECKED; i++) {
        const tb_global *g = &l->globals[l->output_globals[i]];
        memset((char *)g->data + g->bytes, MARGIN_BYTE, OUTPUT_MARGIN);
    }
}

/* Only a raw pointer can reach them. The padding of the last block is the kernel's to write. */
static bool margins_hold(const call_launch *l, tb_diagnostic *found) {
    for (int i = 0; i < l->output_count && l->launch.mode == TB_LAUNCH_CHECKED; i++) {
        const tb_global *g = &l->globals[l->output_globals[i]];
        int size = tb_dtype_size(g->dtype);
        for (int64_t at = tb_round_up(g->bytes, 32); at < g->bytes + OUTPUT_MARGIN; at++) {
            if (((const uint8_t *)g->data)[at] == MARGIN_BYTE)
                continue;
            *found = (tb_diagnostic){.fault = {"out-of-bounds", .core = -1, .tile = -1}};
            return tb_fail(&found->fault.detail,
                           "a raw pointer writes element %" PRId64 " of %s, which has %" PRId64,
                           at / size, g->name, g->bytes / size);
        }
    }
    return true;
}

static void launch_here(void *entry, void *context, void *result) {
    call_launch *l = context;
    packed_outcome *packed = result;
    l->entry = (void (*)(uint8_t *const *, void *))entry;
    tb_global *workspace = workspace_of(l);
    if (l->launch.mode == TB_LAUNCH_CHECKED && workspace->bytes) {
        workspace->data = mmap(NULL, workspace->bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (workspace->data == MAP_FAILED) {
            packed->found.diagnostic.fault = (tb_fault){"no-memory", .core = -1, .tile = -1};
            tb_fail(&packed->found.diagnostic.fault.detail,
                    "this machine has no room for a workspace of %" PRId64 " bytes",
                    workspace->bytes);
            return;
        }
    }
    tb_launch_result r;
    fill_margins(l);
    packed->is_sound = tb_launch_run(&l->launch, &r) && margins_hold(l, &r.found);
    packed->counts = r.counts;
    packed->estimate = r.estimate;
    pack_diagnostic(&packed->found, &r.found);
    pack_diagnostic(&packed->blamed, &r.blamed);
    for (packed->warning_count = 0; packed->warning_count < r.warning_count;
         packed->warning_count++)
        pack_diagnostic(&packed->warnings[packed->warning_count],
                        &r.warnings[packed->warning_count]);
    if (l->launch.spans)
        fflush(NULL);
}

static void warn_once(tb_diagnostic d) {
    static uint64_t *shown;
    static size_t count;
    uint64_t key =
        hash_bytes((uintptr_t)d.site.file + d.site.line, d.fault.name, strlen(d.fault.name));
    for (size_t i = 0; i < count; i++)
        if (shown[i] == key)
            return;
    shown = grow(shown, count, sizeof *shown);
    shown[count++] = key;
    if (d.site.file)
        fprintf(stderr, "%s:%d: ", d.site.file, d.site.line);
    fprintf(stderr, "warning[%s]: %s\n", d.fault.name, d.fault.detail.message);
}

bool launch_isolated(call_launch *l, const own_tiling *tiling, double seconds,
                     launch_outcome *outcome) {
    packed_outcome packed;
    const isolated_work work = {"the kernel", tiling->kernel, KERNEL_ENTRY, seconds, launch_here, l,
                                &packed,      sizeof packed};
    *outcome = (launch_outcome){0};
    if (!run_isolated(&work, &outcome->found))
        return false;
    *outcome = (launch_outcome){packed.counts, packed.estimate, unpack_diagnostic(&packed.found),
                                unpack_diagnostic(&packed.blamed)};
    for (int i = 0; i < packed.warning_count; i++)
        warn_once(unpack_diagnostic(&packed.warnings[i]));
    return packed.is_sound;
}
