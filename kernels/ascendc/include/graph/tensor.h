#include "../host/types.h"
