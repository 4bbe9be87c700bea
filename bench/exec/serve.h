/* Calls an operator for the Python package, in bench/python/tilebench/.
 *
 * A request is a line of JSON, {"arguments": [...], "keywords": {...}, "out": [...], "bytes": N},
 * and then N bytes. An array is {"dtype", "shape", "offset"} in those, and has no offset if nothing
 * has written it. A floating number is {"real": TEXT}.
 *
 * The reply is {"outputs": [{"dtype", "shape", "bytes"}]}, and then each output's bytes. Or it is
 * {"error", "message"}, where the error is "usage", "refused", "fault" or "unable". */
#ifndef BENCH_EXEC_SERVE_H
#define BENCH_EXEC_SERVE_H

#include <stdio.h>

#include "kernels/ascendc/deployed.h"

/* False at the end of the requests. */
bool serve_call(tb_operator *op, FILE *requests, FILE *replies);

#endif
