/* A point's `shares`: its plan in short. Each word is COUNT*LENGTH/TILE/STEP, for that many
 * consecutive cores with equal shares: "7*4096/1024/1024 1*4000/1024/1024". In a plan for rows
 * these count rows, and `column_shares` has the columns of the first cores, as many as share a row.
 * A matmul's `shares`, `column_shares` and `depth_shares` have each part of M, N and K once. If its
 * cores have one box, `step_shares` has their steps. */
#ifndef BENCH_RESULTS_SHARES_H
#define BENCH_RESULTS_SHARES_H

#include <stddef.h>

#include "tilebench/policy.h"

typedef struct {
    int64_t cores, length, tile, step;
} share_group;

/* The caller frees it. */
char *write_shares(const tb_share *shares, int count);

/* Returns the number of groups, up to `room` or the first that is damaged. */
size_t read_shares(const char *text, share_group *groups, size_t room);

#endif
