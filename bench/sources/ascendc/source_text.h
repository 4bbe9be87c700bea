#include "bench/base/text.h"
