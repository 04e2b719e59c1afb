// WAH coding, as labs/04-bitmap/given/wah.hpp defines it.
#import "../theme/numbers.typ": *

#let all-ones = 0x7FFFFFFF

// The groups of a bitmap of `bits` bits, of which those at `positions` are set.
#let groups-of(positions, bits) = range(ceil-div(bits, 31)).map(group => {
  let inside = positions.filter(position => calc.quo(position, 31) == group)
  inside.map(position => two-to(calc.rem(position, 31))).sum(default: 0)
})

#let is-uniform(group) = group in (0, all-ones)

// 1 for each group that ends a code word.
#let end-flags(groups) = (
  groups
    .enumerate()
    .map(((i, group)) => {
      int(not (is-uniform(group) and groups.at(i + 1, default: none) == group))
    })
)

#let make-word(group, length) = {
  if not is-uniform(group) { group } else if group == 0 { 0x80000000 + length } else {
    0xC0000000 + length
  }
}

// The canonical form: each code word, with its group, its first group and its length.
#let compress(groups) = {
  let start = 0
  for (i, flag) in end-flags(groups).enumerate() {
    if flag == 1 {
      let (group, length) = (groups.at(i), i + 1 - start)
      ((word: make-word(group, length), group: group, start: start, length: length),)
      start = i + 1
    }
  }
}
