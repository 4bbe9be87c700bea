/* The cases that a steered search tries. */
#include <search.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/search/steered.h"

/* In elements. Beyond the second, only the tiling function is asked at first. */
enum { USUAL_MOST = 1 << 16, RARE_MOST = 1 << 20, CHIP_FILLING = 3000017, CORE_FILLING = 300007 };

enum { SMALL_SIZES = 8 }; /* which are tried anyway */

#define PICK(s, array) ((array)[below(s, COUNT_OF(array))])

static int64_t below(steering *s, size_t count) {
    return random_between(&s->random, 0, (int64_t)count - 1);
}

static int by_number(const void *a, const void *b) {
    return (a > b) - (a < b);
}

void propose(steering *s, steered_case c) {
    if (s->request->cores_chosen || c.cores == c.configuration->job.tiling.cores)
        c.cores = 0;
    const int64_t parts[] = {c.form - s->forms, c.configuration - s->request->configurations,
                             c.cores,           c.data,
                             (int64_t)c.seed,   c.probe,
                             c.has_new_code};
    uint64_t digest =
        hash_bytes(hash_bytes(0, parts, sizeof parts), c.at.sizes, c.at.rank * sizeof *c.at.sizes);
    void *key = (void *)(uintptr_t)digest; /* NOLINT(performance-no-int-to-ptr) */
    if (tfind(key, &s->tried, by_number) ||
        (c.at.rank && elements_of(&c) > (double)(INT64_C(1) << 36)))
        return;
    or_die(tsearch(key, &s->tried, by_number));
    s->queue = grow(s->queue, s->queued, sizeof c);
    s->queue[s->queued++] = c;
}

static bool is_guess(const form *f) {
    return f->kind >= FORM_RELATED;
}

/* The letter along the first input's rows. */
static int row_letter(const form *f) {
    const extents *first = &f->workload.shape;
    for (int i = 0; first->rank && i < f->letters.count; i++)
        if (f->letters.names[i] == -first->sizes[first->rank - 1])
            return i;
    return f->letters.count - 1;
}

/* The other letters take turns at being the one that is not small. */
static steered_case case_of(const steering *s, form *f, size_t configuration_index, int64_t along,
                            int64_t across, int turn) {
    const criteria *asked = &s->request->criteria;
    steered_case c = {f,
                      &s->request->configurations[configuration_index],
                      {f->letters.count},
                      .data = asked->data,
                      .seed = asked->seed};
    for (int i = 0, other = 0; i < c.at.rank; i++)
        c.at.sizes[i] = i == row_letter(f)                  ? along
                        : other++ == turn % (c.at.rank - 1) ? across
                                                            : tb_min(across, 2 + (i + turn) % 2);
    return c;
}

/* Each size goes to every form before the next does, so the lanes build different kernels at first,
 * and a budget that ends early has been shared. */
void propose_small_sizes(steering *s) {
    static const int sizes[][2] = {
        {1, 1},     {32, 3},   {17, 2},    {256, 8},   {2, 2},    {3, 5},    {2048, 1},  {8, 49},
        {0, 2},     {33, 50},  {129, 7},   {8191, 1},  {16, 257}, {16, 0},   {16, 1},    {7, 3},
        {9, 1},     {15, 2},   {31, 1},    {63, 3},    {64, 97},  {65, 2},   {127, 1},   {128, 48},
        {255, 2},   {257, 3},  {1000, 9},  {1024, 16}, {2049, 2}, {4096, 3}, {16384, 2}, {12289, 1},
        {65537, 1}, {5, 1000}, {32, 4099}, {1, 300}};
    enum { FOR_EVERY_FORM = 7 };
    for (int i = 0; i < (int)COUNT_OF(sizes); i++)
        for (size_t k = 0; k < s->request->configuration_count; k++)
            for (form *f = s->forms; f < s->forms + s->form_count; f++) {
                bool is_main = f->is_first && !k, is_plain = f->level < 2 && !is_guess(f);
                bool is_its_turn = (i + (f - s->forms) + k) % (is_plain ? 2 : 6) == 0;
                if (is_guess(f) ? is_main && i < FOR_EVERY_FORM
                                : is_its_turn || (is_main && (is_plain || i < FOR_EVERY_FORM)) ||
                                      (is_plain && i < 2))
                    propose(s, case_of(s, f, k, sizes[i][0], sizes[i][1], i));
            }
}

/* Of the cases that passed on data, the one in which this letter is largest without passing `most`.
 * With a letter of -1, it goes by all elements, and a case with a size of 1 is the last choice. */
static const specimen *largest_passed(const steering *s, const form *f, const configuration *on,
                                      int letter, double most) {
    const specimen *best = NULL;
    double largest = 0;
    for (const specimen *p = s->corpus; p < s->corpus + s->corpus_count; p++) {
        if (!p->passed || p->c.form != f || (on && p->c.configuration != on))
            continue;
        double size = letter < 0 ? elements_of(&p->c) : (double)p->c.at.sizes[letter];
        double merit = letter < 0 && !is_telling(&p->c) ? size / most : size;
        if (merit > largest && (size <= most || !f->letters.count) && product_of(&p->c.at) > 0)
            best = p, largest = merit;
    }
    return best;
}

static unsigned kinds_to_try(const steering *s) {
    return s->request->criteria.data != DATA_FINITE
               ? 1U << s->request->criteria.data
               : s->domain->data_kinds | (s->domain->is_given ? 0 : FINITE_KINDS);
}

/* The plainest forms of its workload that work. */
static bool is_leading(const form *f, int most) {
    for (const form *before = f - f->level; before < f; before++)
        most -= before->works;
    return most > 0 && (f->works || !f->letters.count);
}

static void propose_each_kind(steering *s, steered_case c, unsigned among) {
    for (c.data = 0; c.data < DATA_KIND_COUNT; c.data++)
        if ((kinds_to_try(s) & among) >> c.data & 1)
            propose(s, c);
}

/* An input of a few elements may miss what a kind of data is there to show. */
static void propose_more_draws(steering *s, steered_case c) {
    enum { FEW = 16, DRAWS = 8 };
    const shape_list *shapes = &c.form->workload.shapes;
    bool has_few = elements_of(&c) < FEW;
    for (int i = 0; i < shapes->count; i++)
        has_few |= product_of(&shapes->each[i]) < FEW;
    for (int n = 1; has_few && n < DRAWS; n++) {
        c.seed++;
        propose_each_kind(s, c, 1 << DATA_LARGE | 1 << DATA_EDGES);
    }
}

void propose_data_for_paths(steering *s) {
    for (size_t i = 0; i < s->corpus_count; i++)
        if (s->corpus[i].opens_path && elements_of(&s->corpus[i].c) <= 2 * USUAL_MOST)
            propose_each_kind(s, s->corpus[i].c, ~0U);
}

void propose_data_and_cores(steering *s) {
    enum { FOR_DATA = 20000 };
    for (form *f = s->forms; f < s->forms + s->form_count; f++) {
        for (size_t k = 0; is_leading(f, 2) && k < s->request->configuration_count; k++) {
            const specimen *p = largest_passed(s, f, &s->request->configurations[k], -1, FOR_DATA);
            if (!p)
                continue;
            steered_case c = p->c;
            propose_each_kind(s, c, ~0U);
            if (s->request->keeps_shapes && s->request->criteria.data == DATA_FINITE)
                propose_more_draws(s, c);
            int all = c.configuration->job.tiling.cores;
            const int cores[] = {1, 3, all * 5 / 6};
            for (size_t i = 0; i < COUNT_OF(cores); i++)
                if ((c.cores = cores[i]) < all)
                    propose(s, c);
        }
    }
}

/* The letter may be in no large tensor yet, or twice in one, so its factor is bisected. */
steered_case grown(steered_case c, int letter, double elements, bool is_ragged) {
    int64_t size = c.at.sizes[letter], too_few = 0, enough = (int64_t)elements / size + 1;
    while (enough - too_few > 1) {
        int64_t factor = too_few + (enough - too_few) / 2;
        c.at.sizes[letter] = size * factor;
        *(elements_of(&c) < elements ? &too_few : &enough) = factor;
    }
    c.at.sizes[letter] = size * (enough | 1);
    c.at.sizes[letter] += is_ragged ? size / 3 + 1 : 0;
    return c;
}

/* Each letter by itself passes 16 bits, while the others stay as small as they have passed with. */
static void propose_long_letters(steering *s, const form *f) {
    const specimen *least = NULL;
    for (const specimen *p = s->corpus; p < s->corpus + s->corpus_count; p++)
        if (p->passed && p->c.form == f && product_of(&p->c.at) > 0 &&
            (!least || elements_of(&p->c) < elements_of(&least->c)))
            least = p;
    for (int i = 0; least && i < f->letters.count; i++) {
        steered_case c = least->c;
        c.at.sizes[i] *= (UINT16_MAX + 2) / c.at.sizes[i] + 1;
        c.cores = 0;
        c.data = s->request->criteria.data;
        propose(s, c);
    }
}

void propose_large_sizes(steering *s) {
    for (form *f = s->forms; f < s->forms + s->form_count; f++)
        if (f->is_first && f->letters.count > 1 && is_leading(f, 2))
            propose_long_letters(s, f);
    for (int round = 0; round < 3; round++) {
        for (form *f = s->forms; f < s->forms + s->form_count; f++) {
            for (int i = 0; is_leading(f, round < 2 ? 2 : 1) && i < f->letters.count; i++) {
                const specimen *p = largest_passed(s, f, NULL, -1, i == row_letter(f) ? 200 : 5000);
                p = p ? p : largest_passed(s, f, NULL, -1, RARE_MOST);
                if (!p)
                    continue;
                bool is_one_core = round < 2 && !s->request->cores_chosen;
                steered_case c = grown(p->c, i, round < 2 ? CORE_FILLING : CHIP_FILLING, round);
                c.cores = is_one_core ? 1 + 2 * round : 0;
                c.data = round == 1 && kinds_to_try(s) >> DATA_TERMS & 1 ? DATA_TERMS : c.data;
                propose(s, c);
            }
        }
    }
}

bool case_to_grow(const steering *s, const form *f, int way, steered_case *c, int *letter) {
    enum { LONG_ROW = 1 << 17 };
    if (way >= tb_min(f->letters.count, 2) || !is_leading(f, 2))
        return false;
    int along = row_letter(f);
    const specimen *p = largest_passed(s, f, NULL, along, LONG_ROW);
    if (!p)
        return false;
    *letter = way ? way - 1 + (way > along) : along;
    *c = p->c;
    c->cores = 0;
    return true;
}

static int64_t any_size(steering *s, int64_t most) {
    static const int units[] = {1, 1, 1, 8, 16, 32, 64, 128, 256};
    int64_t unit = PICK(s, units);
    return tb_round_up((int64_t)pow((double)most, random_unit(&s->random)), unit);
}

/* Small sizes meet a relation between letters most often, and round ones an alignment. */
void propose_any_sizes(steering *s, int count) {
    static const int round_sizes[] = {1, 2, 3, 4, 7, 8, 16, 16, 32, 64, 128, 256};
    while (count--) {
        form *f = &s->forms[below(s, s->form_count)];
        steered_case c = case_of(s, f, below(s, s->request->configuration_count), 1, 1, 0);
        for (int i = 0; i < c.at.rank; i++)
            c.at.sizes[i] = count % 2 ? 1 + below(s, 4) : PICK(s, round_sizes);
        if (elements_of(&c) <= RARE_MOST)
            propose(s, c);
    }
}

/* A size at which a comparison would just turn, if its value follows from the size by a sum or a
 * product. */
static int64_t size_from_comparison(steering *s, const specimen *p, int64_t size) {
    int side = p->comparison_counts[1] && (!p->comparison_counts[0] || !below(s, 3));
    if (!p->comparison_counts[side])
        return size;
    comparison c = p->comparisons[side][below(s, p->comparison_counts[side])];
    double scaled = (double)size * (double)(c.bound + below(s, 2)) / (double)tb_max(c.value, 1);
    const int64_t sizes[] = {c.bound, size + c.bound - c.value, (int64_t)fmin(scaled, 0x1p40),
                             (int64_t)fmin(ceil(scaled), 0x1p40)};
    return PICK(s, sizes);
}

/* Tiling data holds the lengths of tiles and of cores' shares. */
static int64_t size_from_tiling(steering *s, const specimen *p, const steered_case *c) {
    uint32_t word = 0;
    for (int tries = 0; tries < 8 && (word < 2 || word > RARE_MOST); tries++)
        word = PICK(s, p->tiling_words);
    const int cores[] = {1, p->cores_used,
                         c->cores ? c->cores : c->configuration->job.tiling.cores};
    return word > RARE_MOST ? 1 : word * PICK(s, cores) * (1 + below(s, 4));
}

static void change_size(steering *s, const specimen *p, steered_case *c) {
    static const int steps[] = {0, 0, 0, 0, 1, 1, -1, -1, 8, -8, 16, -16, 32, 3};
    int64_t *size = &c->at.sizes[below(s, 2) ? row_letter(c->form) : below(s, c->at.rank)];
    int64_t room = (int64_t)(USUAL_MOST * (double)*size / fmax(elements_of(c), 1)) + 64;
    switch (below(s, 9)) {
    case 0: *size = 1 + below(s, 70); break;
    case 1: *size = any_size(s, room); return;
    case 2: *size = (int64_t)(2 + below(s, 2)) << below(s, 64 - __builtin_clzll(room)); break;
    case 3: *size = below(s, 3) ? *size * (2 + below(s, 2)) : *size / 2; break;
    case 4: break;
    case 5: *size = size_from_tiling(s, p, c); break;
    default: *size = size_from_comparison(s, p, *size);
    }
    *size = tb_max(*size + PICK(s, steps), 1);
}

/* Letters may be bound to each other, as a tensor's rows are to their offsets or to a mask. */
static void change_sizes_together(steering *s, steered_case *c) {
    int64_t amount = 1 + any_size(s, 40), adds = below(s, 2);
    for (int64_t i = 0, chosen = below(s, 1 << c->at.rank); i < c->at.rank; i++)
        if (chosen >> i & 1)
            c->at.sizes[i] = adds ? c->at.sizes[i] + amount : c->at.sizes[i] * (2 + amount % 7);
}

/* A form that has never passed is seldom worth another try. */
static void change_form(steering *s, steered_case *c) {
    form *other = &s->forms[below(s, s->form_count)];
    for (int tries = 0; tries < 8 && is_guess(other) && !(other->is_first && other->passed);
         tries++)
        other = &s->forms[below(s, s->form_count)];
    c->at = sizes_in(other, c, 1 + below(s, 4));
    c->form = other;
}

static void mutate(steering *s, const specimen *p, steered_case *c) {
    static const int cores[] = {0, 0, 1, 1, 1, 2, 2, 3, 5, 7, 8, 20, 40};
    int choice = (int)below(s, 12);
    if (choice == 0) {
        change_form(s, c);
    } else if (choice == 1) {
        change_form(s, c);
        c->configuration = &s->request->configurations[below(s, s->request->configuration_count)];
        c->cores = 0;
    } else if (choice <= 3) {
        c->cores = PICK(s, cores);
        c->cores = (int)tb_min(c->cores, c->configuration->job.tiling.cores);
    } else if (choice <= 5) {
        do
            c->data = (data_kind)below(s, DATA_KIND_COUNT);
        while (!((kinds_to_try(s) | 1U << s->request->criteria.data) >> c->data & 1));
        c->seed = s->request->criteria.seed + below(s, 1000);
    } else if (choice <= 7 && c->at.rank > 1 &&
               s->result->outside + s->result->infeasible > s->result->checked) {
        change_sizes_together(s, c);
    } else if (c->at.rank) {
        change_size(s, p, c);
    }
}

void propose_mutations(steering *s, int count) {
    size_t enough = s->queued + count;
    for (int tries = 0; s->corpus_count && s->queued < enough && tries < 20 * count; tries++) {
        const specimen *p = &s->corpus[below(s, s->corpus_count)];
        if (is_guess(p->c.form) && !p->c.form->works && below(s, 4))
            continue;
        steered_case c = p->c;
        c.probe = PROBE_NONE;
        for (int64_t changes = 1 + below(s, 3); changes--;)
            mutate(s, p, &c);
        double elements = elements_of(&c);
        if (elements > RARE_MOST || (elements > 2 * USUAL_MOST && below(s, 5)))
            c.probe = PROBE_TILING;
        propose(s, c);
    }
}

static void propose_to_meet(steering *s, steered_case c, comparison k, bool is_in_kernel) {
    if (is_in_kernel && !c.cores && k.bound > 2 * k.value && elements_of(&c) < 64)
        c.cores = 1; /* so that one core has it all */
    for (int i = 0; i < c.at.rank; i++) {
        int64_t size = c.at.sizes[i];
        double step = (double)size / (double)tb_max(k.value, 1);
        const double sizes[] = {(double)(size + k.bound - k.value), ceil(step * (double)k.bound),
                                ceil(step * (double)(k.bound + 1))};
        for (size_t n = !k.value && !is_in_kernel ? COUNT_OF(sizes) : 0; n < COUNT_OF(sizes); n++) {
            steered_case next = {c.form, c.configuration, c.at,           c.cores,
                                 c.data, c.seed,          .is_lead = true};
            next.at.sizes[i] = (int64_t)fmin(fmax(sizes[n], 1), 0x1p36);
            next.probe = elements_of(&next) > (is_in_kernel ? 2 * RARE_MOST : USUAL_MOST)
                             ? PROBE_TILING
                             : PROBE_NONE;
            propose(s, next);
        }
    }
}

void propose_for_constants(steering *s, const steered_case *c, const outcome *o) {
    /* One row of a flat operator would only repeat its flat sizes. */
    bool repeats = c->form->kind == FORM_EQUAL && c->form->level && c->at.sizes[0] == 1;
    if (is_guess(c->form) || c->at.rank > 3 || !product_of(&c->at) || repeats)
        return;
    for (int side = 0; side < 1 + (o->verdict == TRIAL_SOUND); side++) {
        for (int i = 0; i < o->trace.comparison_counts[side]; i++) {
            comparison k = o->trace.comparisons[side][i];
            uint8_t *best = &s->nearness[random_at(side + 2 * (c->form->level > 0), k.bound) %
                                         sizeof s->nearness];
            /* A larger value tells better how it grows with the sizes. */
            int nearness = __builtin_clzll(llabs(k.value - k.bound)) +
                           (64 - __builtin_clzll(tb_min(k.value, k.bound) | 1)) / 2;
            if (k.is_constant && k.bound > SMALL_SIZES && nearness > *best) {
                *best = nearness;
                propose_to_meet(s, *c, k, side);
            }
        }
    }
}
