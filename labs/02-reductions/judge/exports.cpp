#include "reductions.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(vector_add)
WARPBOOK_EXPORT(vector_subtract)
WARPBOOK_EXPORT(vector_scale)
WARPBOOK_EXPORT(vector_scale_indirect)
WARPBOOK_EXPORT(padded_create)
WARPBOOK_EXPORT(padded_destroy)
WARPBOOK_EXPORT(padded_window_sum)
WARPBOOK_EXPORT(dot_tree)
WARPBOOK_EXPORT(dot_warp)
WARPBOOK_EXPORT(dot_thrust)
WARPBOOK_EXPORT(norm_thrust)
WARPBOOK_EXPORT(dot_fast)
