#include "cases.hpp"

namespace reductions {

std::vector<float> real_values(warpbook::Random& random, size_t n) {
  return random.generate(n, [](uint64_t bits) {
    const auto magnitude = static_cast<float>(0.5 + warpbook::unit_interval(bits) / 2);
    return bits % 2 == 0 ? magnitude : -magnitude;
  });
}

std::vector<float> whole_values(warpbook::Random& random, size_t n) {
  return random.generate(n, [](uint64_t bits) {
    const int pick = static_cast<int>(bits % 6);
    return static_cast<float>(pick < 3 ? pick - 3 : pick - 2);
  });
}

}  // namespace reductions

warpbook::LabCases warpbook::lab_cases() {
  return {.lab = "02-reductions",
          .exercises = {{"1_vector", reductions::vector_cases()},
                        {"2_padded", reductions::padded_cases()},
                        {"3_tree", reductions::tree_cases()},
                        {"4_warp", reductions::warp_cases()},
                        {"5_thrust", reductions::thrust_cases()},
                        {"6_fast", reductions::fast_cases()}}};
}
