/* Targets from platform .ini files. */
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tiling/target.h"
#include "tiling/timing.h"

enum { MAX_FILE_MIB = 16, MAX_VALUE = 200 };

typedef enum { BASE, AI_CORES, VECTOR_CORES, COMBINE, L2, BF16, UB, BLOCK, MHZ, KEY_COUNT } key_id;

static const struct {
    const char *section, *name;
    int64_t low, high;
} keys[KEY_COUNT] = {
    [BASE] = {"SoCInfo", "base_chip", 0, 0},
    [AI_CORES] = {"SoCInfo", "ai_core_cnt", 1, TB_MAX_CORES},
    [VECTOR_CORES] = {"SoCInfo", "vector_core_cnt", 1, TB_MAX_CORES},
    [COMBINE] = {"SoCInfo", "cube_vector_combine", 0, 0},
    [L2] = {"SoCInfo", "l2_size", 0, INT64_C(1) << 40},
    [BF16] = {"SoCInfo", "support_bf16", 0, 1},
    [UB] = {"AICoreSpec", "ub_size", 256, 1 << 30},
    [BLOCK] = {"AICoreSpec", "ubblock_size", 16, 256},
    [MHZ] = {"AICoreSpec", "cube_freq", 1, 100000},
};

static const char COST_SECTION[] = "CostModel";

typedef struct {
    const char *path;
    FILE *file;
    int64_t bytes_read;
    char values[KEY_COUNT][MAX_VALUE]; /* empty where the file has none */
    char fitted[TB_FITTED_COUNT][MAX_VALUE];
    tb_error *error;
    bool failed;
} platform;

/* Every kind of line ending comes out as one '\n'. */
static int next_byte(FILE *file) {
    int c = getc(file);
    if (c != '\r')
        return c;
    if ((c = getc(file)) != '\n')
        ungetc(c, file);
    return '\n';
}

/* Hands inih the start of each line. It would take the rest of a long line for a new one, and an
 * indented line for more of the value above. Since r59 it also refuses a line that fills `size`. */
static char *read_line(char *line, int size, void *stream) {
    platform *p = stream;
    int used = 0, c = EOF;
    while (!p->failed && (c = next_byte(p->file)) != EOF) {
        if (!c)
            p->failed = !tb_fail(p->error, "%s holds a zero byte; save it as UTF-8 text", p->path);
        else if (++p->bytes_read > MAX_FILE_MIB << 20)
            p->failed = !tb_fail(p->error, "%s is over the limit of %d MiB", p->path, MAX_FILE_MIB);
        else if (c == '\n')
            break;
        else if (used < size - 2 && !(isspace(c) && (!used || line[used - 1] == c)))
            line[used++] = (char)c;
    }
    if (ferror(p->file))
        p->failed = !tb_fail(p->error, "cannot read %s: %s", p->path, strerror(errno));
    line[used] = '\0';
    return p->failed || (c == EOF && !used) ? NULL : line;
}

static void keep_value(platform *p, const char *section, const char *name, char *kept,
                       const char *value) {
    if (*kept && strcasecmp(kept, value) != 0)
        p->failed = !tb_fail(p->error, "%s: [%s] gives %s twice, as '%s' and as '%s'", p->path,
                             section, name, kept, value);
    snprintf(kept, MAX_VALUE, "%s", value);
}

/* [Cost Model] and [cost_model] are [CostModel]. */
static bool same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t_-");
        b += strspn(b, " \t_-");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* The vendor's files have many other sections and keys, so only ours can be called misplaced. */
static int take_value(void *user, const char *section, const char *name, const char *value) {
    platform *p = user;
    if (!*value)
        return 1;
    for (key_id key = 0; key < KEY_COUNT; key++)
        if (same_name(name, keys[key].name) &&
            (key == BASE || same_name(section, keys[key].section)))
            keep_value(p, keys[key].section, keys[key].name, p->values[key], value);
    int i = 0;
    while (i < TB_FITTED_COUNT && !same_name(name, tb_fitted[i].name))
        i++;
    bool in_section = same_name(section, COST_SECTION);
    if (in_section && i < TB_FITTED_COUNT)
        keep_value(p, COST_SECTION, tb_fitted[i].name, p->fitted[i], value);
    else if (in_section && !same_name(name, keys[BASE].name))
        p->failed = !tb_fail(p->error, "%s: [%s] has no key '%s'", p->path, COST_SECTION, name);
    else if (i < TB_FITTED_COUNT)
        p->failed = !tb_fail(p->error, "%s: %s belongs in [%s], and not in [%s]", p->path, name,
                             COST_SECTION, section);
    return 1;
}

/* A key that the file lacks leaves the number as it is, unless that is negative. */
static bool number_of(const platform *p, key_id key, int64_t *number) {
    const char *text = p->values[key];
    if (!*text)
        return *number >= 0 || tb_fail(p->error, "%s: [%s] has no value for %s", p->path,
                                       keys[key].section, keys[key].name);
    char *end = NULL;
    *number = strtoll(text, &end, 10);
    return (!*end && *number >= keys[key].low && *number <= keys[key].high) ||
           tb_fail(p->error,
                   "%s: [%s] %s is '%s', and must be a whole number from %" PRId64 " to %" PRId64,
                   p->path, keys[key].section, keys[key].name, text, keys[key].low, keys[key].high);
}

static double distance(int64_t a, int64_t b) {
    return fabs(log((double)(a + 1) / (double)(b + 1)));
}

/* The built-in chip that lends what a platform file does not say. A calibration is not lent. */
static const tb_target *nearest_chip(const tb_target *target, bool split) {
    const tb_target *nearest = tb_chip_at(0), *chip = NULL;
    double least = INFINITY;
    for (int i = 0; (chip = tb_chip_at(i)); i++) {
        double apart = distance(chip->cores, target->cores) +
                       distance(chip->ub_bytes, target->ub_bytes) +
                       distance(chip->shared_cache_bytes, target->shared_cache_bytes);
        if (chip->generation->split == split && !chip->generation->only_by_name &&
            !chip->timing->calibrated && apart < least) {
            nearest = chip;
            least = apart;
        }
    }
    return nearest;
}

/* Targets are copied freely and never destroyed, so their timings last as long as the program. */
static const tb_timing *lasting_timing(const tb_timing *base, const double *values) {
    static struct kept {
        tb_fitted_timing fitted;
        struct kept *next;
    } * all;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct kept *one = malloc(sizeof *one);
    if (!one)
        return NULL;
    tb_fit_timing(base, values, &one->fitted);
    pthread_mutex_lock(&lock);
    one->next = all;
    all = one;
    pthread_mutex_unlock(&lock);
    return &one->fitted.timing;
}

static bool apply_calibration(const platform *p, tb_target *target) {
    double values[TB_FITTED_COUNT];
    tb_fitted_values(target->timing, values);
    bool any = false;
    for (int i = 0; i < TB_FITTED_COUNT; i++) {
        if (!*p->fitted[i])
            continue;
        char *end = NULL;
        values[i] = strtod(p->fitted[i], &end);
        if (*end || !(values[i] >= tb_fitted[i].low && values[i] <= tb_fitted[i].high))
            return tb_fail(p->error, "%s: [%s] %s is '%s', and must be a number from %g to %g",
                           p->path, COST_SECTION, tb_fitted[i].name, p->fitted[i], tb_fitted[i].low,
                           tb_fitted[i].high);
        any = true;
    }
    return !any || (target->timing = lasting_timing(target->timing, values)) ||
           tb_fail(p->error, "out of memory");
}

static bool make_target(const platform *p, tb_target *target) {
    static const tb_target no_base = {
        .cores = -1, .ub_bytes = -1, .block_bytes = -1, .shared_cache_bytes = -1, .mhz = -1};
    const tb_target *base = *p->values[BASE] ? tb_chip_find(p->values[BASE]) : &no_base;
    if (!base)
        return tb_fail(p->error,
                       "%s: [%s] %s is '%s', which `tilebench list targets` does not have", p->path,
                       keys[BASE].section, keys[BASE].name, p->values[BASE]);
    bool split = *p->values[COMBINE] ? strcasestr(p->values[COMBINE], "split") != NULL
                                     : base != &no_base && base->generation->split;
    int64_t cores = base->cores, ub = base->ub_bytes, block = base->block_bytes,
            l2 = base->shared_cache_bytes, mhz = base->mhz, bf16 = base->bf16;
    if (!number_of(p, split ? VECTOR_CORES : AI_CORES, &cores) || !number_of(p, UB, &ub) ||
        !number_of(p, BLOCK, &block) || !number_of(p, L2, &l2) || !number_of(p, MHZ, &mhz) ||
        !number_of(p, BF16, &bf16))
        return false;
    if (block & (block - 1))
        return tb_fail(p->error, "%s: [%s] %s is '%s', and must be a power of two", p->path,
                       keys[BLOCK].section, keys[BLOCK].name, p->values[BLOCK]);
    if (base == &no_base)
        base = nearest_chip(
            &(tb_target){.cores = (int)cores, .ub_bytes = ub, .shared_cache_bytes = l2}, split);
    *target = *base;
    target->name = p->path;
    target->cores = (int)cores;
    target->ub_bytes = ub;
    target->block_bytes = (int)block;
    target->burst_bytes = (int)tb_max(base->burst_bytes, block);
    target->bf16 = bf16;
    target->shared_cache_bytes = l2;
    target->mhz = (int)mhz;
    return apply_calibration(p, target);
}

bool tb_target_read(const char *path, tb_target *target, tb_error *error) {
    platform p = {.path = path, .file = fopen(path, "r"), .error = error};
    if (!p.file)
        return tb_fail(error, "cannot read %s: %s", path, strerror(errno));
    int bad_line = ini_parse_stream(read_line, &p, take_value, &p);
    fclose(p.file);
    if (p.failed)
        return false;
    if (bad_line)
        return tb_fail(error, "%s:%d: expected [section] or key=value", path, bad_line);
    return make_target(&p, target);
}

char *tb_target_text(const tb_target *target) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    bool split = target->generation->split;
    const int64_t numbers[KEY_COUNT] = {
        [AI_CORES] = target->cores,
        [VECTOR_CORES] = target->cores,
        [L2] = target->shared_cache_bytes,
        [BF16] = target->bf16,
        [UB] = target->ub_bytes,
        [BLOCK] = target->block_bytes,
        [MHZ] = target->mhz,
    };
    for (key_id key = 0; key < KEY_COUNT; key++) {
        if (!key || strcmp(keys[key].section, keys[key - 1].section) != 0)
            fprintf(out, "\n[%s]\n", keys[key].section);
        if (key == COMBINE)
            fprintf(out, "%s=%s\n", keys[key].name, split ? "split" : "fuse");
        else if (key == BASE)
            fprintf(out, "%s=%s\n", keys[key].name, target->base_chip);
        else if (key != (split ? AI_CORES : VECTOR_CORES))
            fprintf(out, "%s=%" PRId64 "\n", keys[key].name, numbers[key]);
    }
    double values[TB_FITTED_COUNT];
    tb_fitted_values(target->timing, values);
    bool is_fitted = target->timing->calibrated == TB_ON_PROFILES;
    if (is_fitted)
        fprintf(out, "\n[%s]\n", COST_SECTION);
    for (int i = 0; is_fitted && i < TB_FITTED_COUNT; i++)
        fprintf(out, "%s=%.5g\n", tb_fitted[i].name, values[i]);
    fclose(out);
    return text;
}
