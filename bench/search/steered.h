/* What the parts of a steered search share. It serves operators that bring their own tiling
 * function, of which nothing is known but what their code does.
 *
 *     forms.c      the shapes and attributes to try, stated or guessed, with letters for sizes
 *     proposals.c  the cases: first by rule, and then by changing those that did something new
 *     costs.c      keeps any one case from taking the whole budget
 *     lanes.c      runs a batch of them on all CPUs
 *     steer.c      the loop
 *     learn.c      what it learns from each outcome
 *     wrapping.c   sizes past 2^32, on addresses alone
 *     findings.c   which faults count, and their smallest cases
 *     left_out.c   the keys and lines that no case reached
 *
 * Batches have fixed sizes and outcomes are read in order, so the CPUs do not change the result. */
#ifndef BENCH_SEARCH_STEERED_H
#define BENCH_SEARCH_STEERED_H

#include "bench/axes/domain.h"
#include "bench/base/random.h"
#include "bench/search/search.h"
#include "kernels/machine/launch.h"

typedef enum {
    FORM_STATED,   /* by a spec, a reference or --shape */
    FORM_EQUAL,    /* all inputs have one shape */
    FORM_OMITS,    /* optional inputs */
    FORM_RELATED,  /* the inputs' shapes differ */
    FORM_OUTPUTS,  /* the outputs' shapes replace those of an inference that only copies */
    FORM_ATTRIBUTE /* one has another value */
} form_kind;

typedef struct {
    workload workload;
    letters letters;
    form_kind kind;
    int attribute; /* of FORM_ATTRIBUTE, in the prototype */
    int level;     /* the same for every dtype; the plainer the form, the lower */
    bool is_first; /* of its level */

    int64_t accepted, passed;
    bool works;            /* it has passed at sizes that are no accident */
    extents passed_at;     /* the first of those */
    unsigned free_letters; /* a bit for each that has had another size there too */
} form;

typedef struct {
    form *form;
    const configuration *configuration;
    extents at;
    int cores; /* or 0 for the configuration's */
    data_kind data;
    uint64_t seed;
    probe_kind probe;

    bool is_lead;          /* the code points to it, so it outlasts its phase of the search */
    bool has_new_code;     /* in the tiling function, which is worth a long run */
    int steps;             /* smaller cases that have run in its place */
    int64_t expected_work; /* or 0 */
} steered_case;

typedef struct {
    const form *form;
    extents at;
    int64_t work;
} known_cost;

typedef struct {
    uint64_t id; /* of its name and line */
    char name[32];
} fault_id;

enum { MOST_TILING_WORDS = 16 };

/* It has no pointers, as it comes from another process. */
typedef struct {
    trial_verdict verdict;
    tb_error why_not, misinferred;
    bool was_refused, is_outside, has_broken_spec, gave_up, moved_data, was_judged, has_doubt;
    int fault_count;
    fault_id faults[TB_MAX_LAUNCH_FAULTS];
    unsigned uncompared; /* a bit for each output */
    int64_t work, work_without_faults;
    uint64_t warnings;
    uint64_t kernel, key; /* a digest of the library, or 0 */
    int cores_used;
    int64_t elements_out; /* of the first output */
    uint32_t tiling_words[MOST_TILING_WORDS];
    trace trace;
    uint8_t hits[MOST_FEATURES]; /* of each of its features */
} outcome;

/* A case that did something new, and the numbers that it compared or was told. */
typedef struct {
    steered_case c;
    bool passed;
    bool opens_path; /* it was the first of its kernel to pass through some call */
    int cores_used, comparison_counts[2];
    comparison comparisons[2][MOST_COMPARISONS];
    uint32_t tiling_words[MOST_TILING_WORDS];
} specimen;

/* A fault's smallest case on one form. */
typedef struct {
    fault_id fault;
    steered_case c;
    int level; /* the form's, or higher if the case itself is a guess */
    int64_t times;
    bool has_had_room; /* it was seen on longer rows than a fixed length is likely to give */
    bool counts, is_taken;
    uint16_t *code; /* that it reached */
    int code_count;
} sighting;

/* Code is a block of the host, or a line of the kernel. */
enum { CODE_COUNT = 1 << 16, BATCH = 32, GUESSED_CASE = 1 << 12 };

typedef struct {
    const search_request *request;
    search_result *result;
    const op_domain *domain;
    form *forms;
    size_t form_count;
    bool guesses_attributes; /* that have no default, so no failure counts */
    double refused_elements; /* of the result's `refused_shapes` */
    generator random;
    struct lanes *lanes;
    tb_error error; /* or empty */

    steered_case *queue; /* to be tried next */
    size_t queued;
    steered_case *leads; /* that an earlier phase had no time for */
    size_t lead_count;
    specimen *corpus;
    size_t corpus_count;
    known_cost *costs;
    size_t cost_count;
    sighting *sightings;
    size_t sighting_count;
    steered_case *kernels; /* a case for each library */
    uint64_t *kernel_digests, *lines_run, *keys_run;
    size_t kernel_count, line_count, key_count;
    void *tried; /* a tsearch tree of cases' digests */

    int64_t work, budget;
    double started, shown; /* seconds, for the backstop and for progress */
    bool moved_data, was_judged;
    uint64_t warnings;
    uint8_t features[1 << 20];         /* a bit for each range of counts that was seen */
    uint8_t nearness[1 << 16];         /* that values have had to each constant */
    uint16_t plainest[CODE_COUNT];     /* 1 + the lowest level that has reached it, or 0 */
    bool has_passed_there[CODE_COUNT]; /* in any case */
} steering;

/* forms.c */
bool list_forms(steering *s);
/* A case's sizes for another form, in which each letter that it lacks has this size. */
extents sizes_in(const form *other, const steered_case *c, int64_t size);
/* The elements of the largest tensor that the form names. */
double elements_of(const steered_case *c);
/* As --shape takes them. The caller frees it. */
char *shapes_of(const steered_case *c);

/* proposals.c: each adds to the queue. */
void propose(steering *s, steered_case c);
void propose_small_sizes(steering *s);
/* For an operator that has refused all so far. */
void propose_any_sizes(steering *s, int count);
void propose_data_and_cores(steering *s);
/* Each kind of data, for each way through a kernel. */
void propose_data_for_paths(steering *s);
void propose_large_sizes(steering *s);
/* Sizes at which a value would meet a constant that it has come nearer to than ever before. */
void propose_for_constants(steering *s, const steered_case *c, const outcome *o);
void propose_mutations(steering *s, int count);
/* A case that passed, and its letter to grow in one way or another; false past the last way. */
bool case_to_grow(const steering *s, const form *f, int way, steered_case *c, int *letter);
/* To at least so many elements. Unless it is to be ragged, the size keeps its alignment. */
steered_case grown(steered_case c, int letter, double elements, bool is_ragged);

/* wrapping.c */
void try_sizes_that_wrap(steering *s);

/* costs.c */
void note_cost(steering *s, const steered_case *c, int64_t work);
typedef enum { COST_KNOWN, COST_UNSURE, COST_OF_A_STEP } cost_kind;
/* Leaves only the tiling of a case that costs too much, and puts a step in place of one that may.
 */
cost_kind fit_to_budget(const steering *s, steered_case *c);

/* lanes.c: the outcomes last until the next batch. */
const outcome *run_batch(steering *s, const steered_case *cases, size_t count);
void close_lanes(steering *s);

/* observe.c. A patient attempt has the usual time limits in place of a limit on counted work,
 * and shows its warnings. */
trial *run_case(const steering *s, const steered_case *c, bool is_patient, configuration *made,
                pool *storage);
void observe(const steering *s, const steered_case *c, outcome *o);
fault_id id_of(const tb_diagnostic *d);
bool has_fault(const outcome *o, const char *name); /* as its first */

/* findings.c */
void note_sightings(steering *s, const steered_case *c, const outcome *o);
void conclude_findings(steering *s);

/* left_out.c */
void list_what_was_left_out(steering *s);
void doubt_what_proves_nothing(steering *s);

/* learn.c */
/* Whether the case did something new. */
bool learn(steering *s, const steered_case *c, const outcome *o);
/* False if the list has it already. */
bool add_once(uint64_t **items, size_t *count, uint64_t item);
int list_code(const outcome *o, uint16_t *code);
bool is_telling(const steered_case *c);
int level_of(const steering *s, const steered_case *c);

/* steer.c */
bool may_go_on(steering *s, int64_t most_work);
void show_progress(steering *s);
bool search_steered(const search_request *request, search_result *result, tb_error *error);

#endif
