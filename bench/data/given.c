#include "bench/data/given.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/base/text.h"
#include "bench/data/bin_file.h"
#include "kernels/tensor/reference.h"

/* In this form, b - a cannot overflow. */
static double between(double a, double b, double share) {
    return a * (1 - share) + b * share;
}

static double uniform(generator *g, double a, double b) {
    return between(a, b, random_unit(g));
}

static double exponential(generator *g) {
    return -log1p(-random_unit(g));
}

static double normal(generator *g, double centre, double spread) {
    double radius = sqrt(2 * exponential(g));
    return centre + spread * radius * cos(2 * M_PI * random_unit(g));
}

static double laplace(generator *g, double centre, double spread) {
    double distance = spread * exponential(g);
    return random_next(g) & 1 ? centre + distance : centre - distance;
}

/* The median of three uniform numbers follows Beta(2, 2). */
static double beta(generator *g, double a, double b) {
    double x = random_unit(g), y = random_unit(g), z = random_unit(g);
    return between(a, b, fmax(fmin(x, y), fmin(fmax(x, y), z)));
}

static double triangular(generator *g, double a, double b) {
    double x = random_unit(g), y = random_unit(g);
    return between(a, b, (x + y) / 2);
}

static double relu(generator *g, double a, double b) {
    return fmax(uniform(g, a, b), 0);
}

static double sigmoid(generator *g, double a, double b) {
    return 1 / (1 + exp(-uniform(g, a, b)));
}

static double hyperbolic_tangent(generator *g, double a, double b) {
    return tanh(uniform(g, a, b));
}

struct distribution {
    const char *name;
    double (*draw)(generator *g, double a, double b);
    bool softmax; /* of the draws, along the last dimension */
};

static const distribution distributions[] = {
    {"uniform", uniform, false}, {"normal", normal, false},           {"laplace", laplace, false},
    {"beta", beta, false},       {"triangular", triangular, false},   {"relu", relu, false},
    {"sigmoid", sigmoid, false}, {"tanh", hyperbolic_tangent, false}, {"softmax", uniform, true},
};

/* LOW..HIGH. For integers and bools it is each whole step from LOW, up to HIGH itself. */
static const distribution RANGE = {"range", uniform, false};

input_data range_data(double low, double high) {
    return (input_data){.distribution = &RANGE, low, high};
}

const distribution *distribution_find(const char *name, tb_error *error) {
    for (size_t i = 0; i < COUNT_OF(distributions); i++)
        if (!strcasecmp(name, distributions[i].name))
            return &distributions[i];
    char *known = NULL;
    for (size_t i = 0; i < COUNT_OF(distributions); i++)
        append_text(&known, ", ", "%s", distributions[i].name);
    tb_fail(error, "data_distribute '%s' is unknown; allowed: %s", name, known);
    free(known);
    return NULL;
}

/* The logarithm of the sum of exponentials of the next `count` draws, which stay to be drawn. */
static double log_sum_ahead(const input_data *s, generator g, int64_t count) {
    double largest = -INFINITY, sum = 0;
    for (int64_t i = 0; i < count; i++) {
        double x = s->distribution->draw(&g, s->a, s->b);
        sum = x > largest ? sum * exp(largest - x) + 1 : sum + exp(x - largest);
        largest = fmax(largest, x);
    }
    return largest + log(sum);
}

static void draw_elements(const input_data *s, uint64_t seed, const tb_tensor *tensor) {
    generator real = {.seed = 3 * seed}, imaginary = {.seed = 3 * seed + 1};
    int64_t count = tb_elements(tensor), row = tensor->rank ? tensor->shape[tensor->rank - 1] : 1;
    double log_sum = 0;
    bool in_steps = s->distribution == &RANGE && tb_dtype_kind(tensor->dtype) <= TB_KIND_INTEGER;
    for (int64_t i = 0; i < count; i++) {
        if (s->distribution->softmax && i % row == 0)
            log_sum = log_sum_ahead(s, real, row);
        tb_value value = tb_real(in_steps ? s->a + floor(uniform(&real, 0, s->b - s->a + 1))
                                          : s->distribution->draw(&real, s->a, s->b));
        if (s->distribution->softmax)
            value.re = exp(value.re - log_sum);
        else if (tb_dtype_kind(tensor->dtype) == TB_KIND_COMPLEX)
            value.im = s->distribution->draw(&imaginary, s->a, s->b);
        if (tensor->dtype == TB_BOOL && !in_steps) /* nearly any number drawn would be true */
            value.re = (double)(random_next(&real) & 1);
        tb_encode(value, TB_C128, tensor->dtype, element_at(tensor, i));
    }
}

/* At both ends, so that the smallest tensor and every tail have some, and at one in 8 between. */
static void plant_non_finite(uint64_t seed, const tb_tensor *tensor) {
    static const double kinds[] = {NAN, INFINITY, -INFINITY};
    int64_t count = tb_elements(tensor);
    for (int64_t i = 0; i < count; i++)
        if (i < 3 || i >= count - 3 || random_at(3 * seed + 2, i) % 8 == 0)
            tb_encode(tb_real(kinds[i % 3]), TB_F64, tensor->dtype, element_at(tensor, i));
}

/* Where the next thing starts; or NULL if there is no number. */
static const char *read_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text ? end + strspn(end, " \t\r\n") : NULL;
}

/* Stores as many as the tensor has room for, if there is one. 0 if the text is no list. */
static int64_t read_list(const char *text, const tb_tensor *tensor) {
    int64_t listed = 0, room = tensor ? tb_elements(tensor) : 0;
    for (const char *at = text + (*text == '['); *at && *at != ']'; at += *at == ',', listed++) {
        double real;
        char *end;
        errno = 0;
        int64_t whole = strtoll(at, &end, 10); /* a double would lose bits of a large one */
        bool is_whole = whole && !errno && !isalpha((unsigned char)*end) && *end != '.';
        if (!(at = read_number(at, &real)) || !strchr(",]", *at))
            return 0;
        if (listed < room)
            tb_encode(is_whole ? tb_int(whole) : tb_real(real), is_whole ? TB_I64 : TB_F64,
                      tensor->dtype, element_at(tensor, listed));
    }
    return listed;
}

static bool read_range(const char *text, input_data *data) {
    const char *dots = strstr(text, "..");
    if (!dots)
        return false;
    char *low = format_text("%.*s", (int)(dots - text), text); /* strtod() would take a dot */
    const char *after_low = read_number(low, &data->a), *end = read_number(dots + 2, &data->b);
    bool is_range = after_low && !*after_low && end && !*end;
    free(low);
    return is_range && data->a <= data->b && isfinite(data->b - data->a);
}

bool input_data_parse(const char *text, input_data *data, tb_error *error) {
    *data = (input_data){0};
    if (read_range(text, data))
        data->distribution = &RANGE;
    else if (read_list(text, NULL))
        data->values = text;
    else if (strchr(text, '/') || strcasestr(text, ".bin") || strcasestr(text, ".npy"))
        data->path = text;
    return is_given(data) ||
           tb_fail(error, "'%s' is not LOW..HIGH, a list of numbers, FILE.bin, FILE.npy or none",
                   text);
}

bool input_data_fill(const input_data *s, uint64_t seed, const tb_tensor *tensor, tb_error *error) {
    if (s->path)
        return bin_read(s->path, tensor, error);
    if (s->values) {
        int64_t count = tb_elements(tensor), size = tb_dtype_size(tensor->dtype);
        for (int64_t done = read_list(s->values, tensor); done && done < count; done *= 2)
            memcpy(element_at(tensor, done), tensor->data, tb_min(done, count - done) * size);
        return true;
    }
    draw_elements(s, seed, tensor);
    if (s->non_finite && tb_dtype_kind(tensor->dtype) >= TB_KIND_FLOATING)
        plant_non_finite(seed, tensor);
    return true;
}
