/* What --data says of a tensor, in each dtype. */
#include "bench/base/memory.h"
#include "bench/data/given.h"
#include "tests/fuzz/harness.h"

bool read_and_use(FILE *stream, tb_error *error) {
    autofree char *text = text_of(stream);
    input_data data;
    if (!input_data_parse(text, &data, error))
        return false;
    if (data.path)
        return tb_fail(error, "a harness does not open %s", data.path);
    for (int dtype = 0; dtype < TB_DTYPE_COUNT; dtype++) {
        autofree char *elements = allocate(5, tb_dtype_size(dtype));
        tb_tensor tensor = {
            .data = elements, .dtype = dtype, .rank = 1, .shape = {5}, .strides = {1}};
        require(input_data_fill(&data, 1, &tensor, error), error->message);
    }
    return true;
}
