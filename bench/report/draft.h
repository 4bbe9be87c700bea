/* Replaces a report without losing a file. The new report is written into a hidden draft folder,
 * and moves into place only once it is whole. A manifest beside it holds the hash of each file, so
 * that the next report can tell these from the user's. Any failure ends the program with one line.
 */
#ifndef BENCH_REPORT_DRAFT_H
#define BENCH_REPORT_DRAFT_H

/* Makes and locks the report's folder. Returns the path of an empty draft folder inside it, which
 * is removed when the program ends. There is one draft at a time. */
const char *draft_start(const char *folder);

/* Removes what the earlier report wrote, unless it was edited, and moves the draft's files in. Any
 * other file that is in the way is kept as NAME.~N~, with a warning. */
void draft_publish(void);

/* Makes the folders that lead to a file. */
void make_folders(char *path);

#endif
