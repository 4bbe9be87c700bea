/* Times a recorded core again, on a timeline of its own, as if its kernel had been changed. */
#ifndef KERNELS_MACHINE_REPLAY_H
#define KERNELS_MACHINE_REPLAY_H

#include "kernels/machine/record.h"

enum { TB_MOST_PLACES = 1024 };

/* What a change does away with. */
enum {
    TB_BARRIERS = 1, /* of all pipes; a flag takes the place of one that is needed */
    TB_BANK_CONFLICTS = 2,
    TB_UNALIGNED_COPIES = 4,
    TB_SHORT_BURSTS = 8,
    TB_SCALAR_WAITS = 16, /* for the vector unit */
    TB_ELEMENT_LOOPS = 32,
    TB_CONTENDED_COPIES = 64,
    TB_REPEATED_COPIES = 128 /* of the same bytes of an input; the first one stays */
};

typedef struct {
    unsigned removes;
    tb_site site;     /* only there, unless its file is NULL */
    uint64_t doubles; /* a bit for each queue that gets twice the buffers */
    /* Factors, where 0 means 1: for all that the core has to do, and for the length of its tiles.
     */
    double work, tile;
} tb_change;

/* The events of one kind, at one line and on one pipe. */
typedef struct {
    const tb_pipe_event *first;
    int64_t count;
    double bytes;
    bool moves_on; /* its copies do not all bring the same bytes */
    unsigned has;  /* what a change could remove */
    /* Of the latest replay. */
    double busy_ns, wait_ns, critical_ns, assumed_ns;
} tb_place;

typedef struct {
    const tb_log *log;
    const tb_target *target;
    tb_place places[TB_MOST_PLACES]; /* as they first ran */
    int place_count;
    uint16_t *place_of; /* each event */
    int64_t tiles;      /* how often the line ran that copied most */
    int64_t to_a_row;   /* how many times longer a tile can get within its row; or INT64_MAX */
    bool by_rows;       /* a longer tile holds more rows, and not longer ones */
    struct tb_replay_memory *memory;
} tb_script;

typedef struct {
    double ns;
    double assumed_ns;                        /* of the critical path */
    bool flags[TB_PIPE_COUNT][TB_PIPE_COUNT]; /* that had to replace barriers */
    bool needs_flags;
} tb_replayed;

/* NULL if there is no memory. */
tb_script *tb_script_open(const tb_log *log, const tb_target *target);
void tb_script_close(tb_script *s);

/* Its time is INFINITY if the change would make too many events. */
tb_replayed tb_replay(tb_script *s, const tb_change *change);

#endif
