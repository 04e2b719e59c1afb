#import "theme/theme.typ": *
#let lab = "08-matmul"
#show: deck.with(
  lab: lab,
  part: 2,
  title: "Tensor cores",
  subtitle: [Products of small matrices in one instruction, and asynchronous copies],
  say: [
    This lecture prepares exercises 5 and 6. Both run on warpsim, so students need no GPU with
    tensor cores. If your course leaves out exercise 6, stop after the slide on edges, and use the
    time for the final project.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file
#goals(
  before: [
    A block multiplies tiles from shared memory, and keeps its sums in registers. It can load the
    next tiles while it multiplies.
  ],
  [multiply tiles with tensor cores, also at the edges of a matrix,],
  [say which lane holds which element of a result,],
  [keep several copies running with `cp.async`, and wait for the right one.],
  minutes: 4,
  say: [
    Ask a student to describe one step of the tiled product. That structure stays. Today we replace
    its multiplication, and then its loads.
  ],
)

#slide(
  point: [
    The inputs are halves, which saves memory traffic. The sums are floats, because a long sum needs
    more digits.
  ],
  minutes: 4,
  say: [
    The exponent sets the range, and the mantissa sets the precision. Above 2,048, neighbouring
    halves are 2 apart. Ask what happens if we add 4,096 ones in a half: the sum stops at 2,048.
  ],
  misunderstanding: [
    Students think that a half only has a smaller range. The loss of digits usually matters sooner.
  ],
)[A half is a floating-point number of 16 bits][
  #rows(
    size: 28pt,
    align: (left, right, right),
    ([], `float`, `__half`),
    ([Bytes], 4, 2),
    ([Bits of the exponent], 8, 5),
    ([Bits of the mantissa], 23, 10),
    ([Largest value], [about 3.4 × 10#super[38]], [65,504]),
    ([All integers are exact up to], grouped(two-to(24)), grouped(two-to(11))),
  )
]

#slide(
  point: [
    The 32 lanes of a warp hold each matrix together, as a *fragment*. All lanes must make each
    call.
  ],
  minutes: 6,
  say: [
    A tensor core is a unit in the multiprocessor that only multiplies small matrices. `wmma` is its
    C++ interface. A warp clears a fragment of sums, loads fragments of a and b, multiplies, and
    finally stores the sums. One call does 4,096 multiply-adds.
  ],
  misunderstanding: [
    Students give each thread its own tile. The unit of work is now the warp, and all of its lanes
    pass the same pointer.
  ],
)[Version 5: tensor cores multiply small matrices][
  #drawing(250, {
    let square(x, body, tone) = tile(x, 0, 160, 160, body: body, tone: tone, size: 26pt)
    square(0, [sum\ 16 × 16\ floats], good)
    note(200, 80, [=], size: 34pt)
    square(240, [a\ 16 × 16\ halves], data)
    note(440, 80, [×], size: 34pt)
    square(480, [b\ 16 × 16\ halves], other)
    note(680, 80, [+], size: 34pt)
    square(720, [sum\ 16 × 16\ floats], good)
    note(440, 215, `wmma::mma_sync(sum, a, b, sum);`, size: 26pt)
  })
]

#trap(
  point: [So at the edges, both the inputs and the results must go through shared memory.],
  minutes: 5,
  say: [
    These functions have no bounds check. Copy the input into a shared tile, with zeros outside the
    matrix. Store the result into shared memory too, and copy out only the valid part. Each call
    also takes the leading dimension, which is the distance between two rows in elements.
  ],
  misunderstanding: [
    Students put a bounds check for each lane around the call. Then only some lanes make it.
  ],
)[a fragment that crosses the edge][
  #drawing(290, {
    tile(120, 0, 300, 210, body: [the matrix], size: 26pt)
    wire((330, 130), (480, 130), (480, 280), (330, 280), (330, 130), tone: bad, thickness: 4)
    aside(510, 205, [`load_matrix_sync` and\ `store_matrix_sync` always\ move all 16 × 16], tone: bad)
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. Each warp has its own piece of shared memory
    for the result.
  ],
)[exercise 5][
  #code(solved("5_wmma.cu"), function: "store_fragment")
]

#slide(
  point: [
    `mma.sync` is an instruction with a documented layout. Of its 16 × 8 results, lane 6 holds (1,
    4), (1, 5), (9, 4) and (9, 5).
  ],
  minutes: 5,
  say: [
    With `wmma`, we do not know which lane holds which element. With `mma.sync` we do, so each lane
    can check the bounds and store its own results. Four lanes share a row, and rows 8 to 15 repeat
    the pattern.
  ],
  misunderstanding: [
    A lane's four results are not four neighbours. They are two pairs, eight rows apart.
  ],
)[Version 6: the result of one `mma.sync`][
  #drawing(325, {
    let row = strip(170, 34, 80, height: 40)
    captions(lowered(row, -38), range(8), name: [column])
    for (line, r) in (0, 1, none, 7, 8, 9, none).enumerate() {
      let row = lowered(row, 41 * line)
      if r == none { note(490, row.y + 20, [⋮]) } else {
        row-name(row, [row #r])
        for pair in range(4) {
          let lane = 4 * calc.rem(r, 8) + pair
          wide-cell(row, 2 * pair, 2, body: [lane #lane], tone: if lane == 6 { focus } else { data })
        }
      }
    }
  })
]

#question(
  point: [Four lanes share a row, and each holds two neighbouring columns.],
  minutes: 3,
  say: [Give the class two minutes. Go back to the last slide if they need it.],
  misunderstanding: [Students forget that row 10 has the same lanes as row 2.],
)[which lane holds it?][
  #set text(size: 30pt)
  The result of one `mma.sync` has 16 rows and 8 columns.
  #pad(left: 60pt)[
    + Which elements does lane 13 hold?
    + Which lane holds row 10, column 7?
  ]
]

#reveal(
  point: [The quotient gives the row, and the remainder gives the pair of columns.],
  minutes: 2,
  say: [
    13 is 4 × 3 + 1, which gives row 3 and the second pair. Row 10 belongs to lanes 8 to 11, and
    column 7 is in the last pair.
  ],
)[divide the lane's number by 4][
  #set text(size: 30pt)
  #pad(left: 60pt)[
    + Lane 13 holds (3, 2), (3, 3), (11, 2) and (11, 3).
    + Lane 11 holds (10, 7).
  ]
]

#slide(
  point: [
    Each lane passes the address of one row in shared memory. It gets two halves from each of the
    four matrices.
  ],
  minutes: 5,
  say: [
    `mma.sync` needs its inputs in certain lanes too, and this instruction puts them there. The four
    squares together are a tile of 16 × 16. Each square has eight rows, so 32 lanes give 32
    addresses.
  ],
  misunderstanding: [
    A lane does not get the row whose address it passes. That row is divided among four lanes.
  ],
)[`ldmatrix` loads four 8 × 8 matrices][
  #drawing(310, {
    for q in range(4) {
      let (x, y) = (200 + 244 * calc.quo(q, 2), 154 * calc.rem(q, 2))
      tile(x, y, 240, 150, body: [register #q\ rows from lanes\ #(8 * q) to #(8 * q + 7)], tone: series.at(q), size: 24pt)
    }
  })
]

#slide(
  point: [
    `cp.async` starts a copy from global to shared memory, and does not wait for it. Each *stage* is
    a buffer for one step's tiles.
  ],
  minutes: 6,
  say: [
    This extends double buffering to four buffers, and the data no longer passes through registers.
    Read the picture from top to bottom at one moment: one stage is in use, and three are being
    filled. Leave the position of the barrier to marked question 6.
  ],
  misunderstanding: [
    A barrier alone does not wait for these copies. Also, this is not `cudaMemcpyAsync`, which the
    host calls.
  ],
)[A pipeline of `cp.async` copies][
  #drawing(310, {
    let row = strip(130, 0, 104, height: 56)
    for step in range(4) {
      let row = lowered(row, 64 * step)
      row-name(row, [stage #step])
      let start = if step < 3 { 0 } else { 1 }
      wide-cell(row, start, step + 1 - start, body: [copy #step])
      wide-cell(row, step + 1, 1, body: [use #step], tone: good)
      if step < 3 { wide-cell(row, step + 2, 3, body: [copy #(step + 4)]) }
    }
    time-axis(130, 858, 284)
  })
]

#slide(
  point: [
    A *commit* makes one group of the copies that the thread has started since its last commit. A
    wait says how many of the newest groups may be unfinished.
  ],
  minutes: 4,
  say: [
    We commit once in each step, so a group is one step's tiles. Here three groups have been
    committed. The wait allows two to be unfinished, so group 0 is complete after it.
  ],
  misunderstanding: [
    The 2 is not the number of a group, and it is not how many groups to wait for.
  ],
)[Copies are committed and waited for in groups][
  #drawing(220, {
    let row = strip(80, 90, 240, height: 64)
    note(440, 30, [after `wait_for_copies<2>()`], size: 28pt)
    cells(row, range(3).map(i => [group #i]), size: 26pt, tone: (good, data, data))
    span(row, 0, 1, [is complete], tone: good)
    span(row, 1, 2, [may still be running], tone: data)
  })
]

#question(
  point: [`wait_for_copies<2>()` does not wait for the newest two groups.],
  minutes: 3,
  say: [Give the class two minutes, and suggest that they draw the groups of the last three steps.],
  misunderstanding: [
    Students assume that old copies must have finished by then. Only a wait guarantees that.
  ],
)[what happens at the end of k?][
  #set text(size: 30pt)
  In the last steps there is nothing left to copy. A student skips the commit there. Which tiles can
  then be read too early?
]

#reveal(
  point: [
    Commit in every step, even if the group is empty. warpsim reports this race even when the output
    is right.
  ],
  minutes: 2,
  say: [An empty group is complete at once. It only makes the earlier groups older.],
)[the tiles of the last two steps][
  #set text(size: 30pt)
  No newer groups follow the last two, so those two stay the newest. No wait ever includes them.
]

#solution(
  say: [
    This is for marking, or for helping one student. The order of the wait, the barrier and the next
    copies is the answer to marked question 6.
  ],
)[exercise 6][
  #code(solved("6_pipelined.cu"), from: "constexpr unsigned kAhead", to: "add_products(sums", comments: false, size: 18pt)
]

#slide(
  point: [
    cuBLAS is NVIDIA's library for matrices. On an H100, it also uses a newer instruction, `wgmma`.
  ],
  minutes: 1,
  say: [
    Say that real programs should call the library first. Writing the kernel
    is useful when it must be fused with other work.
  ],
)[Two versions with halves][
  #flops-chart(lab, [Matrices of 4,096 × 4,096], "5_wmma", "6_pipelined")
]

#traps(
  ([Only some lanes call `mma_sync`], [The result is undefined]),
  ([A row length without the padding], [The rows are read at wrong addresses]),
  ([A fragment stored across the edge], [It overwrites other rows, or other memory]),
  ([No commit in the last steps], [The last tiles can be read before they arrive]),
  minutes: 2,
  say: [
    warpsim reports the first and the last of these by their lines. The second gives a wrong output.
  ],
)

#recap(
  [A tensor core multiplies small matrices of halves, for a whole warp.],
  [`wmma` hides which lane holds which element, and `mma.sync` documents it.],
  [`cp.async` fills shared memory while the block computes.],
  [A wait counts groups, so commit one group in every step.],
  minutes: 1,
  say: [Go through all six versions, and ask for the one new idea in each.],
)

#closing-questions(
  (
    [
      A warp computes 32 × 32 outputs, and k is 64. How many calls of `mma_sync` with 16 × 16
      fragments does it make?
    ],
    [16 calls: there are 4 fragments of sums, and 4 steps along k.],
  ),
  (
    [Groups 0 to 5 are committed. Which are certainly complete after `wait_for_copies<1>()`?],
    [Groups 0 to 4.],
  ),
  (
    [Why are the sums floats, although the inputs are halves?],
    [A half has too few digits. A large sum would lose its small terms.],
  ),
  minutes: 3,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [
    In question 1, each loaded fragment is used twice. That is the register tile of the last
    lecture, made of fragments.
  ],
)

#your-turn(
  lab,
  exercises: (5, 6),
  minutes: 1,
  say: [
    Exercise 6 is the hardest. Tell students to follow its parts in order, and to run `make run`
    after each.
  ],
)
