// Decoded instructions, and the registers that they work on.
//
// - Every operand is a row of 32 values, one per lane. Literals, addresses of variables and special
//   registers get rows too, so an instruction never asks what kind of operand it has.
// - A row is 64 bits wide whatever the register's type, and the bits above that type are junk. So
//   add, and, mul.lo and their like need one implementation for all types; the rest extend first.
// - A predicate is a LaneMask, kept in the first element of its row.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "warpsim/exec/observer.hpp"
#include "warpsim/exec/operand_rows.hpp"
#include "warpsim/exec/operation.hpp"
#include "warpsim/wide_vectors.hpp"

namespace warpsim::exec {

// Calls `visit` on each lane of a mask. A whole warp gets a counted loop, which can be vectorised,
// so what `visit` does for one lane must not affect another.
[[gnu::always_inline]] inline void for_each_lane(LaneMask lanes, const auto& visit) {
  if (lanes == kAllLanes) {
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
    for (int lane = 0; lane < kWarpSize; ++lane) visit(lane);
  } else {
    for (const int lane : EachLane{lanes}) visit(lane);
  }
}

// Reading a lane's bit from a table vectorises, where a shift by the lane's number does not.
constexpr auto kLaneBits = [] {
  std::array<LaneMask, kWarpSize> bits{};
  for (int lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// The lanes for which `test` is true. It is called for all 32.
[[gnu::always_inline]] inline LaneMask lanes_where(const auto& test) {
  LaneMask lanes = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    lanes |= kLaneBits[lane] & (0 - LaneMask{test(lane)});
  }
  return lanes;
}

struct alignas(64) Row : std::array<uint64_t, kWarpSize> {};

constexpr RowIndex kZeroRow = 0;   // Stands in for absent sources.
constexpr RowIndex kSinkRow = 1;   // Stands in for absent destinations, and for `_`.
constexpr RowIndex kCarryRow = 2;  // The flag of add.cc.
constexpr RowIndex kFirstRegisterRow = 3;

constexpr size_t kUsualResults = 4;
constexpr size_t kUsualSources = 5;

struct Type {
  enum class Kind : uint8_t { kBits, kUnsigned, kSigned, kFloat, kHalfPair, kPredicate };
  Kind kind = Kind::kBits;
  uint8_t bits = 64;
  bool is_brain = false;  // Its 16-bit floats are bf16.

  // Of a pair, the type of each half.
  Type element() const {
    return kind == Kind::kHalfPair ? Type{Kind::kFloat, 16, is_brain} : *this;
  }
  bool is_signed() const { return kind == Kind::kSigned; }
  bool is_float() const { return kind == Kind::kFloat || kind == Kind::kHalfPair; }
  unsigned bytes() const { return bits / 8U; }
  uint64_t sign_bit() const { return uint64_t{1} << (bits - 1); }
  uint64_t truncate(uint64_t value) const { return value & (~uint64_t{0} >> (64 - bits)); }

  // Replaces the junk above the type with copies of the sign, or with zeros.
  uint64_t extend(uint64_t value) const {
    const uint64_t sign = is_signed() ? sign_bit() : 0;
    return (truncate(value) ^ sign) - sign;
  }

  // An unsigned key that sorts integers of this type in their order.
  uint64_t rank(uint64_t value) const { return truncate(value) ^ (is_signed() ? sign_bit() : 0); }
};

enum class Rounding : uint8_t { kNearest, kZero, kDown, kUp };

// The modifiers that an instruction's handler reads as it runs.
struct Options {
  Type type;
  Type source_type;
  Rounding rounding = Rounding::kNearest;
  uint8_t mode = 0;  // Each opcode gives this its own meaning.
  bool flush_subnormals = false;
  bool saturate = false;
};

// What the scheduler must do for an instruction. Only kNext is left wholly to the handler.
enum class Flow : uint8_t {
  kNext,
  kBranch,
  kIndexedBranch,
  kLoopEnd,  // Not from the PTX: where the lanes of a loop gather before going round again.
  kCall,
  kReturn,
  kExit,
  kBarrier,
  kWarpSync,
  kTrap,
  kUnsupported,
};

// How an undefined value in a source reaches the results (see undefined_values.cpp).
enum class Dependence : uint8_t {
  kAll,
  kArithmetic,  // Floating-point add, subtract and multiply, which pass on a NaN.
  kCopy,
  kSelect,
  kAnd,  // These two are of predicates.
  kOr,
  kMask,    // An `and` of integers.
  kUnion,   // An `or` of integers.
  kSplice,  // Joins bytes of several sources.
  kShuffle,
  kMemory,
  kMatrix,  // Its handler says where each value of a fragment goes.
};

struct Frame;
struct Instruction;
struct Warp;

// One execution of an instruction.
struct Step {
  Warp& warp;
  Frame& frame;
  Row* rows;
  LaneMask lanes;

  LaneMask predicate(RowIndex row) const { return static_cast<LaneMask>(rows[row][0]); }
  void set_predicate(RowIndex row, LaneMask value) const {
    rows[row][0] = (predicate(row) & ~lanes) | (value & lanes);
  }
  void broadcast(RowIndex row, uint64_t value) const {
    Row& result = rows[row];
    for_each_lane(lanes, [&](int lane) { result[lane] = value; });
  }
};

using Handler = void (*)(const Step&, const Instruction&);

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::kNext;
  Category category = Category::kOther;
  Operation operation = Operation::kNone;
  Dependence dependence = Dependence::kAll;
  bool compares = false;
  bool meets_unwritten = false;  // Its rows may hold what came from Routine::unwritten.
  Options options;

  // The lanes that run it are predicate(guard) ^ guard_flip.
  RowIndex guard = kZeroRow;
  LaneMask guard_flip = kAllLanes;
  OperandRows<kUsualResults> results{kSinkRow};
  OperandRows<kUsualSources> sources{kZeroRow};
  LaneMask source_flip = 0;  // All ones if the predicate among the sources is written `!p`.

  uint32_t next = 0;
  uint32_t target = 0;  // An instruction; or an entry of the Routine's table for this flow.
  uint32_t statement = UINT32_MAX;  // Its index in ptx::Body::statements, if it is from there.
  uint32_t multiply_adds = 0;       // Of the tensor cores, for the whole warp.

  // Memory instructions.
  std::optional<AccessKind> access;
  Space space = Space::kGeneric;
  Ordering ordering = Ordering::kWeak;
  Scope scope = Scope::kDevice;
  uint8_t elements = 1;
  uint8_t unused_elements = 0;  // As in Access.
  bool is_widened = false;      // As in ptx::Statement.
  bool is_async = false;
  bool is_exchange = false;
  bool checks_old = false;
  bool only_copied = false;
  bool is_speculative = false;
  bool is_read_only = false;
  bool is_volatile_data = false;
  bool may_be_guess = false;
  uint8_t padding_elements =
      0;  // A bit for each element of a store that may be a struct's padding.
  const SourceLocation* updates = nullptr;
  int64_t offset = 0;
  mutable PatternHint pattern_hint;

  const SourceLocation* location = nullptr;
};

// A source that is a predicate, with its `!` applied.
inline LaneMask predicate_source(const Step& step, const Instruction& instruction, size_t source) {
  return step.predicate(instruction.sources[source]) ^ instruction.source_flip;
}

inline void do_nothing(const Step&, const Instruction&) {}

// The handler for an instruction that computes `Compute(options, sources...)` in each lane.
template <auto Compute>
void lanewise(const Step& step, const Instruction& instruction) {
  const Options options = instruction.options;  // A copy, which the stores below cannot alias.
  const Row& a = step.rows[instruction.sources[0]];
  const Row& b = step.rows[instruction.sources[1]];
  const Row& c = step.rows[instruction.sources[2]];
  const Row& d = step.rows[instruction.sources[3]];
  Row& result = step.rows[instruction.results[0]];
  const auto compute = [&](int lane) -> uint64_t {
    if constexpr (requires { Compute(options, 0); }) {
      return Compute(options, a[lane]);
    } else if constexpr (requires { Compute(options, 0, 0); }) {
      return Compute(options, a[lane], b[lane]);
    } else if constexpr (requires { Compute(options, 0, 0, 0); }) {
      return Compute(options, a[lane], b[lane], c[lane]);
    } else {
      return Compute(options, a[lane], b[lane], c[lane], d[lane]);
    }
  };
  for_each_lane(step.lanes, [&](int lane) { result[lane] = compute(lane); });
}

// The same for a common instruction that gains from wide vectors.
template <auto Compute>
Handler vectorized() {
  return fastest<lanewise<Compute>>();
}

}  // namespace warpsim::exec
