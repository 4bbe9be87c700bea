/* An Ascend C operator as one of tilebench's: its calls, their data and their reference. */
#ifndef BENCH_SOURCES_ASCENDC_OPERATOR_H
#define BENCH_SOURCES_ASCENDC_OPERATOR_H

#include <strings.h>

#include "bench/data/data.h"
#include "bench/sources/ascendc/build.h"
#include "bench/sources/ascendc/expression.h"
#include "bench/sources/ascendc/options.h"
#include "bench/spec/spec.h"

typedef struct {
    const char *path;         /* NULL if there is none */
    tb_error lack;            /* of Python or NumPy, for which its functions go unused; or empty */
    bool is_read, wants_data; /* even with that lack */
    bool has_reference, has_data;
    bool takes_attribute[TB_HOST_ATTRS]; /* the reference names it */
    input_data ranges[TB_HOST_TENSORS];  /* of the prototype's tensors, where is_given() */
} op_spec;

typedef struct ascendc_op {
    tb_op op;
    const project_op *source;
    const ascendc_options *options;
    const tb_host_prototype *prototype; /* once it is prepared */
    const tb_op *like;                  /* for lack of any other reference; may be NULL */
    /* Over the prototype's tensors and then its attributes; NULL for an output without one. */
    expression *expected[TB_MAX_OUTPUTS];
    op_spec spec;
    op_domain domain;
    op_version version; /* these three are empty unless it has several; see versions.h */
    struct ascendc_op *first_version, *next_version;
    struct ascendc_op *copies; /* a list of those from copy_op() */
    pool storage;
} ascendc_op;

extern const tb_op_kind ascendc_kind;

/* options.c. It lasts as long as the program. */
ascendc_op *new_ascendc_op(const ascendc_options *o, const project_op *source);

static inline const tb_host_prototype *prototype_of(const tb_op *op) {
    return ((const ascendc_op *)op)->prototype;
}

static inline const ascendc_options *options_of(const tb_op *op) {
    return ((const ascendc_op *)op)->options;
}

/* A call's `front_state`. Arrays follow the prototype, whose optional inputs a call may lack. */
typedef struct {
    const ascendc_op *op;
    const tb_host_prototype *prototype;
    tb_host_call host;
    int inputs[TB_HOST_TENSORS];             /* each input's index in the call, or -1 */
    int overwrites[TB_MAX_OUTPUTS];          /* the input that an output is named like, or -1 */
    const input_data *data[TB_HOST_TENSORS]; /* NULL where it is made up */
    input_data from_flags[TB_HOST_TENSORS];  /* what --data says */
    const void *earlier[TB_MAX_OUTPUTS];     /* an output that stands in for a missing reference */
    tb_error refusal;                        /* of the workload; or empty */
    bool is_inferred[TB_MAX_OUTPUTS];        /* InferShape has given its shape */
    tb_error misinferred;                    /* how that differs from the reference's; or empty */
    bool has_fault;                          /* in shape inference, or in the spec */
    tb_diagnostic fault;
    bool from_model[TB_MAX_OUTPUTS], from_spec[TB_MAX_OUTPUTS]; /* each output's reference */
    bool has_letters;                                           /* it fits one of the patterns */
    pattern_sizes sizes;

    /* Of the latest data. */
    const spec_answer *answer;
    data_kind kind;
    bool is_made_up_finite;
    bool has_atomics; /* a launch has added atomically */
} ascendc_call;

/* The call's tensor at an index of the prototype, or NULL if it is absent. */
const tb_tensor *tensor_at(const tb_call *call, int index);

/* An output takes its reference's shape, unless the workload lists one or it overwrites an input.
 */
void offer_output_shape(const workload *w, tb_call *call, int output, const tb_tensor *shape);

/* attributes.c: reads "k=2,shifts=[1,2]" over the defaults. */
bool read_attributes(const tb_host_prototype *p, const char *text, tb_host_call *call,
                     tb_error *why_not);
bool read_attribute(const char *name, char *text, tb_host_value *v, tb_error *why_not);
double attribute_number(const tb_host_value *value);

/* domain.c */
extern const data_domain ascendc_domain;
void state_domain(ascendc_op *op, const tb_host_prototype *p);
const char *data_for(const tb_op *op, int index);
const char *data_spec(const char *item, const char *tensor); /* of "TENSOR=SPEC"; or NULL */
static inline bool is_left_out(const char *spec) {
    return spec && !strcasecmp(spec, "none");
}

/* spec_binding.c. A spec that only lacks Python is loaded as far as it goes, unless --spec names
 * it. */
bool load_spec(ascendc_op *op, const tb_host_prototype *p, tb_error *error);
/* For a workload with one shape: another input's, if that follows from a pattern. */
bool shape_from_spec(const workload *w, int input, extents *shape);
bool read_attributes_at_sizes(const workload *w, tb_call *call, tb_error *why_not);
bool bind_spec(const workload *w, tb_call *call, tb_error *why_not);
bool complete_by_spec(const tb_call *call, data_kind kind, uint64_t seed, tb_error *error);
/* With `may_fail`, no exception counts as the spec's fault. */
const spec_answer *ask_spec(const tb_call *call, bool may_fail, tb_error *error);

/* model.c: the built-in operator that is the reference, or NULL. */
const tb_op *model_of(const ascendc_op *op);
bool is_like_softmax(const tb_call *call);
bool bind_model_outputs(const workload *w, tb_call *call, tb_error *why_not);
/* Its result in f64, on one element of each of the prototype's inputs. */
double model_value(const tb_call *call, const double *inputs);
void model_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink);
void model_evaluate(const tb_call *call, const tb_tensor *inputs, double *const *values);

/* reference.c */
bool parse_expectations(ascendc_op *op, const tb_host_prototype *p, tb_error *error);
bool bind_reference(const workload *w, tb_call *call, tb_error *why_not);
bool has_reference(const tb_call *call, int output);
bool reference_reads(const tb_call *call, int input);
bool is_about_non_finite(const ascendc_op *op);
bool ready_reference(const tb_call *call, bool has_atomics, double *sizes, tb_error *error);
void evaluate_reference(const tb_call *call, const tb_tensor *inputs, double *const *values);
void ascendc_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink);
tb_tolerance ascendc_tolerance(tb_dtype dtype);

/* For a reference that gives each element of an output from the inputs' at the same place. */
typedef struct {
    const tb_call *call;
    int output;
    const tb_tensor *used[TB_HOST_TENSORS]; /* NULL for an input that it does not read */
    bool is_dense[TB_HOST_TENSORS];
    double numbers[TB_HOST_TENSORS + TB_HOST_ATTRS]; /* the inputs' elements, and the attributes */
} element_reader;

element_reader reader_for(const tb_call *call, int output);
int64_t place_of(const element_reader *r, int input, int64_t index); /* within that input */
void read_element(element_reader *r, int64_t index);
double reference_value(const element_reader *r, double *largest_term);
/* Both at once for up to EXPRESSION_RUN elements, of an output that has --expect. */
void expected_values(const element_reader *r, int64_t first, int count, double *values,
                     double *largest_terms);

/* The combinations of dtypes that the prototype allows, as --dtype takes them. The caller frees it.
 */
char *dtype_choices(const tb_op *op);

#endif
