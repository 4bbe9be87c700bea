/* Another name for the same header. */
#include "aclnnop/aclnn_gelu_v2.h"
