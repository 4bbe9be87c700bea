/* Targets from platform .ini files. */
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tiling/target.h"
#include "tiling/timing.h"

enum { MAX_FILE_MIB = 16, MAX_VALUE = 200 };

typedef enum { AI_CORES, VECTOR_CORES, COMBINE, L2, BF16, UB, BLOCK, MHZ, KEY_COUNT } key_id;

static const struct {
    const char *section, *name;
    int64_t low, high;
} keys[KEY_COUNT] = {
    [AI_CORES] = {"SoCInfo", "ai_core_cnt", 1, TB_MAX_CORES},
    [VECTOR_CORES] = {"SoCInfo", "vector_core_cnt", 1, TB_MAX_CORES},
    [COMBINE] = {"SoCInfo", "cube_vector_combine", 0, 0},
    [L2] = {"SoCInfo", "l2_size", 0, INT64_C(1) << 40},
    [BF16] = {"SoCInfo", "support_bf16", 0, 1},
    [UB] = {"AICoreSpec", "ub_size", 256, 1 << 30},
    [BLOCK] = {"AICoreSpec", "ubblock_size", 16, 256},
    [MHZ] = {"AICoreSpec", "cube_freq", 1, 100000},
};

typedef struct {
    const char *path;
    FILE *file;
    int64_t bytes_read;
    char values[KEY_COUNT][MAX_VALUE]; /* empty where the file has none */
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

static int take_value(void *user, const char *section, const char *name, const char *value) {
    platform *p = user;
    for (key_id key = 0; key < KEY_COUNT; key++) {
        if (!*value || strcasecmp(section, keys[key].section) != 0 ||
            strcasecmp(name, keys[key].name) != 0)
            continue;
        if (*p->values[key] && strcasecmp(p->values[key], value) != 0)
            p->failed = !tb_fail(p->error, "%s: [%s] gives %s twice, as '%s' and as '%s'", p->path,
                                 keys[key].section, keys[key].name, p->values[key], value);
        snprintf(p->values[key], MAX_VALUE, "%s", value);
    }
    return 1;
}

static bool number_of(const platform *p, key_id key, int64_t *number) {
    const char *text = p->values[key];
    if (!*text)
        return tb_fail(p->error, "%s: [%s] has no value for %s", p->path, keys[key].section,
                       keys[key].name);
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
static const tb_target *nearest_chip(const tb_target *target) {
    const tb_target *nearest = tb_chip_at(0), *chip = NULL;
    double least = INFINITY;
    for (int i = 0; (chip = tb_chip_at(i)); i++) {
        double apart = distance(chip->cores, target->cores) +
                       distance(chip->ub_bytes, target->ub_bytes) +
                       distance(chip->shared_cache_bytes, target->shared_cache_bytes);
        if (chip->partial_blocks == target->partial_blocks && !chip->timing->calibrated &&
            apart < least) {
            nearest = chip;
            least = apart;
        }
    }
    return nearest;
}

static bool make_target(const platform *p, tb_target *target) {
    bool split = strcasestr(p->values[COMBINE], "split");
    int64_t cores = 0, ub = 0, block = 0, l2 = 0, mhz = 0, bf16 = 0;
    if (!number_of(p, split ? VECTOR_CORES : AI_CORES, &cores) || !number_of(p, UB, &ub) ||
        !number_of(p, BLOCK, &block) || !number_of(p, L2, &l2) || !number_of(p, MHZ, &mhz) ||
        (*p->values[BF16] && !number_of(p, BF16, &bf16)))
        return false;
    if (block & (block - 1))
        return tb_fail(p->error, "%s: [%s] %s is '%s', and must be a power of two", p->path,
                       keys[BLOCK].section, keys[BLOCK].name, p->values[BLOCK]);
    *target = (tb_target){
        .name = p->path,
        .cores = (int)cores,
        .ub_bytes = ub,
        .block_bytes = (int)block,
        .partial_blocks = split, /* both came with the same generation of chips */
        .bf16 = bf16,
        .shared_cache_bytes = l2,
        .mhz = (int)mhz,
    };
    const tb_target *chip = nearest_chip(target);
    target->burst_bytes = (int)tb_max(chip->burst_bytes, block);
    target->max_buffers = chip->max_buffers;
    target->lacks = chip->lacks;
    target->timing = chip->timing;
    return true;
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
