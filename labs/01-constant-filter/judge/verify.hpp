// Compares an output with the baseline's and, where it differs, works out what was computed
// instead. That is possible because the tables are random, so no two entries are alike.
#pragma once

#include <vector>

namespace filters {

using Floats = std::vector<float>;

/// Throws warpbook::Failure unless `actual` is exactly y filtered with k.
/// `earlier_k`, if given, is the table of the call before.
void expect_filtered(const Floats& actual, const Floats& y, const Floats& k,
                     const Floats& earlier_k = {});

/// Throws warpbook::Failure unless `actual` is the FIR filter of x, to within what the order of the
/// additions can explain. `earlier_taps`, if given, are those of the call before.
void expect_fir(const Floats& actual, const Floats& x, const Floats& taps,
                const Floats& earlier_taps = {});

}  // namespace filters
