#include "../host/tiling_data.h"
