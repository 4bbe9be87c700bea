#include <string.h>

#include "bench/base/memory.h"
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

/* Scripts cut columns by their place, so those of the first release come first. */
static field_set first_columns(void) {
    static const char names[] =
        " op dtype shape layout inputs dim attrs target ub policy tile cores threads buffers path"
        " store_choice cache pin isa status reason store tile_bytes bytes median_s gbps limit_gbps"
        " flags cpus samples_s limit_samples_s probe_samples_s recheck_samples_s estimated"
        " estimate_us calibrated bottleneck cores_used cores_idle imbalance tiles ub_bytes ub_use"
        " copies copy_bytes padding_bytes run host batch ";
    field_set first = 0;
    for (const field *f = point_fields; f->name; f++) {
        autofree char *word = format_text(" %s ", f->name);
        first |= strstr(names, word) ? field_bit(f) : 0;
    }
    return first;
}

/* Without a point, the headings. */
static void write_cells(const point *p, field_set fields, FILE *out) {
    FOR_EACH_FIELD(f, fields) {
        autofree char *text = p ? field_text(f, p) : NULL;
        putc(',', out);
        write_cell(p ? text : f->name, field_bit(f) == FIELD(dim), out);
    }
}

void export_csv(const results *r, FILE *out) {
    field_set first = first_columns();
    fputs(needs_mark(r) ? "\xef\xbb\xbflabel" : "label", out);
    write_cells(NULL, first, out);
    fputs(",estimate_gbps", out);
    write_cells(NULL, ~first, out);
    putc('\n', out);
    for (const point *p = r->points; p < r->points + r->point_count; p++) {
        write_cell(label_of(p), false, out);
        write_cells(p, first, out);
        putc(',', out);
        if (p->estimated && is_ok(p))
            fprintf(out, "%.9g", gbps_of(p));
        write_cells(p, ~first, out);
        putc('\n', out);
    }
}
