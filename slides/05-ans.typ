#import "theme/theme.typ": *
#import "models/rans.typ"
#import "models/gradient.typ": *
#let lab = "05-ans"
#show: deck.with(lab: lab, subtitle: [Fractions of a bit, thirty-two at a time])

#let solved(file) = "solutions/" + lab + "/" + file
#let toy = rans.make-table((a: 5, b: 2, c: 1))
#let tone-of = (a: data, b: focus, c: good)
#let named(symbol) = inked(tone-of.at(symbol), strong(symbol))

#let counts = (0,) * 256
#for value in gradient-sample { counts.at(field(float-bits(value), 23, 8)) += 1 }
#let entropy = fixed(rans.entropy(counts), 1)
#slide(
  point: [A byte could hold 8 bits. These hold #entropy, which is their *entropy*.],
)[
  Some bytes are far more common than others
][
  #let shares = counts.map(count => 100 * count / counts.sum())
  #let chart = plot(
    axis([the exponent byte of a real gradient's floats], (0, 64, 128, 192, 255)),
    axis([share, in %], ticks-to(calc.max(..shares))),
    height: 330,
    extra: at => {
      for (byte, share) in shares.enumerate() {
        if share > 0 { wire(at(byte, 0), at(byte, share), tone: data, thickness: 2.6) }
      }
      aside(..at(5, 0.85 * shares.first()), [← zeros], tone: data)
    },
  )
  #sourced(chart, gradient-credit)
]

#slide(point: [Huffman codes spend whole bits on a symbol. ANS can spend fractions.])[
  A symbol with share p is worth log#sub[2] (1/p) bits
][
  #plot(
    axis([p], (0, 0.25, 0.5, 0.75, 1)),
    axis([bits], range(0, 9, step: 2)),
    trace(sampled(bits => calc.pow(2.0, -bits), 0, 8).map(array.rev)),
    extra: at => for (p, name) in (
      (1 / 256, [1/256]),
      (1 / 8, [1/8]),
      (1 / 2, [1/2]),
      (0.9, [0.9]),
    ) {
      let (x, y) = at(p, -log2(p))
      spot(x, y, tone: focus, radius: 8)
      aside(
        x + if p > 0.8 { -40 } else { 12 },
        y + if p < 0.01 { 20 } else { -24 },
        [#calc.round(-log2(p), digits: 2) at #name],
        tone: focus,
      )
    },
  )
]

#slide(point: [Every digit multiplies x by 10. rANS has digits of unequal width.])[
  A number is a stack of digits
][
  #let digits = (4, 0, 7, 2)
  #drawing(300, {
    for count in range(1, 5) {
      let row = strip((0, 170, 390, 660).at(count - 1), 120, 54, height: 60)
      cells(row, digits.slice(0, count), size: 36pt, tone: i => if i == count - 1 { focus } else {
        data
      })
      if count < 4 {
        let x = left-of(row, count) + 14
        arrow((x, 135), (x + 86, 135), thickness: 2.5, tone: focus)
        arrow((x + 86, 165), (x, 165), thickness: 2.5, tone: other)
      }
    }
    note(440, 50, [*push* d: #h(8pt) x becomes 10 x + d], tone: focus, size: 32pt)
    note(440, 250, [*pop:* #h(8pt) d is x mod 10, and x becomes x div 10], tone: other, size: 32pt)
  })
]

#slide(point: [A symbol owns f slots in proportion to its share, starting at slot c.])[
  Share out M slots among the symbols
][
  #drawing(300, {
    let row = strip(110, 90, 92, height: 70)
    note(478, 14, [M = #toy.slots here. The lab has 512, 1,024 or 2,048.], size: 26pt)
    let tones = toy.owner.map(symbol => tone-of.at(symbol))
    captions(lowered(row, -56), range(toy.slots), name: [slot])
    cells(row, toy.owner.map(symbol => text(size: 34pt, symbol)), name: [owner], tone: tones)
    for (symbol, f) in toy.f {
      let (c, tone) = (toy.c.at(symbol), tone-of.at(symbol))
      span(row, c, f, [f = #f], tone: tone)
      note(left-of(row, c + f / 2), 222, [c = #c], tone: tone)
      note(left-of(row, c + f / 2), 270, [#fixed(log2(toy.slots / f), 2) bits], tone: tone)
    }
  })
]

#slide(point: [x grows by about M / f, which adds just the bits that the symbol is worth.])[
  A push lands in one of the symbol's own slots
][
  #align(center, text(size: 30pt)[x #h(6pt) becomes #h(6pt) (x div f) · M + (x mod f) + c])
  #drawing(275, {
    let row = strip(40, 118, 35, height: 42)
    let owner(i) = toy.owner.at(calc.rem(i, toy.slots))
    cells(row, range(24), tone: i => tone-of.at(owner(i)))
    for (symbol, y, count) in (("a", 20, 15), ("b", 226, 6)) {
      let from = (..row, y: y)
      cells(from, range(count), tone: plain)
      aside(left-of(from, count) + 16, y + 21, [x, before a push of #named(symbol)])
      for x in range(count) {
        let (tail, head) = if y < row.y { (below, above) } else { (above, below) }
        arrow(tail(from, x), head(row, rans.after-push(toy, x, symbol)), tone: tone-of.at(symbol))
      }
    }
  })
]

#let legend = align(
  center,
  toy
    .f
    .keys()
    .map(symbol => [
      #named(symbol): f = #toy.f.at(symbol), c = #toy.c.at(symbol)
    ])
    .join(h(50pt)),
)
#let pushed(x, message) = (
  message
    .clusters()
    .fold((x,), (states, symbol) => {
      states + (rans.after-push(toy, states.last(), symbol),)
    })
)
#let pop-rows(x, count) = if count == 0 { () } else {
  let (slot, symbol, x: before) = rans.after-pop(toy, x)
  let sum = [#toy.f.at(symbol) · #calc.quo(x, toy.slots) + #slot − #toy.c.at(symbol) = *#before*]
  ((x, slot, named(symbol), sum),) + pop-rows(before, count - 1)
}
#let pops(x, count) = rows(
  size: 28pt,
  align: right,
  ([x], [slot = x mod 8], [Owner], [f · (x div 8) + slot − c]),
  ..pop-rows(x, count),
)

#let states = pushed(8, "abac")
#let growth = fixed(log2(states.last() / 8), 1)
#let worth = fixed("abac".clusters().map(symbol => log2(toy.slots / toy.f.at(symbol))).sum(), 1)
#example(point: [x grew by #growth bits, and the four symbols are worth #worth.])[push a, b, a, c][
  #legend
  #rows(
    size: 28pt,
    align: right,
    ([x], [Symbol], [x div f], [x mod f], [New x]),
    ..states
      .windows(2)
      .zip("abac".clusters())
      .map((((x, next), symbol)) => {
        let (whole, rest) = (calc.quo(x, toy.f.at(symbol)), calc.rem(x, toy.f.at(symbol)))
        (x, named(symbol), whole, rest, [#whole · 8 + #rest + #toy.c.at(symbol) = *#next*])
      }),
  )
]

#example(point: [They come back *last first*. If x does not end where it began, there is damage.])[
  pop them again
][
  #legend
  #pops(states.last(), 4)
]

#let secret = pushed(8, "cab").last()
#question(point: [Pop until x is 8 again. Mind the order.])[what is the message?][
  #legend
  #v(24pt)
  #align(center, text(size: 30pt)[The encoder began with x = 8, and sent you])
  #align(center, text(size: 80pt)[x = #secret])
]

#answer(
  point: [Read the owners from the bottom up: the message is #"cab".clusters().map(named).join[ ].],
)[
  three pops
][
  #legend
  #pops(secret, 3)
]

#slide(point: [The decoder reads exactly where the encoder emitted. Nothing records it.])[
  Keep the state between 2#super[15] and 2#super[31]
][
  #let message = random-numbers(48, 2).map(random => toy.owner.at(int(random * toy.slots)))
  #let (x, path, emitted) = (two-to(15), ((0, 15),), ())
  #for (i, symbol) in message.enumerate() {
    let step = rans.encode(toy, x, symbol)
    if step.word != none {
      emitted.push((i, log2(x), step.word))
      path.push((i, log2(step.kept)))
    }
    x = step.x
    path.push((i + 1, log2(x)))
  }
  #plot(
    axis([symbols pushed], range(0, 49, step: 8)),
    axis([the state x], (11, 15, 19, 23, 27, 31, 35), format: power-text),
    ..(15, 31).map(bits => trace(((0, bits), (48, bits)), tone: idle, dash: "dashed")),
    trace(path),
    extra: at => for (i, bits, word) in emitted {
      spot(..at(i, bits), tone: focus, radius: 7)
      note(..at(i, 33), [emit 16 bits], tone: focus)
    },
  )
]

#example(point: [The decoder pops, finds x below 2#super[15], and shifts the word back in.])[
  emit 16 bits, then push
][
  #let (x, symbol) = (0x2C5A91E7, "b")
  #let step = rans.encode(toy, x, symbol)
  #drawing(335, {
    let row = strip(112, 34, 24, height: 38)
    let limit = [f · 2#super[31] / M]
    aside(112, 12, [x ≥ #limit, so a push of #named(symbol) would not fit])
    bit-fields(row, x, (16, data), (16, other), name: [x])
    span(row, 16, 16, [emitted: the word #raw("0x" + hex(step.word, digits: 4))], tone: other)
    arrow(
      below(row, 7.5),
      (left-of(row, 8), 126),
      (left-of(row, 24), 126),
      above(lowered(row, 128), 23.5),
      tone: data,
    )
    bit-fields(lowered(row, 128), step.kept, (16, idle), (16, data), name: `x >> 16`)
    arrow(below(lowered(row, 128), 23.5), above(lowered(row, 240), 23.5), tone: focus)
    note(
      left-of(row, 23.5),
      237,
      [push #named(symbol): about #(toy.slots / toy.f.at(symbol)) times as large],
      anchor: right,
      size: 24pt,
    )
    let length = calc.floor(log2(step.x)) + 1
    bit-fields(lowered(row, 240), step.x, (32 - length, idle), (length, focus), name: [new x])
  })
]

#slide(point: [A warp takes a *block* of 4,096 bytes, a *row* of 32 at a time.])[
  One coder is serial. So run 32 side by side
][
  #drawing(335, {
    let row = strip(112, 44, 24, height: 30)
    span(row, 0, 32, [byte i goes to lane i mod 32], side: top)
    for (k, name) in ([row 0], [row 1], [row 2], none, [row 127]).enumerate() {
      let row = lowered(row, 36 * k)
      if name == none { note(496, row.y + 15, [⋮]) } else {
        cells(row, 32, name: name, tone: lane => if lane == 5 { focus } else { data })
      }
    }
    let states = lowered(row, 226)
    for lane in range(32) {
      arrow(below(lowered(row, 148), lane), above(states, lane), tone: idle, thickness: 1.2)
    }
    cells(states, ("x",) * 32, name: [states], tone: lane => if lane == 5 { focus } else { other })
    note(496, 322, [each lane has a state of its own, in a register])
  })
]

#slide(point: [The decoder gets the same ballot, and moves its cursor back by as many.])[
  The lanes share one list of words
][
  #let emits = (0, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1)
  #drawing(335, {
    let row = strip(196, 0, 57, height: 42)
    compaction(
      row,
      range(emits.len()),
      emits,
      ([lane], [emits?], [`__popc` of lower], [words]),
      before: 3,
    )
    span(lowered(row, 240), 0, 3, [earlier rows], tone: idle)
    span(lowered(row, 240), 3, emits.sum(), [the cursor moves on by #emits.sum()], tone: good)
  })
]

#solution[a row of the decoder, in exercise 3][
  #code(solved("3_decode.cu"), from: "const unsigned i = row", to: "if (reads)", mark: (
    "__ballot_sync",
    "if (reads)",
  ))
]

#solution[a row of the encoder, in exercise 4][
  #code(solved("4_encode.cu"), from: "const uint32_t limit", to: "state % slots.frequency", mark: (
    "__ballot_sync",
    "words[cursor",
  ))
]

#slide(point: [Atomics on one address queue up, and data worth compressing has few values.])[
  Count in shared memory, and merge once
][
  #drawing(335, {
    let total = strip(312, 280, 32, height: 40)
    let shares = ((2, 2, 5, 2, 2, 3), (2, 1, 2, 2, 2, 2), (3, 2, 2, 6, 2, 2))
    let histogram(bytes) = range(8).map(bin => bytes.filter(byte => byte == bin).len())
    for (block, bytes) in shares.enumerate() {
      let (row, bins) = (
        strip(20 + 310 * block, 34, 36, height: 36),
        strip(28 + 310 * block, 150, 25, height: 40),
      )
      note(row.x + 108, 12, [thread block #block])
      cells(row, bytes, tone: focus)
      for (i, byte) in bytes.enumerate() { wire(below(row, i), above(bins, byte), tone: focus) }
      cells(bins, histogram(bytes), tone: other)
      arrow(below(bins, 3.5), above(total, 1.5 + 2 * block), thickness: 2.5, tone: other)
    }
    cells(total, histogram(shares.join()), name: [the counts, in global memory])
  })
]

#trap(point: [Every symbol that occurs needs a slot, and the slots must add up to exactly M.])[
  a rare symbol rounds to 0
][
  #let counts = (1000, 1, 1, 1)
  #let naive = counts.map(count => int(calc.round(8 * count / counts.sum())))
  #let lifted = naive.map(f => calc.max(f, 1))
  #let repaired = (8 - lifted.slice(1).sum(),) + lifted.slice(1)
  a occurs #grouped(counts.first()) times, and b, c and d once each. M is 8.
  #drawing(270, {
    let tries = (
      ([rounded], naive, [f = 0 for b, c and d], bad),
      ([at least 1], lifted, [#lifted.sum() slots], bad),
      ([repaired], repaired, [exactly 8], good),
    )
    for (k, (name, frequencies, verdict, tone)) in tries.enumerate() {
      let row = strip(110, 14 + 90 * k, 52, height: 54)
      let owners = repeated(range(counts.len()), frequencies)
      cells(row, owners.map(symbol => "abcd".at(symbol)), name: name, tone: i => series.at(
        owners.at(i),
      ))
      aside(left-of(row, owners.len()) + 20, row.y + 27, verdict, tone: tone, size: 26pt)
    }
    wire((110 + 8 * 52, 0), (110 + 8 * 52, 264), dash: "dashed", thickness: 2.5)
  })
]

#example(
  point: [Pad each block to a multiple of 8 words. An exclusive scan gives its start.],
)[packing the archive][
  #let words = (13, 0, 24, 5)
  #let padded = words.map(count => 8 * ceil-div(count, 8))
  #drawing(335, {
    let parts = strip(0, 0, 88, height: 52)
    let sections = (
      (0, 1.2, [header]),
      (1.2, 1.6, [table]),
      (2.8, 2.2, [final states]),
      (5, 1.4, [index]),
    )
    for (start, length, name) in sections {
      wide-cell(parts, start, length, body: name, tone: plain)
    }
    wide-cell(parts, 6.4, 3.6, body: [the blocks' words], tone: plain)
    let payload = strip(0, 116, 880 / padded.sum(), height: 40)
    wire((left-of(parts, 6.4), 52), (0, 116), dash: "dashed", tone: idle)
    wire((880, 52), (880, 116), dash: "dashed", tone: idle)
    for (count, room, start, tone) in words.zip(padded, exclusive-scan(padded), series) {
      cells((..payload, x: left-of(payload, start)), room, tone: i => if i < count { tone } else {
        idle
      })
    }
    let figures = strip(300, 190, 90, height: 42)
    for (k, (name, values)) in (
      ([words], words),
      ([padded], padded),
      ([start], exclusive-scan(padded)),
    ).enumerate() {
      cells(lowered(figures, 48 * k), values, name: name, tone: series)
    }
  })
]

#example(point: [There are only 256 divisors. Prepare a reciprocal for each, and use `__umulhi`.])[
  divide by multiplying
][
  #let reciprocal = ceil-div(1000, 7)
  A GPU has no integer divider. In decimal: 1000 / 7, rounded up, is #reciprocal.
  #rows(
    size: 28pt,
    align: right,
    ([x], [x · #reciprocal], [x div 7]),
    ..(20, 21, 500, 993).map(x => {
      let (high, low) = grouped(x * reciprocal).split(",")
      (x, [#inked(focus)[*#high*]#inked(idle)[,#low]], inked(focus)[*#calc.quo(x, 7)*])
    }),
  )
]

#solution(point: [One multiply and one shift, exact for every state and every frequency.])[
  the division of exercise 6
][
  #code(solved("6_fast.cu"), function: "make_divisor")
  #code(solved("6_fast.cu"), function: "divide", mark: ("__umulhi",))
]

#solution(point: [It never doubles x, and never forms the remainder. A bias corrects f = 1.])[
  exercise 6, tuned
][
  #code(solved("tuned/encoder.cuh"), from: "// A funnel shift", to: "return x + ")
]

#slide(point: [This coder is short of instructions, not of bandwidth: each row's work counts.])[
  The tuned codec, on exponent bytes
][
  #speed-chart(
    lab,
    ("6_fast", "exponents"),
    bytes: timing => timing.n,
    counted: [Plain bytes],
    copy: false,
    openmp: false,
  )
]

#traps(
  ([One symbol only], [Its limit is 2#super[31], which an `int` cannot hold]),
  ([A short last row], [A lane leaves before the ballot]),
  ([Room for 1.25 × a block], [Too little at precision 11]),
  ([A size bound in 32 bits], [It wraps round to a small number]),
  ([Header bytes uninitialized], [The file holds whatever was in memory]),
  ([Trusting a damaged archive], [One flipped bit sends a warp out of bounds]),
)

#your-turn(lab)
