#include "bench/data/npy.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/data/bin_file.h"
#include "bench/data/data.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, MOST_HEADER_BYTES = 1 << 16, ALIGNMENT = 64 };

/* NumPy has no bfloat16, and its extensions save one as two opaque bytes. */
static char kind_letter(tb_dtype dtype) {
    static const char letters[] = {[TB_KIND_BOOL] = 'b', 'i', 'f', 'c'};
    bool is_unsigned = tb_dtype_kind(dtype) == TB_KIND_INTEGER && !tb_dtypes[dtype].is_signed;
    return (char)(dtype == TB_BF16 ? 'V' : is_unsigned ? 'u' : letters[tb_dtype_kind(dtype)]);
}

/* What follows the key in the header's dict; "" if it has none. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key), *colon = at ? strchr(at, ':') : NULL;
    return colon ? skip_space(colon + 1) : "";
}

static bool check_dtype(const char *descr, tb_dtype dtype, tb_error *error) {
    autofree char *wanted = format_text("%c%d", kind_letter(dtype), tb_dtype_size(dtype));
    autofree char *found = format_text("%.*s", (int)strcspn(descr, "'\""), descr);
    bool is_bits =
        dtype == TB_BF16 && *found && (!strcmp(found + 1, "u2") || !strcmp(found + 1, "i2"));
    return is_bits || (*found && !strcmp(found + 1, wanted)) ||
           tb_fail(error, "it has NumPy's dtype '%.20s', but %s is '<%s'", without_controls(found),
                   tb_dtype_name(dtype), wanted);
}

static bool check_shape(const char *tuple, const tb_tensor *tensor, tb_error *error) {
    bool same = *tuple == '(';
    int d = 0;
    char *end;
    for (const char *at = tuple + same; same; at = end + strspn(end, "L, ")) {
        int64_t size = strtoll(at, &end, 10);
        while (d < tensor->rank && tensor->shape[d] == 1)
            d++;
        if (end == at)
            break;
        same = size == 1 || (d < tensor->rank && tensor->shape[d++] == size);
    }
    autofree char *found = format_text("%.*s", (int)strcspn(tuple, ")") + 1, tuple);
    return (same && d == tensor->rank) ||
           tb_fail(error, "it has the shape %.100s, but the tensor has %s", without_controls(found),
                   tb_show_shape(tensor).text);
}

bool npy_read_header(FILE *file, const tb_tensor *tensor, npy_layout *layout, tb_error *error) {
    char start[MAGIC_BYTES + 2];
    uint32_t length = 0;
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return tb_fail(error, "it is no .npy file, as np.save() writes");
    autofree char *header = allocate(MOST_HEADER_BYTES + 1, 1);
    if (fread(&length, start[MAGIC_BYTES] == 1 ? 2 : 4, 1, file) != 1 ||
        length > MOST_HEADER_BYTES || fread(header, length, 1, file) != 1)
        return tb_fail(error, "its header is damaged");
    const char *descr = value_of(header, "descr");
    descr += *descr != '\0';
    *layout = (npy_layout){ftell(file), *descr == '>', *value_of(header, "fortran_order") == 'T'};
    return check_dtype(descr, tensor->dtype, error) &&
           check_shape(value_of(header, "shape"), tensor, error);
}

void npy_rearrange(npy_layout layout, const tb_tensor *tensor) {
    int64_t bytes = tensor_bytes(tensor);
    int size = tb_dtype_size(tensor->dtype) >> (tb_dtype_kind(tensor->dtype) == TB_KIND_COMPLEX);
    for (char *at = tensor->data; layout.is_big_endian && at < (char *)tensor->data + bytes;
         at += size) {
        for (char *a = at, *b = at + size - 1; a < b; a++, b--) {
            char kept = *a;
            *a = *b;
            *b = kept;
        }
    }
    if (!layout.is_column_major)
        return;
    autofree char *copy = memcpy(allocate(bytes + 1, 1), tensor->data, bytes);
    tb_tensor stored = *tensor;
    stored.data = copy;
    for (int d = 0; d < stored.rank; d++)
        stored.strides[d] = d ? stored.strides[d - 1] * stored.shape[d - 1] : 1;
    view_read(&stored, 0, tb_elements(tensor), tensor->data);
}

void npy_write_header(FILE *file, const tb_tensor *tensor) {
    autofree char *dict = format_text("{'descr': '<%c%d', 'fortran_order': False, 'shape': (",
                                      kind_letter(tensor->dtype), tb_dtype_size(tensor->dtype));
    for (int d = 0; d < tensor->rank; d++)
        append_text(&dict, "", "%" PRId64 ",", tensor->shape[d]);
    append_text(&dict, "", ")}");
    int before = MAGIC_BYTES + 4;
    int length = (int)tb_round_up(before + (int64_t)strlen(dict) + 1, ALIGNMENT) - before;
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, length - 1, dict);
}
