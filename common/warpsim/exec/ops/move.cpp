// Moves, and conversions between types and between address spaces.
#include <algorithm>
#include <cmath>

#include "warpsim/exec/decoder.hpp"
#include "warpsim/exec/ops/float_format.hpp"
#include "warpsim/exec/state.hpp"

namespace warpsim::exec {
namespace {

// Time is made up, but it passes, so that a loop that waits for the clock ends.
constexpr uint64_t kTicksPerStep = 64;

// Options::mode of a conversion that turns negative values into 0.
constexpr uint8_t kRelu = 1;

uint64_t move_plus(const Options&, uint64_t a, uint64_t offset) {
  return a + offset;
}

void move_predicate(const Step& step, const Instruction& instruction) {
  step.set_predicate(instruction.results[0], predicate_source(step, instruction, 0));
}

// Options::mode is the width of each part; parts that are absent are the zero row.
uint64_t pack(const Options& o, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const Type part{Type::Kind::kBits, o.mode};
  const uint64_t upper = (part.truncate(c) | d << o.mode) << o.mode;
  return part.truncate(a) | (part.truncate(b) | upper) << o.mode;
}

void unpack(const Step& step, const Instruction& instruction) {
  for (const int lane : EachLane{step.lanes}) {
    uint64_t value = step.rows[instruction.sources[0]][lane];
    for (const RowIndex result : instruction.results) {
      step.rows[result][lane] = value;
      value >>= instruction.options.mode;
    }
  }
}

void read_clock(const Step& step, const Instruction& instruction) {
  const uint64_t ticks = ++step.warp.machine.steps * kTicksPerStep;
  ++step.warp.machine.progress;
  step.broadcast(instruction.results[0], ticks);
}

// Binds `name` or `name+4`, moved by `shift`.
void bind_displaced(Decoder& d, uint64_t shift = 0) {
  const ptx::Operand& source = d.next_operand();
  d.add_source(d.row(source, d.options.type));
  d.add_source(d.constant(source.offset + shift));
}

void decode_mov(Decoder& d) {
  const Type type = d.set_type("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  const size_t results = d.bind_results();
  const ptx::Operand& source = d.peek_operand();
  d.instruction.dependence = Dependence::kCopy;
  if (type.kind == Type::Kind::kPredicate) {
    d.instruction.run = move_predicate;
    d.bind_predicate();
  } else if (results > 1 || source.kind == ptx::Operand::Kind::kList) {
    const size_t parts = std::max(results, d.bind_sources(type));
    d.instruction.run = parts == 1 ? lanewise<move_plus> : results > 1 ? unpack : lanewise<pack>;
    d.options.mode = type.bits / parts;
    if (parts > results) d.instruction.dependence = Dependence::kSplice;
  } else if (source.name == "%clock" || source.name == "%clock64" ||
             source.name == "%globaltimer") {
    d.instruction.run = read_clock;
    d.next_operand();
  } else {
    d.instruction.run = vectorized<move_plus>();
    bind_displaced(d);
  }
}

uint64_t widen_shared(const Options&, uint64_t address, uint64_t offset) {
  return kSharedWindow | static_cast<uint32_t>(address + offset);
}

void decode_cvta(Decoder& d) {
  const bool to_generic = !d.take("to");
  const bool is_shared = d.take_space() == Space::kShared;
  d.bind(is_shared && to_generic ? lanewise<widen_shared> : vectorized<move_plus>(), 0, "u64");
  bind_displaced(d, is_shared && !to_generic ? 0 - kSharedWindow : 0);
}

Space space_of(const Step& step, uint64_t address) {
  const uint64_t window = window_of(address);
  if (window == kSharedWindow) return Space::kShared;
  if (window == kStackWindow) return Space::kLocal;
  if (window == kParameterWindow) return Space::kParameter;
  return step.warp.machine.memory.find(address).is_constant ? Space::kConstant : Space::kGlobal;
}

void run_isspacep(const Step& step, const Instruction& instruction) {
  LaneMask inside = 0;
  for (const int lane : EachLane{step.lanes}) {
    const Space space = space_of(step, step.rows[instruction.sources[0]][lane]);
    inside |= LaneMask{space == instruction.space} << lane;
  }
  step.set_predicate(instruction.results[0], inside);
}

void decode_isspacep(Decoder& d) {
  d.instruction.space = d.take_space().value_or(Space::kGeneric);
  d.bind(run_isspacep, 1);
}

uint64_t integer_to_integer(const Options& o, uint64_t a) {
  return o.type.extend(o.source_type.extend(a));
}

__int128_t integer_value(Type type, uint64_t bits) {
  if (type.is_signed()) return static_cast<int64_t>(type.extend(bits));
  return type.truncate(bits);
}

uint64_t clamp_to(Type type, __int128_t value) {
  const uint64_t lowest = type.is_signed() ? type.sign_bit() : 0;
  return std::clamp(value, integer_value(type, lowest), integer_value(type, lowest - 1));
}

uint64_t integer_to_integer_saturating(const Options& o, uint64_t a) {
  return clamp_to(o.type, integer_value(o.source_type, a));
}

// .ftz concerns only the single-precision side of a conversion.
double converted_source(const Options& o, uint64_t a) {
  return unpack_float(o.source_type, a, o.flush_subnormals && o.source_type.bits == 32);
}

uint64_t converted_result(Options o, double value) {
  o.flush_subnormals &= o.type.bits == 32;
  return pack_float(o, value);
}

uint64_t float_to_integer(const Options& o, uint64_t a) {
  const double value = round_to_integer(converted_source(o, a), o.rounding);
  if (std::isnan(value)) {
    const bool is_wide = o.source_type.bits == 64 || o.type.bits == 64;
    return is_wide ? o.type.extend(o.type.sign_bit()) : 0;
  }
  return clamp_to(o.type, static_cast<__int128_t>(std::clamp(value, -0x1p65, 0x1p65)));
}

// Converts in one step: going through a double would round a 64-bit integer twice.
template <typename Real>
double round_integer(const Options& o, uint64_t a) {
  const RoundingScope scope(o.rounding);
  const volatile uint64_t bits = o.source_type.extend(a);
  const volatile Real result = o.source_type.is_signed()
                                   ? static_cast<Real>(static_cast<int64_t>(bits))
                                   : static_cast<Real>(bits);
  return result;
}

uint64_t integer_to_float(const Options& o, uint64_t a) {
  return pack_float(o,
                    o.type.bits == 32 ? round_integer<float>(o, a) : round_integer<double>(o, a));
}

uint64_t float_to_float(const Options& o, uint64_t a) {
  const double value = converted_source(o, a);
  if (std::isnan(value) && !o.saturate && (o.type.bits == 64 || o.source_type.bits == 64)) {
    const bool loses_payload = o.flush_subnormals && o.source_type.bits == 32;
    return convert_nan(o.type, o.source_type, loses_payload ? kSingleNan : a);
  }
  return converted_result(o, o.mode == kRelu && value <= 0 ? 0 : value);
}

uint64_t float_to_whole_float(const Options& o, uint64_t a) {
  return converted_result(o, round_to_integer(converted_source(o, a), o.rounding));
}

uint64_t singles_to_half_pair(const Options& o, uint64_t upper, uint64_t lower) {
  const Options half{o.type.element(), kFloat32, o.rounding, o.mode};
  return float_to_float(half, upper) << 16 | float_to_float(half, lower);
}

// Rounds to the nearest, and a tie away from zero.
uint64_t single_to_tensor_float(const Options& /*options*/, uint32_t bits) {
  constexpr uint32_t kHalfStep = -kTensorFloatBits / 2;
  return (std::isnan(std::bit_cast<float>(bits)) ? kSingleNan : bits + kHalfStep) &
         kTensorFloatBits;
}

template <typename Integer>
uint64_t word_to_single(const Options& /*options*/, uint32_t bits) {
  return std::bit_cast<uint32_t>(static_cast<float>(static_cast<Integer>(bits)));
}

uint64_t single_to_word(const Options& o, uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  const bool fits = value < 0x1p31F && value > (o.type.is_signed() ? -0x1p31F : -1);
  return fits ? static_cast<int32_t>(value) : float_to_integer(o, bits);
}

uint64_t saturate_single(const Options& /*options*/, uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return value > 0 ? std::min(bits, std::bit_cast<uint32_t>(1.0F)) : 0;
}

// The conversions that C++ casts and expf compile to have quick forms. Null for any other.
Handler quick_conversion(const Options& o, bool to_whole) {
  const Type from = o.source_type;
  if (from.bits != 32 || o.type.bits != 32 || o.flush_subnormals || o.mode == kRelu) return nullptr;
  if (from.is_float() && o.type.is_float()) {
    return o.saturate && !to_whole ? vectorized<saturate_single>() : nullptr;
  }
  if (from.is_float()) return o.rounding == Rounding::kZero ? lanewise<single_to_word> : nullptr;
  if (!o.type.is_float() || o.saturate || o.rounding != Rounding::kNearest) return nullptr;
  return from.is_signed() ? vectorized<word_to_single<int32_t>>()
                          : vectorized<word_to_single<uint32_t>>();
}

void decode_cvt(Decoder& d) {
  if (d.take("tf32")) {
    d.require_one_of({"rna"});
    return d.bind(lanewise<single_to_tensor_float>, 1, "f32");
  }
  if (d.take("relu")) d.options.mode = kRelu;
  if (d.has("f16x2") || d.has("bf16x2")) {
    d.options.rounding = d.take_rounding();
    d.bind(lanewise<singles_to_half_pair>, 0, "f16x2 bf16x2");
    const Type single = d.take_type("f32");
    for (int i = 0; i < 2; ++i) d.bind_sources(single);
    return;
  }
  constexpr std::string_view kTypes = "u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64";
  Options& o = d.options;
  const bool to_float = d.set_type(kTypes).is_float();
  o.source_type = d.take_type(kTypes);
  o.saturate = d.take("sat");
  o.flush_subnormals = d.take("ftz");
  const auto to_whole = d.take_one_of({"rni", "rzi", "rmi", "rpi"});
  o.rounding = to_whole ? static_cast<Rounding>(*to_whole) : d.take_rounding();
  Handler handler =
      o.saturate ? lanewise<integer_to_integer_saturating> : vectorized<integer_to_integer>();
  if (o.source_type.is_float() && to_float) {
    handler = to_whole ? lanewise<float_to_whole_float> : lanewise<float_to_float>;
  } else if (o.source_type.is_float() || to_float) {
    handler = to_float ? lanewise<integer_to_float> : lanewise<float_to_integer>;
  } else {
    d.instruction.dependence = Dependence::kCopy;
  }
  const Handler quick = quick_conversion(o, to_whole.has_value());
  d.bind(quick != nullptr ? quick : handler, 0);
  d.bind_sources(o.source_type);
}

constexpr Opcode kMoveOpcodes[] = {
    {"mov", decode_mov},
    {"cvt", decode_cvt},
    {"cvta", decode_cvta},
    {"isspacep", decode_isspacep},
};

}  // namespace

std::span<const Opcode> move_opcodes() {
  return kMoveOpcodes;
}

}  // namespace warpsim::exec
