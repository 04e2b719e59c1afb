// The "video" instructions behind intrinsics such as __vsadu4(), which treat a word as two halves
// or four bytes. Only their forms without lane selectors are supported.
#include <algorithm>
#include <cstdlib>

#include "warpsim/exec/decoder.hpp"

namespace warpsim::exec {
namespace {

enum class Packed : uint8_t {
  kAdd,
  kSub,
  kAverage,
  kDistance,
  kMin,
  kMax,
  kEq,
  kNe,
  kLt,
  kLe,
  kGt,
  kGe
};

// Options::mode holds the operation and these flags. The types are narrowed to one part.
constexpr uint8_t kSecondIsSigned = 0x10;
constexpr uint8_t kAccumulates = 0x20;

int64_t compute_part(uint8_t mode, int64_t a, int64_t b) {
  const int64_t average = (a + b + (a + b >= 0)) >> 1;  // A tie goes away from zero.
  const int64_t results[] = {a + b,          a - b,          average,  std::abs(a - b),
                             std::min(a, b), std::max(a, b), (a == b), (a != b),
                             (a < b),        (a <= b),       (a > b),  (a >= b)};
  return results[mode % kSecondIsSigned];
}

[[gnu::noinline]] uint64_t compute_parts(const Options& o, uint64_t a, uint64_t b, uint64_t c) {
  const Type second{(o.mode & kSecondIsSigned) != 0 ? Type::Kind::kSigned : Type::Kind::kUnsigned,
                    o.type.bits};
  const int64_t lowest = o.type.is_signed() ? -static_cast<int64_t>(o.type.sign_bit()) : 0;
  uint64_t merged = 0;
  for (int shift = 0; shift < 32; shift += o.type.bits) {
    int64_t part =
        compute_part(o.mode, o.source_type.extend(a >> shift), second.extend(b >> shift));
    if (o.saturate) part = std::clamp<int64_t>(part, lowest, lowest + low_bits(o.type.bits));
    merged |= o.type.truncate(part) << shift;
    c += part;
  }
  return (o.mode & kAccumulates) != 0 ? c : merged;
}

void bind_parts(Decoder& d, uint8_t operation, uint8_t part_bits) {
  Options& o = d.options;
  o.source_type = d.take_type("u32 s32");
  o.mode = operation | (d.take_type("u32 s32").is_signed() ? kSecondIsSigned : 0) |
           (d.take("add") ? kAccumulates : 0);
  o.type.bits = o.source_type.bits = part_bits;
  d.bind(lanewise<compute_parts>, 3);
}

template <Packed kOperation, int kParts>
void decode_parts(Decoder& d) {
  d.set_type("u32 s32");
  d.options.saturate = d.take("sat");
  bind_parts(d, static_cast<uint8_t>(kOperation), 32 / kParts);
}

template <int kParts>
void decode_set_parts(Decoder& d) {
  const uint8_t test = d.require_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  bind_parts(d, static_cast<uint8_t>(Packed::kEq) + test, 32 / kParts);
}

template <bool kLeft>
uint64_t shift_and_add(const Options&, uint32_t a, uint32_t count, uint64_t c) {
  return (count >= 32 ? 0 : kLeft ? a << count : a >> count) + c;
}

// The one form that older versions of CUB use.
template <bool kLeft>
void decode_shift_and_add(Decoder& d) {
  for (const char* modifier : {"u32", "u32", "u32", "clamp", "add"}) d.require_one_of({modifier});
  d.bind(lanewise<shift_and_add<kLeft>>, 3);
}

constexpr Opcode kPackedOpcodes[] = {
    {"vadd2", decode_parts<Packed::kAdd, 2>},
    {"vadd4", decode_parts<Packed::kAdd, 4>},
    {"vsub2", decode_parts<Packed::kSub, 2>},
    {"vsub4", decode_parts<Packed::kSub, 4>},
    {"vavrg2", decode_parts<Packed::kAverage, 2>},
    {"vavrg4", decode_parts<Packed::kAverage, 4>},
    {"vabsdiff2", decode_parts<Packed::kDistance, 2>},
    {"vabsdiff4", decode_parts<Packed::kDistance, 4>},
    {"vmin2", decode_parts<Packed::kMin, 2>},
    {"vmin4", decode_parts<Packed::kMin, 4>},
    {"vmax2", decode_parts<Packed::kMax, 2>},
    {"vmax4", decode_parts<Packed::kMax, 4>},
    {"vset2", decode_set_parts<2>},
    {"vset4", decode_set_parts<4>},
    {"vshl", decode_shift_and_add<true>},
    {"vshr", decode_shift_and_add<false>},
};

}  // namespace

std::span<const Opcode> packed_opcodes() {
  return kPackedOpcodes;
}

}  // namespace warpsim::exec
