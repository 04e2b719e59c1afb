#pragma once

#include <string>

#include "client/wrong_output.hpp"

namespace warpbook {

// What a case knows of a failure's circumstances, and the comparison that finds it does not.
struct Context {
  std::string before = {};  // words to begin its summary with
  std::string after = {};   // lines to end it with
};

// Runs `action`, and adds the context to any Failure that it throws.
template <typename Action>
auto in_context(const Context& context, Action action) {
  try {
    return action();
  } catch (const Unstarted&) {
    throw;
  } catch (const MissingFunction&) {
    throw;
  } catch (const Failure& failure) {
    const std::string text = context.before + failure.what();
    throw_reworded(failure, text + (text.ends_with('\n') ? "" : "\n") + context.after);
  }
}

}  // namespace warpbook
