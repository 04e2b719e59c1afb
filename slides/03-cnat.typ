#import "theme/theme.typ": *
#import "models/cnat.typ"
#let lab = "03-cnat"
#show: deck.with(lab: lab, subtitle: [Four bytes into one, with errors that average out])

#let solved(file) = "solutions/" + lab + "/" + file
#let float-row(y) = strip(80, y, 25, height: 40)
#let running-mean(values) = {
  inclusive-scan(values).enumerate(start: 1).map(((count, sum)) => (count, sum / count))
}

#slide(point: [Only the average is used. Each value may be rough, if the errors cancel.])[
  Workers spend their time sending gradients
][
  #drawing(320, {
    for worker in range(4) {
      let y = 30 + 75 * worker
      tile(0, y, 150, 58, body: [worker #worker], tone: focus, size: 24pt)
      cells(strip(190, y + 12, 30, height: 34), 4)
      arrow((318, y + 29), (392, y + 29))
      cells(strip(400, y + 12, 30, height: 34), 1, tone: good)
      arrow((440, y + 29), (684, 140 + 21 * worker), thickness: 2)
    }
    note(250, 12, [a float])
    note(415, 12, [a byte], tone: good)
    note(570, 40, [the network], tone: idle)
    tile(690, 120, 190, 104, body: [the average], tone: other, size: 26pt)
  })
]

#example(
  point: [Drop the mantissa, and a power of two is left. That fits in a byte.],
)[a float's bits][
  #drawing(330, for (k, x) in (2.5, -0.75).enumerate() {
    let (row, bits) = (float-row(44 + 170 * k), float-bits(x))
    let exponent = field(bits, 23, 8)
    let fraction = field(bits, 0, 23) / two-to(23)
    bit-fields(row, bits, (1, other), (8, focus), (23, data), name: text(size: 26pt)[*#x*])
    span(row, 0, 1, [sign], side: top, tone: other)
    span(row, 1, 8, [exponent E = #exponent], side: top, tone: focus)
    span(row, 9, 23, [mantissa, as a fraction: #fraction], side: top, tone: data)
    let sign = inked(other, if x < 0 [−] else [\+])
    let power = inked(focus)[2#super[#exponent − 127]]
    note(480, row.y + 76, [#sign #power × (1 + #inked(data)[#fraction])], size: 30pt)
  })
]

#slide(point: [The mean result is exactly x: it is *unbiased* (Horváth and others, 2019).])[
  Round at random, to a power of two
][
  #let x = 2.5
  #let (low, up) = (cnat.power-below(x), cnat.chance-up(x))
  #drawing(300, {
    let at(value) = 90 + 700 * (value - low) / low
    wire((20, 150), (860, 150), thickness: 2.5)
    for (value, tone) in ((low, data), (x, plain), (2 * low, focus)) {
      spot(at(value), 150, tone: tone, radius: 9)
      note(at(value), 185, [*#value*], tone: tone, size: 32pt)
    }
    wire((at(x), 150), (at(x), 70), dash: "dashed")
    arrow((at(x) - 6, 90), (at(low), 90), tone: data, thickness: 12 * (1 - up))
    arrow((at(x) + 6, 90), (at(2 * low), 90), tone: focus, thickness: 12 * up)
    note(at(x) - 92, 46, [chance #(1 - up)], tone: data, size: 28pt)
    note(at(x) + 260, 46, [chance #up], tone: focus, size: 28pt)
    let mean = (1 - up) * low + up * 2 * low
    note(
      440,
      265,
      [#inked(data)[#(1 - up) × #low] + #inked(focus)[#up × #(2 * low)] = #mean],
      size: 34pt,
    )
  })
]

#slide(point: [Noise shrinks as you average. Bias stays for ever.])[Why not round to the nearest?][
  #let (x, workers) = (2.5, 200)
  #let rounded = random-numbers(workers, 5).map(random => cnat.round-at-random(x, random))
  #plot(
    axis([workers, who all hold #x], range(0, workers + 1, step: 50)),
    axis([the average of what they send], (1.75, 2, 2.25, 2.5, 2.75, 3)),
    trace(((0, x), (workers, x)), name: [the truth], tone: idle, dash: "dashed"),
    trace(running-mean(rounded), name: [at random]),
    trace(
      ((1, cnat.power-below(x)), (workers, cnat.power-below(x))),
      name: [to the nearest],
      tone: bad,
    ),
  )
]

#slide(point: [The mean of C(x)² is at most 9/8 of x², for large and small x alike.])[
  The price is a little noise
][
  #let second-moment(x) = {
    let (low, up) = (cnat.power-below(x), cnat.chance-up(x))
    ((1 - up) * low * low + up * 4 * low * low) / (x * x)
  }
  #plot(
    axis([x], range(1, 9)),
    axis([the mean of C(x)² ÷ x², where C(x) is x rounded at random], (1, 1.05, 1.1, 1.15)),
    trace(sampled(second-moment, 1, 8, steps: 280)),
    trace(((1, 9 / 8), (8, 9 / 8)), tone: focus, dash: "dashed"),
    extra: at => note(..at(7.6, 1.136), [9/8], tone: focus, size: 26pt),
  )
]

#slide(point: [Draw a random byte r, and round up if r < t. That adds 1 to the exponent.])[
  The mantissa already is the chance
][
  #let x = 2.5
  #let t = cnat.encode(x, 0).top
  #drawing(300, {
    let row = float-row(50)
    bit-fields(row, float-bits(x), (9, idle), (8, focus), (15, idle), name: text(size: 26pt)[*#x*])
    span(row, 9, 8, [the mantissa's top 8 bits: t = #t], side: top, tone: focus)
    let bytes = strip(80, 190, 800 / 256, height: 56)
    wire((left-of(row, 9), 92), (bytes.x, 188), tone: focus, dash: "dashed")
    wire((left-of(row, 17), 92), (left-of(bytes, t), 188), tone: focus, dash: "dashed")
    row-name(bytes, text(size: 26pt)[*r*])
    wide-cell(bytes, 0, t, body: [0 to #(t - 1): up], tone: focus, size: 26pt)
    wide-cell(bytes, t, 256 - t, body: [#t to 255: down], size: 26pt)
    span(bytes, 0, t, [#t / 256 = #(t / 256)], tone: focus)
  })
]

#slide(point: [e = 0 stands for zero, and any other e for 2#super[e − 110], up to 2#super[17].])[
  The code: a sign and seven bits of exponent
][
  #let (x, random) = (-0.75, 127)
  #let steps = cnat.encode(x, random)
  #drawing(320, {
    let (row, code-row) = (float-row(4), float-row(240))
    bit-fields(row, float-bits(x), (1, other), (8, focus), (23, idle), name: text(size: 26pt)[*#x*])
    bit-fields(code-row, steps.code, (1, other), (7, focus), name: text(size: 26pt)[*#steps.code*])
    arrow(below(row, 0), above(code-row, 0), tone: other, thickness: 2.5)
    arrow(below(row, 4.5), above(code-row, 4.5), tone: focus, thickness: 2.5)
    let lines = (
      [E = #steps.exponent],
      [add 1 if it rounds up, as it does here: #(steps.exponent + int(steps.up))],
      [subtract 17, and clamp to 0 … 127: e = #field(steps.code, 0, 7)],
    )
    for (i, line) in lines.enumerate() { aside(230, 90 + 48 * i, line, size: 26pt) }
    aside(300, 260, [stands for #cnat.decode(steps.code)], size: 26pt)
  })
]

#let worked(..cases) = rows(
  align: right,
  size: 26pt,
  ([x], [E], [t], [r], [Up?], [Code], [Decoded]),
  ..cases
    .pos()
    .map(((name, x, random)) => {
      let steps = cnat.encode(x, random)
      let decoded = if steps.code == 128 [−0] else [#cnat.decode(steps.code)]
      (
        name,
        steps.exponent,
        steps.top,
        random,
        if steps.up [yes] else [no],
        [*#steps.code*],
        decoded,
      )
    }),
)

#example(point: [The last two meet the clamp: one becomes −0, and one *saturates*.])[six values][
  #worked(
    ([2.5], 2.5, 200),
    ([2.5], 2.5, 17),
    ([1], 1, 0),
    ([0], 0, 90),
    ([−10#super[−40]], -1e-40, 3),
    ([10#super[6]], 1e6, 255),
  )
]

#question(point: [For a start: 6 is 1.5 × 2², and 1 has E = 127.])[what are the codes?][
  #set text(size: 30pt)
  #pad(x: 120pt)[
    + Encode 6 with r = 100.
    + Encode 6 with r = 128.
    + Encode −0.5 with r = 0.
    + Which of the 256 bytes round 8 up?
  ]
]

#answer(point: [None rounds 8 up. Its t is 0, and no byte is less. With r ≤ t, one would.])[
  the test is r < t
][
  #worked(([6], 6, 100), ([6], 6, 128), ([−0.5], -0.5, 0), ([8], 8, 0))
]

#solution(point: [The clamp deals with infinities, NaNs and denormals. Only −0 needs a test.])[
  exercises 1 and 2
][
  #code(solved("1_decode.cu"), from: "const uint32_t exponent", to: "return")
  #code(
    solved("2_encode.cu"),
    from: "const uint32_t bits",
    to: "return sign",
    comments: false,
    mark: ("bool up",),
  )
]

#slide(point: [One random byte in, one code out: the output buffer can hold both in turn.])[
  cuRAND's host API fills device memory
][
  #let xs = (2.5, 2.5, 2.5, 3.0, 3.0, 7.0, 0.3, 1.0)
  #let randoms = random-numbers(xs.len(), 11).map(value => int(256 * value))
  #drawing(335, {
    let row = strip(160, 44, 88, height: 44)
    aside(0, 14, [1\. `curandGenerate` queues a kernel that writes 32-bit words])
    cells(row, randoms, name: `codes`, tone: other)
    for word in range(2) { span(row, 4 * word, 4, [one word], tone: other) }
    aside(0, 166, [2\. Your kernel, on the same stream, encodes over them])
    cells(lowered(row, 150), xs, name: `x`)
    for i in range(xs.len()) { arrow(below(lowered(row, 150), i), above(lowered(row, 236), i)) }
    let codes = xs.zip(randoms).map(pair => cnat.encode(..pair).code)
    cells(lowered(row, 236), codes, name: `codes`, tone: good)
  })
]

#trap(point: [Round the count of words up. Junk can look random, so few tests notice.])[
  n / 4 random words
][
  #let n = 11
  #drawing(320, for (k, (name, words)) in (
    ("n / 4", calc.quo(n, 4)),
    ("ceil_div(n, 4)", ceil-div(n, 4)),
  ).enumerate() {
    let row = strip(110, 44 + 165 * k, 62, height: 48)
    aside(110, row.y - 26, [n = #n: #raw(name) is #words], size: 26pt)
    let filled(i) = i < 4 * words
    cells(row, range(n).map(i => if filled(i) { "r" } else { "?" }), name: `codes`, tone: i => {
      if filled(i) { other } else { bad }
    })
    if 4 * words > n { wide-cell(row, n, 4 * words - n, body: [spare], tone: idle) }
    for word in range(words) { span(row, 4 * word, 4, [word #word], tone: other) }
    if 4 * words < n { span(row, 4 * words, n - 4 * words, [junk], tone: bad) }
  })
]

#trap(point: [1.003 has t = 0, so it never rounds up. Exercise 4 uses all 23 bits.])[
  eight random bits are too few
][
  #let stairs = (
    range(4).map(t => ((1 + t / 256, 1 + t / 256), (1 + (t + 1) / 256, 1 + t / 256))).join()
  )
  #let ticks = (1, 1.004, 1.008, 1.012, 1.016)
  #plot(
    axis([x], ticks),
    axis([the mean result], ticks),
    trace(((1, 1), (1.016, 1.016)), name: [with 23 bits], tone: good),
    trace(stairs, name: [with 8 bits:\ biased low], tone: bad),
  )
]

#slide(point: [A thread can make its own numbers in registers. They never touch memory.])[
  Philox scrambles a counter
][
  #drawing(335, {
    aside(0, 12, [*Most generators:* each state comes from the one before])
    flow(38, 48, ([seed], plain), ..range(4).map(i => ([state #i], idle)))
    aside(0, 130, [*Philox:* any place, at the same cost])
    tile(0, 216, 140, 48, body: [seed], tone: plain)
    wire((140, 240), (800, 240), dash: "dashed")
    for (i, counter) in ("0", "1", "2", "1000000").enumerate() {
      let x = 185 * (i + 1)
      tile(x, 156, 140, 36, body: counter)
      arrow((x + 70, 192), (x + 70, 216))
      tile(x, 216, 140, 48, body: [scramble], tone: focus)
      arrow((x + 70, 264), (x + 70, 292))
      cells(strip(x, 292, 35, height: 36), "xyzw".clusters(), tone: other)
    }
    note(170, 174, [counter], anchor: right)
    note(170, 310, [4 random words], anchor: right)
  })
]

#trap(point: [Give each its own subsequence, from its place in the whole array.])[
  one sequence for all threads
][
  #let (x, count) = (2.5, 200)
  #let randoms = random-numbers(count, 8)
  #let mean-of(randoms) = running-mean(randoms.map(random => cnat.round-at-random(x, random)))
  #plot(
    axis([values, all #x], range(0, count + 1, step: 50)),
    axis([the average of the results], (1.5, 2, 2.5, 3, 3.5, 4)),
    trace(((0, x), (count, x)), name: [the truth], tone: idle, dash: "dashed"),
    trace(mean-of(randoms), name: [a number each]),
    trace(
      mean-of((calc.min(..randoms),) * count),
      name: [the same for all:\ all go up …],
      tone: bad,
    ),
    trace(mean-of((calc.max(..randoms),) * count), name: [… or all go down], tone: bad),
  )
]

#slide(point: [The tail, and pointers that are not aligned, need a narrow path as well.])[
  Everything comes in fours
][
  #drawing(320, {
    let (floats, randoms) = (strip(0, 44, 120, height: 50), strip(560, 44, 80, height: 50))
    let codes = strip(380, 230, 30, height: 50)
    cells(floats, "xyzw".clusters())
    span(floats, 0, 4, [one `float4` load: 16 bytes], side: top, tone: data)
    cells(randoms, "xyzw".clusters(), tone: other)
    span(randoms, 0, 4, [one `curand4`: 4 words], side: top, tone: other)
    cells(codes, "xyzw".clusters(), tone: good)
    span(codes, 0, 4, [one `uchar4` store: 4 bytes], tone: good)
    for i in range(4) {
      wire(below(floats, i), above(codes, i), tone: data)
      wire(below(randoms, i), above(codes, i), tone: other)
    }
  })
]

#solution[exercise 4 rounds by a carry][
  #code(solved("4_fast.cu"), function: "encode", mark: ("const int exponent",))
  #code(solved("4_fast.cu"), function: "random_words")
]

#slide(
  point: [The last one makes its own random numbers, with wide loads and stores.],
)[Three encoders][
  #speed-chart(lab, "2_encode", "3_curand", ("4_fast", "encode"))
]

#slide(point: [The limits are so wide that bad luck does not fail you. A failure is real.])[
  How do you mark a random answer?
][
  #rows(
    size: 26pt,
    ([Property], [What must hold]),
    ([*Neighbours*], [Each code is one of the two powers around its value]),
    ([*No bias*], [As many values round up as should]),
    ([*Independence*], [No two places round alike more often than by chance]),
    ([*Repeatable*], [One seed always gives the same codes]),
    ([*Fresh*], [Different seeds give unrelated codes]),
  )
]

#traps(
  ([`!code % 128` as a test for zero], [It means `(!code) % 128`, and misses −0]),
  ([`frexpf` to find the exponent], [Infinity becomes 0.5]),
  ([n / 4 random words], [Up to three values get no random byte]),
  ([8 random bits], [A small bias that no averaging removes]),
  ([`threadIdx.x` as the subsequence], [All blocks err together]),
  ([`seed + i` as the seed], [Calls with nearby seeds share numbers]),
)

#your-turn(lab)
