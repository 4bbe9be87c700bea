#include "../../host/log.h"
