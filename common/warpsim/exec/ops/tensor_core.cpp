// The products of mma and wmma.mma.
//
// The PTX ISA leaves their rounding open. This follows what Khattak and Mikaitis measured on the
// H100 ("Accurate Models of NVIDIA Tensor Cores", 2025). The products are exact. They and the
// addend are cut off 25 bits below the largest exponent among them, and added up exactly. The sum
// is then rounded towards zero to a float, or to the nearest half. The tests compare the bits with
// a recording from a Hopper GPU.
#include <algorithm>
#include <cmath>
#include <optional>

#include "warpsim/exec/ops/float_format.hpp"
#include "warpsim/exec/ops/matrix.hpp"
#include "warpsim/exec/undefined_values.hpp"

namespace warpsim::exec {
namespace {

constexpr int kMostLines = 32;
constexpr int kMostDepth = 16;
constexpr int kMostSumValues = 8;

// A number, and the power of two that its exponent stands for.
struct Term {
  double value = 0;
  double power = 0;
};
using Factor = std::array<std::array<Term, kMostDepth>, kMostLines>;

Type stored_type(Element element) {
  if (element >= Element::kTensorFloat) return kFloat32;
  return {Type::Kind::kFloat, 16, element == Element::kBrain};
}

Term to_term(Element element, uint64_t bits) {
  const double number = unpack_float(stored_type(element), bits);
  if (number == 0) return {};
  constexpr uint64_t kExponentBits = 0x7FF0'0000'0000'0000;
  const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(number) & kExponentBits);
  return {number, std::max(power, element == Element::kHalf ? 0x1p-14 : 0x1p-126)};
}

Term read_term(const Step& step, const Instruction& instruction, const Fragment& fragment, int lane,
               int value) {
  uint64_t bits =
      step.rows[instruction.sources[fragment.operand_of(value)]][lane] >> fragment.shift_of(value);
  if (fragment.element == Element::kTensorFloat) bits &= kTensorFloatBits;
  return to_term(fragment.element, bits);
}

Factor read_factor(const Step& step, const Instruction& instruction, const Fragment& fragment) {
  Factor factor;
  for (int value = 0; value < fragment.values(); ++value) {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const MatrixPlace place = fragment.place(lane, value);
      factor[place.line][place.along] = read_term(step, instruction, fragment, lane, value);
    }
  }
  return factor;
}

double add_products(std::span<const Term> left, std::span<const Term> right, Term addend) {
  double largest = std::max(addend.power, 0x1p-133);
  double exact = addend.value;
  for (size_t k = 0; k < left.size(); ++k) {
    largest = std::max(largest, left[k].power * right[k].power);
    exact += left[k].value * right[k].value;
  }
  if (!std::isfinite(exact)) return exact;
  const double scale = 0x1p25 / largest;
  auto units = static_cast<int64_t>(addend.value * scale);
  for (size_t k = 0; k < left.size(); ++k) {
    units += static_cast<int64_t>(left[k].value * right[k].value * scale);
  }
  return static_cast<double>(units) / scale;
}

// RoundingScope would do this too, at many times the cost.
uint32_t cut_to_single(double sum) {
  if (std::isnan(sum)) return kSingleNan;
  if (std::fabs(sum) >= 0x1p128) return std::bit_cast<uint32_t>(sum < 0 ? -INFINITY : INFINITY);
  const auto nearest = static_cast<float>(sum);
  return std::bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(sum) ? 1 : 0);
}

// An undefined value spoils only the sums that it goes into, such as one row of an edge tile.
void track_product(const Step& step, const Instruction& instruction, const MatrixProduct& product) {
  using Spoiled = std::array<std::optional<Origin>, kMostLines>;
  const auto origin_in = [&](const Fragment& fragment, int lane, int value) {
    return computed_from(step, instruction, instruction.sources[fragment.operand_of(value)], lane);
  };
  const auto spoiled_lines = [&](const Fragment& fragment) {
    Spoiled lines;
    for (int value = 0; value < fragment.values(); ++value) {
      const RowIndex row = instruction.sources[fragment.operand_of(value)];
      for (const int lane : EachLane{step.frame.undefined[row]}) {
        lines[fragment.place(lane, value).line] = origin_in(fragment, lane, value);
      }
    }
    return lines;
  };
  const Spoiled left = spoiled_lines(product.left);
  const Spoiled right = spoiled_lines(product.right);
  std::vector<UndefinedResult> results;
  for (int value = 0; value < product.result.values(); ++value) {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const MatrixPlace place = product.result.place(lane, value);
      std::optional<Origin> origin = origin_in(product.addend, lane, value);
      if (!origin) origin = left[place.line] ? left[place.line] : right[place.along];
      if (origin) results.push_back({product.result.operand_of(value), lane, *origin});
    }
  }
  set_undefined_results(step, instruction, results);
}

void multiply_matrices(const Step& step, const Instruction& instruction) {
  if (!has_whole_warp(step, instruction)) return;
  const MatrixProduct& product = step.frame.routine->matrix_products[instruction.target];
  if (step.frame.follows(instruction)) track_product(step, instruction, product);
  const Factor left = read_factor(step, instruction, product.left);
  const Factor right = read_factor(step, instruction, product.right);
  const Fragment& result = product.result;
  const auto depth = static_cast<size_t>(product.shape.depth);
  // For wmma with tf32, ptxas makes two products of half the depth, and each of them rounds.
  const bool is_split =
      instruction.category == Category::kWmma && product.left.element == Element::kTensorFloat;
  const size_t at_once = is_split ? depth / 2 : depth;
  std::array<Row, kMostSumValues> sums{};  // The result may be in the addend's registers.
  for (int value = 0; value < result.values(); ++value) {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const MatrixPlace place = result.place(lane, value);
      Term addend = read_term(step, instruction, product.addend, lane, value);
      uint64_t bits = 0;
      for (size_t done = 0; done < depth; done += at_once) {
        if (done > 0) addend = to_term(result.element, bits);
        const double sum = add_products({&left[place.line][done], at_once},
                                        {&right[place.along][done], at_once}, addend);
        bits = result.element == Element::kHalf ? pack_float({kFloat16, kFloat16}, sum)
                                                : cut_to_single(sum);
      }
      sums[result.operand_of(value)][lane] |= bits << result.shift_of(value);
    }
  }
  for (size_t i = 0; i < result.registers(); ++i) step.rows[instruction.results[i]] = sums[i];
}

// The types come in the order d, a, b, c. wmma leaves out those of a and b if they are halves.
void decode_product(Decoder& d, Category category, bool names_factors) {
  const MatrixShape shape = take_matrix_shape(d);
  const Element result = take_element(d);
  const Element factors = names_factors ? take_element(d) : Element::kHalf;
  const bool factors_agree = !names_factors || take_element(d) == factors;
  MatrixProduct product{shape, shape.left_factor(factors), shape.right_factor(factors),
                        shape.sum(take_element(d)), shape.sum(result)};
  const bool fits = shape.depth * product.left.bytes() <= 2 * kMostDepth;
  if (!factors_agree || !fits || product.left.element == Element::kSingle) {
    throw Unsupported("these types");
  }
  // They say how the factors lay in memory, which a fragment no longer shows.
  for (int i = 0; i < 2; ++i) d.require_one_of({"row", "col"});
  bind_whole_warp(d, multiply_matrices, category);
  bind_fragment_results(d, product.result);
  bind_fragment_sources(d, shape.is_transposed ? product.right : product.left);
  bind_fragment_sources(d, shape.is_transposed ? product.left : product.right);
  bind_fragment_sources(d, product.addend);
  d.options.type = stored_type(factors);
  d.instruction.multiply_adds = shape.left * shape.right * shape.depth;
  d.instruction.target = d.routine.matrix_products.size();
  d.routine.matrix_products.push_back(std::move(product));
}

}  // namespace

void decode_mma(Decoder& d) {
  decode_product(d, Category::kMma, true);
}

void decode_wmma_product(Decoder& d) {
  decode_product(d, Category::kWmma, d.has("bf16") || d.has("tf32"));
}

}  // namespace warpsim::exec
