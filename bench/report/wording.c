#include "bench/report/wording.h"

#include <ctype.h>
#include <stdarg.h>

#include "bench/base/memory.h"
#include "bench/base/pool.h"
#include "bench/base/text.h"

static _Thread_local pool texts;

const char *keep_text(char *text) {
    return pool_take(&texts, text);
}

const char *textf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return keep_text(text);
}

void free_texts(void) {
    pool_free(&texts);
}

const char *join_texts(const char *first, const char *separator, const char *second) {
    return textf("%s%s%s", first, *first && *second ? separator : "", second);
}

const char *count_text(size_t count, const char *noun) {
    return textf("%zu %s%s", count, noun, plural(count));
}

const char *gbps_text(double gbps) {
    return textf(gbps < 1 ? "%.2g" : gbps < 10 ? "%.2f" : gbps < 100 ? "%.1f" : "%.0f", gbps);
}

const char *ratio_text(double ratio) {
    return textf(ratio < 0.1 ? "%.2g×" : ratio < 10 ? "%.2f×" : "%.0f×", ratio);
}

const char *interval_text(const speedup *s) {
    bool known = s->basis != BASIS_ESTIMATED && s->log.error > 0 && s->range.high < 1e6;
    return known ? textf("%.2f to %.2f", s->range.low, s->range.high) : "";
}

const char *file_text(const char *path) {
    json_t *valid = text_to_json(path);
    const char *text = textf("%s", json_string_value(valid));
    json_decref(valid);
    return text;
}

const char *slug_text(const char *text) {
    char slug[96] = "", *end = slug;
    for (; *text && end < slug + sizeof slug - 1; text++) {
        if (!(*text & 0x80) && (isalnum((unsigned char)*text) || *text == '_'))
            *end++ = (char)tolower((unsigned char)*text);
        else if (end > slug && end[-1] != '-')
            *end++ = '-';
    }
    return textf("%s", end > slug ? slug : "_");
}
