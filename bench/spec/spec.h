/* What a Python file says of an operator: a spec, or a case's calc_expect_func_file.
 *
 * A `question` is a JSON object that names the file and the call:
 *     path, function    the function only for a case's
 *     inputs, outputs   their names; `absent` lists the optional inputs that are left out
 *     attrs, letters    their values by name
 *     time_limit        in seconds, if the user gave one
 * A failure is either is_outside_domain(), or the fault of the file or of the machine. */
#ifndef BENCH_SPEC_SPEC_H
#define BENCH_SPEC_SPEC_H

#include <jansson.h>

#include "kernels/model/call.h"

/* Its shapes, attrs and ranges, and whether it has `reference` and `data`; or NULL. The question
 * names only the path, and as `lists` the attributes that are lists. */
json_t *spec_describe(const json_t *question, tb_error *error);
bool spec_has_numpy(const json_t *question, tb_error *error);

/* Whether the last failure was for lack of python3 or of NumPy. */
bool spec_lacks_python(void);
/* Whether any answer so far has failed by the spec's own fault. */
bool spec_is_broken(void);

/* A number for `attrs`, even one that JSON has not. */
json_t *spec_number(double number);

/* The CPU time that this process's specs have taken so far. */
double spec_seconds(void);

/* Overwrites the inputs that data() returns, but for those that are `kept`. */
bool spec_fill(const json_t *question, const tb_call *call, const bool *kept, uint64_t seed,
               tb_error *error);

typedef struct {
    /* In f64, i64, u64 or c128. The rank is -1 for an output that it leaves uncompared. */
    tb_tensor outputs[TB_MAX_OUTPUTS];
    bool is_undefined; /* somewhere: NumPy saw a division by zero, an overflow or a new NaN */
    bool inputs_are_finite;
} spec_answer;

/* The reference on the call's inputs. The answer holds until the next request, and the same
 * question on the same data gets it again for nothing. */
const spec_answer *spec_reference(const json_t *question, const tb_call *call, tb_error *error);

/* The outputs' shapes alone, from runs on smaller inputs. `is_known` is false unless each of their
 * dimensions is a constant, or a multiple of the inputs'. */
bool spec_shapes(const json_t *question, const tb_call *call, spec_answer *answer, bool *is_known,
                 tb_error *error);

/* expected.c: hands the sink one part of an output, in the dtype that the call has for it. */
void spec_expected(const spec_answer *answer, const tb_call *call, int output, int part, int parts,
                   tb_expected_sink *sink);

/* expected.c: whether the answer has as many elements for this output as the call. */
bool spec_fits(const spec_answer *answer, const tb_call *call, int output, tb_error *why_not);

#endif
