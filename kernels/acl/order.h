/* Which work on streams is ordered before which. All work is done when its call returns, so this
 * only tells whether it would have been on a chip. Each stream, and the host, has a vector clock.
 */
#ifndef KERNELS_ACL_ORDER_H
#define KERNELS_ACL_ORDER_H

#include <stdint.h>

#include "acl/acl.h"

/* Streams beyond so many share a clock, which can only hide a fault. */
enum { TB_STREAM_CLOCKS = 32 };

typedef struct {
    uint64_t ended[TB_STREAM_CLOCKS]; /* how many launches of each stream */
} tb_stream_clock;

typedef struct {
    int stream;
    uint64_t number; /* 0 for the host's, and the null stream's, which nothing need wait for */
} tb_stream_work;

/* Until tb_end_work(), this thread acts for the stream, and not for the host. */
void tb_begin_work(aclrtStream stream);
void tb_end_work(void);
tb_stream_work tb_current_work(void);

/* Whether the work must have ended before what this thread now does. */
bool tb_comes_before(tb_stream_work work);

/* Where a stream has got to; for the null stream, where all have. */
tb_stream_clock tb_stream_now(aclrtStream stream);

void tb_stream_waits(aclrtStream stream, const tb_stream_clock *until);
void tb_host_waits(const tb_stream_clock *until);

#endif
