#include "../../host/platform.h"
