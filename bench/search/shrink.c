#include "bench/search/shrink.h"

void shrink_size(extents *at, int letter, int64_t passes, size_trier t) {
    for (int64_t gap; (gap = at->sizes[letter] - passes) > 1;) {
        bool scans = passes < t.first_scan || gap <= t.last_scan;
        int64_t step = passes ? tb_min(gap / 2, passes) : gap / 2; /* small sizes cost less */
        extents next = *at;
        next.sizes[letter] = passes + (scans ? 1 : step);
        case_verdict verdict = t.attempt(t.state, &next);
        if (verdict == CASE_HANGS)
            return;
        if (verdict == CASE_FAULTY)
            *at = next;
        else
            passes = next.sizes[letter];
    }
}
