/* Where does my kernel's time go? Its bottleneck, the change to try next, and its slowest lines. */
#include <string.h>

#include "bench/base/units.h"
#include "bench/report/pages.h"
#include "bench/report/wording.h"

enum { SHOWN_LINES = 5 };

static const char *microseconds_text(double us) {
    return textf("%s", show_seconds(us * 1e-6).text);
}

static void put_lines(document *d, const point *p) {
    put_table(d, "ttr", "Line", "Call", "On the slowest core's critical path");
    for (int i = 0; i < tb_min(p->lines.count, SHOWN_LINES); i++) {
        const line_time *l = &p->lines.each[i];
        if (l->critical_us > 0)
            put_row(d, textf("%s:%d", basename(l->file), l->line),
                    textf("%s on %s", l->call, l->pipe), microseconds_text(l->critical_us));
    }
    put(d, "/table");
}

void put_time_card(document *d, const subject *w, const point *p) {
    if (!p->lines.count)
        return;
    put(d, "time-card");
    put(d, "linked-fact", microseconds_text(p->estimate_us), "is the estimate for", page_of(w),
        w->name);
    put(d, "fact", "Bound by", textf("%s.", p->bottleneck));
    if (p->advice_estimate_us > 0)
        put(d, "fact", "Try next:",
            textf("%s. The estimate falls to %s.", p->advice,
                  microseconds_text(p->advice_estimate_us)));
    put_lines(d, p);
    put(d, "/card");
}
