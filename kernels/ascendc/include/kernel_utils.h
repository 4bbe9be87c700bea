/* Kernels include this for what kernel_operator.h has here. */
#include "kernel_operator.h"
