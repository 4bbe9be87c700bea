#include "bench/cli/profile_options.h"

#include "bench/cli/cli.h"
#include "bench/cli/options.h"

const tb_target *chip_option(axes *owner, const char *text) {
    const tb_target *target = single_value(owner, AXIS_TARGET, text).item;
    if (!target->timing)
        die("--target %s has no cost model; name the chip that was profiled", target->name);
    return target;
}

profile load_profile(char *const *paths, int count) {
    profile p;
    tb_error error;
    die_unless(profile_read(&p, paths, count, &error), &error);
    require_separate_stdout();
    return p;
}

error_t parse_profile_option(int key, char *argument, struct argp_state *state) {
    profile_options *o = state->input;
    switch (key) {
    case KEY_CHIP: o->target = chip_option(&o->axes, argument); return 0;
    case KEY_TOP: o->top = number_option("--top", argument, 1, INT32_MAX); return 0;
    case KEY_JSON: o->json = true; return 0;
    case KEY_FORCE: o->force = true; return 0;
    case 'o': o->output = argument; return 0;
    case ARGP_KEY_ARGS:
        o->paths = state->argv + state->next;
        o->count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS: die("name a profiler's kernel_details.csv or op_summary*.csv");
    default: return ARGP_ERR_UNKNOWN;
    }
}
