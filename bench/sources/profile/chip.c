/* Guesses a profile's chip from the cores that its kernels use, the clock and the memory's rate. */
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/profile/profile.h"
#include "tiling/generation.h"
#include "tiling/target.h"
#include "tiling/timing.h"

/* The most cores, among the chips' counts, on which a fair share of the time is spent; or 0. */
static int full_cores(const profile *p) {
    int most = 0;
    const tb_target *chip;
    for (int c = 0; (chip = tb_chip_at(c)); c++) {
        double us = 0;
        for (size_t i = 0; i < p->count; i++)
            us += p->groups[i]->cores == chip->cores ? p->groups[i]->total_us : 0;
        if (us > 0.02 * p->total_us && chip->cores > most)
            most = chip->cores;
    }
    return most;
}

/* Of plain kernels too large for any chip's L2; or 0. */
static double streaming_gbps(const profile *p) {
    double bytes = 0, us = 0;
    for (size_t i = 0; i < p->count; i++) {
        const kernel_group *g = p->groups[i];
        if (g->known && g->known->traits & PLAIN && g->read + g->written > 256 << 20) {
            bytes += (double)(g->read + g->written);
            us += g->median_us;
        }
    }
    return us > 0 ? bytes / us / 1000 : 0;
}

static double apart(double seen, double of_chip) {
    return seen > 0 ? fabs(log(seen / of_chip)) : 0;
}

const tb_target *guess_chip(const profile *p, char **why) {
    int cores = full_cores(p);
    double gbps = streaming_gbps(p), least = INFINITY;
    const tb_target *best = NULL, *chip;
    for (int c = 0; (chip = tb_chip_at(c)); c++) {
        double distance = 4 * apart(cores, chip->cores) + 2 * apart(p->mhz, chip->mhz) +
                          apart(gbps, chip->timing->sustained_gbps) +
                          (p->split_cores && !chip->generation->split) -
                          1e-3 * (chip == tb_chip_find(TB_USUAL_CHIP));
        if (distance < least) {
            least = distance;
            best = chip;
        }
    }
    *why = NULL;
    if (cores)
        append_text(why, ", ", "%d cores", cores);
    if (p->mhz > 0)
        append_text(why, ", ", "%.0f MHz", p->mhz);
    if (gbps > 0)
        append_text(why, ", ", "%.0f GB/s on large tensors", gbps);
    if (!*why)
        *why = format_text("nothing in the file tells");
    return best;
}

const tb_target *chip_for(const profile *p, const tb_target *named) {
    autofree char *evidence = NULL;
    const tb_target *likely = guess_chip(p, &evidence);
    if (!named)
        warning("guessed --target %s (%s)", likely->name, evidence);
    else if (full_cores(p) && full_cores(p) != named->cores)
        warning("%s has %d cores, but the profile looks like %s's (%s)", named->name, named->cores,
                likely->name, evidence);
    return named ? named : likely;
}
