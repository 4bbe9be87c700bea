#include "bench/base/units.h"

#include <stdio.h>

typedef struct {
    const char *name;
    double size;
} unit;

static quantity show(double value, const unit *units) {
    while (units[1].name && value >= units[1].size)
        units++;
    quantity shown;
    value /= units->size;
    snprintf(shown.text, sizeof shown.text, value < 100 ? "%.3g %s" : "%.0f %s", value,
             units->name);
    return shown;
}

quantity show_bytes(int64_t bytes) {
    static const unit units[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                 {"GiB", 0x1p30}, {"TiB", 0x1p40}, {0}};
    return show((double)bytes, units);
}

quantity show_seconds(double seconds) {
    static const unit units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                 {"min", 60},  {"h", 3600},  {0}};
    return show(seconds, units);
}

quantity show_us(double microseconds) {
    return show_seconds(microseconds * 1e-6);
}
