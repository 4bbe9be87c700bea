#include "../host/log.h"
