/* --expect's expressions. A value may depend only on the names that the expression says it uses. */
#include <math.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/sources/ascendc/expression.h"
#include "tests/fuzz/harness.h"

static const char *const names[] = {"x", "y", NULL, "alpha"};

static void evaluate(const expression *e, double x, double y) {
    double values[COUNT_OF(names)] = {x, y, 0, 2}, scale;
    double value = expression_value(e, values, &scale);
    for (int i = 0; i < (int)COUNT_OF(names); i++)
        if (!expression_uses(e, i))
            values[i] = 7;
    double again = expression_value(e, values, &scale);
    require(again == value || (isnan(again) && isnan(value)), "the same without unused names");
}

bool read_and_use(FILE *stream, tb_error *error) {
    static const double numbers[] = {0, -1, 0.5, 64, -0x1p63, 1e300, INFINITY, NAN};
    autofree char *text = text_of(stream);
    autofree expression *e = expression_parse(text, names, COUNT_OF(names), error);
    for (size_t x = 0; e && x < COUNT_OF(numbers); x++)
        for (size_t y = 0; y < COUNT_OF(numbers); y++)
            evaluate(e, numbers[x], numbers[y]);
    return e;
}
