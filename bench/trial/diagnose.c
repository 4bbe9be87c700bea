#include "bench/trial/diagnose.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

typedef struct {
    tb_checked_hooks hooks;
    verifier *verifier;
    tb_checked_hooks *watcher;
} session;

static void prepare(tb_checked_hooks *hooks) {
    session *s = (session *)hooks;
    verifier_arm(s->verifier, 1);
    if (s->watcher)
        s->watcher->prepare(s->watcher);
}

static void watch(tb_checked_hooks *hooks, const tb_core *core, tb_event event,
                  const tb_ub_tensor *tensors, int count) {
    tb_checked_hooks *watcher = ((session *)hooks)->watcher;
    watcher->watch(watcher, core, event, tensors, count);
}

bool diagnose(verifier *v, const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *watcher,
              tb_diagnostic *found) {
    session s = {{prepare, watcher ? watch : NULL}, v, watcher};
    if (!tb_job_check(job, tiling, &s.hooks, found))
        return false;
    tb_error difference;
    if (verifier_check(v, NULL, 1, &difference))
        return true;
    if (v->first_wrong < 0)
        *found = (tb_diagnostic){.fault = {"out-of-bounds", .core = -1, .tile = -1},
                                 .hint = "write to the output only with tb_copy_out"};
    else
        tb_job_blame(job, tiling, &(session){{prepare, NULL}, v, NULL}.hooks, v->first_wrong,
                     found);
    found->fault.detail = difference;
    return false;
}

char *diagnostic_text(const tb_diagnostic *d, const tb_op *op, const char *separator) {
    char *text = d->site.file ? format_text("%s:%d", d->site.file, d->site.line)
                              : format_text("%s", op->name);
    append_text(&text, ": ", "error[%s]", d->fault.name);
    if (d->fault.core >= 0)
        append_text(&text, ": ", "core %d", d->fault.core);
    if (d->fault.core >= 0 && d->fault.tile >= 0)
        append_text(&text, ", ", "tile %" PRId64, d->fault.tile);
    if (d->stage)
        append_text(&text, ", ", "%s", d->stage);
    append_text(&text, ": ", "%s", d->fault.detail.message);
    if (d->hint)
        append_text(&text, separator, "hint: %s", d->hint);
    return text;
}
