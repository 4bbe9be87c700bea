/* Replaces a report without losing a file. The new report is written into a hidden draft folder,
 * and moves into place only once it is whole. A manifest beside it holds the hash of each file, so
 * that the next report can tell these from the user's. */
#ifndef BENCH_REPORT_DRAFT_H
#define BENCH_REPORT_DRAFT_H

#include "tilebench/policy.h"

typedef struct {
    const char *target; /* the report's folder */
    char *path;         /* of the draft folder inside it; NULL unless the lock is held */
    int lock;
} draft;

/* Makes and locks the report's folder, and empties the draft. Call draft_discard() either way. */
bool draft_start(draft *d, const char *target, tb_error *error);

/* Removes what the earlier report wrote, unless it was edited, and moves the draft's files in. Any
 * other file that is in the way is kept as NAME.~N~, with a warning. */
bool draft_publish(const draft *d, tb_error *error);

void draft_discard(draft *d);

/* Makes the folders that lead to a file. */
bool make_folders(char *path, tb_error *error);

#endif
