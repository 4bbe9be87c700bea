#include <stdlib.h>
#include <string.h>

#include "bench/compare/speedup.h"
#include "bench/report/export.h"
#include "bench/results/describe.h"
#include "bench/results/field_types.h"

static const char *label_of(const point *p) {
    return run_text(p->origin, NULL, "label");
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* Without a byte-order mark, Excel reads UTF-8 as the local code page. With one, plain CSV readers
 * misread the first heading. So it is written only where it matters. */
static bool needs_mark(const results *r) {
    for (const point *p = r->points; p < r->points + r->point_count; p++) {
        if (!is_ascii(label_of(p)))
            return true;
        for (const field *f = point_fields; f->name; f++)
            if (holds_text(f) && !is_ascii(*(const char *const *)((const char *)p + f->offset)))
                return true;
    }
    return false;
}

/* A spreadsheet takes a cell that starts with one of =+-@ for a formula, even in quotes. */
static void write_cell(const char *text, bool may_be_negative, FILE *out) {
    const char *start = text + strspn(text, " \t\r\n");
    bool formula = *start && strchr("=+-@", *start) && !may_be_negative;
    bool quoted = formula || strpbrk(text, "\",;\t\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

void export_csv(const results *r, FILE *out) {
    fputs(needs_mark(r) ? "\xef\xbb\xbflabel" : "label", out);
    for (const field *f = point_fields; f->name; f++)
        fprintf(out, ",%s", f->name);
    fputs(",estimate_gbps\n", out);
    for (const point *p = r->points; p < r->points + r->point_count; p++) {
        write_cell(label_of(p), false, out);
        for (const field *f = point_fields; f->name; f++) {
            char *text = field_text(f, p);
            putc(',', out);
            write_cell(text, f->type == &dim_type, out);
            free(text);
        }
        putc(',', out);
        if (p->estimated && is_ok(p))
            fprintf(out, "%.9g", gbps_of(p));
        putc('\n', out);
    }
}
