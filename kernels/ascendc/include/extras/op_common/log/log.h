#include "../../../host/log.h"
