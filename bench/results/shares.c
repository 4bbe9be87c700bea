#include "bench/results/shares.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

static const int64_t LARGEST = INT64_C(1) << 56;

char *write_shares(const tb_share *shares, int count) {
    char *text = format_text("%s", "");
    for (int first = 0, end = 0; first < count; first = end) {
        const tb_share *a = &shares[first];
        while (end < count && shares[end].length == a->length && shares[end].tile == a->tile &&
               shares[end].step == a->step)
            end++;
        append_text(&text, " ", "%d*%" PRId64 "/%" PRId64 "/%" PRId64, end - first, a->length,
                    a->tile, a->step);
    }
    return text;
}

size_t read_shares(const char *text, share_group *groups, size_t room) {
    for (size_t count = 0; count < room; count++) {
        int64_t numbers[4];
        for (int i = 0; i < 4; i++) {
            char *end;
            numbers[i] = strtoll(text, &end, 10);
            if (numbers[i] < 1 || numbers[i] > LARGEST)
                return count;
            text = end + (*end != '\0');
        }
        groups[count] = (share_group){numbers[0], numbers[1], numbers[2], numbers[3]};
    }
    return room;
}
