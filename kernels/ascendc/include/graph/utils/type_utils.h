#include "../../host/types.h"
