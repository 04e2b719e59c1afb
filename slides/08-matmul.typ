#import "theme/theme.typ": *
#let lab = "08-matmul"
#show: deck.with(
  lab: lab,
  part: 1,
  title: "Matrix products with tiles",
  subtitle: [The roofline, tiles in shared memory and registers, and occupancy],
  say: [
    This lecture prepares exercises 1 to 4. Most kernels so far were limited by memory. A matrix
    product can be limited by arithmetic, but only if it reuses what it loads. The H100's limits on
    these slides come from the table that the estimates use.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file
// The H100's limits, from the table that the estimates use.
#let gpu = json("/common/warpsim/gpus/h100.json")
#let peak = 2 * 32 * gpu.multiprocessors / gpu.float_busy / 1000
#let bandwidth = 1 / gpu.dram_load_byte / 1000

#goals(
  before: [2-D grids, tiles in shared memory, barriers and wide loads.],
  [tell from the roofline whether memory or arithmetic limits a kernel,],
  [reuse loaded values in shared memory and in registers,],
  [work out how many blocks fit on a multiprocessor.],
  minutes: 2,
  say: [
    Say that neural networks spend much of their time in matrix products. We will write four
    versions, each with one new idea.
  ],
)

#example(
  point: [Each element of c is the dot product of a row of a and a column of b.],
  minutes: 3,
  say: [
    a has m rows and k columns, and b has k rows and n columns. Compute the green element with the
    class: 1 + 0 + 30. The whole product takes 2 m n k operations.
  ],
  misunderstanding: [Students mix up m, k and n, and square test matrices hide that.],
)[a product with m = 2, k = 3 and n = 2][
  #let (a, b) = (((1, 2, 3), (4, 5, 6)), ((1, 0), (0, 1), (10, 100)))
  #let product(r, c) = range(3).map(i => a.at(r).at(i) * b.at(i).at(c)).sum()
  #drawing(320, {
    let cell(x, y) = strip(x, y, 76, height: 56)
    note(430, 84, `b`)
    matrix(cell(460, 0), 3, 2, value: (r, c) => b.at(r).at(c), tone: (r, c) => (other, idle).at(c))
    note(176, 250, `a`)
    matrix(cell(206, 194), 2, 3, value: (r, c) => a.at(r).at(c), tone: (r, c) => (data, idle).at(r))
    matrix(cell(460, 194), 2, 2, value: product, tone: (r, c) => if r + c == 0 { good } else { idle })
    note(642, 250, `c`)
  })
]

#slide(
  point: [
    In each step, the lanes of a warp read the same element of a, and neighbouring elements of b.
  ],
  minutes: 3,
  say: [
    Each thread loops along k. Both loads have a good pattern. But every multiply-add needs two
    loads, and other threads load the same values again.
  ],
  misunderstanding: [
    One thread walks down a column of b, so students call that access strided. What counts is the
    warp in one step.
  ],
)[Version 1: one thread for each output][
  #let square(x, name, lit) = {
    note(x + 120, 14, name)
    matrix(strip(x, 44, 30, height: 30), 8, 8, tone: lit)
  }
  #drawing(290, {
    square(0, [a warp reads from `a`], (r, c) => if r == 2 and c == 4 { data } else { idle })
    square(320, [and from `b`], (r, c) => if r == 4 { other } else { idle })
    square(640, [for its part of `c`], (r, c) => if r == 2 { good } else { idle })
  })
]

#solution(
  say: [This is for marking, or for helping one student. Check that x chooses the column.],
)[exercise 1][
  #code(solved("1_direct.cu"), function: "multiply_directly", size: 18pt)
]

#slide(
  point: [
    A kernel's *arithmetic intensity* is its operations divided by the bytes that it moves. The
    *roofline* shows the highest possible speed for each intensity.
  ],
  minutes: 5,
  say: [
    A TFLOP/s is 10#super[12] floating-point operations in a second. DRAM is the hardware that holds
    global memory. On the sloping part, the speed is the intensity times the bandwidth. On the flat
    part, the arithmetic units are always busy.
  ],
  misunderstanding: [
    The roofline is an upper limit, and not a prediction. A kernel can be far below it.
  ],
)[The roofline of an H100, for floats][
  #let ridge = peak / bandwidth
  #plot(
    axis([operations per byte of DRAM traffic], range(0, 41, step: 10)),
    axis([TFLOP/s], range(0, 81, step: 20)),
    trace(((0, 0), (ridge, peak)), name: [#fixed(bandwidth, 1) TB/s], tone: focus),
    trace(((ridge, peak), (40, peak)), name: [#int(calc.round(peak)) TFLOP/s]),
    extra: at => {
      aside(..at(13, 29), [limited by memory], tone: focus)
      note(..at(30, 71), [limited by arithmetic], tone: data, size: 24pt)
    },
  )
]

#question(
  point: [Use #fixed(bandwidth, 1) TB/s and #int(calc.round(peak)) TFLOP/s. A float has 4 bytes.],
  minutes: 3,
  say: [Give the class two minutes. Leave the intensity of a tiled product to marked question 1.],
  misunderstanding: [Students forget to count the store.],
)[what limits these kernels?][
  #set text(size: 30pt)
  What is the intensity of each kernel, and what is its highest possible speed?
  #pad(left: 60pt, enum(
    numbering: "A.",
    [For each i, it computes `y[i] = 2 * x[i] + y[i]`.],
    [For each i, it loads a float, does 400 operations, and stores a float.],
  ))
]

#reveal(
  point: [To make A faster, move fewer bytes. To make B faster, do fewer operations.],
  minutes: 2,
  say: [
    A can use less than 1% of the arithmetic units. The kernels of labs 1 and 2 were like that.
  ],
)[memory limits A, and arithmetic limits B][
  #rows(
    size: 28pt,
    align: right,
    ([], [Operations], [Bytes], [Intensity], [TFLOP/s, at most]),
    ..(([A], 2, 12), ([B], 400, 8)).map(((name, operations, bytes)) => {
      let intensity = operations / bytes
      (name, operations, bytes, fixed(intensity, 2), fixed(calc.min(peak, intensity * bandwidth), 1))
    }),
  )
]

#slide(
  point: [The block loads each element once. A whole row or column of its threads then uses it.],
  minutes: 5,
  say: [
    The rule for tiles is the same as the rule for single numbers. In each step, the block loads one
    tile of a and one of b, and adds their product to its sums. At the edges of the matrices, the
    tiles are filled with zeros.
  ],
  misunderstanding: [
    Students try to hold a whole row of tiles in shared memory. Only two tiles are there at a time.
  ],
)[Version 2: tiles in shared memory][
  #let cell(x, y) = strip(x, y, 60, height: 50)
  #drawing(330, {
    matrix(cell(330, 0), 3, 3, value: (r, c) => if c == 1 { "b" + str(r) }, tone: (r, c) => {
      if c == 1 { other } else { idle }
    })
    matrix(cell(120, 176), 3, 3, value: (r, c) => if r == 1 { "a" + str(c) }, tone: (r, c) => {
      if r == 1 { data } else { idle }
    })
    matrix(cell(330, 176), 3, 3, tone: (r, c) => if r == 1 and c == 1 { good } else { idle })
    aside(550, 250, [a0 · b0 + a1 · b1 + a2 · b2], tone: good)
    aside(550, 75, [Each square is a tile.\ A block computes one tile of c.])
  })
]

#slide(
  point: [
    Without the second barrier, a fast warp overwrites a tile that a slow warp is still reading.
  ],
  minutes: 3,
  say: [
    Cover the second barrier, and ask what a fast warp does next. It starts the loads of the next
    step.
  ],
  misunderstanding: [
    Students see that a read must wait for a write. They miss that a write must also wait for
    earlier reads.
  ],
)[Each step needs two barriers][
  #drawing(170, {
    flow(20, 110, ([load\ the tiles], data), ([barrier], focus), ([multiply], good), ([barrier], focus))
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. A thread outside c still loads, and still
    reaches both barriers.
  ],
)[exercise 2][
  #code(solved("2_tiled.cu"), from: "float sum = 0", to: "c[row * n")
]

#example(
  point: [
    With 8 values of a and 8 of b, 16 reads of shared memory are enough for 64 multiply-adds.
  ],
  minutes: 5,
  say: [
    Version 2 still reads shared memory twice for each multiply-add. Now one thread computes a small
    square of outputs. For each index along k, it multiplies every value of a with every value of b.
    This is called an outer product.
  ],
  misunderstanding: [
    The green numbers are not finished outputs. Each is one term, which is added to its own sum.
  ],
)[version 3 keeps a tile in registers][
  #let (a, b) = ((1, 2, 3, 4), (10, 20, 30, 40))
  #drawing(300, {
    let row = strip(340, 70, 70, height: 54)
    cells(lowered(row, -68), b, tone: other)
    aside(640, 28, [4 reads of `b`], tone: other)
    matrix((..row, x: 254), 4, 1, value: (r, c) => a.at(r))
    note(236, 178, [4 reads of `a`], anchor: right, tone: data, size: 24pt)
    matrix(row, 4, 4, value: (r, c) => a.at(r) * b.at(c), tone: (r, c) => good)
    aside(640, 178, [16 multiply-adds], tone: good)
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. All loops are unrolled, so the sums stay in
    registers.
  ],
)[exercise 3][
  #code(solved("3_registers.cu"), function: "add_products", size: 18pt)
]

#example(
  point: [
    *Occupancy* is the number of warps on a multiprocessor, divided by the largest number that it
    can hold.
  ],
  minutes: 5,
  say: [
    The figures are for an H100. Each resource gives a limit, and the smallest limit decides. Let
    the class compute the last column. Marked questions 2 and 3 apply this to the students' own
    kernels.
  ],
  misunderstanding: [
    Occupancy is not the share of time in which the GPU is busy, and it is not a measure of speed.
  ],
)[how many blocks fit?][
  A block has 256 threads, 80 registers for each thread, and 20 KiB of shared memory.
  #let limits = (
    ([Warps], gpu.most_warps, 8),
    ([Registers], gpu.registers, 256 * 80),
    ([Shared memory, KiB], calc.quo(gpu.shared_bytes, 1024), 20),
  )
  #rows(
    align: (left, right, right, right),
    ([], [A multiprocessor has], [A block needs], [Blocks]),
    ..limits.map(((name, has, needs)) => (name, grouped(has), grouped(needs), calc.quo(has, needs))),
  )
  #let blocks = calc.min(..limits.map(((_, has, needs)) => calc.quo(has, needs)))
  So #blocks blocks fit, with #(8 * blocks) warps: #calc.round(800 * blocks / gpu.most_warps)%.
]

#slide(
  point: [
    *Double buffering* uses two sets of tiles. The block loads the next set while it multiplies the
    current one.
  ],
  minutes: 4,
  say: [
    A thread does not wait at a load. It waits where it first uses the value. So it can start the
    next loads, multiply, and only then store the loaded values into shared memory. Leave the number
    of barriers to marked question 4.
  ],
  misunderstanding: [
    Students store the loaded values at once. The thread then waits there, and nothing overlaps.
  ],
)[Version 4: double buffering][
  #drawing(300, {
    let row = strip(150, 20, 118, height: 56)
    row-name(row, [version 3])
    for step in range(3) {
      wide-cell(row, 2 * step, 1, body: [load #step])
      wide-cell(row, 2 * step + 1, 1, body: [multiply #step], tone: good)
    }
    let row = lowered(row, 110)
    row-name(lowered(row, 30), [version 4])
    for step in range(3) {
      wide-cell(row, step, 1, body: [load #step])
      wide-cell(lowered(row, 60), step + 1, 1, body: [multiply #step], tone: good)
    }
    time-axis(150, 858, 278)
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. Find the three steps in the loop: load,
    multiply and store.
  ],
)[exercise 4][
  #code(solved("4_buffered.cu"), function: "multiply_buffered", comments: false)
]

#slide(
  point: [All four versions do the same multiply-adds.],
  minutes: 1,
  say: [
    Read the bars in order, and name the one idea that each version adds. The tuned version has no
    bounds check in its loop, and twice as many sums in each thread.
  ],
)[Four versions with floats][
  #flops-chart(lab, [Matrices of 4,096 × 4,096], "1_direct", "2_tiled", "3_registers", "4_buffered")
]

#traps(
  ([m, k and n mixed up], [A test with square matrices does not show it]),
  ([A return before the loads], [A part of the tile is never written]),
  ([Zeros at the edge of only one tile], [The other may hold NaN, which spreads]),
  ([A wide load from any row], [It fails unless the row is aligned]),
  minutes: 2,
  say: [
    Advise students to test with three different sizes, none of which is a multiple of the tile's
    size.
  ],
)

#recap(
  [The roofline shows whether memory or arithmetic limits a kernel.],
  [Tiles in shared memory save loads from global memory.],
  [Tiles in registers save reads of shared memory.],
  [Registers and shared memory limit how many warps a multiprocessor holds.],
  minutes: 1,
  say: [The next lecture uses hardware that raises the flat part of the roofline.],
)

#closing-questions(
  (
    [How many operations does a product with m = 100, k = 50 and n = 20 take?],
    [2 × 100 × 50 × 20 = 200,000.],
  ),
  (
    [
      A thread computes 2 × 8 outputs. How many reads and multiply-adds does one index along k take?
    ],
    [10 reads of shared memory, and 16 multiply-adds.],
  ),
  (
    [
      A multiprocessor has 65,536 registers. How many blocks of 512 threads fit, with 48 registers
      for each thread?
    ],
    [2 blocks, because each needs 24,576 registers.],
  ),
  minutes: 3,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [
    Compare question 2 with 4 × 4 outputs, which need only 8 reads for the same 16 multiply-adds.
  ],
)

#your-turn(
  lab,
  exercises: (1, 2, 3, 4),
  minutes: 1,
  say: [Each exercise builds on the one before, so students should do them in order.],
)
