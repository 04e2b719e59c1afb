#pragma once

#include <stdexcept>
#include <string>

namespace warpbook {

// The student's code is at fault. The first line of the text is its summary. Any other exception
// is our fault or the user's, and never costs a mark.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The student's code reached warpbook::todo().
struct Unstarted : Failure {
  using Failure::Failure;
};

}  // namespace warpbook
