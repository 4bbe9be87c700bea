/* No command writes to a file that it read. Readers note their files here, and writers ask first.
 * A file is known by its identity, so a link or another spelling of its path is the same file. */
#ifndef BENCH_BASE_FILES_H
#define BENCH_BASE_FILES_H

#include <stdio.h>

#include "tilebench/policy.h"

/* Call it as soon as a file is known to be needed, even if it is read only later. The notes are the
 * process's, as the files are. A path that names no regular file is passed over. */
void note_input(const char *path);

/* Notes the file, and opens it for reading. */
FILE *open_input(const char *path, tb_error *error);

/* Refuses a file that was noted. `flag` says how the user named it, as "-o". */
bool check_not_input(const char *flag, const char *path, tb_error *error);

/* Also refuses a file that cannot be written. It leaves what is there, and creates nothing. */
bool check_output(const char *flag, const char *path, tb_error *error);

/* Replaces a file, unless it was noted. */
bool write_output(const char *flag, const char *path, const void *bytes, size_t size,
                  tb_error *error);

/* The first bytes of a regular file, as a text; "" for anything else. */
typedef struct {
    char text[8192];
} file_start;
file_start start_of_file(const char *path);

#endif
