#include "reductions.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(padded_create)
WARPBOOK_EXPORT(padded_destroy)
WARPBOOK_EXPORT(padded_window_sum)
