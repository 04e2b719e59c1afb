#import "theme/theme.typ": *
#let lab = "05-ans"
#show: deck.with(
  lab: lab,
  part: 2,
  title: "An entropy coder for a warp",
  subtitle: [32 coders, one list of words, and input that may be damaged],
  say: [
    This lecture prepares exercises 3 to 6. It turns the serial coder of the last lecture into a
    parallel one. It needs ballots and scans from lab 4, so repeat those if the class is unsure of
    them.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file

#goals(
  before: [
    rANS pushes symbols onto a state, and sometimes emits a word of 16 bits. A ballot and `__popc`
    give each lane its position in an output.
  ],
  [run 32 coders in one warp, with one list of words,],
  [pack outputs of different lengths into one archive,],
  [decode safely when the input may be damaged.],
  minutes: 5,
  say: [
    Write the formulas for a push and a pop on the board, and do one of each with the class. Then
    collect ideas for making the coder parallel.
  ],
)

#slide(
  point: [
    A warp encodes one *segment* of 4,096 bytes. It reads one *row* of 32 bytes at a time. In the
    code, names such as `kBlockBytes` refer to a segment.
  ],
  minutes: 6,
  say: [
    We cannot make one coder parallel, so we run many. Segments are independent, and each gets a
    warp. Follow the orange lane, which encodes bytes 5, 37, 69 and so on. All lanes use the same
    table.
  ],
  misunderstanding: [
    Students give each lane 128 neighbouring bytes. That is not coalesced, and it is not the format.
  ],
)[A warp runs 32 coders side by side][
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

#slide(
  point: [
    The *cursor* is the end of the list. The decoder gets the same ballot, and moves its cursor back
    by the same number of words.
  ],
  minutes: 6,
  say: [
    In each row, only some lanes emit a word. This is stream compaction, as in lab 4. Every lane
    keeps a copy of the cursor, and all copies stay equal because all lanes see the same ballot.
    Leave the comparison with separate lists to marked question 5.
  ],
  misunderstanding: [
    Students put the ballot inside the `if` of the lanes that emit. All 32 lanes must call it.
  ],
)[The lanes share one list of words][
  #let emits = (0, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1)
  #drawing(335, {
    let row = strip(196, 0, 57, height: 42)
    compaction(
      row,
      range(emits.len()),
      emits,
      ([lane], [emits?], [offset from cursor], [words]),
      before: 3,
    )
    span(lowered(row, 240), 0, 3, [earlier rows], tone: idle)
    span(lowered(row, 240), 3, emits.sum(), [the cursor advances by #emits.sum()], tone: good)
  })
]

#question(
  point: [The decoder handles the rows from the last to the first.],
  minutes: 4,
  say: [
    Give the class three minutes. Suggest that they first work out what the encoder did in this row.
  ],
  misunderstanding: [Students reverse the order of the lanes too, and give word 39 to lane 2.],
)[which word does each lane read?][
  #set text(size: 30pt)
  The decoder's cursor is 40, so words 0 to 39 are still unread. In this row, lanes 2, 7 and 30 each
  need a word.
  #pad(left: 60pt)[
    + Where is the cursor after this row?
    + Which word does each of the three lanes read?
  ]
]

#reveal(
  point: [The rows are in reverse order. Within a row, the words are in the order of the lanes.],
  minutes: 3,
  say: [
    The encoder had its cursor at 37, and wrote these three words. The decoder first moves back, and
    then uses the same positions.
  ],
)[the cursor moves back to 37][
  #drawing(220, {
    let row = strip(110, 130, 125, height: 54)
    cells(row, range(34, 40), name: [word], tone: i => if i < 3 { idle } else { good })
    for (rank, lane) in (2, 7, 30).enumerate() {
      wide-cell(lowered(row, -120), 3 + rank, 1, body: [lane #lane], tone: focus)
      arrow(above(row, 3 + rank), below(lowered(row, -120), 3 + rank))
    }
    span(row, 0, 3, [for earlier rows], tone: idle)
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. Every lane reaches the ballot, also in a last
    row that is not full.
  ],
)[a row of the decoder, in exercise 3][
  #code(solved("3_decode.cu"), from: "const unsigned i = row", to: "if (reads)", comments: false, mark: (
    "__ballot_sync",
    "if (reads)",
  ))
]

#solution(
  say: [
    This is for marking, or for helping one student. Compare it with the decoder: the same steps
    come in the opposite order.
  ],
)[a row of the encoder, in exercise 4][
  #code(solved("4_encode.cu"), from: "const uint32_t limit", to: "state % slots.frequency", mark: (
    "__ballot_sync",
    "words[cursor",
  ))
]

#example(
  point: [
    The *archive* is the compressed file. Each segment's words are padded to a multiple of 8, and an
    exclusive scan gives their start.
  ],
  minutes: 6,
  say: [
    The size of a segment's output is known only after encoding it. So the steps are encode, scan
    and copy, as in lab 4. The index stores each start, which lets the decoder begin all segments at
    once. Let the class compute the last two rows.
  ],
  misunderstanding: [
    Students scan the lengths before padding them. They also leave the padding uninitialized.
  ],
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
    wide-cell(parts, 6.4, 3.6, body: [the segments' words], tone: plain)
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

#slide(
  point: [Check a number from the archive before you use it in an address.],
  minutes: 5,
  say: [
    A file can be cut short, or have a changed bit. The decoder must then report the damage, and
    must stay inside its buffers. Ask for ways in which each number could be wrong, before you read
    the right column. The lab's text lists the exact conditions.
  ],
  misunderstanding: [
    Students check only at the end. By then, the read outside the buffer has already happened.
  ],
)[A decoder must not trust its input][
  #rows(
    columns: (auto, 1fr),
    size: 26pt,
    ([What the decoder reads], [What can be wrong]),
    ([The table], [The frequencies do not add up to M]),
    ([The index], [A segment's words lie outside the archive]),
    ([The words], [The lanes need more words than are left]),
    ([The end of a segment], [A state is not back at its first value]),
  )
]

#example(
  point: [
    There are only 256 divisors, so prepare a *reciprocal* for each. `__umulhi` gives the upper half
    of a product.
  ],
  minutes: 6,
  say: [
    Every push divides by f. To divide by 7, multiply by 143 and drop the last three digits. The
    computer does the same with a power of two in place of 1,000. Marked question 6 asks for the
    proof that the lab's version is exact.
  ],
  misunderstanding: [
    The method is not exact for every x. Try 1,000 × 143, which gives 143 and not 142. The
    reciprocal needs enough digits for the largest x.
  ],
)[divide by multiplying][
  #let reciprocal = ceil-div(1000, 7)
  Integer division is slow on a GPU. In decimal, 1000 / 7, rounded up, is #reciprocal.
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

#solution(
  point: [One multiplication and one shift are exact for every state and every frequency.],
  say: [
    This is for marking, or for helping one student. The reciprocal is prepared once for each
    symbol.
  ],
)[the division of exercise 6][
  #code(solved("6_fast.cu"), function: "make_divisor")
  #code(solved("6_fast.cu"), function: "divide", mark: ("__umulhi",))
]

#solution(
  point: [It does not double x, or compute the remainder. An added constant corrects f = 1.],
  say: [
    This is for students who ask how the speed in the chart is reached. Full marks do not need it.
  ],
)[exercise 6, tuned][
  #code(solved("tuned/encoder.cuh"), from: "// A funnel shift", to: "__funnelshift_r")
  #code(solved("tuned/encoder.cuh"), from: "// q M + (x - q f)", to: "state_ = x + ")
]

#slide(
  point: [
    This coder is limited by its instructions, and not by memory. So every instruction in the loop
    over the rows matters.
  ],
  minutes: 3,
  say: [
    In labs 1 to 3, arithmetic hardly mattered. Here each byte needs many instructions, which is why
    removing the division is useful.
  ],
  misunderstanding: [
    Students apply "only bytes count" to every kernel. Find out first what limits it.
  ],
)[The speed of the tuned version][
  #speed-chart(
    lab,
    ("6_fast", "exponents"),
    bytes: timing => timing.n,
    counted: [Uncompressed exponent bytes],
    copy: false,
    openmp: false,
  )
]

#traps(
  ([An `int` for the state's limit], [With only one symbol, the limit is 2#super[31]]),
  ([Leaving early in a short last row], [A lane is missing from the ballot]),
  ([Room for only 1.25 × a segment], [Rare symbols can need more than that]),
  ([A size in 32 bits], [It overflows, and becomes a small number]),
  ([Uninitialized bytes in the header], [The file holds whatever was in memory]),
  minutes: 3,
  say: [
    The third row surprises students: compression can make a segment larger. With 2,048 slots, a
    symbol that has one slot takes 11 bits.
  ],
)

#recap(
  [Each warp encodes one segment, and each lane has its own state.],
  [A ballot gives each lane its position in the shared list of words.],
  [A scan of the segments' sizes gives their positions in the archive.],
  [A decoder checks every number that it uses in an address.],
  minutes: 2,
  say: [
    The general lesson is that a serial method can run in parallel on independent pieces, if the
    format is designed for that.
  ],
)

#closing-questions(
  (
    [Counting from 0, which segment, row and lane has byte 5,000?],
    [Segment 1, row 28 and lane 8, because 5,000 is 4,096 + 28 × 32 + 8.],
  ),
  (
    [Three segments have 9, 16 and 3 words. Where does each start, after padding?],
    [At words 0, 16 and 32.],
  ),
  (
    [The cursor is 2, and three lanes need a word. What should the decoder do?],
    [It should report damage, and must not read before the start of the list.],
  ),
  minutes: 3,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [
    In question 3, an unsigned cursor would become a huge number. So compare before you subtract.
  ],
)

#your-turn(
  lab,
  exercises: (3, 4, 5, 6),
  minutes: 1,
  say: [
    The decoder comes before the encoder in the lab. Exercise 6 is much harder than the others, so
    say whether it is required in your course.
  ],
)
