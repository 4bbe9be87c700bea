/* A curve for each constant or tiling field that a run varied. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/report/figures.h"
#include "bench/report/wording.h"
#include "bench/results/field_types.h"

enum { MAX_CURVES = 6 };

/* One name in a field of settings. */
typedef struct {
    const field *field;
    const char *name;
    int number; /* from 1 */
} constant;

/* 0 if the point does not set it. */
static double value_of(constant c, const point *p) {
    json_t *settings = field_to_json(c.field, p);
    double value = json_number_value(json_object_get(settings, c.name));
    json_decref(settings);
    return value;
}

static int order_places(const void *a, const void *b) {
    double x = ((const datum *)a)->at, y = ((const datum *)b)->at;
    return (x > y) - (x < y);
}

/* The best standing at each value, if there are two. The axis is logarithmic, so they are positive.
 */
static void add_curve(plot *p, constant c, const ranking *r, const char *name, int style) {
    autofree datum *best = allocate(r->count, sizeof *best);
    size_t count = 0;
    for (const standing *s = r->standings; s < r->standings + r->count; s++) {
        datum d = {value_of(c, s->point), s->speed.ratio, range_of(s).low, range_of(s).high};
        size_t seen = 0;
        while (seen < count && best[seen].at != d.at)
            seen++;
        if (seen == count && d.at > 0)
            best[count++] = d;
    }
    if (count < 2)
        return;
    qsort(best, count, sizeof *best, order_places);
    plot_series(p, name, style);
    for (size_t i = 0; i < count; i++) {
        plot_add(p, best[i]);
        plot_mark(p, MARK_TICK, best[i].at, textf("%.10g", best[i].at));
    }
}

static bool put_curves(report *r, constant c, const family *f) {
    plot p = {PLOT_LINES,
              textf("Speed against %s", c.name),
              f->name,
              c.name,
              "speed over the winner's",
              .estimated = f->findings[0]->ranking.best->estimated,
              .relative = true};
    size_t count = tb_min(f->count, MAX_CURVES);
    for (size_t i = 0; i < count; i++) {
        size_t row = i ? i * (f->count - 1) / (count - 1) : 0;
        add_curve(&p, c, &f->findings[row]->ranking, row_name(f, row),
                  count > 1 ? (int)i : STYLE_PLAIN);
    }
    bool is_drawn = p.series_count;
    put_figure(r->folder, &r->page, &p, textf("%s.%s-%d", f->slug, c.field->name, c.number),
               textf("The best configuration that has each value.%s",
                     count < f->count ? textf(" %zu of %zu workloads.", count, f->count) : ""));
    return is_drawn;
}

field_set put_constant_figures(report *r, const family *f) {
    field_set drawn = 0;
    FOR_EACH_FIELD(settings, fields_with(ROLE_CONFIGURATION)) {
        if (settings->type != &settings_type)
            continue;
        json_t *names = json_object(), *unused;
        for (size_t i = 0; i < f->count; i++)
            for (size_t j = 0; j < f->findings[i]->ranking.count; j++)
                json_object_update_new(
                    names, field_to_json(settings, f->findings[i]->ranking.standings[j].point));
        const char *name;
        int count = 0;
        json_object_foreach(names, name, unused) {
            if (put_curves(r, (constant){settings, textf("%s", name), ++count}, f))
                drawn |= field_bit(settings);
        }
        json_decref(names);
    }
    return drawn;
}
