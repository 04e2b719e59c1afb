#include "exercise/workbench.hpp"

#include "client/worker.hpp"
#include "course/failure.hpp"

namespace warpbook {

struct Workbench::Running {
  explicit Running(const Program& program)
      : worker(program, {.on_gpu = program.has_native_code}), device(worker, /*strict=*/true) {}

  Worker worker;
  Device device;
};

Workbench::Workbench(const std::string& lab, Options options)
    : lab_(load_lab(top_folder(), lab)), options_(std::move(options)) {}

Workbench::~Workbench() = default;

Device& Workbench::device(const std::string& exercise) {
  const Exercise& chosen = lab_.exercise(exercise);
  std::unique_ptr<Running>& running = running_[chosen.name];
  if (!running) {
    try {
      running = std::make_unique<Running>(build_program(lab_, chosen, options_));
    } catch (const Unstarted& waiting) {
      throw Unstarted(chosen.name + ": " + waiting.what());
    } catch (const Failure& failure) {
      throw Failure(chosen.name + ": " + failure.what());
    }
  }
  return running->device;
}

}  // namespace warpbook
