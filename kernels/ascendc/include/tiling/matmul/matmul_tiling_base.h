#include "../tiling_api.h"
