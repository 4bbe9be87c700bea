#include "../kernel_operator.h"

#include "../device/matmul.h"
