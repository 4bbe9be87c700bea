/* A harness as libFuzzer calls it. */
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tb_error error;
    try_bytes(bytes, size, &error);
    return 0;
}

/* clang-format off */
static const char *const extremes[] = {
    "0", "1", "-1", "-2", "2", "7", "16", "31", "256", "1024", "1025", "65536", "1073741824",
    "2147483647", "2147483648", "4294967296", "281474976710656", "4611686018427387904",
    "9223372036854775807", "-9223372036854775808", "0.5", "1e-320", "1e-300", "1e19", "1e308",
    "-1e308", "nan", "all", "null", "true", "[]", "[[]]", "[1,1]", "{}", "\"\"", "\"nan\"", "\"inf\"",
};
/* clang-format on */

static bool is_delimiter(uint8_t byte) {
    return strchr(",:=[]{}\n", byte);
}

/* Most changes to bytes only break the syntax, so half of all mutations swap a whole value. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    generator g = {.seed = seed};
    const char *value = extremes[random_next(&g) % COUNT_OF(extremes)];
    size_t length = strlen(value);
    if (!size || size + length > room || random_next(&g) % 2)
        return LLVMFuzzerMutate(bytes, size, room);
    size_t start = random_next(&g) % size;
    while (start < size && !is_delimiter(bytes[start++]))
        continue;
    size_t end = start;
    while (end < size && !is_delimiter(bytes[end]))
        end++;
    memmove(bytes + start + length, bytes + end, size - end);
    for (size_t i = 0; i < length; i++)
        bytes[start + i] = value[i];
    return size - (end - start) + length;
}
