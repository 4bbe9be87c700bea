/* The profiler's types of kernel that tilebench can model. */
#ifndef BENCH_SOURCES_PROFILE_TYPES_H
#define BENCH_SOURCES_PROFILE_TYPES_H

enum {
    PLAIN = 1,       /* a few instructions on each element, in order: its time shows the chip's */
    FILLS = 2,       /* reads nothing */
    PICKS = 4,       /* reads of its first input only as much as it writes */
    WITH_SCALAR = 8, /* the operator's second input is an attribute here */
    REDUCES = 16,    /* along the axes that the output lacks */
    BY_ROWS = 32,    /* works along its last dimension */
    PERMUTES = 64,
};

typedef struct {
    const char *name; /* a final * stands for any ending */
    const char *op;   /* the operator that models it; NULL if only its bytes are */
    unsigned traits;
    int updates; /* the first inputs that it writes, if it lists no output */
} kernel_type;

/* In any letter case; NULL if there is no such row. */
const kernel_type *find_kernel_type(const char *name);

#endif
