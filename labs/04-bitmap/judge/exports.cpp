#include "bitmap.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(wah_groups)
WARPBOOK_EXPORT(wah_compress_blocks)
WARPBOOK_EXPORT(wah_decompress)
WARPBOOK_EXPORT(wah_count_and)
WARPBOOK_EXPORT(wah_compress_fast)
WARPBOOK_EXPORT(wah_decompress_fast)
