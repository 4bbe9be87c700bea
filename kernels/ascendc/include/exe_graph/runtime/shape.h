#include "../../host/contexts.h"
