#include "../host/platform.h"
