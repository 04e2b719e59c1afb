#import "theme/theme.typ": *
#import "models/cnat.typ"
#let lab = "03-cnat"
#show: deck.with(
  lab: lab,
  subtitle: [Four bytes become one, with errors that cancel on average],
  say: [
    This lecture prepares all of lab 3. The first half is about the bits of a float, and needs no
    CUDA. The second half is about random numbers on a GPU. If the class has never seen the format
    of a float, take longer over it and leave out the slide on noise.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file
#let float-row(y) = strip(80, y, 25, height: 40)
#let running-mean(values) = {
  inclusive-scan(values).enumerate(start: 1).map(((count, sum)) => (count, sum / count))
}

#goals(
  before: [Kernels with one thread for each element, wide loads, and the mean of a random value.],
  [read the sign, the exponent and the mantissa of a float,],
  [round a value at random, so that it is right on average,],
  [give each thread its own random numbers.],
  minutes: 1,
  say: [
    The CUDA in this lab is simple. What is new is working with bits, and testing a result that is
    random.
  ],
)

#slide(
  point: [
    A *gradient* has one float for each weight of a neural network. Only the average is used, so
    each value may be inexact if the errors cancel.
  ],
  minutes: 2,
  say: [
    Each worker is a computer that trains on its own part of the data. After every step, the workers
    average their gradients over the network. Sending a byte in place of a float makes that a
    quarter of the traffic.
  ],
  misunderstanding: [This compression loses information. The original floats cannot be recovered.],
)[To train a network, computers exchange gradients][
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
  point: [Without the mantissa, a sign and a power of two are left. We will store them in a byte.],
  minutes: 4,
  say: [
    Read 2.5 with the class: the exponent field is 128, which means 2#super[1], and the mantissa
    adds a quarter. Let the class check the second row.
  ],
  misunderstanding: [
    The leading 1 is not stored. Also, a cast to `int` converts the value, while `__float_as_uint`
    gives the bits.
  ],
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

#slide(
  point: [
    The mean of the result is exactly x. Such rounding is called *unbiased* (Horváth and others,
    2019).
  ],
  minutes: 3,
  say: [
    2.5 is a quarter of the way from 2 to 4, so it goes up in a quarter of the cases. Ask for the
    probabilities for 3 and for 3.5. The general proof is marked question 1.
  ],
  misunderstanding: [
    Students swap the two probabilities. The nearer power of two is the more likely one.
  ],
)[Round at random, to a power of two][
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
    note(at(x) - 80, 46, [probability #(1 - up)], tone: data, size: 28pt)
    note(at(x) + 260, 46, [probability #up], tone: focus, size: 28pt)
    let mean = (1 - up) * low + up * 2 * low
    note(
      440,
      265,
      [#inked(data)[#(1 - up) × #low] + #inked(focus)[#up × #(2 * low)] = #mean],
      size: 34pt,
    )
  })
]

#slide(
  point: [
    Random errors become smaller in an average. A *bias*, which is an error that always has the same
    direction, does not.
  ],
  minutes: 2,
  say: [
    With rounding to the nearest, every worker sends 2, so the average is 2 however many workers
    there are.
  ],
  misunderstanding: [
    For a single value, rounding to the nearest does have the smaller error. It is worse only for
    the average.
  ],
)[Why not round to the nearest?][
  #let (x, workers) = (2.5, 200)
  #let rounded = random-numbers(workers, 5).map(random => cnat.round-at-random(x, random))
  #plot(
    axis([workers, who all hold #x], range(0, workers + 1, step: 50)),
    axis([the average of what they send], (1.75, 2, 2.25, 2.5, 2.75, 3)),
    trace(((0, x), (workers, x)), name: [the true value], tone: idle, dash: "dashed"),
    trace(running-mean(rounded), name: [at random]),
    trace(
      ((1, cnat.power-below(x)), (workers, cnat.power-below(x))),
      name: [to the nearest],
      tone: bad,
    ),
  )
]

#slide(
  point: [The mean of C(x)² is at most 9/8 of x², for large and small x alike.],
  minutes: 2,
  say: [
    The curve touches 1 at each power of two, where nothing is rounded. It has the same shape
    between any two powers. Do not derive the bound, which is marked question 1.
  ],
  misunderstanding: [The bound is on the mean. A single result can be almost twice x.],
)[Random rounding adds a little noise][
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

#slide(
  point: [Take a random byte r, and round up if r < t. Rounding up adds 1 to the exponent.],
  minutes: 3,
  say: [
    The mantissa says how far x is between the two powers of two. Of the 256 possible bytes, 64 are
    below 64, which is the quarter that we need.
  ],
  misunderstanding: [
    Students reach for logarithms and divisions. Shifts and one comparison are enough.
  ],
)[The mantissa is the probability of rounding up][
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

#slide(
  point: [
    e = 0 means zero. Any other e means 2#super[e − 110], so the largest value is 2#super[17].
  ],
  minutes: 3,
  say: [
    The sign takes one bit, so the exponent must fit in seven. We keep the range in which gradients
    lie. To limit a value to a range is to clamp it.
  ],
  misunderstanding: [
    With unsigned integers, subtracting 17 from a small exponent gives a huge number.
  ],
)[The code: a sign and seven bits of exponent][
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
      [subtract 17, and limit the result to 0 … 127: e = #field(steps.code, 0, 7)],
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
#example(
  point: [
    The last two values are outside the range. One becomes −0, and the other becomes the largest
    code.
  ],
  minutes: 3,
  say: [
    Work through the first two rows, where the same x gets different codes. Then point out code 128,
    which is zero with the sign bit set.
  ],
  misunderstanding: [Students forget that two codes mean zero.],
)[six values][
  #worked(
    ([2.5], 2.5, 200),
    ([2.5], 2.5, 17),
    ([1], 1, 0),
    ([0], 0, 90),
    ([−10#super[−40]], -1e-40, 3),
    ([10#super[6]], 1e6, 255),
  )
]

#question(
  point: [Hint: 6 is 1.5 × 2², and 1 has E = 127.],
  minutes: 3,
  say: [Give the class three minutes, and ask them to write down E and t first.],
  misunderstanding: [In question 2, r equals t, and many students round up.],
)[what are the codes?][
  #set text(size: 30pt)
  #pad(x: 120pt)[
    + Encode 6 with r = 100.
    + Encode 6 with r = 128.
    + Encode −0.5 with r = 0.
    + For which values of r is 8 rounded up?
  ]
]

#reveal(
  point: [8 is never rounded up, because its t is 0 and no byte is less than 0.],
  minutes: 2,
  say: [
    A power of two must stay as it is. With the test r ≤ t it would go up once in 256 times, which
    is a bias.
  ],
)[the test is r < t][
  #worked(([6], 6, 100), ([6], 6, 128), ([−0.5], -0.5, 0), ([8], 8, 0))
]

#solution(
  point: [The clamp handles infinities, NaNs and denormals. Only −0 needs a test.],
  say: [
    This is for marking, or for helping one student. Neither function needs floating-point
    arithmetic.
  ],
)[exercises 1 and 2][
  #code(solved("1_decode.cu"), from: "const uint32_t exponent", to: "return")
  #code(
    solved("2_encode.cu"),
    from: "const uint32_t bits",
    to: "return sign",
    comments: false,
    mark: ("bool up",),
  )
]

#slide(
  point: [
    Each value needs one random byte and gives one code. So one buffer can hold first the random
    bytes, and then the codes.
  ],
  minutes: 3,
  say: [
    This is exercise 3, with cuRAND's host API. Each thread reads and writes only its own byte, so
    reusing the buffer is not a race.
  ],
  misunderstanding: [
    The generator has its own stream setting. If it differs from the kernel's stream, the kernel can
    run first.
  ],
)[The library cuRAND fills memory with random bits][
  #let xs = (2.5, 2.5, 2.5, 3.0, 3.0, 7.0, 0.3, 1.0)
  #let randoms = random-numbers(xs.len(), 11).map(value => int(256 * value))
  #drawing(335, {
    let row = strip(160, 44, 88, height: 44)
    aside(0, 14, [1\. `curandGenerate` launches a kernel that writes 32-bit words])
    cells(row, randoms, name: `codes`, tone: other)
    for word in range(2) { span(row, 4 * word, 4, [one word], tone: other) }
    aside(0, 166, [2\. Your kernel, in the same stream, replaces each byte with a code])
    cells(lowered(row, 150), xs, name: `x`)
    for i in range(xs.len()) { arrow(below(lowered(row, 150), i), above(lowered(row, 236), i)) }
    let codes = xs.zip(randoms).map(pair => cnat.encode(..pair).code)
    cells(lowered(row, 236), codes, name: `codes`, tone: good)
  })
]

#trap(
  point: [
    Round the number of words up. Uninitialized bytes can look random, so few tests notice this
    mistake.
  ],
  minutes: 2,
  say: [
    cuRAND counts in words of four bytes. The buffer must have room for the extra bytes of the last
    word.
  ],
  misunderstanding: [Students test only with sizes that are multiples of four.],
)[n / 4 random words][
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
    if 4 * words > n { wide-cell(row, n, 4 * words - n, body: [extra], tone: idle) }
    for word in range(words) { span(row, 4 * word, 4, [word #word], tone: other) }
    if 4 * words < n { span(row, 4 * words, n - 4 * words, [uninitialized], tone: bad) }
  })
]

#trap(
  point: [1.003 has t = 0, so it is never rounded up. Exercise 4 uses all 23 bits.],
  minutes: 2,
  say: [
    The red steps are never above the green line, so the errors do not cancel. Marked question 3
    asks for the size of this bias.
  ],
  misunderstanding: ["Such a small error cannot matter." It stays, while the noise shrinks.],
)[eight random bits leave a bias][
  #let stairs = (
    range(4).map(t => ((1 + t / 256, 1 + t / 256), (1 + (t + 1) / 256, 1 + t / 256))).join()
  )
  #let ticks = (1, 1.004, 1.008, 1.012, 1.016)
  #plot(
    axis([x], ticks),
    axis([the mean result], ticks),
    trace(((1, 1), (1.016, 1.016)), name: [with 23 bits], tone: good),
    trace(stairs, name: [with 8 bits:\ too low], tone: bad),
  )
]

#slide(
  point: [Each thread can compute its own random numbers in registers, without using memory.],
  minutes: 3,
  say: [
    A seed is the number that selects a sequence. Philox works like a hash function of the seed and
    a counter, so no thread needs the result of another. This is cuRAND's device API.
  ],
  misunderstanding: [Students expect to need an array of generator states in global memory.],
)[Philox computes random numbers from a counter][
  #drawing(335, {
    aside(0, 12, [*Most generators:* each state comes from the one before])
    flow(38, 48, ([seed], plain), ..range(4).map(i => ([state #i], idle)))
    aside(0, 130, [*Philox:* any position in the sequence, at the same cost])
    tile(0, 216, 140, 48, body: [seed], tone: plain)
    wire((140, 240), (800, 240), dash: "dashed")
    for (i, counter) in ("0", "1", "2", "1000000").enumerate() {
      let x = 185 * (i + 1)
      tile(x, 156, 140, 36, body: counter)
      arrow((x + 70, 192), (x + 70, 216))
      tile(x, 216, 140, 48, body: [mix bits], tone: focus)
      arrow((x + 70, 264), (x + 70, 292))
      cells(strip(x, 292, 35, height: 36), "xyzw".clusters(), tone: other)
    }
    note(170, 174, [counter], anchor: right)
    note(170, 310, [4 random words], anchor: right)
  })
]

#trap(
  point: [Give each thread its own *subsequence*, chosen by its index in the whole grid.],
  minutes: 2,
  say: [
    If all threads draw the same number, equal values all round the same way, and the errors do not
    cancel. A subsequence is a separate part of the generator's sequence.
  ],
  misunderstanding: [
    Each single code is still valid, so a check of single values does not find this.
  ],
)[one sequence for all threads][
  #let (x, count) = (2.5, 200)
  #let randoms = random-numbers(count, 8)
  #let mean-of(randoms) = running-mean(randoms.map(random => cnat.round-at-random(x, random)))
  #plot(
    axis([values, all #x], range(0, count + 1, step: 50)),
    axis([the average of the results], (1.5, 2, 2.5, 3, 3.5, 4)),
    trace(((0, x), (count, x)), name: [the true value], tone: idle, dash: "dashed"),
    trace(mean-of(randoms), name: [a number for each]),
    trace(
      mean-of((calc.min(..randoms),) * count),
      name: [the same for all:\ all go up …],
      tone: bad,
    ),
    trace(mean-of((calc.max(..randoms),) * count), name: [… or all go down], tone: bad),
  )
]

#slide(
  point: [The last few values, and arrays that are not aligned, need code for single values too.],
  minutes: 2,
  say: [One call of Philox gives four words, which fits one wide load and one store of four bytes.],
  misunderstanding: [
    The input and the output have different rules for alignment: 16 bytes and 4 bytes.
  ],
)[Each thread handles four values at a time][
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

#solution(
  say: [
    This is for marking, or for helping one student. Adding random bits to the mantissa carries into
    the exponent with exactly the right probability.
  ],
)[exercise 4 rounds with a carry][
  #code(solved("4_fast.cu"), function: "encode", mark: ("const int exponent",), comments: false)
  #code(solved("4_fast.cu"), function: "random_words")
]

#slide(
  point: [The last encoder computes its own random numbers, and uses wide loads.],
  minutes: 2,
  say: [
    Compare each encoder with the copy. Leave the explanation of the differences to marked
    question 4.
  ],
  misunderstanding: [
    Students expect that computing random numbers must be slower than loading them.
  ],
)[Three encoders][
  #speed-chart(lab, "2_encode", "3_curand", ("4_fast", "encode"), plain: true)
]

#slide(
  point: [The tolerances are so wide that a correct answer does not fail by chance.],
  minutes: 2,
  say: [Exercise 4 has no single right output, so the checks are statistical.],
  misunderstanding: [
    "I was unlucky, so I will run it again." A failure means that there is a mistake.
  ],
)[How is a random result checked?][
  #rows(
    size: 26pt,
    ([Property], [What must hold]),
    ([*Neighbours*], [Each code is one of the two powers around its value]),
    ([*No bias*], [The expected number of values is rounded up]),
    ([*Independence*], [The rounding of one value does not predict another]),
    ([*Repeatable*], [One seed always gives the same codes]),
    ([*Seed matters*], [Different seeds give unrelated codes]),
  )
]

#traps(
  ([`!code % 128` as a test for zero], [It means `(!code) % 128`, and misses −0]),
  ([`frexpf` to find the exponent], [Infinity becomes 0.5]),
  ([n / 4 random words], [Up to three values get no random byte]),
  ([`threadIdx.x` as the subsequence], [All blocks use the same numbers]),
  ([`seed + i` as the seed], [Calls with nearby seeds share numbers]),
  minutes: 1,
  say: [Point out the first row, which is a mistake of C++ and not of CUDA.],
)

#recap(
  [
    A float has a sign, an exponent and a mantissa. The code keeps the sign and seven bits of the
    exponent.
  ],
  [If the mantissa is the probability of rounding up, the result is right on average.],
  [With Philox, each thread computes its own random numbers.],
  minutes: 1,
  say: [Lab 6 uses this encoder as one stage of a larger compressor.],
)

#closing-questions(
  (
    [To which values can 7 be rounded, and with which probabilities?],
    [To 4 with probability 1/4, and to 8 with probability 3/4.],
  ),
  (
    [Which value does the code 110 stand for?],
    [1, because its sign bit is 0 and 2#super[110 − 110] is 1.],
  ),
  (
    [How many 32-bit words give a random byte to each of 1,001 values?],
    [251 words. With 250, the last value would get none.],
  ),
  minutes: 2,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [Check the first answer on the board: 1 + 6 is 7.],
)

#your-turn(
  lab,
  minutes: 1,
  say: [Suggest that students encode two values on paper before they write any code.],
)
