/* Quantities as people read them. Results are returned by value: printf("%s", show_x(n).text). */
#ifndef BENCH_BASE_UNITS_H
#define BENCH_BASE_UNITS_H

#include <stdint.h>

typedef struct {
    char text[32];
} quantity;

/* "256 B", "4 KiB", "1.5 MiB". */
quantity show_bytes(int64_t bytes);

/* "215 us", "1.2 s", "3.5 min". */
quantity show_seconds(double seconds);
quantity show_us(double microseconds);

#endif
