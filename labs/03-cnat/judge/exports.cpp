#include "cnat.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(cnat_decode)
WARPBOOK_EXPORT(cnat_encode)
WARPBOOK_EXPORT(cnat_encode_curand)
WARPBOOK_EXPORT(cnat_encode_fast)
WARPBOOK_EXPORT(cnat_decode_fast)
