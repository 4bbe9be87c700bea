/* Runs the host's half of an operator: shape inference and the tiling function. */
#ifndef BENCH_SOURCES_ASCENDC_TILING_H
#define BENCH_SOURCES_ASCENDC_TILING_H

#include "bench/sources/ascendc/earlier_calls.h"
#include <jansson.h>

#include "bench/sources/ascendc/operator.h"

#define TIME_LIMIT_HINT "if it is only slow, give it more with --time-limit"

/* False if it refuses the inputs. A crash is kept in the call, for ask_tiling() to report. */
bool infer_shapes(ascendc_call *c, tb_error *why_not);

/* All that a launch needs besides the tensors. */
typedef struct ascendc_tiling {
    tb_host_tiling result;
    const host_build *host;
    const user_library *kernel;
    call_history history;    /* that comes first, with the same static variables */
    bool misses_a_dimension; /* it read one that a shape has not, and went on */
    bool counts_blocks;      /* asks for a kernel whose scalar code takes time in an estimate */
} ascendc_tiling;

typedef enum { TILING_MADE, TILING_REFUSED, TILING_FAULTY } tiling_outcome;

/* Tells the tiling function of this chip, and builds the kernel for its answer. Unless that is
 * TILING_MADE, `found` has the reason. The function can read the inputs that have data, which
 * lie in `tensors`. */
tiling_outcome ask_tiling(const tb_call *call, shared_memory tensors, const configuration *config,
                          tb_host_chip chip, ascendc_tiling *tiling, tb_diagnostic *found);

tb_dtype field_dtype(const tb_host_field *f); /* of a number */

uint64_t tiling_hash(const ascendc_tiling *tiling);

/* The tiling data as an object, by field; as "words" of 32 bits where those are unknown.
 */
json_t *tiling_to_json(const ascendc_tiling *tiling);

#endif
