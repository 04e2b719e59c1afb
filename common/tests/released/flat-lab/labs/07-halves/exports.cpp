#include "halves.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(halve)
