/* A point's plan as lanes of tiles, from its `shares` field. */
#ifndef BENCH_REPORT_PLAN_PICTURE_H
#define BENCH_REPORT_PLAN_PICTURE_H

#include "bench/report/document.h"
#include "bench/results/point.h"

/* Writes a card, or nothing if the point does not record its shares. */
void put_plan_picture(document *d, const point *p);

#endif
