/* Which cores a launch has, by its kernel type. */
#include <stdio.h>

#include "kernels/machine/core.h"

tb_ac_crew tb_ac_crew_of(const tb_launch *launch, tb_kernel_type type) {
#define TYPE(name, cubes, vectors, flags) {TB_##name, cubes, vectors, .has_cross_flags = (flags)},
    static const tb_ac_crew types[] = {TB_KERNEL_TYPES(TYPE)};
    const tb_target *target = launch->target;
    tb_ac_crew crew = types[type];
    if (crew.cubes && !target->generation->split)
        crew = (tb_ac_crew){type, .vectors = 1, .vector_kind = TB_AI_CORE};
    crew.first_cube = launch->cores * crew.vectors;
    crew.count = launch->cores * (crew.cubes + crew.vectors);
    crew.groups_at_once =
        (int)tb_min(launch->cores, crew.cubes ? tb_cube_cores(target) : target->cores);
    return crew;
}

void tb_ac_identify(const tb_ac_crew *crew, int turn, tb_ac_identity *self) {
    int size = crew->cubes + crew->vectors, group = turn / size, vector = turn % size - crew->cubes;
    bool is_cube = vector < 0;
    self->kind = is_cube ? TB_CUBE_CORE : crew->vector_kind;
    self->sub_block = is_cube ? 0 : vector;
    self->sub_blocks = is_cube ? 1 : crew->vectors;
    self->block = group * self->sub_blocks + self->sub_block;
    self->core = self->block + (is_cube ? crew->first_cube : 0);
}

void tb_ac_start_as(tb_kernel_type type) {
    tb_ac_core *c = tb_ac_running;
    /* An entry may also be called by another, which has settled the type. */
    if (!c || type == c->run->crew.type || c->run->crew.type || c->site.file)
        return;
    c->run->wanted_type = type;
    tb_ac_stop(c);
}

tb_ac_text tb_ac_show_core(const tb_ac_run *run, int64_t core) {
    tb_ac_text shown;
    const char *kind = core >= run->crew.first_cube ? "Cube " : run->crew.cubes ? "vector " : "";
    snprintf(shown.text, sizeof shown.text, "%score %d", kind, tb_ac_block_of(run, core));
    return shown;
}

void tb_ac_note_skipped(tb_ac_core *c, tb_ac_site site) {
    tb_ac_enter(site);
    if (!tb_ac_is_mixed(c->run))
        tb_ac_warn(c, "kernel-type", "say KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2)",
                   "does nothing, as this kernel's type has no %s core",
                   c->run->crew.cubes ? "vector" : "Cube");
}
