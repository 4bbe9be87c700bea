/* Many vector kernels include this, and use nothing of it. tilebench has no matmul. */
#include "../kernel_operator.h"

namespace matmul {}
