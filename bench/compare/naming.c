#include "bench/compare/naming.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/results/describe.h"

char *describe_conditions(const point *p) {
    bool on_chip = *p->target && strcmp(p->target, "host") != 0;
    bool cold = *p->cache && strcmp(p->cache, "warm") != 0;
    const char *link = p->estimated ? " on " : " planned for "; /* but timed on the host */
    return format_text("%s%s%s%s", on_chip ? link : "", on_chip ? p->target : "", cold ? ", " : "",
                       cold ? p->cache : "");
}

char *describe_rivals(const point *p) {
    char *text = describe_workload(p), *conditions = describe_conditions(p);
    append_text(&text, "", "%s", conditions);
    free(conditions);
    return text;
}

field_set choices_among(point_list rivals) {
    field_set always = FIELD(policy) | FIELD(tile) | FIELD(cores) | FIELD(buffers) | FIELD(block);
    field_set choices = varying_fields(rivals, fields_with(ROLE_CONFIGURATION) & ~always);
    bool threads_follow_cores =
        choices & FIELD(threads) && count_distinct(rivals, FIELD(cores) | FIELD(threads)) ==
                                        count_distinct(rivals, FIELD(cores));
    return threads_follow_cores ? choices & ~FIELD(threads) : choices;
}

static void append_fields(char **text, const point *p, field_set fields) {
    autofree char *words = describe_fields(p, fields);
    if (*words)
        append_text(text, ", ", "%s", words);
}

char *describe_tiling(const point *p, field_set choices) {
    char *text = describe_fields(p, FIELD(policy));
    if (p->block_used && *p->block_used)
        append_text(&text, ", ", "block %s%s", p->block_used,
                    strcmp(p->block, "auto") ? "" : " (auto)");
    else if (p->block && *p->block)
        append_fields(&text, p, FIELD(block));
    else if (p->tile_bytes && !isdigit((unsigned char)*p->tile))
        append_text(&text, ", ", "tile %s (%s)", show_bytes(p->tile_bytes).text, p->tile);
    else if (p->tile_bytes || !is_ok(p))
        append_fields(&text, p, FIELD(tile));
    if (p->counts.cores_used && p->counts.cores_used < p->cores)
        append_text(&text, ", ", "%d of %lld cores", p->counts.cores_used, (long long)p->cores);
    else if (p->cores)
        append_fields(&text, p, FIELD(cores));
    bool has_queues = p->buffers && !tiles_itself(p);
    append_fields(&text, p,
                  (has_queues ? FIELD(buffers) : 0) | choices | FIELD(version) | FIELD(set) |
                      FIELD(tiling));
    return text;
}
