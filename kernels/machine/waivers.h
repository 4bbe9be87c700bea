/* Faults that the user accepts. A file has one on each line, as `NAME FILE:LINE  # why`. Without
 * the line it holds for the whole file, and without the file everywhere. */
#ifndef KERNELS_MACHINE_WAIVERS_H
#define KERNELS_MACHINE_WAIVERS_H

#include "kernels/machine/diagnostic.h"

/* It names the file for users' own programs. */
#define TB_WAIVERS_VARIABLE "TILEBENCH_WAIVERS"

enum { TB_MAX_WAIVERS = 1000 };

typedef struct {
    char name[32], file[256]; /* the file is any end of a path, or empty */
    int line;                 /* or 0 */
    int written_at;           /* its own line */
    bool is_used;
} tb_waiver;

/* It has no pointers, so processes can share it. */
typedef struct {
    int count;
    tb_waiver each[TB_MAX_WAIVERS];
} tb_waivers;

bool tb_waivers_read(tb_waivers *waivers, const char *path, tb_error *error);

/* For tb_launch's `waives`. It marks the waivers that fit as used. */
bool tb_waives(void *waivers, const tb_diagnostic *found);

#endif
