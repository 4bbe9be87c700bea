/* The header of NumPy's .npy files. */
#ifndef BENCH_DATA_NPY_H
#define BENCH_DATA_NPY_H

#include <stdio.h>

#include "kernels/tensor/tensor.h"

typedef struct {
    int64_t header_bytes;
    bool is_big_endian, is_column_major;
} npy_layout;

/* Reads the header, and checks it against the tensor. Dimensions of 1 do not count. */
bool npy_read_header(FILE *file, const tb_tensor *tensor, npy_layout *layout, tb_error *error);

/* Brings the elements, as the file had them, into the tensor's order of bytes and dimensions. */
void npy_rearrange(npy_layout layout, const tb_tensor *tensor);

void npy_write_header(FILE *file, const tb_tensor *tensor);

#endif
