/* The parts of a report that are words and tables. */
#ifndef BENCH_REPORT_SECTIONS_H
#define BENCH_REPORT_SECTIONS_H

#include "bench/compare/comparison.h"
#include "bench/report/document.h"
#include "bench/report/survey.h"

/* A longer table is cut, and says so. */
enum { MAX_TABLE_ROWS = 200 };

/* `policies` is the comparison of the measured policies that the findings and the table quote. */
void put_findings(document *d, survey *s, const comparison *policies);
void put_policy_table(document *d, survey *s, const comparison *policies);

/* Each policy at its own best tile, or else like against like. */
static inline const view *fairest_view(const comparison *c) {
    return c->best.tally_count ? &c->best : &c->like;
}

/* The contests are all measured or all estimated. */
void put_winners(document *d, survey *s, contest_list list);

/* Each policy's best point in one workload, against the winner of its run. */
void put_standings(document *d, survey *s, point_list workload);

void put_wrong_points(document *d, survey *s);
void put_infeasible_points(document *d, survey *s);

/* One line: how many points, on what machine, and when. */
const char *say_provenance(survey *s);
void put_machine_and_method(document *d, survey *s);

#endif
