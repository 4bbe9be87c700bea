/* Pins the OpenMP team that jobs run on. */
#ifndef KERNELS_MODEL_TEAM_H
#define KERNELS_MODEL_TEAM_H

#include "kernels/model/placement.h"

enum { TB_MAX_THREADS = TB_MAX_CORES };

typedef struct {
    int threads;
    int cpus[TB_MAX_THREADS]; /* where each thread found itself running */
    bool pinned;              /* each is bound to the CPU that the placement gave it */
} tb_team;

/* Pins a team of this size, the calling thread included; TB_PIN_NONE frees it to run on any usable
 * CPU. That holds until a parallel region of another size, after which OpenMP may start new
 * threads on the caller's one CPU. False if OpenMP gives a smaller team. */
bool tb_team_pin(const tb_machine *machine, int threads, tb_pin pin, tb_team *team,
                 tb_error *error);

#endif
