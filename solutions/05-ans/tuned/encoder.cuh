// How a warp encodes one segment into shared memory.
//
// The integer units are the limit, so every instruction of a row counts. A row takes 16.
#pragma once

#include "ans.hpp"
#include "tuning.cuh"

namespace ans {
namespace {

constexpr unsigned kBlockChunks = kBlockBytes / sizeof(uint4);

// The 16-byte chunks that the longest segment's words fill.
__host__ __device__ constexpr unsigned room_chunks(int precision) {
  return kBlockBytes * precision / 16 / kChunkWords;
}

// All that the encoder needs for one symbol, in a single 8-byte load.
//
// With shift = ceil(log2 f) - 1 and reciprocal = ceil(2^(32 + shift) / f), x div f is exactly
// (x * reciprocal) >> (32 + shift) for every x below 2^31. The proof is in ../6_fast.cu, which
// doubles x and shifts by one more. Without the doubling, the reciprocal of f = 1 would need 33
// bits. 2^32 - 1 gives x - 1 instead, and the bias corrects that.
struct alignas(8) Coding {
  static constexpr int kOtherBits = 11;
  static constexpr int kBiasBits = 12;

  uint32_t reciprocal;
  uint32_t fields;  // From the top: M - f, the bias, and in the lowest 5 bits the shift.

  Coding() = default;
  __device__ Coding(uint32_t frequency, uint32_t first_slot, int precision) {
    const uint32_t divisor = max(frequency, 1u);
    const uint32_t shift = 31 - __clz((divisor - 1) | 1);
    // A long division in two steps of 16 bits, which is much shorter than one of 64 bits.
    const uint32_t upper = 1u << (16 + shift);
    const uint32_t lower = ((upper % divisor << 16) + divisor - 1) / divisor;
    reciprocal = divisor == 1 ? UINT32_MAX : (upper / divisor << 16) + lower;
    const uint32_t other_slots = (1u << precision) - divisor;
    const uint32_t bias = first_slot + (divisor == 1 ? other_slots : 0);
    fields = (other_slots << kBiasBits | bias) << (32 - kOtherBits - kBiasBits) | shift;
  }

  // A funnel shift looks only at the low 5 bits of its distance, so they need no mask.
  __device__ uint32_t divide(uint32_t x) const {
    return __funnelshift_r(__umulhi(x, reciprocal), 0, fields);
  }
};

// One ldmatrix gives every lane its bytes of eight rows, but not in lane order. So in the format's
// terms, this thread plays another lane.
__device__ unsigned played_lane() {
  const unsigned lane = lane_index();
  return (lane & 2) * 8 + lane / 4 * 2 + lane % 2;
}

// The threads of the warp that play lower lanes than this one.
__device__ uint32_t threads_before() {
  constexpr uint32_t kPlayingFirstHalf = 0x33333333;
  const uint32_t lower = (1u << lane_index()) - 1;
  return (lane_index() & 2) != 0 ? lower | kPlayingFirstHalf : lower & kPlayingFirstHalf;
}

// Hides a value from the compiler, which then keeps it in a register. Otherwise it would compute it
// again in every row, or turn one multiplication into two shifts.
__device__ uint32_t in_register(uint32_t value) {
  return value + __shfl_sync(kAllLanes, lane_index(), lane_index()) - lane_index();
}

// One lane's part in encoding a segment. The whole warp calls each function together.
class Encoder {
 public:
  // The table has `copies` of each entry side by side. With 16, lanes never use the same bank.
  __device__ Encoder(const Coding* table, uint32_t copies, uint4* room, int precision)
      : table_(table + (lane_index() & (copies - 1))),
        copies_(copies),
        room_(room),
        staged_(room + room_chunks(precision) - kBlockChunks),
        limit_step_(in_register(~0u << (31 - precision))),
        place_(room) {}

  // A full segment's bytes go to the far end of the room that the words fill from the near end.
  // The room holds the worst case, so the words never reach the unread bytes.
  template <class Inspect>
  __device__ void stage(const uint8_t* in, Inspect inspect) const {
    uint4 loaded[kBlockChunks / kLanes];
#pragma unroll
    for (unsigned k = 0; k < kBlockChunks / kLanes; ++k) {
      loaded[k] = __ldcs(reinterpret_cast<const uint4*>(in) + lane_index() + k * kLanes);
    }
#pragma unroll
    for (unsigned k = 0; k < kBlockChunks / kLanes; ++k) {
      (staged_ + lane_index())[k * kLanes] = loaded[k];
      inspect(loaded[k]);
    }
    __syncwarp();  // Each lane reads bytes that other lanes loaded.
  }

  // Leaves the words in the room, padded, and returns their number. A full segment must be staged.
  __device__ uint32_t encode(const uint8_t* in, unsigned length, uint32_t* final_states) {
    if (length == kBlockBytes) {
      encode_staged();
    } else {
      encode_short(in, length);
    }
    final_states[played_lane()] = state_;
    place_ += __popc(emitters_ & ~before_);
    const uint32_t words = place_ - SharedPointer<uint16_t>(room_);
    __syncwarp();  // The padding may overwrite bytes that another lane has just read.
    if (words + lane_index() < padded(words)) place_[lane_index()] = 0;
    return words;
  }

 private:
  // If the state is above `highest`, stores its low word. Returns the rest of the state.
  //
  // Between a lane's place in one row and in the next come the words of that row from this lane on,
  // and those of the next row before this lane. So one popc moves the place on. This is written in
  // PTX so that the ballot, the store and the shift share one comparison. Multiplying by one copies
  // the state, and so the next row need not wait until the store has read it.
  __device__ uint32_t emit_if_above(uint32_t highest) {
    uint32_t rest;
    asm volatile(
        "{ .reg .pred emits; .reg .b32 now, between;\n"
        "  setp.gt.u32 emits, %3, %4;\n"
        "  vote.sync.ballot.b32 now, emits, -1;\n"
        "  lop3.b32 between, %5, now, %1, 0xCA;\n"  // before ? now : emitters
        "  mov.b32 %1, now;\n"
        "  popc.b32 between, between;\n"
        "  mad.lo.u32 %2, between, 2, %2;\n"
        "  @emits st.shared.u16 [%2], %3;\n"
        "  mul.lo.u32 %0, %3, %6;\n"
        "  @emits shr.u32 %0, %3, 16; }"
        : "=r"(rest), "+r"(emitters_), "+r"(place_.address)
        : "r"(state_), "r"(highest), "r"(before_), "r"(one_)
        : "memory");
    return rest;
  }

  __device__ void encode_row(Coding coding, bool has_byte) {
    // One wide multiplication gives M - f in its high half, and the bias at the top of its low
    // half.
    uint64_t split;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(split) : "r"(coding.fields), "r"(field_splitter_));
    const auto other_slots = static_cast<uint32_t>(split >> 32);
    const uint32_t bias = static_cast<uint32_t>(split) >> (32 - Coding::kBiasBits);
    const uint32_t highest = kStateLimit - 1 + other_slots * limit_step_;  // f 2^31 / M - 1
    const uint32_t x = emit_if_above(has_byte ? highest : UINT32_MAX);
    // q M + (x - q f) + first_slot, rearranged so that the remainder is never formed.
    if (has_byte) state_ = x + bias + coding.divide(x) * other_slots;
  }

  __device__ void encode_staged() {
    constexpr int kAhead = 8;  // Lookups do not depend on the state, so several can be in progress.
    // A matrix is two rows, each twice. Transposed, it gives a lane two neighbouring bytes of each.
    const unsigned lane = lane_index();
    SharedPointer<const uint4> source(staged_ + lane / 8 * 4 + lane % 2 * 2 + lane / 4 % 2);
    // One dp4a picks a byte, multiplies it by the size of an entry, and adds the table's address.
    const uint32_t picker = copies_ * sizeof(Coding) << (lane % 2 * 8);
#pragma unroll 4
    for (unsigned done = 0; done < kRows; done += kAhead, source += kAhead * 2) {
      uint32_t pairs[4];
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                   : "r"(source.address)
                   : "memory");
      Coding codings[kAhead];
#pragma unroll
      for (int row = 0; row < kAhead; ++row) {
        SharedPointer<const Coding> entry = table_;
        entry.address = __dp4a(pairs[row / 2], picker << (row % 2 * 16), entry.address);
        codings[row] = entry[0];
      }
      __syncwarp();  // These bytes are read before any word overwrites them.
#pragma unroll
      for (const Coding coding : codings) encode_row(coding, true);
    }
  }

  __device__ void encode_short(const uint8_t* in, unsigned length) {
#pragma unroll 1
    for (unsigned row_start = 0; row_start < length; row_start += kLanes) {
      const unsigned i = row_start + played_lane();
      encode_row(table_[in[min(i, length - 1)] * copies_], i < length);
    }
  }

  SharedPointer<const Coding> table_;
  uint32_t copies_;
  uint4* room_;
  uint4* staged_;
  uint32_t limit_step_;  // -2^31 / M
  uint32_t field_splitter_ = in_register(1u << Coding::kOtherBits);
  uint32_t one_ = in_register(1);
  uint32_t before_ = in_register(threads_before());
  SharedPointer<uint16_t> place_;  // Where this lane's word of the last row went, or would have.
  uint32_t emitters_ = 0;          // The threads that emitted a word in the last row.
  uint32_t state_ = kMinState;
};

}  // namespace
}  // namespace ans
