/* What each core has for itself on the scalar unit: its __BLOCK_LOCAL__ variables, and its clock.
 */
#include <stdlib.h>

#include "kernels/machine/core.h"

enum { NS_PER_SYSTEM_CYCLE = 20 };

typedef struct tb_ac_variable {
    const void *original;
    struct tb_ac_variable *next;
    max_align_t value[];
} variable;

void *tb_ac_block_local(const void *original, size_t bytes) {
    tb_ac_core *c = tb_ac_running;
    variable *v = c->variables;
    while (v && v->original != original)
        v = v->next;
    if (v)
        return v->value;
    if (!(v = malloc(sizeof *v + bytes)))
        tb_ac_give_up(c, "no-memory", NULL, "no memory for a __BLOCK_LOCAL__ variable");
    *v = (variable){original, c->variables};
    c->variables = v;
    return memcpy(v->value, original, bytes);
}

void tb_ac_free_variables(tb_ac_core *c) {
    for (variable *v; (v = c->variables); free(v))
        c->variables = v->next;
}

/* The scalar unit's estimated time. Each reading adds a cycle, so that a loop that waits ends. */
int64_t tb_ac_system_cycle(tb_ac_site site) {
    static const int64_t no_readings = 0;
    tb_ac_core *c = tb_ac_enter(site);
    int64_t *readings = tb_ac_block_local(&no_readings, sizeof no_readings);
    double ns = c->checked ? c->timeline.next[TB_PIPE_S].ns : 0;
    return (int64_t)(ns / NS_PER_SYSTEM_CYCLE) + ++*readings;
}
