/* The options that `profile` and `calibrate` share. Each lists those of the keys that it takes. */
#ifndef BENCH_CLI_PROFILE_OPTIONS_H
#define BENCH_CLI_PROFILE_OPTIONS_H

#include <argp.h>

#include "bench/axes/axes.h"
#include "bench/sources/profile/profile.h"

enum { KEY_CHIP = 256, KEY_TOP, KEY_JSON, KEY_FORCE };

typedef struct {
    char **paths;
    int count;
    const tb_target *target;
    axes axes; /* which owns a target from a file */
    const char *output;
    size_t top;
    bool json, force;
} profile_options;

error_t parse_profile_option(int key, char *argument, struct argp_state *state);

/* The one chip that this text names, or the end of the program. */
const tb_target *chip_option(axes *owner, const char *text);

profile load_profile(char *const *paths, int count);

#endif
