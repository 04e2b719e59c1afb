#include "warpsim/checks/knowledge.hpp"

#include <bit>

namespace warpsim {

using Tree = std::shared_ptr<const Knowledge::Node>;

struct Knowledge::Node {
  uint64_t key = 0;    // A leaf's own, or any from below a branch.
  uint64_t split = 0;  // The highest bit in which the keys below differ. 0 in a leaf.
  uint32_t time = 0;
  Tree low;
  Tree high;
};

namespace {

Tree branch(uint64_t split, const Tree& low, const Tree& high) {
  return std::make_shared<Knowledge::Node>(Knowledge::Node{low->key, split, 0, low, high});
}

// Gives back one of its arguments wherever it can. Of two equal trees it always picks the same, so
// that later merges meet equal pointers.
Tree merged(const Tree& a, const Tree& b) {
  if (!a || !b || a == b) return a ? a : b;
  if (a->split < b->split || (a->split == b->split && b < a)) return merged(b, a);

  const uint64_t differing = std::bit_floor(a->key ^ b->key);
  if (differing > a->split) {
    return (a->key & differing) == 0 ? branch(differing, a, b) : branch(differing, b, a);
  }
  if (a->split == 0) return a->time >= b->time ? a : b;

  const bool alike = a->split == b->split;
  const bool goes_high = (b->key & a->split) != 0;
  const Tree low = alike ? merged(a->low, b->low) : goes_high ? a->low : merged(a->low, b);
  const Tree high = alike ? merged(a->high, b->high) : goes_high ? merged(a->high, b) : a->high;
  if (low == a->low && high == a->high) return a;
  if (low == b->low && high == b->high) return b;
  return branch(a->split, low, high);
}

}  // namespace

uint32_t Knowledge::at(uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->split != 0) {
    node = ((key & node->split) == 0 ? node->low : node->high).get();
  }
  return node != nullptr && node->key == key ? node->time : 0;
}

void Knowledge::raise(uint64_t key, uint32_t time) {
  if (time > at(key)) root_ = merged(root_, std::make_shared<Node>(Node{key, 0, time, {}, {}}));
}

void Knowledge::merge(const Knowledge& other) {
  root_ = merged(root_, other.root_);
}

}  // namespace warpsim
