#include "bench/sources/profile/csv_rows.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

enum { MAX_ROW_BYTES = 1 << 20 };

typedef struct {
    const char *path;
    FILE *file;
    struct csv_parser parser;
    bool (*take)(const csv_row *, void *);
    void *context;
    char *block; /* what was read of the file and is not yet a line */
    size_t start, end;
    char *texts, *next_text; /* of the cells */
    csv_row row;
    size_t columns; /* 0 before the heading */
    char *held;     /* the lines since a quote was left open */
    size_t held_size;
    long held_line;
    tb_error *error;
} reader;

static bool refill(reader *r) {
    memmove(r->block, r->block + r->start, r->end -= r->start);
    r->start = 0;
    if (r->end == MAX_ROW_BYTES)
        return tb_fail(r->error, "%s has a line of over 1 MiB, so it is no profile", r->path);
    size_t size = fread(r->block + r->end, 1, MAX_ROW_BYTES - r->end, r->file);
    if (ferror(r->file))
        return tb_fail(r->error, "cannot read %s: %s", r->path, strerror(errno));
    if (memchr(r->block + r->end, 0, size))
        return tb_fail(
            r->error,
            "%s holds a zero byte, so it is no profile; save a spreadsheet as CSV in UTF-8",
            r->path);
    r->block[r->end += size] = '\0';
    return true;
}

/* Without its ending, which is LF, CRLF or CR. NULL after the last, or an error. */
static char *next_line(reader *r) {
    for (bool readable = !*r->error->message; readable; readable = refill(r)) {
        char *line = r->block + r->start;
        size_t length = strcspn(line, "\r\n"), left = r->end - r->start;
        if (length + 1 >= left && !feof(r->file))
            continue;
        if (!left)
            return NULL;
        r->start += length + (length < left) + !strncmp(line + length, "\r\n", 2);
        line[length] = '\0';
        return line;
    }
    return NULL;
}

static void keep_cell(void *text, size_t size, void *context) {
    reader *r = context;
    if (size)
        memcpy(r->next_text, text, size);
    r->next_text[size] = '\0';
    r->row.cells[r->row.count++] = trim(r->next_text);
    r->next_text += size + 1;
}

static bool leaves_a_quote_open(const char *line) {
    bool open = false;
    for (; (line = strchr(line, '"')); line++)
        open = !open;
    return open;
}

/* Returns the number of cells up to the last that holds something. */
static size_t split(reader *r, const char *text) {
    r->row.count = 0;
    r->next_text = r->texts;
    csv_parse(&r->parser, text, strlen(text), keep_cell, NULL, r);
    csv_fini(&r->parser, keep_cell, NULL, r);
    size_t filled = r->row.count;
    while (filled && !*r->row.cells[filled - 1])
        filled--;
    return filled;
}

static bool hand_over(reader *r, long line, const char *damage) {
    r->row.line = line;
    r->row.damage = damage;
    return r->take(&r->row, r->context);
}

static void take_text(reader *r, const char *text, long line) {
    size_t filled = split(r, text);
    if (!filled)
        return;
    if (!r->columns) {
        r->columns = hand_over(r, line, NULL) ? filled : 0;
        return;
    }
    hand_over(r, line,
              r->row.count < r->columns ? "it has fewer cells than the heading"
              : filled > r->columns     ? "it has more cells than the heading"
                                        : NULL);
}

static void drop_held_lines(reader *r) {
    if (r->held_size)
        hand_over(r, r->held_line, "a quote is not closed");
    r->held_size = 0;
}

/* A quoted cell may go on in the next line, unless that is a whole row by itself. */
static void take_line(reader *r, const char *text, long line) {
    bool odd = r->columns && leaves_a_quote_open(text);
    if (r->held_size && ((!odd && split(r, text) && r->row.count >= r->columns) ||
                         r->held_size + strlen(text) >= MAX_ROW_BYTES))
        drop_held_lines(r);
    if (!r->held_size && !odd) {
        take_text(r, text, line);
        return;
    }
    bool closes = r->held_size && odd;
    if (!r->held_size)
        r->held_line = line;
    r->held_size += sprintf(r->held + r->held_size, "%s\n", text);
    if (closes) {
        r->held_size = 0;
        take_text(r, r->held, r->held_line);
    }
}

bool read_csv(const char *path, bool (*take)(const csv_row *row, void *context), void *context,
              tb_error *error) {
    *error = (tb_error){""};
    reader r = {path, open_input(path, error), .take = take, .context = context, .error = error};
    if (!r.file)
        return false;
    r.block = allocate(MAX_ROW_BYTES + 1, 1);
    r.held = allocate(MAX_ROW_BYTES + 2, 1);
    r.texts = allocate(MAX_ROW_BYTES + 2, 1);
    r.row.cells = allocate(MAX_ROW_BYTES + 2, sizeof *r.row.cells);
    csv_init(&r.parser, 0);

    long line = 0;
    for (char *text; (text = next_line(&r));) {
        if (!line++ && !strncmp(text, "\xef\xbb\xbf", 3))
            text += 3;
        if (!r.columns) { /* a spreadsheet separates cells as its locale does */
            char separator = text[strcspn(text, ",;\t")];
            csv_set_delim(&r.parser, separator ? separator : ',');
            r.row.decimal_comma = separator != ',';
        }
        take_line(&r, text, line);
    }
    if (!*error->message)
        drop_held_lines(&r);
    csv_free(&r.parser);
    free(r.row.cells);
    free(r.texts);
    free(r.held);
    free(r.block);
    fclose(r.file);
    return !*error->message;
}
