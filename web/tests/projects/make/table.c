#include "table.h"

int sides(void) { return SIDES; }
