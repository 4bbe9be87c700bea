#include "../acl/acl.h"
