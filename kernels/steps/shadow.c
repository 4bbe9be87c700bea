/* Which bytes of the UB have been written, and by which step.
 *
 * A kernel may also write through a pointer, which no step reveals. So a new allocation is filled
 * with poison, and a buffer in which that changes without a step is trusted from then on. Poison
 * that is still there might be a result that happens to equal it, so the run starts over with
 * another poison, and only the same step finding that one too is a fault. */
#include <string.h>

#include "kernels/steps/checker.h"

enum { UNWRITTEN, UNKNOWN_SITE };

static uint8_t *writers_of(const tb_checker *c, const void *data) {
    return c->writers + ((const char *)data - c->core->ub);
}

void tb_mark_unwritten(tb_checker *c, char *data, int64_t bytes) {
    memset(data, c->poison, bytes);
    memset(writers_of(c, data), UNWRITTEN, bytes);
}

static int site_index(tb_checker *c, tb_site site) {
    for (int i = UNKNOWN_SITE; i < c->site_count; i++)
        if (c->sites[i].line == site.line && c->sites[i].file == site.file)
            return i;
    if (c->site_count == TB_MAX_SITES)
        return UNKNOWN_SITE;
    c->sites[c->site_count] = site;
    return c->site_count++;
}

void tb_mark_written(tb_checker *c, tb_hold *hold, tb_local local) {
    memset(writers_of(c, local.data), site_index(c, tb_site_of(c->step)), tb_local_bytes(local));
    hold->last_select.mask = NULL;
}

const uint8_t *tb_known_writers(tb_checker *c, const tb_hold *hold, tb_local local) {
    const uint8_t *writers = writers_of(c, local.data), *data = local.data;
    bool *by_pointer = &c->by_pointer[hold->buffer];
    int64_t bytes = tb_local_bytes(local);
    const uint8_t *first = *by_pointer ? NULL : memchr(writers, UNWRITTEN, bytes);
    for (int64_t i = first ? first - writers : bytes; i < bytes && !*by_pointer; i++)
        *by_pointer = writers[i] == UNWRITTEN && data[i] != c->poison;
    return *by_pointer ? NULL : writers;
}

void tb_check_written(tb_checker *c, const tb_hold *hold, tb_local local, const char *role) {
    const uint8_t *writers = tb_known_writers(c, hold, local);
    const uint8_t *first = writers ? memchr(writers, UNWRITTEN, tb_local_bytes(local)) : NULL;
    if (!first || c->steps < c->doubted_step)
        return;
    if (c->steps > c->doubted_step) {
        c->doubted_step = c->steps;
        longjmp(c->stop, TB_RUN_AGAIN);
    }
    tb_refuse(c, "uninitialised",
              c->step->kind == TB_COPY_OUT
                  ? "Compute must write every element of the output, the tail included"
                  : "the UB starts with stale data, and NaN * 0 is NaN; clear it with tb_duplicate",
              "%s: reads element %" PRId64 " of the %" PRId64
              " in %s (buffer %d), which nothing wrote",
              tb_step_name(c->step), 8 * (first - writers) / tb_dtype_bits(local.dtype),
              local.count, role, hold->buffer);
}
