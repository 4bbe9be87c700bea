#include "../host/op_def.h"
