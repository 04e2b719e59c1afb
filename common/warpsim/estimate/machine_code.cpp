#include "warpsim/estimate/machine_code.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "warpsim/exec/data_flow.hpp"

namespace warpsim::estimate {
namespace {

using exec::Flow;
using exec::Instruction;
using exec::Operation;
using exec::RowIndex;
using Stretch = MachineInstruction::Stretch;

// These three were read from ptxas 13's code for compute capability 9.0.
constexpr uint32_t kLongestPredicated = 10;
constexpr uint32_t kLongestUnrolled = 64;
constexpr int kUnrolling = 4;

MachineInstruction price(const Instruction& instruction, Operation operation, const Gpu& gpu) {
  const double slot = gpu.floats.busy;
  const auto on = [&](Need unit, Gpu::Speed speed, double slots = 1) {
    return MachineInstruction{slots * slot, unit, speed.busy, speed.latency};
  };
  const auto sequence = [](Gpu::Speed speed, Stretch stretch = Stretch::kGoesOn) {
    return MachineInstruction{speed.busy, kIssue, 0, speed.latency, stretch};
  };
  using enum Operation;
  switch (operation) {
    case kNone:
      return {};
    case kAdd:  // ptxas gives these to whichever unit has less to do.
    case kMultiply:
    case kMemory:
      return sequence({slot, gpu.integer.latency});
    case kShift:
    case kLogic:
    case kInteger:
      return on(kIntegerUnit, gpu.integer);
    case kLongInteger:
      return on(kIntegerUnit, {1.5 * gpu.integer.busy, 2 * gpu.integer.latency}, 2);
    case kLongMultiply:
      return sequence(gpu.long_multiply);
    case kDivision:
      return sequence(gpu.division);
    case kRepeatedDivision:
      return sequence(gpu.repeated_division);
    case kBitCount:
    case kConversion:
      return on(kSpecialUnit, gpu.special);
    case kFloatApproximation:  // The other two scale very small numbers.
      return on(kSpecialUnit, {gpu.special.busy, gpu.special.latency + 2 * gpu.floats.latency}, 3);
    case kFloat:
      return sequence(gpu.floats);
    case kDouble:
      return on(kDoubleUnit, gpu.doubles);
    // Each of these five holds a branch to a slower way.
    case kLongDivision:
      return sequence(gpu.long_division, Stretch::kEnds);
    case kFloatDivision:
      return sequence(gpu.float_division, Stretch::kEnds);
    case kFloatRoot:
      return sequence(gpu.float_root, Stretch::kEnds);
    case kDoubleDivision:
      return sequence(gpu.double_division, Stretch::kEnds);
    case kDoubleRoot:
      return sequence(gpu.double_root, Stretch::kEnds);
    case kShuffle:
    case kWarpReduction:
      return on(kSharedBanks, gpu.shuffle);
    case kVote:
      return on(kIntegerUnit, {gpu.integer.busy, gpu.vote.latency});
    case kMatch:
      return on(kSpecialUnit, gpu.match);
    case kBranch:  // A round of an empty loop also counts and compares.
      return sequence({slot, gpu.loop_latency - 2 * gpu.integer.latency}, Stretch::kEnds);
    case kBarrier:
      return sequence(gpu.barrier, Stretch::kEnds);
    case kTensor: {
      // The time goes with the factors' bytes, so tf32 takes twice as long as halves.
      const double products =
          instruction.options.type.bytes() / 2.0 * instruction.multiply_adds / kTensorMultiplyAdds;
      return on(kTensorUnit, {products * gpu.tensor.busy, gpu.tensor.latency},
                std::max(products, 1.0));
    }
    case kFence:
      return sequence({slot, gpu.fence.latency}, Stretch::kEnds);
  }
  return {};
}

class Assembler {
 public:
  Assembler(const exec::Routine& routine, const Gpu& gpu)
      : routine_(routine),
        code_(routine.code),
        gpu_(gpu),
        constants_(routine.constants.begin(), routine.constants.end()),
        writers_(routine.row_count),
        readers_(routine.row_count) {
    for (uint32_t at = 0; at < code_.size(); ++at) {
      operations_.push_back(code_[at].operation);
      for (const RowIndex row : code_[at].results) writers_[row].push_back(at);
      for (const RowIndex row : code_[at].sources) readers_[row].push_back(at);
    }
  }

  std::vector<MachineInstruction> assemble() {
    for (uint32_t at = 0; at < code_.size(); ++at) simplify(at);
    for (uint32_t at = 0; at < code_.size(); ++at) {
      machine_.push_back(price(code_[at], operations_[at], gpu_));
      machine_.back().float_operations = float_operations(code_[at]);
    }
    for (uint32_t at = 0; at < code_.size(); ++at) {
      if (operations_[at] == Operation::kBranch) shape_branch(at);
    }
    describe_addresses();
    join_shared_loads();
    return std::move(machine_);
  }

 private:
  static uint16_t float_operations(const Instruction& instruction) {
    if (instruction.multiply_adds != 0) return 2 * instruction.multiply_adds / kWarpSize;
    if (instruction.category != Category::kFloat) {
      return instruction.category == Category::kFloatDivision ? 1 : 0;
    }
    return instruction.sources[2] == exec::kZeroRow ? 1 : 2;
  }

  std::optional<uint32_t> only_writer(RowIndex row) const {
    if (row < exec::kFirstRegisterRow || writers_[row].size() != 1) return std::nullopt;
    return writers_[row][0];
  }

  void simplify(uint32_t at) {
    using enum Operation;
    const Instruction& instruction = code_[at];
    Operation& operation = operations_[at];
    const bool is_on_predicates = instruction.options.type.kind == exec::Type::Kind::kPredicate;
    if (operation == kLogic && is_on_predicates) operation = kNone;
    if (operation == kDivision && is_fixed_in_loop(instruction.sources[1], at)) {
      operation = kRepeatedDivision;
    }
    // The GPU shifts and adds, adds three values, or combines three values' bits in one step.
    if (operation == kAdd && absorb(at, {kShift, kAdd, kMultiply})) return;
    if (operation == kLogic) absorb(at, {kLogic});
    if (operation == kLongInteger && absorb(at, {kMultiply})) operation = kMultiply;
    if (operation == kLongInteger && is_address(instruction.results[0])) absorb(at, {kLongInteger});
  }

  // Drops an instruction of one of these kinds whose result only this one reads.
  bool absorb(uint32_t at, std::initializer_list<Operation> kinds) {
    for (const RowIndex row : code_[at].sources) {
      const std::optional<uint32_t> writer = only_writer(row);
      if (!writer || readers_[row].size() != 1 || has_absorbed_[*writer]) continue;
      if (std::ranges::count(kinds, operations_[*writer]) == 0) continue;
      operations_[*writer] = Operation::kNone;
      return has_absorbed_[at] = true;
    }
    return false;
  }

  bool is_address(RowIndex row) const {
    return std::ranges::any_of(readers_[row], [&](uint32_t reader) {
      return code_[reader].access && code_[reader].sources[0] == row;
    });
  }

  bool is_fixed_in_loop(RowIndex row, uint32_t at) const {
    for (uint32_t end = at; end < code_.size(); ++end) {
      if (code_[end].flow != Flow::kLoopEnd || code_[end].next > at) continue;
      return std::ranges::none_of(writers_[row], [&](uint32_t writer) {
        return code_[end].next <= writer && writer < end;
      });
    }
    return false;
  }

  bool is_straight(uint32_t first, uint32_t end) const {
    return std::all_of(code_.begin() + first, code_.begin() + end, [](const Instruction& each) {
      return each.flow == Flow::kNext || each.flow == Flow::kWarpSync;
    });
  }

  void shape_branch(uint32_t at) {
    const Instruction& branch = code_[at];
    const bool is_jump = branch.flow == Flow::kBranch;
    const auto ends_loop = [&](uint32_t place) { return code_[place].flow == Flow::kLoopEnd; };
    const uint32_t far = std::max(branch.target, branch.next);
    const uint32_t near = std::min(branch.target, branch.next);
    if (is_jump && ends_loop(near)) return unroll(at, code_[near].next);
    const bool leaves = branch.flow == Flow::kExit || branch.flow == Flow::kReturn ||
                        (is_jump && code_[branch.target].flow == Flow::kReturn);
    const bool is_short = is_jump && !ends_loop(far) && far - at <= kLongestPredicated;
    if (leaves || is_short || (is_jump && branch.guard == exec::kZeroRow)) {
      machine_[at] = {.issue = leaves ? gpu_.floats.busy : 0, .stretch = Stretch::kGuardsNext};
    }
  }

  // ptxas unrolls a short loop with a 32-bit counter that nvcc has itself unrolled.
  void unroll(uint32_t at, uint32_t head) {
    const std::optional<uint32_t> test = only_writer(code_[at].guard);
    if (!test || at - head > kLongestUnrolled || !is_straight(head, at)) return;
    const RowIndex counter = code_[*test].sources[0];
    for (const uint32_t writer : writers_[counter]) {
      const Instruction& count = code_[writer];
      const auto step = constants_.find(count.sources[1]);
      if (count.operation != Operation::kAdd || count.sources[0] != counter ||
          step == constants_.end() || std::abs(static_cast<int32_t>(step->second)) < kUnrolling) {
        continue;
      }
      machine_[at].stretch = Stretch::kEndsEveryFourth;
      for (const uint32_t overhead : {writer, *test, at}) {
        machine_[overhead].issue /= kUnrolling;
        machine_[overhead].unit_time /= kUnrolling;
      }
    }
  }

  void describe_addresses() {
    const exec::DataFlow flow(routine_);
    exec::RowSet loaded = flow.no_rows();
    exec::RowSet varying = flow.no_rows();
    exec::RowSet unknown = flow.no_rows();
    for (const auto& [row, special] : routine_.special_registers) {
      varying[row] = special.varies_by_lane;
      unknown[row] = true;
    }
    for (const Instruction& instruction : code_) {
      const bool is_argument =
          instruction.space == Space::kParameter && routine_.function->is_kernel;
      for (const RowIndex row : instruction.results) {
        if (instruction.access && !is_argument) loaded[row] = varying[row] = true;
        if (instruction.access || writers_[row].size() > 1) unknown[row] = true;
      }
    }
    loaded = flow.results_of(loaded);
    varying = flow.results_of(varying);
    unknown = flow.results_of(unknown);
    for (uint32_t at = 0; at < code_.size(); ++at) {
      const RowIndex address = code_[at].sources[0];
      machine_[at].has_fixed_address = !unknown[address];
      machine_[at].has_uniform_address = !varying[address];
      machine_[at].has_loaded_address = loaded[address];
      machine_[at].is_swap_loop = code_[at].access == AccessKind::kAtomic &&
                                  code_[at].sources[2] != exec::kZeroRow &&
                                  loaded[code_[at].sources[1]];
      const auto operand = constants_.find(code_[at].sources[1]);
      machine_[at].counts_up = operand != constants_.end() && operand->second == 1;
    }
  }

  void join_shared_loads() {
    constexpr int kWidest = 16;
    std::map<std::pair<RowIndex, int64_t>, std::vector<uint32_t>> neighbours;
    for (uint32_t at = 0; at < code_.size(); ++at) {
      const Instruction& each = code_[at];
      const bool is_shared = each.access && each.space == Space::kShared;
      if (is_shared && each.access == AccessKind::kLoad && each.ordering == Ordering::kWeak &&
          each.flow == Flow::kNext) {
        const unsigned bytes = each.options.type.bytes() * each.elements;
        if (bytes == 4 || bytes == 8)
          neighbours[{each.sources[0], each.offset & -kWidest}].push_back(at);
      } else if (is_shared || each.flow != Flow::kNext) {
        for (const auto& entry : std::exchange(neighbours, {})) join(entry.second);
      }
    }
  }

  void join(const std::vector<uint32_t>& loads) {
    int64_t differences = 0;
    for (const uint32_t at : loads) differences |= code_[at].offset ^ code_[loads[0]].offset;
    if (differences == 0) return;
    for (const uint32_t at : loads) machine_[at].joined_bytes = differences < 8 ? 8 : 16;
    machine_[loads[0]].is_first_joined = true;
  }

  const exec::Routine& routine_;
  const std::vector<Instruction>& code_;
  const Gpu& gpu_;
  std::map<RowIndex, uint64_t> constants_;
  std::vector<std::vector<uint32_t>> writers_;  // By row, as is the next.
  std::vector<std::vector<uint32_t>> readers_;
  std::vector<Operation> operations_;  // By instruction, as are the rest.
  std::vector<bool> has_absorbed_ = std::vector<bool>(code_.size());
  std::vector<MachineInstruction> machine_;
};

}  // namespace

std::vector<MachineInstruction> predict_machine_code(const exec::Routine& routine, const Gpu& gpu) {
  return Assembler(routine, gpu).assemble();
}

}  // namespace warpsim::estimate
