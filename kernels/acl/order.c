#include "kernels/acl/order.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tb_stream_clock host, streams[TB_STREAM_CLOCKS];
static _Thread_local tb_stream_work current;
static _Thread_local bool acts_for_stream;

/* Handles count from 1, and the null stream has the first clock to itself. */
static int clock_of(aclrtStream stream) {
    return stream ? 1 + (int)((uintptr_t)stream % (TB_STREAM_CLOCKS - 1)) : 0;
}

static void join(tb_stream_clock *clock, const tb_stream_clock *other) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < TB_STREAM_CLOCKS; i++)
        if (clock->ended[i] < other->ended[i])
            clock->ended[i] = other->ended[i];
    pthread_mutex_unlock(&lock);
}

void tb_begin_work(aclrtStream stream) {
    int own = clock_of(stream);
    pthread_mutex_lock(&lock);
    current = (tb_stream_work){own, stream ? ++streams[own].ended[own] : 0};
    pthread_mutex_unlock(&lock);
    acts_for_stream = true;
}

void tb_end_work(void) {
    current = (tb_stream_work){0};
    acts_for_stream = false;
}

tb_stream_work tb_current_work(void) {
    return current;
}

/* Whether the null stream waits for the others on a chip is unconfirmed, so here it does. */
bool tb_comes_before(tb_stream_work work) {
    if (!work.number || (acts_for_stream && !current.stream))
        return true;
    pthread_mutex_lock(&lock);
    bool ended = work.number <= host.ended[work.stream] ||
                 work.number <= streams[current.stream].ended[work.stream];
    pthread_mutex_unlock(&lock);
    return ended;
}

tb_stream_clock tb_stream_now(aclrtStream stream) {
    tb_stream_clock now = {0};
    for (int i = 0; i < TB_STREAM_CLOCKS; i++)
        if (!stream || i == clock_of(stream))
            join(&now, &streams[i]);
    return now;
}

void tb_stream_waits(aclrtStream stream, const tb_stream_clock *until) {
    if (stream)
        join(&streams[clock_of(stream)], until);
}

void tb_host_waits(const tb_stream_clock *until) {
    join(&host, until);
}
