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

// The student's file lacks the function that was called.
struct MissingFunction : Failure {
  using Failure::Failure;
};

// The summary of a Failure that the grader acts on.
inline constexpr const char* kDoesNotCompile = "does not compile";
inline constexpr const char* kDoesNotLink = "does not link";

// We cannot mark the student's code, and trying again would not help.
struct LastingDoubt : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The GPU has no room for a case's own arrays. That is never the student's fault.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpbook
