// Comparisons and selection.
#include <cmath>

#include "warpsim/exec/decoder.hpp"
#include "warpsim/exec/ops/float_format.hpp"

namespace warpsim::exec {
namespace {

// A comparison's Options::mode is the set of relations for which it is true, and above those bits,
// how it combines with a third, predicate operand.
constexpr uint8_t kLess = 1;
constexpr uint8_t kEqual = 2;
constexpr uint8_t kGreater = 4;
constexpr uint8_t kUnordered = 8;
constexpr int kCombinerShift = 4;
enum Combiner : uint8_t { kOr, kAnd, kXor };  // Or-ing the zero row changes nothing.

template <typename T>
uint8_t relation(T a, T b) {
  return (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
}

// The lanes in which a < b, for types of up to 32 bits. Written so as to vectorise.
LaneMask narrow_less(Type type, const Row& a, const Row& b) {
  const int spare_bits = 32 - type.bits;
  const uint32_t flip = type.is_signed() ? 0 : 0x80000000;
  const auto key = [&](uint32_t value) { return static_cast<int32_t>(value << spare_bits ^ flip); };
  return lanes_where([&](int lane) { return key(a[lane]) < key(b[lane]); });
}

LaneMask compare_singles(uint8_t relations, const Row& a, const Row& b) {
  const auto value = [](uint32_t bits) { return std::bit_cast<float>(bits); };
  const LaneMask at_most = lanes_where([&](int i) { return value(a[i]) <= value(b[i]); });
  const LaneMask at_least = lanes_where([&](int i) { return value(a[i]) >= value(b[i]); });
  const auto when = [&](uint8_t relation, LaneMask lanes) {
    return (relations & relation) != 0 ? lanes : 0;
  };
  return when(kLess, at_most & ~at_least) | when(kEqual, at_most & at_least) |
         when(kGreater, at_least & ~at_most) | when(kUnordered, ~(at_most | at_least));
}

// `shift` picks one half of an f16x2.
LaneMask compare(const Step& step, const Instruction& instruction, int shift = 0) {
  const Options& o = instruction.options;
  const Type type = o.source_type.element();
  const Row& a = step.rows[instruction.sources[0]];
  const Row& b = step.rows[instruction.sources[1]];
  if (!type.is_float() && type.bits <= 32) {
    // The equal lanes count as `otherwise`; flip each side that the mode treats differently.
    const bool otherwise = (o.mode & kEqual) != 0;
    LaneMask flipped = 0;
    if (((o.mode & kLess) != 0) != otherwise) flipped |= narrow_less(type, a, b);
    if (((o.mode & kGreater) != 0) != otherwise) flipped |= narrow_less(type, b, a);
    return otherwise ? ~flipped : flipped;
  }
  if (type.is_float() && type.bits == 32 && !o.flush_subnormals) {
    return compare_singles(o.mode, a, b);
  }
  LaneMask result = 0;
  for (const int lane : EachLane{step.lanes}) {
    const uint8_t found = type.is_float()
                              ? relation(unpack_float(type, a[lane] >> shift, o.flush_subnormals),
                                         unpack_float(type, b[lane] >> shift, o.flush_subnormals))
                              : relation(type.rank(a[lane]), type.rank(b[lane]));
    result |= LaneMask{((found != 0 ? found : kUnordered) & o.mode) != 0} << lane;
  }
  return result;
}

LaneMask combine(const Step& step, const Instruction& instruction, LaneMask truth) {
  const LaneMask other = predicate_source(step, instruction, 2);
  const int combiner = instruction.options.mode >> kCombinerShift;
  return combiner == kOr ? truth | other : combiner == kAnd ? truth & other : truth ^ other;
}

// The second result is the opposite comparison, or for f16x2 that of the upper halves.
void run_setp(const Step& step, const Instruction& instruction) {
  const bool is_pair = instruction.options.source_type.kind == Type::Kind::kHalfPair;
  const LaneMask truth = compare(step, instruction);
  const LaneMask second =
      combine(step, instruction, is_pair ? compare(step, instruction, 16) : ~truth);
  step.set_predicate(instruction.results[0], combine(step, instruction, truth));
  step.set_predicate(instruction.results[1], second);
}

// True is 1.0 in a floating-point result, and all ones in an integer.
void run_set(const Step& step, const Instruction& instruction) {
  const Options& o = instruction.options;
  const bool is_pair = o.source_type.kind == Type::Kind::kHalfPair;
  const Type type{o.type.kind, is_pair ? uint8_t{16} : o.type.bits, o.type.is_brain};
  const uint64_t yes = type.is_float() ? pack_float({type, type}, 1.0) : low_bits(type.bits);
  const LaneMask low = combine(step, instruction, compare(step, instruction));
  const LaneMask high = is_pair ? combine(step, instruction, compare(step, instruction, 16)) : 0;
  for (const int lane : EachLane{step.lanes}) {
    const uint64_t upper = (high >> lane & 1) * yes;
    step.rows[instruction.results[0]][lane] = upper << 16 | (low >> lane & 1) * yes;
  }
}

void run_selp(const Step& step, const Instruction& instruction) {
  const LaneMask first = predicate_source(step, instruction, 2);
  const Row& a = step.rows[instruction.sources[0]];
  const Row& b = step.rows[instruction.sources[1]];
  Row& result = step.rows[instruction.results[0]];
  for_each_lane(step.lanes, [&](int lane) {
    const uint64_t takes_b = 0 - uint64_t{(first & kLaneBits[lane]) == 0};
    result[lane] = a[lane] ^ ((a[lane] ^ b[lane]) & takes_b);
  });
}

uint64_t select_by_sign(const Options& o, uint64_t a, uint64_t b, uint64_t c) {
  if (o.source_type.is_float()) return unpack_float(kFloat32, c, o.flush_subnormals) >= 0 ? a : b;
  return static_cast<int32_t>(c) >= 0 ? a : b;
}

void run_testp(const Step& step, const Instruction& instruction) {
  const Options& o = instruction.options;
  LaneMask result = 0;
  for (const int lane : EachLane{step.lanes}) {
    const uint64_t bits = step.rows[instruction.sources[0]][lane];
    const double value = unpack_float(o.type, bits);
    const bool subnormal = value != 0 && unpack_float(o.type, bits, true) == 0;
    const bool answers[] = {std::isfinite(value),
                            std::isinf(value),
                            !std::isnan(value),
                            std::isnan(value),
                            std::isfinite(value) && !subnormal,
                            subnormal};
    result |= LaneMask{answers[o.mode]} << lane;
  }
  step.set_predicate(instruction.results[0], result);
}

void decode_comparison(Decoder& d, Handler handler) {
  const Type type =
      d.take_type("b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64");
  d.options.source_type = type;
  d.options.flush_subnormals = type.is_float() && d.take("ftz");
  // The position of each name, plus one, is its set of relations.
  const auto unsigned_name = d.take_one_of({"lo", "", "ls", "hi", "", "hs"});
  d.options.mode =
      1 + (unsigned_name ? *unsigned_name
                         : d.require_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                                             "ltu", "equ", "leu", "gtu", "neu", "geu"}));
  d.instruction.run = handler;
  d.instruction.compares = true;
  d.bind_results();
  d.bind_sources(type);
  d.bind_sources(type);
  if (const auto combiner = d.take_one_of({"or", "and", "xor"})) {
    d.options.mode |= *combiner << kCombinerShift;
    d.bind_predicate();
  }
}

void decode_set(Decoder& d) {
  d.set_type("u16 s16 u32 s32 f16 f16x2 bf16 bf16x2 f32");
  decode_comparison(d, run_set);
}

void decode_selp(Decoder& d) {
  d.instruction.dependence = Dependence::kSelect;
  d.bind(fastest<run_selp>(), 2, kValueTypes);
  d.bind_predicate();
}

void decode_slct(Decoder& d) {
  d.bind(lanewise<select_by_sign>, 2, kValueTypes);
  d.options.source_type = d.take_type("s32 f32");
  d.options.flush_subnormals = d.take("ftz");
  d.bind_sources(d.options.source_type);
}

void decode_testp(Decoder& d) {
  d.options.mode =
      d.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  d.instruction.compares = true;
  d.bind(run_testp, 1, "f32 f64");
}

constexpr Opcode kComparisonOpcodes[] = {
    {"setp", [](Decoder& d) { decode_comparison(d, fastest<run_setp>()); }},
    {"set", decode_set},
    {"selp", decode_selp},
    {"slct", decode_slct},
    {"testp", decode_testp},
};

}  // namespace

std::span<const Opcode> comparison_opcodes() {
  return kComparisonOpcodes;
}

}  // namespace warpsim::exec
