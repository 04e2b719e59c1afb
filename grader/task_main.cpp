// One task of the Slurm array that `grade --slurm` submits. Usage: grade-task BATCH_FILE TASK
#include <iostream>

#include "course/lab.hpp"
#include "marking/slurm.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw warpbook::InputError("only `grade --slurm` should start this program");
  warpbook::grader::run_slurm_task(warpbook::top_folder(), argv[1], std::stoul(argv[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "grade-task: " << error.what() << '\n';
  return 1;
}
