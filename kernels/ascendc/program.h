/* Checked launches in a user's own process. Like a sanitizer's runtime, and unlike the rest of the
 * library, this prints what it finds and decides the exit status. */
#ifndef KERNELS_ASCENDC_PROGRAM_H
#define KERNELS_ASCENDC_PROGRAM_H

#include "acl/acl.h"
#include "kernels/ascendc/journal.h"
#include "kernels/ascendc/tiling.h"

enum { TB_PROGRAM_SECONDS = 10 };

typedef struct {
    tb_launch launch;
    const char *kernel;           /* its name, which must last */
    tb_site site;                 /* for a fault that has no line of its own */
    double seconds;               /* of CPU time for one core */
    const void *const *arguments; /* the addresses that it is given */
    int argument_count;
    uint32_t most_ub_bytes;  /* from SetLocalMemorySize; or 0 */
    bool is_direct;          /* the program launches it, and not an operator */
    tb_launch_record record; /* zeroed, but for the tensors and attributes */
} tb_program_launch;

/* Runs it, reports what it finds, and adds it to the journal. */
void tb_program_run(tb_program_launch *p);

/* For a fault that keeps it from starting. */
void tb_program_refuse(tb_program_launch *p, const tb_diagnostic *found);

/* findings.c */

/* For tb_launch's `waives`: by the files that $TILEBENCH_WAIVERS lists, with colons between. */
bool tb_program_waives(void *unused, const tb_diagnostic *d);

void tb_report_warning(const tb_diagnostic *d);

/* Also counts it in the record. */
void tb_report_fault(const tb_diagnostic *d, tb_launch_record *record);

/* After a fault that left a launch unfinished. Returns only if the host catches faults. */
void tb_end_program(void);

/* The status for a call that has ended. It is an error only where the host catches faults. */
aclError tb_deliver_faults(bool raises);

/* lines.c: until it is called with NULL. */
void tb_follow_lines(const tb_program_launch *p);

/* guard.c: runs users' code, one piece at a time. False with a `crash` or an `endless-loop`. */
bool tb_run_guarded(const char *what, void (*run)(void *context), void *context, double seconds,
                    tb_diagnostic *found);
void tb_restart_time_limit(void);

#endif
