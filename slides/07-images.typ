#import "theme/theme.typ": *
#let lab = "07-images"
#show: deck.with(
  lab: lab,
  subtitle: [2-D grids, tiles in shared memory, and softmax],
  say: [
    This lecture prepares all of lab 7, and needs only labs 1 and 2. It has three examples: a
    transpose, a filter and softmax. Skip any chart that has no timings yet.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file
#let (height, width) = (3, 4)

#goals(
  before: [Coalescing, shared memory and its banks, barriers, and reductions.],
  [cover an image with a 2-D grid,],
  [use shared memory to reorder data, and to reuse it,],
  [compute softmax without overflow.],
  minutes: 2,
  say: [
    Ask the class what makes an access to global memory cheap, and what makes an access to shared
    memory cheap. Both rules are needed today.
  ],
)

#example(
  point: [The element in row `r` and column `c` has the index `r * columns + c`.],
  minutes: 2,
  say: [
    Memory has one dimension, so the rows are stored one after another. This is called row-major
    order. Ask for the index of g, which is 6.
  ],
  misunderstanding: [Students multiply by the number of rows. A square test image hides that.],
)[a matrix in memory][
  #let letter(r, c) = str.from-unicode(97 + r * width + c)
  #drawing(310, {
    aside(0, 60, [as a matrix])
    matrix(strip(320, 0, 60, height: 44), height, width, value: letter, tone: (r, c) => series.at(r))
    let row = strip(140, 200, 60, height: 44)
    let all = range(height * width)
    cells(
      row,
      all.map(i => letter(0, i)),
      name: [in memory],
      tone: i => series.at(calc.quo(i, width)),
    )
    captions(lowered(row, 50), all, name: [index])
  })
]

#slide(
  point: [The lanes of a warp are neighbours in x. So let x choose the column.],
  minutes: 3,
  say: [
    Each dimension has its own index, computed as in lab 1. Each also needs its own bounds check.
  ],
  misunderstanding: [`dim3` takes x first, which is the column. A matrix index has the row first.],
)[A 2-D grid covers an image][
  #let (rows, columns, across, down) = (5, 10, 4, 3)
  #drawing(320, {
    for y in range(2) {
      for x in range(3) {
        let corner = strip(20 + x * (across * 38 + 12), 40 + y * (down * 38 + 12), 38, height: 38)
        matrix(corner, down, across, tone: (r, c) => {
          if y * down + r < rows and x * across + c < columns { data } else { idle }
        })
        if y == 0 { note(left-of(corner, across / 2), 16, [block x = #x]) }
      }
    }
    aside(540, 70, [#rows rows and #columns columns])
    aside(540, 130, raw("dim3 block(" + str(across) + ", " + str(down) + ");"))
    aside(540, 170, raw("dim3 grid(3, 2);"))
    aside(540, 240, [The grey threads must\ not access memory.], tone: idle)
  })
]

#slide(
  point: [
    The *pitch* is the distance between two rows, so row `r` starts at byte `r * pitch`.
    `cudaMallocPitch` chooses it.
  ],
  minutes: 2,
  say: [
    A pixel has three bytes, so most rows would start in the middle of a sector. The grey bytes are
    not used.
  ],
  misunderstanding: [
    The pitch is in bytes, and not in pixels. The input and the output can have different pitches.
  ],
)[Padding aligns the start of every row][
  #drawing(260, {
    let row = strip(100, 70, 48, height: 48)
    span(row, 0, 16, [the pitch, in bytes], side: top)
    for r in range(3) { row-name(lowered(row, 48 * r), [row #r]) }
    matrix(
      row,
      3,
      16,
      value: (r, c) => if c < 12 { "RGB".at(calc.rem(c, 3)) },
      tone: (r, c) => if c >= 12 { idle } else { (bad, good, data).at(calc.rem(c, 3)) },
    )
    span(lowered(row, 96), 0, 12, [4 pixels])
    span(lowered(row, 96), 12, 4, [padding])
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. Look for two bounds checks and two pitches.
  ],
)[exercise 1][
  #code(solved("1_grey.cu"), function: "grey_pixels", size: 18pt)
]

#slide(
  point: [
    A row of `in` is a column of `out`. So one access is *strided*: the addresses of neighbouring
    lanes are far apart.
  ],
  minutes: 3,
  say: [
    A transpose exchanges rows and columns. The load is coalesced, but each lane stores into a
    different row. Ask whether exchanging x and y helps. It only moves the problem to the load.
  ],
  misunderstanding: [
    The output is right, so students see no problem until they run `make profile`.
  ],
)[A direct transpose cannot coalesce both accesses][
  #drawing(310, {
    note(200, 14, [one warp loads from `in`])
    matrix(strip(72, 44, 32, height: 32), 8, 8, tone: (r, c) => if r == 2 { good } else { idle })
    arrow((370, 172), (510, 172), thickness: 3)
    note(680, 14, [and stores to `out`])
    matrix(strip(552, 44, 32, height: 32), 8, 8, tone: (r, c) => if c == 2 { bad } else { idle })
  })
]

#slide(
  point: [
    A *tile* is the part of the matrix that one block handles. A thread stores an element that
    another thread loaded, so a barrier is needed.
  ],
  minutes: 3,
  say: [
    Both accesses to global memory now go along rows. The column is read in shared memory, which has
    no sectors. Follow the letters a, e, i and m.
  ],
  misunderstanding: [
    The tile itself must also move: tile (x, y) of the input becomes tile (y, x) of the output.
  ],
)[Transpose a tile in shared memory][
  #let square(x, name, value, lit) = {
    note(x + 100, 16, name)
    matrix(strip(x, 50, 50, height: 50), 4, 4, value: value, tone: lit)
  }
  #let letter(r, c) = str.from-unicode(97 + 4 * r + c)
  #drawing(270, {
    square(0, `in`, letter, (r, c) => if r == 0 { data } else { idle })
    arrow((215, 150), (325, 150), thickness: 3)
    note(270, 120, [load rows])
    square(340, [the tile], letter, (r, c) => if c == 0 { focus } else if r == 0 { data } else { idle })
    arrow((555, 150), (665, 150), thickness: 3)
    note(610, 120, [store rows])
    square(680, `out`, (r, c) => letter(c, r), (r, c) => if r == 0 { focus } else { idle })
  })
]

#example(
  point: [With one more float in each row, the elements of a column are in different banks.],
  minutes: 3,
  say: [
    The numbers are banks. On the left, a whole column is in bank 0. On the right, each row starts
    one bank later. Marked question 2 asks for the same with 32 banks.
  ],
  misunderstanding: [The extra column holds no data, and the block does not get more threads.],
)[the bank of each element, if there are 4][
  #let banks(x, length, tone) = {
    note(x + 28 * length, 16, raw("tile[4][" + str(length) + "]"))
    matrix(
      strip(x, 46, 56, height: 48),
      4,
      length,
      value: (r, c) => calc.rem(r * length + c, 4),
      tone: (r, c) => if c == 0 { tone } else if c < 4 { data } else { idle },
    )
    let passes = 4 / range(4).map(r => calc.rem(r * length, 4)).dedup().len()
    note(x + 28 * length, 275, [passes for a column: #passes], tone: tone)
  }
  #drawing(300, banks(100, 4, bad) + banks(500, 5, good))
]

#let lengths = (32, 40, 48)
#question(
  point: [A real GPU has 32 banks, and float number i is in bank `i % 32`.],
  minutes: 3,
  say: [Give the class two minutes. Suggest that they list the banks of the first five rows.],
  misunderstanding: [Students expect that any padding removes the conflicts.],
)[how many passes?][
  A warp reads one column of `float tile[32][W]`. How many passes does that take if W is
  #lengths.map(str).join(", ", last: " or ")?
]

#reveal(
  point: [More padding is not always better. Work out the banks for the length that you choose.],
  minutes: 2,
  say: [
    With 40, the banks repeat after four rows, so 32 rows share four banks. Do not give a general
    rule, because marked question 2 asks about other lengths.
  ],
)[count the rows that share a bank][
  #rows(
    align: right,
    ([W], [Banks of rows 0 to 4], [Banks in use], [Passes]),
    ..lengths.map(w => {
      let banks = range(32).map(row => calc.rem(row * w, 32))
      (w, banks.slice(0, 5).map(str).join(", "), banks.dedup().len(), 32 / banks.dedup().len())
    }),
  )
]

#solution(
  say: [This is for marking, or for helping one student. The second half has its own bounds check.],
)[exercise 2][
  #code(solved("2_transpose.cu"), from: "// Now threadIdx.x counts", to: "out[column", size: 18pt)
]

#slide(
  point: [Both versions move the same bytes. Only the pattern of their accesses differs.],
  minutes: 1,
  say: [
    Compare the tiled version with the copy and with cuBLAS. `make profile EX=2` shows the sectors
    that make the direct version slow.
  ],
)[The two transposes][
  #speed-chart(lab, "2_transpose", plain: true)
]

#example(
  point: [
    Each output is a weighted sum of a *window* of pixels. Outside the image, the window takes the
    nearest pixel that is inside.
  ],
  minutes: 3,
  say: [
    The grey pixels are copies of the edge. Multiply the two squares element by element, and add:
    1 + 20 + 400. The lab's window is 5 × 5.
  ],
  misunderstanding: [
    This is not a matrix product. Also, the pixels outside the image are not zeros here.
  ],
)[a 3 × 3 filter at a corner][
  #let pixel(r, c) = 1 + 3 * calc.max(r, 0) + calc.max(c, 0)
  #let weights = ((0, 1, 0), (0, 0, 10), (0, 100, 0))
  #let terms = range(9).map(i => (calc.quo(i, 3), calc.rem(i, 3)))
  #let sum = terms.map(((r, c)) => weights.at(r).at(c) * pixel(r - 1, c - 1)).sum()
  #let square(x, name, value, tone) = {
    note(x + 93, 16, name)
    matrix(strip(x, 46, 62, height: 54), 3, 3, value: value, tone: tone)
  }
  #drawing(230, {
    square(0, [the image], pixel, (r, c) => if r + c == 0 { focus } else { data })
    square(260, [the window of the 1], (r, c) => pixel(r - 1, c - 1), (r, c) => {
      if r == 1 and c == 1 { focus } else if r * c == 0 { idle } else { data }
    })
    note(483, 127, [×], size: 34pt)
    square(520, [the weights], (r, c) => weights.at(r).at(c), (r, c) => other)
    note(745, 127, [=], size: 34pt)
    tile(780, 100, 90, 54, body: sum, tone: good)
  })
]

#slide(
  point: [
    The *halo* is the border that the windows need around a tile. The block loads each pixel once,
    and then reads it from shared memory.
  ],
  minutes: 3,
  say: [
    Each pixel is in 25 windows. There are more pixels to load than threads, so some threads load
    several. Marked question 3 asks for the cost of the halo.
  ],
  misunderstanding: [
    A thread whose output is outside the image must still help to load, and must reach the barrier.
  ],
)[A tile needs a halo][
  #drawing(300, {
    matrix(strip(10, 5, 36, height: 36), 8, 12, tone: (r, c) => {
      if r in range(2, 6) and c in range(2, 10) { data } else { other }
    })
    wire((10, 5), (190, 5), (190, 185), (10, 185), (10, 5), tone: focus, thickness: 4)
    aside(490, 50, [the window of one output], tone: focus)
    aside(490, 140, [the tile: a thread and\ an output for each pixel], tone: data)
    aside(490, 240, [the halo: loaded,\ but not computed], tone: other)
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. The edges are handled while loading, so the sum
    needs no tests.
  ],
)[exercise 3][
  #code(solved("3_filter.cu"), from: "// The edges are dealt", to: "__syncthreads", size: 18pt)
]

#slide(
  point: [
    A thread with several outputs reads each pixel once, and adds it to every sum whose window
    contains it.
  ],
  minutes: 3,
  say: [
    Draw two windows, one a row below the other. They share six of their nine pixels. Marked
    question 4 asks for the figures with the lab's larger window.
  ],
  misunderstanding: [
    The number of multiplications stays the same. Only the reads of shared memory become fewer.
  ],
)[Neighbouring outputs share most of their pixels][
  With a window of 3 × 3:
  #rows(
    size: 28pt,
    align: right,
    ([Outputs of a thread], [Pixels that it reads], [For each output]),
    ..(1, 2, 3, 6).map(outputs => (outputs, 3 * (outputs + 2), 3 * (outputs + 2) / outputs)),
  )
]

#trap(
  point: [
    Registers have no addresses. `#pragma unroll` repeats the body of a loop, so that the index is a
    constant in each copy.
  ],
  minutes: 2,
  say: [
    The sums of a thread should stay in registers. That works only if the compiler knows each index.
  ],
  misunderstanding: [
    Local memory sounds fast. It is private to a thread, but it is stored like global memory.
  ],
)[an array with a variable index][
  #drawing(280, {
    aside(0, 14, [The compiler knows every index of `sums`:])
    flow(44, 76, (`sums[0]`, data), ([a register], good), ([no memory access], good))
    aside(0, 174, [It does not know one of them:])
    flow(204, 76, (`sums[i]`, data), ([local memory], bad), ([a load or a store], bad))
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. After unrolling, the compiler removes the test
    of the output's number.
  ],
)[exercise 4][
  #code(solved("4_fast.cu"), from: "float sums[kOutputs]", to: "if (output >= 0")
]

#slide(
  point: [Both versions do 25 multiply-adds for each pixel.],
  minutes: 1,
  say: [
    A multiply-add is one instruction that computes a × b + c. Both versions load little more
    than a copy does, so ask the class what else the first one waits for.
  ],
)[One output for each thread, or 16][
  #speed-chart(lab, "3_filter", "4_fast", plain: true)
]

#let scores = (1000, 1002, 1001)
#slide(
  point: [
    *Softmax* divides each exp(x) by the sum of all of them. Subtracting the maximum first gives the
    same result, and prevents overflow.
  ],
  minutes: 3,
  say: [
    A float overflows at about exp(89). Subtracting the maximum multiplies the top and the bottom of
    the fraction by the same factor. So a row needs two reductions: a maximum and a sum.
  ],
  misunderstanding: [Students think that subtracting the maximum is an approximation.],
)[Softmax turns scores into probabilities][
  #let terms = scores.map(x => calc.exp(x - calc.max(..scores)))
  #rows(
    size: 28pt,
    align: (left, right, right, right),
    ([The score x], ..scores),
    ([exp(x), as a float], ..scores.map(x => inked(bad)[infinity])),
    ([exp(x − maximum)], ..terms.map(term => fixed(term, 3))),
    ([Divided by the sum], ..terms.map(term => inked(good, fixed(term / terms.sum(), 3)))),
  )
]

#example(
  point: [When the maximum grows by d, multiply the sum so far by exp(−d).],
  minutes: 3,
  say: [
    In the second row, the maximum grows by 2, so the old sum is corrected by exp(−2). The results
    of two threads are combined in the same way. This is often called online softmax.
  ],
  misunderstanding: [
    Students add the sums of two threads, although they belong to different maxima.
  ],
)[the maximum and the sum in one pass][
  #let (maximum, sum, lines) = (scores.first(), 0, ())
  #for x in scores {
    let new = calc.max(maximum, x)
    let (factor, term) = (calc.exp(maximum - new), calc.exp(x - new))
    lines.push((x, new, [#fixed(sum, 3) × #fixed(factor, 3) + #fixed(term, 3)], fixed(sum * factor + term, 3)))
    (maximum, sum) = (new, sum * factor + term)
  }
  #rows(size: 28pt, align: right, ([x], [Maximum], [Old sum × factor + new term], [Sum]), ..lines)
]

#question(
  point: [A thread with no values still takes part in the block's reduction.],
  minutes: 2,
  say: [Give each third of the room one of the three values.],
  misunderstanding: [`-INFINITY` is the usual start for a maximum, so most students choose it.],
)[where should the maximum start?][
  Try 0, `-INFINITY` and `-FLT_MAX`. For which of them can you find scores that give a wrong result?
]

#reveal(
  minutes: 1,
  say: [
    NaN means "not a number", and it spreads to every result that uses it. `-INFINITY` can work too,
    with an extra test for that case.
  ],
)[at the lowest finite float][
  #rows(
    columns: (auto, 1fr),
    ([Start], [What happens]),
    ([0], [If all scores are −1000, every term is 0, and the result is 0 / 0]),
    (`-INFINITY`, [Two threads with no values subtract infinity from infinity, which gives NaN]),
    (`-FLT_MAX`, [It works, since the difference of two equal finite values is 0]),
  )
]

#solution(
  say: [This is for marking, or for helping one student. One block handles one row.],
)[exercise 5][
  #code(solved("5_softmax.cu"), function: "softmax_rows")
]

#slide(
  point: [Softmax reads each row twice, and writes it once.],
  minutes: 1,
  say: [
    Marked question 6 asks how the length of a row affects the speed.
  ],
)[Softmax compared with a copy][
  #speed-chart(lab, "5_softmax", plain: true)
]

#traps(
  ([`rows` and `columns` exchanged], [A test with a square image does not show it]),
  ([Only one bounds check], [A thread past the edge writes into the next row]),
  ([A return before the barrier], [A part of the halo is never loaded]),
  ([An unsigned index], [`threadIdx.x - 2` can be about four billion]),
  ([`row * columns` in 32 bits], [It overflows in a large image]),
  minutes: 1,
  say: [
    Advise students to test with an image that is not square, and not a multiple of the tile's size.
  ],
)

#recap(
  [Let x choose the column, and check both bounds.],
  [A tile in shared memory lets a block change the order of its accesses, or reuse data.],
  [Padding can remove bank conflicts.],
  [Softmax subtracts the maximum, and can find it in the same pass as the sum.],
  minutes: 1,
  say: [The matrix product of lab 8 uses tiles in both shared memory and registers.],
)

#closing-questions(
  (
    [An image has 100 rows and 200 columns. Which grid covers it with blocks of 32 × 8?],
    [`dim3(7, 13)`. The columns come first, and both numbers are rounded up.],
  ),
  ([How wide is the halo for a window of 7 × 7?], [3 pixels on each side.]),
  (
    [What is the softmax of the scores 500 and 500?],
    [0.5 and 0.5. After subtracting the maximum, both terms are 1.],
  ),
  minutes: 2,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [If many wrote 13 before 7, show the slide of the 2-D grid again.],
)

#your-turn(
  lab,
  minutes: 1,
  say: [Mention `make image`, which runs a student's filter on a picture of their own.],
)
