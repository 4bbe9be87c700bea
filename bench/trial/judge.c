#include "bench/trial/judge.h"

#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/cases/bin_file.h"

static bool drew_only_zeros(const sub_case *c, int input) {
    const tb_tensor *tensor = &c->tensors[input];
    const source *s = &c->sources[input];
    if (s->path || s->values || tb_dtype_kind(tensor->dtype) != TB_KIND_INTEGER)
        return false;
    int64_t bytes = tensor_bytes(tensor), zeros = 0;
    while (zeros < bytes && !((const char *)tensor->data)[zeros])
        zeros++;
    return bytes && zeros == bytes;
}

void judgement_free(judgement *j) {
    free(j->reason);
    free(j->flags);
}

/* Takes the reason over. */
static void blame(judgement *j, const configuration *c, const mismatches *found, char *reason) {
    judgement_free(j);
    j->reason = reason;
    j->flags = axes_flags(NULL, c);
    j->mismatches = *found;
}

/* The share excuses rounding. It cannot excuse a NaN, an infinity or an element left out. */
static void weigh(judgement *j, threshold t, const configuration *c, const mismatches *found) {
    bool too_many = (double)found->count / (double)found->elements > t.share;
    j->failed = too_many || found->non_finite || found->unwritten;
    if (!j->failed && found->count <= j->mismatches.count)
        return;
    char *reason = mismatches_text(found);
    if (too_many || !j->failed)
        append_text(&reason, "; ", "error_threshold [%g, %g] allows %s", t.error, t.share,
                    too_many ? "fewer" : "that");
    blame(j, c, found, reason);
}

judgement judge_case(const sub_case *c, const configuration *configurations, size_t count) {
    execution e;
    tb_error why;
    if (!execution_start(&e, c, NULL, &why))
        return (judgement){.failed = true, .reason = format_text("refused: %s", why.message)};
    judgement j = {0};
    for (int i = 0; i < c->input_count; i++)
        j.zero_input |= drew_only_zeros(c, i);

    tolerance t = {c->threshold.error, c->threshold.error};
    for (size_t i = 0; i < count && !j.failed; i++) {
        mismatches found;
        outcome result = execution_run(&e, &configurations[i], t, &found, &why);
        j.infeasible += result == OUTCOME_INFEASIBLE;
        j.ran += result != OUTCOME_INFEASIBLE;
        j.failed = result == OUTCOME_FAULT || (size_t)j.infeasible == count;
        if (j.failed)
            blame(&j, &configurations[i], &found,
                  format_text("%s%s", j.ran ? "" : "infeasible: ", why.message));
        else if (found.count)
            weigh(&j, c->threshold, &configurations[i], &found);
    }
    execution_free(&e);
    return j;
}
