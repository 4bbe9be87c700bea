/* What the chips of one generation share. Code reads these facts, and never guesses one from a
 * chip's name or from another fact. The rows are in chips.c. */
#ifndef TILING_GENERATION_H
#define TILING_GENERATION_H

#include "tilebench/policy.h"

/* For tables that differ by generation. Of the chips, the one that we know best comes first. */
typedef enum {
    TB_GEN_910B,
    TB_GEN_310P,
    TB_GEN_950,
    TB_GEN_910A,
    TB_GEN_310B,
    TB_GEN_HOST,
    TB_GEN_COUNT
} tb_generation_id;

/* A Cube core's buffers, in bytes. */
typedef struct {
    int64_t l1_bytes, l0a_bytes, l0b_bytes, l0c_bytes, bias_bytes;
    bool f32; /* it multiplies f32 too */
    const struct tb_cube_rates *rates;
} tb_cube;

/* Forms of a call that only some generations have. */
typedef enum {
    TB_ORDERS_INTEGERS = 1, /* Compare takes them with other relations than EQ */
    TB_SELECTS_TENSORS = 2, /* Select has VSEL_TENSOR_TENSOR_MODE */
    TB_HARD_SYNC = 4,       /* SyncAll needs no work tensors */
    TB_ALL_FORMS = 7
} tb_call_form;

typedef struct tb_generation {
    tb_generation_id id;
    const char *usual_chip; /* stands for the generation where no chip is named */
    const char *configs[4]; /* its names in a prototype's AddConfig(), and then NULL */

    int core_macro, arch_macro; /* __CCE_AICORE__ and __NPU_ARCH__ */
    int soc_version;            /* as platform_ascendc::SocVersion numbers it */
    int event_ids;              /* for each pair of pipes */
    int64_t system_workspace_bytes;

    bool split; /* Cube and vector cores are apart, with two vector cores to each Cube core */
    bool only_by_name; /* a platform file starts from it only by base_chip */
    bool saturates;    /* an overflow gives the largest finite value, and a NaN gives 0 */

    bool holds_flags;   /* a queue's buffer keeps a flag from InitBuffer on */
    bool whole_repeats; /* Compare leaves out a last repeat that is short */
    bool sums_in_turn;  /* ReduceSum by count adds its repeats one by one, and not as a tree */
    bool any_cast;      /* its casts are not known, so none is refused */
    uint8_t forms;      /* a set of tb_call_form */

    const tb_cube *cube;
} tb_generation;

static inline int tb_cube_cores(const tb_target *target) {
    return !target->is_host && target->generation->split ? (target->cores + 1) / 2 : target->cores;
}

extern const tb_generation tb_generations[TB_GEN_COUNT];

/* The chip that stands for a name in AddConfig(), in any letter case; NULL if there is none. */
const tb_target *tb_chip_for_config(const char *config);

/* As the toolkit spells it: Ascend910B2. */
typedef struct {
    char text[32];
} tb_soc_name;
tb_soc_name tb_soc_name_of(const tb_target *chip);

/* The chip to take where nothing names one. */
#define TB_USUAL_CHIP "ascend910b2"

#endif
