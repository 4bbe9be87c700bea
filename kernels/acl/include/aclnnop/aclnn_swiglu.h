/* Another name for the same header. */
#include "aclnnop/aclnn_swi_glu.h"
