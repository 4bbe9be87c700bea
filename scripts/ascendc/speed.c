/* Times f16 Add on 8 model cores and one thread: built in and staged, and in Ascend C with the same
 * tiles: unchecked, checked, and checked with an estimate. They take turns, and each keeps its best
 * time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/clock.h"
#include "kernels/machine/launch.h"
#include "kernels/model/core.h"
#include "kernels/tensor/tensor.h"
#include "tiling/policies.h"
#include "tiling/target.h"

enum { CORES = 8, ROUNDS = 7, MOST_ELEMENTS = 32 << 20 };
enum { STAGED, UNCHECKED, CHECKED, ESTIMATED, WAYS };

void add_halves(uint8_t *const *addresses, void *sizes);

static double seconds_for(const tb_job *job, const tb_launch *launch) {
    double start = seconds_now(), elapsed;
    int runs = 0;
    do {
        tb_launch_result result;
        tb_error *error = &result.found.fault.detail;
        if (job ? !tb_job_run(job, error) : !tb_launch_run(launch, &result))
            exit(puts(error->message) != 0);
        runs++;
    } while ((elapsed = seconds_now() - start) < 0.02);
    return elapsed / runs;
}

static void compare(char *const data[3], int64_t elements, int64_t tile) {
    tb_tensor tensors[3];
    tb_global globals[3];
    for (int i = 0; i < 3; i++) {
        tensors[i] = (tb_tensor){data[i], TB_F16, 1, {elements}, {1}};
        globals[i] = (tb_global){"a tensor", i < 2 ? TB_GLOBAL_INPUT : TB_GLOBAL_OUTPUT, TB_F16,
                                 data[i], 2 * elements};
    }
    const tb_target *chip = tb_chip_find("ascend910b2");
    tb_config config = {{chip, tb_policy_find("even"), 2 * tile, CORES, 2, .path = TB_PATH_STAGED},
                        .threads = 1,
                        .isa = tb_isa_best()};
    tb_call call;
    tb_error error;
    tb_call_init(&call, tb_op_find("add"), tensors, 2);
    tb_job *job =
        tb_call_bind(&call, &tensors[2], &error) ? tb_job_create(&call, &config, &error) : NULL;
    if (!job)
        exit(puts(error.message) != 0);
    int64_t sizes[] = {elements, tile};
    tb_launch launch = {
        add_halves,           sizes, globals, 3, CORES, .target = chip, .access = job->access,
        .whole_outputs = true};
    tb_target untimed = *chip;
    untimed.timing = NULL;
    double best[WAYS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int turn = 0; turn < WAYS * ROUNDS; turn++) {
        int way = turn % WAYS;
        launch.mode = way >= CHECKED ? TB_LAUNCH_CHECKED : TB_LAUNCH_UNCHECKED;
        launch.target = way == ESTIMATED ? chip : &untimed;
        best[way] = fmin(best[way], seconds_for(way == STAGED ? job : NULL, &launch));
    }
    printf("%9ld %6ld %10.1f %10.1f %9.2f %9.1f %9.1f\n", (long)elements, (long)(2 * tile),
           1e6 * best[STAGED], 1e6 * best[UNCHECKED], best[STAGED] / best[UNCHECKED],
           best[CHECKED] / best[UNCHECKED], best[ESTIMATED] / best[UNCHECKED]);
    tb_job_destroy(job);
}

int main(void) {
    char *data[3];
    for (int i = 0; i < 3; i++) {
        if (!(data[i] = aligned_alloc(4096, 2 * MOST_ELEMENTS)))
            abort();
        for (int64_t at = 0; at < MOST_ELEMENTS; at++) /* halves from 1 to 2 */
            ((uint16_t *)data[i])[at] = 0x3c00 + (at + i) % 1021;
    }
    puts("The last two columns are times as long as unchecked.");
    puts(" elements tile B  staged us  unchecked of staged   checked estimated");
    static const int64_t points[][2] = {
        {16384, 128},         {1 << 20, 512},        {1 << 20, 2048},      {1 << 20, 8192},
        {MOST_ELEMENTS, 512}, {MOST_ELEMENTS, 2048}, {MOST_ELEMENTS, 8192}};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        compare(data, points[i][0], points[i][1]);
    for (int i = 0; i < 3; i++)
        free(data[i]);
}
