// The leads on copying, as a sheet and as pages.
#pragma once

#include <string>
#include <vector>

#include "similar/leads.hpp"
#include "text/csv.hpp"

namespace warpbook::grader {

Sheet similar_sheet(const std::vector<Lead>& leads);

// Where the lead at this index has its page in the results folder, if it has the code for one.
fs::path side_by_side_of(size_t index);
std::string side_by_side(const Lead& lead);

// A table of the first `most` leads, for a page at the top of the results folder.
std::string leads_section(const std::vector<Lead>& leads, size_t most);

}  // namespace warpbook::grader
