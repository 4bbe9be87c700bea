#include "../host/key_templates.h"
