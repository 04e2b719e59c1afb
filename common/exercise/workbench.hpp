#pragma once

#include <memory>
#include <string>

#include "client/device.hpp"
#include "course/lab.hpp"
#include "course/options.hpp"

namespace warpbook {

// Gives a lab's codec tools and tests the exercises as working code: the student's or the
// reference, on the GPU or warpsim, as the options say. There is no time limit.
class Workbench {
 public:
  explicit Workbench(const std::string& lab, Options options = options_from_environment());
  ~Workbench();

  // Builds and starts the exercise on first use. Any finding of warpsim's is thrown as a Failure.
  Device& device(const std::string& exercise);

  const Options& options() const { return options_; }

 private:
  struct Running;

  Lab lab_;
  Options options_;
  std::map<std::string, std::unique_ptr<Running>> running_;
};

}  // namespace warpbook
