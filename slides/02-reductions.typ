#import "theme/theme.typ": *
#let lab = "02-reductions"
#show: deck.with(lab: lab, subtitle: [How thousands of threads agree on one number])

#let solved(file) = "solutions/" + lab + "/" + file
#let values = (3, 1, 7, 0, 4, 1, 6, 3)

// The tree, a row for each round: the lower half of the slots in play adds in the upper half.
// A slot that an odd width leaves out is drawn as a fault.
#let tree(row, slots, pitch, outcome) = {
  let name = [start]
  while true {
    let half = calc.quo(slots.len(), 2)
    cells(row, slots, name: name, tone: i => {
      if half == 0 { outcome } else if i < half { data } else if i < 2 * half { focus } else { bad }
    })
    if half == 0 { break }
    let next = lowered(row, pitch)
    for i in range(half) {
      arrow(below(row, i), above(next, i - 0.1), tone: data)
      arrow(below(row, i + half), above(next, i + 0.2), tone: focus)
    }
    slots = range(half).map(i => slots.at(i) + slots.at(i + half))
    (row, name) = (next, [#half at work])
  }
}

#slide(point: [Regroup the additions: 256 values take 8 rounds, and a million take 20.])[
  A sum only looks serial
][
  #drawing(330, {
    let chain = strip(0, 40, 50, height: 34)
    note(200, 12, [*A chain:* #(values.len() - 1) steps], size: 26pt)
    cells(chain, values)
    let joins = range(1, values.len()).map(i => (above(chain, i).first(), 70 + 35 * i))
    wire(below(chain, 0), ..joins, thickness: 2)
    for join in joins { wire(join, (join.first(), 74), thickness: 2) }
    let leaves = strip(480, 40, 50, height: 34)
    note(680, 12, [*A tree:* #int(log2(values.len())) rounds], size: 26pt)
    cells(leaves, values)
    let ends = range(values.len()).map(i => below(leaves, i))
    while ends.len() > 1 {
      let pairs = ends.chunks(2)
      ends = pairs.map(((a, b)) => ((a.first() + b.first()) / 2, a.last() + 35))
      for ((a, b), join) in pairs.zip(ends) { wire(a, join, b, thickness: 2) }
      joins += ends
    }
    for join in joins { spot(..join, tone: focus, radius: 9) }
  })
]

#slide(point: [Nearly all additions happen in the first stage, which needs no cooperation.])[
  A dot product in three stages
][
  #drawing(335, {
    let stages = (
      (32, data, [products], [global memory], [a loop in each thread]),
      (16, focus, [a sum per thread], [registers], [a tree in each block]),
      (4, other, [a sum per block], [shared memory], [an atomic addition]),
      (1, good, [`*result`], [global memory], none),
    )
    let row-of(level) = strip(440 - 8 * stages.at(level).first(), 2 + 98 * level, 16, height: 34)
    for (level, (count, tone, name, memory, step)) in stages.enumerate() {
      let row = row-of(level)
      cells(row, count, tone: tone)
      aside(0, row.y + 17, name)
      note(880, row.y + 17, memory, anchor: right, tone: idle, size: 24pt)
      if step != none {
        let fewer = stages.at(level + 1).first()
        for i in range(count) {
          let target = if level == 0 { calc.rem(i, fewer) } else { calc.quo(i * fewer, count) }
          wire(below(row, i), above(row-of(level + 1), target), tone: tone, thickness: 1)
        }
        aside(4, row.y + 68, [↓ _#step _], tone: tone)
      }
    }
  })
]

#slide(point: [Size the grid to the GPU, not to n, and step by the number of threads in it.])[
  A grid-stride loop keeps lanes side by side
][
  #drawing(320, {
    let deal(y, title, tone, owner, first-step) = {
      let row = strip(80, y + 30, 50, height: 44)
      aside(80, y + 6, title, tone: tone)
      cells(row, range(16).map(i => "ABCD".at(owner(i))), name: [thread], tone: i => series.at(
        owner(i),
      ))
      for i in first-step {
        arrow((below(row, i).first(), y + 106), below(lowered(row, 3), i), thickness: 2.5)
      }
      aside(80, y + 124, [the first step's loads], tone: idle)
    }
    deal(10, [*Every fourth element:* each step is coalesced], good, i => calc.rem(i, 4), range(4))
    deal(
      182,
      [*A run for each thread:* each step is scattered],
      bad,
      i => calc.quo(i, 4),
      range(0, 16, step: 4),
    )
  })
]

#example(
  point: [Do not test whether a neighbour exists. Make it exist.],
)[a moving sum over padding][
  #let (v, pad) = ((5, 2, 8, 1, 4, 7, 3, 6), 2)
  #let padded = (0,) * pad + v + (0,) * pad
  #drawing(320, {
    let row = strip(80, 90, 66, height: 48)
    let out = strip(left-of(row, pad), 250, 66, height: 48)
    cells(row, padded, tone: i => if i < pad or i >= pad + v.len() { idle } else { data })
    let sums = padded.windows(2 * pad + 1).map(array.sum)
    cells(out, sums, name: `out`, tone: i => if i == 0 { focus } else { good })
    for i in range(2 * pad + 1) { wire(below(row, i), above(out, 0), tone: focus, thickness: 2) }
    arrow((row.x, 20), (row.x, 86), thickness: 2.5)
    aside(row.x + 10, 14, [what the allocator gave, and wants back])
    arrow((out.x, 52), (out.x, 86), thickness: 2.5, tone: data)
    aside(out.x + 10, 54, [`v`, which callers hold], tone: data)
  })
]

#example(point: [In each round, the lower half of the slots adds in the upper half.])[
  the tree in shared memory
][
  #drawing(335, {
    let row = strip(150, 30, 88, height: 40)
    captions(lowered(row, -36), range(values.len()), name: [slot])
    tree(row, values, 87, good)
  })
]

#slide(point: [Every thread of the block must reach every barrier, even one with nothing to add.])[
  A barrier goes between the rounds
][
  A round reads what other warps wrote in the round before.
  #drawing(280, {
    let row = strip(90, 50, 79, height: 40)
    let (lengths, barrier) = ((2.2, 4.8, 3.4, 1.6), 5)
    for (warp, length) in lengths.enumerate() {
      let row = lowered(row, 50 * warp)
      timeline(row, [warp #warp], (0, length, [writes], data), (barrier + 0.2, 3, [reads], focus))
      wire(
        (left-of(row, length), row.y + 20),
        (left-of(row, barrier), row.y + 20),
        dash: "dashed",
        tone: idle,
      )
    }
    wire((left-of(row, barrier), 36), (left-of(row, barrier), 250), thickness: 6, tone: good)
    note(left-of(row, barrier), 14, `__syncthreads()`, tone: good, size: 28pt)
    time-axis(90, 880, 268)
  })
]

#slide(point: [Word w lies in bank w mod 32. The figures count the words asked of each.])[
  Shared memory: 32 banks, one word each at a time
][
  #drawing(335, {
    let access(y, name, word) = {
      let (lanes, banks) = (strip(80, y + 30, 25, height: 24), strip(80, y + 96, 25, height: 24))
      let asked = range(32).map(bank => range(32)
        .filter(lane => calc.rem(word(lane), 32) == bank)
        .len())
      let passes = calc.max(..asked)
      let cost = if passes == 1 { inked(good)[*one pass*] } else {
        inked(bad)[*#passes passes*, a bank conflict]
      }
      aside(80, y + 10, [#name: #cost])
      cells(lanes, 32, tone: focus, name: [lanes])
      cells(banks, asked, name: [banks], tone: i => (idle, good).at(asked.at(i), default: bad))
      for lane in range(32) {
        wire(below(lanes, lane), above(banks, calc.rem(word(lane), 32)), tone: idle, thickness: 1.1)
      }
    }
    access(10, `s[lane]`, lane => lane)
    access(190, `s[4 * lane]`, lane => 4 * lane)
  })
]

#trap(point: [A block of 96 halves to 48, 24, 12, 6, 3 and 1, and loses a third of its sum.])[
  a width that is no power of two
][
  #drawing(335, {
    tree(strip(130, 6, 62, height: 40), (1,) * 12, 94, bad)
    aside(335, 214, [← nobody adds this slot], tone: bad, size: 26pt)
    aside(210, 308, [← the sum of twelve ones?], tone: bad, size: 26pt)
  })
]

#slide(point: [Blocks cannot wait for each other at a barrier. One atomic for each block will do.])[
  Blocks meet through an atomic
][
  #let (start, a, b) = (10, 3, 5)
  #drawing(335, {
    let row = strip(100, 36, 125, height: 44)
    aside(0, 12, [`*result += sum` is three steps, and others can get between])
    let steps(sum, tone) = ([load #start], [add #sum], [store #(start + sum)]).map(body => (
      1,
      body,
      tone,
    ))
    timeline(row, [block 0], ..(0, 1, 2.5).zip(steps(a, data)).map(array.flatten))
    timeline(lowered(row, 54), [block 1], ..(0.7, 1.7, 3.6).zip(steps(b, focus)).map(array.flatten))
    note(880, 86, [*#(start + b)*: the #a is lost], anchor: right, tone: bad, size: 26pt)
    aside(0, 196, [`atomicAdd(result, sum)` is one])
    timeline(lowered(row, 184), [block 0], (0, 2, [#start → #(start + a)], data))
    timeline(lowered(row, 238), [block 1], (2, 2, [#(start + a) → #(start + a + b)], focus))
    note(880, 270, [*#(start + a + b)*], anchor: right, tone: good, size: 26pt)
  })
]

#question(
  point: [Vote: always right, always wrong, or right on some runs?],
)[who clears the result?][
  `*result` is uninitialized on entry. A student writes this kernel:
  #pad(left: 60pt, y: 8pt)[
    + Thread 0 of block 0 sets `*result = 0`.
    + Every thread calls `__syncthreads()`.
    + Each block adds up its share with the tree.
    + Thread 0 of each block calls `atomicAdd(result, sum)`.
  ]
]

#answer(point: [Clear it before the launch, with `cudaMemsetAsync` on the same stream.])[
  right on some runs
][
  The barrier holds back only block 0’s own threads, and blocks run in any order.
  #drawing(230, {
    let row = strip(100, 20, 78, height: 50)
    timeline(row, [block 1], (0, 2.5, [tree], data), (2.5, 2, [add], good))
    timeline(
      lowered(row, 70),
      [block 0],
      (5, 1.3, [clear], bad),
      (6.3, 2.2, [tree], data),
      (8.5, 1.5, [add], good),
    )
    note(left-of(row, 5.65), 165, [wipes out block 1’s sum], tone: bad, size: 24pt)
    time-axis(100, 880, 215)
  })
]

#solution[exercise 3][
  #code(solved("3_tree.cu"), from: "const size_t stride", to: "atomicAdd", mark: ("__syncthreads",))
]

#example(point: [No memory and no barrier. Five shuffles sum 32 lanes, and all 32 must call each.])[
  a shuffle reads another lane's register
][
  #align(center, `value += __shfl_down_sync(mask, value, distance);`)
  #drawing(285, {
    let (row, lanes) = (strip(150, 0, 88, height: 38), values)
    cells(row, lanes, name: [8 lanes], tone: focus)
    for distance in (4, 2, 1) {
      let next = lowered(row, 82)
      // A lane with nobody that far above it gets its own value back.
      lanes = lanes.enumerate().map(((i, value)) => value + lanes.at(i + distance, default: value))
      for i in range(distance) { arrow(below(row, i + distance), above(next, i), tone: focus) }
      cells(next, lanes, name: [distance #distance], tone: i => if i < distance { focus } else {
        idle
      })
      row = next
    }
  })
]

#slide(point: [Shared memory carries one value for each warp, so the block needs one barrier.])[
  A block is a tree of warps
][
  #drawing(335, {
    let slots = strip(340, 160, 50, height: 36)
    for warp in range(4) {
      let row = strip(224 * warp, 30, 6.5, height: 32)
      note(row.x + 104, 12, [warp #warp])
      cells(row, 32, tone: focus)
      for lane in range(1, 32, step: 2) {
        wire(below(row, lane), (row.x + 104, 108), tone: focus, thickness: 0.8)
      }
      arrow((row.x + 104, 108), above(slots, warp))
    }
    cells(slots, 4, tone: other)
    note(325, 182, [shared memory], anchor: right, tone: other)
    wire((230, 216), (650, 216), thickness: 5, tone: good)
    aside(665, 216, `__syncthreads()`, tone: good)
    for warp in range(4) { wire((below(slots, warp).first(), 226), (440, 290), tone: focus) }
    note(325, 260, [warp 0 shuffles again], anchor: right, tone: focus)
    tile(415, 290, 50, 36, tone: good)
    aside(480, 308, [the block's sum, in thread 0], tone: good)
  })
]

#solution[exercise 4][
  #code(solved("4_warp.cu"), function: "warp_sum", from: "for (int distance", to: "}")
  #code(solved("4_warp.cu"), from: "constexpr int kWarps", to: "if (warp == 0)", mark: (
    "__syncthreads",
  ))
]

#slide(point: [Write the tree once, to learn it. After that, start from the library.])[
  Thrust: the toolkit's `<algorithm>`
][
  #let x = (3, -1, 4, 2, -5, 3)
  #drawing(320, {
    note(
      440,
      14,
      `thrust::transform_reduce(policy, first, last, transform, initial, combine)`,
      size: 23pt,
    )
    let row = strip(180, 60, 70, height: 44)
    let squares = lowered(row, 100)
    cells(row, x, name: [`first` to `last`])
    cells(squares, x.map(value => value * value), tone: plain, name: `transform`)
    aside(620, 182, [never stored], tone: idle)
    for i in range(x.len()) {
      arrow(below(row, i), above(squares, i))
      wire(below(squares, i), (390, 270))
    }
    note(168, 292, `combine`, anchor: right)
    tile(355, 270, 70, 44, body: x.map(value => value * value).sum(), tone: good)
    aside(445, 292, [of the type of `initial`: write `0.0F`, not `0`])
  })
]

#example(point: [Atomics add in the order of arrival, so the last bits change from run to run.])[
  the order of float additions matters
][
  Three blocks have the sums 10#super[8], 1 and −10#super[8]. A float has 24 bits for its digits.
  #drawing(260, {
    let shown(value) = if value < 0 { "−" } + grouped(calc.abs(value))
    for (k, order) in ((1e8, 1, -1e8), (1e8, -1e8, 1)).enumerate() {
      let row = strip(160, 10 + 140 * k, 230, height: 46)
      let totals = order.fold((), (done, sum) => done + (single(done.last(default: 0) + sum),))
      cells(row, order.map(shown), name: [arrives])
      cells(lowered(row, 52), totals.map(shown), name: [`*result` is], tone: i => if i == 2 {
        focus
      } else { plain })
    }
  })
]

#slide(point: [A fence before the ticket: whoever draws the last one then sees every slot.])[
  One launch, and always the same order
][
  #drawing(335, {
    let (row, slots) = (strip(100, 4, 52, height: 40), strip(100, 270, 80, height: 44))
    let ends = (2.6, 1.4, 4.4, 3.4)
    for (block, end) in ends.enumerate() {
      let ticket = ends.filter(other => other < end).len()
      let is-last = ticket == ends.len() - 1
      timeline(
        lowered(row, 52 * block),
        [block #block],
        (0, end, [sum], data),
        (end, 2, [→ slot #block], other),
        (end + 2, 1.5, [fence], good),
        (end + 3.5, 2, [ticket #ticket], if is-last { focus } else { plain }),
        ..if is-last { ((end + 5.5, 1.5, [fence], good), (end + 7, 3.5, [add the slots], focus)) },
      )
    }
    time-axis(100, 880, 228)
    cells(slots, range(ends.len()), tone: other, name: [slots])
    arrow((428, 292), (640, 292), thickness: 2.5, tone: focus)
    note(530, 272, [in a fixed order], tone: focus)
    tile(646, 270, 130, 44, body: `*result`, tone: good)
  })
]

#solution[exercise 6][
  #code(solved("6_fast.cu"), from: "__shared__ bool is_last", to: "*result = total", mark: (
    "__threadfence",
  ))
]

#slide(point: [All four read the same bytes, and the first stage does nearly all of the work.])[
  Four dot products
][
  #speed-chart(lab, "3_tree", "4_warp", "5_thrust", "6_fast")
]

#slide(point: [A launch costs the same however little it does. A GPU needs a lot of work.])[
  Small sums cannot fill the machine
][
  #size-chart(lab, "3_tree", "5_thrust", "6_fast")
]

#traps(
  ([Never clearing `*result`], [Your sum is added to an arbitrary value]),
  ([No barriers in the last warp], [Lanes need not keep step: 64 ones can sum to 7]),
  ([A block of 96 threads], [The tree loses a slot]),
  ([Returning early if `i >= n`], [The tree reads that thread's uninitialized slot]),
  ([Freeing the padded pointer], [The allocator never gave out that address]),
  ([`int` indices], [Right until n passes 2#super[31]]),
)

#your-turn(lab)
