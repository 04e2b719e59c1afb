#import "theme/theme.typ": *
#import "models/wah.typ"
#let lab = "04-bitmap"
#show: deck.with(
  lab: lab,
  part: 2,
  title: "Scans and load balance",
  subtitle: [How to give every thread the same amount of work],
  say: [
    This lecture prepares exercises 3 to 5. The last lecture scanned flags, and this one scans any
    numbers. If your course leaves out exercise 5, you can leave out the slide on the look-back.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file
#let tone-of(group) = if group == 0 { idle } else if group == wah.all-ones { focus } else { data }

#goals(
  before: [
    A WAH code word stands for one group of 31 bits, or for a run of groups. An exclusive scan of
    flags gives each output its position.
  ],
  [divide uneven work evenly among threads,],
  [compute a scan in a block, and across many blocks,],
  [combine two compressed bitmaps without decompressing them.],
  minutes: 4,
  say: [Write a literal, a zero fill and a one fill on the board, and let the class decode them.],
)

#slide(
  point: [
    Giving all threads equal work is called *load balancing*. Here, divide the output among the
    threads, and not the input.
  ],
  minutes: 5,
  say: [
    The numbers are the threads that write each group. In the upper picture, thread 2 writes eleven
    groups while the others wait. The lower picture is even, but each thread must now find its code
    word.
  ],
  misunderstanding: [
    Students think of the average work of a thread. The kernel ends only when its slowest thread
    ends.
  ],
)[One code word can stand for a billion groups][
  #let lengths = (1, 2, 11, 1, 1)
  #drawing(320, {
    let deal(y, title, tone, owners) = {
      let row = strip(80, y + 84, 50, height: 42)
      aside(80, y + 10, title, tone: tone)
      row-name(lowered(row, -50), [code])
      for (start, length) in exclusive-scan(lengths).zip(lengths) {
        wide-cell(lowered(row, -50), start, length, body: [×#length], tone: plain)
      }
      let loads = owners.map(owner => owners.filter(it => it == owner).len())
      cells(row, owners, name: [thread], tone: loads.map(load => if load > 2 { bad } else { data }))
    }
    let owners = repeated(range(lengths.len()), lengths)
    deal(4, [*A thread for each code word:* one does most of the work], bad, owners)
    deal(184, [*A thread for each output:* all do the same], good, range(lengths.sum()))
  })
]

#let lengths = (1, 2, 2, 1, 7, 1, 1, 4)
#example(
  point: [
    An *inclusive scan* includes each element itself, so it gives the end of each word. A binary
    search finds the first end that is above the group's number.
  ],
  minutes: 6,
  say: [
    Let the class compute the row of ends. Then do the search together: orange is the end that is
    tested, and blue is what is still possible. Word 4 covers groups 6 to 12.
  ],
  misunderstanding: [
    An end is one past the word's last group. So the test is "above", and an equal end belongs to an
    earlier word.
  ],
)[which word holds group 9?][
  #let (ends, group) = (inclusive-scan(lengths), 9)
  #drawing(335, {
    let row = strip(170, 34, 70, height: 40)
    captions(lowered(row, -40), range(lengths.len()), name: [word])
    cells(row, lengths, name: [length], tone: plain)
    cells(lowered(row, 50), ends, name: [end, by a scan])
    let (low, high, step) = (0, ends.len() - 1, 1)
    while low < high {
      let (middle, probe) = (calc.quo(low + high, 2), lowered(row, 74 + 58 * step))
      cells(probe, ends, name: [step #step], tone: i => {
        if i == middle { focus } else if low <= i and i <= high { data }
      })
      let is-above = ends.at(middle) > group
      aside(750, probe.y + 20, [#ends.at(middle) #if is-above [>] else [≤] #group], size: 26pt)
      if is-above { high = middle } else { low = middle + 1 }
      step += 1
    }
    note(left-of(row, low) - 15, 302, [*word #low* →], anchor: right, tone: good, size: 26pt)
  })
]

#example(
  point: [
    Each element adds the value 1 position before it, then 2 positions before it, and then 4 (Hillis
    and Steele).
  ],
  minutes: 6,
  say: [
    Follow the last column down: it covers 2, then 4, and then 8 elements. Green values are
    finished. Each thread reads a slot that another thread writes in the same round, so all reads
    must come before all writes.
  ],
  misunderstanding: [
    The reduction's tree needed one barrier in each round, so students use one here. In a single
    array, this scan needs two.
  ],
)[a scan in a block][
  #drawing(335, {
    let (row, sums) = (strip(150, 2, 88, height: 40), lengths)
    cells(row, sums, name: [lengths], tone: plain)
    for distance in (1, 2, 4) {
      let next = lowered(row, 96)
      for i in range(sums.len()) {
        wire(below(row, i), above(next, i), tone: idle, thickness: 1)
        if i >= distance { arrow(below(row, i - distance), above(next, i - 0.1), tone: focus) }
      }
      sums = sums
        .enumerate()
        .map(((i, sum)) => sum + if i >= distance { sums.at(i - distance) } else { 0 })
      cells(next, sums, name: [distance #distance], tone: i => if i < 2 * distance { good } else {
        data
      })
      row = next
    }
  })
]

#question(
  point: [Write down the row after each round.],
  minutes: 4,
  say: [Give the class three minutes.],
  misunderstanding: [
    Students use values that they have already changed in the same round. That is the race which the
    second barrier prevents.
  ],
)[scan these lengths][
  #set text(size: 30pt)
  Four code words have the lengths 3, 1, 4 and 2.
  #pad(left: 60pt)[
    + Compute their inclusive scan in two rounds.
    + Which word holds group 4? Words and groups count from 0.
  ]
]

#reveal(
  point: [Group 4 is in word 2, because 8 is the first end that is above 4.],
  minutes: 2,
  say: [Word 1 has the end 4, but its only group is group 3.],
)[the ends are 3, 4, 8 and 10][
  #rows(
    size: 28pt,
    align: (left, right, right, right, right),
    ([Word], 0, 1, 2, 3),
    ([Length], 3, 1, 4, 2),
    ([After distance 1], 3, 4, 5, 6),
    ([After distance 2], ..inclusive-scan((3, 1, 4, 2))),
  )
]

#trap(
  point: [
    Each block must add the totals of all earlier blocks, so scan the totals too. With two blocks
    the mistake does not show, so test with three.
  ],
  minutes: 5,
  say: [
    A large scan has three steps: scan each block, scan the blocks' totals, and add those to the
    blocks. Ask the class what the third block must add, before you point to the last row.
  ],
  misunderstanding: [
    There can be more totals than one block can scan. Then the same method is needed again for the
    totals.
  ],
)[adding only the previous block's total][
  #let tiles = ((1, 2, 2, 1), (7, 1, 1, 4), (2, 1, 3, 1))
  #let totals = tiles.map(array.sum)
  #drawing(335, {
    let rows = range(tiles.len()).map(k => strip(150 + 250 * k, 4, 56, height: 40))
    let right = exclusive-scan(totals)
    let wrong = (0,) + totals.slice(0, -1)
    for (k, (row, values)) in rows.zip(tiles).enumerate() {
      let named(name) = if k == 0 { name }
      let sums = inclusive-scan(values)
      cells(row, values, tone: plain, name: named[lengths])
      cells(
        lowered(row, 52),
        sums,
        tone: i => if i == 3 { focus } else { data },
        name: named[each block],
      )
      for (y, name, added) in ((166, [previous only], wrong), (280, [all before], right)) {
        let tone = if added.at(k) == right.at(k) { good } else { bad }
        note(row.x + 112, y - 18, [add #added.at(k)], tone: tone, size: 24pt)
        cells(lowered(row, y), sums.map(sum => sum + added.at(k)), tone: tone, name: named(name))
      }
    }
  })
]

#solution(
  say: [
    This is for marking, or for helping one student. Point out the two barriers in each round, and
    that the host function calls itself for the totals.
  ],
)[the scan of exercise 3][
  #code(solved("3_decompress.cu"), from: "for (unsigned distance = 1", to: "}", mark: (
    "__syncthreads",
  ))
  #code(solved("3_decompress.cu"), function: "inclusive_scan")
]

#slide(
  point: [
    Cut wherever a word of A or of B ends. Each piece then adds its length × `__popc(a & b)` to the
    count.
  ],
  minutes: 6,
  say: [
    We want the number of bits that are set in both bitmaps. Within one piece, neither bitmap
    changes, so one multiplication handles the whole piece. Each piece ends where some word ends, so
    there are at most as many pieces as words. Leave the worst case of simpler methods to marked
    question 5.
  ],
  misunderstanding: [
    Where a word of A and a word of B end together, students count the piece twice.
  ],
)[AND, without decompressing][
  #let (ones, mixed) = (wah.all-ones, (0x7, 0x1F, 0x3))
  #let a = (ones,) * 5 + (mixed.at(0), 0, 0)
  #let b = (mixed.at(1), 0, 0) + (ones,) * 4 + (mixed.at(2),)
  #let popc(group) = bits-of(group, 31).sum()
  #drawing(335, {
    let row = strip(96, 14, 98, height: 50)
    let ends = (a, b).map(wah.compress).join().map(it => it.start + it.length).dedup().sorted()
    for end in ends {
      wire((left-of(row, end), 2), (left-of(row, end), 265), dash: "dashed", tone: idle)
    }
    for (y, name, groups) in ((0, [*A*], a), (70, [*B*], b)) {
      row-name(lowered(row, y), name)
      for it in wah.compress(groups) {
        let body = if it.group == 0 [zeros × #it.length] else if (
          it.group == ones
        ) [ones × #it.length] else {
          "0x" + hex(it.group, digits: 2)
        }
        wide-cell(
          lowered(row, y),
          it.start,
          it.length,
          body: body,
          tone: tone-of(it.group),
          size: 24pt,
        )
      }
    }
    row-name(lowered(row, 180), [pieces])
    let total = 0
    for (start, end) in ((0,) + ends).windows(2) {
      let common = popc(a.at(start).bit-and(b.at(start)))
      wide-cell(
        lowered(row, 180),
        start,
        end - start,
        body: [#(end - start) × #common],
        tone: good,
        size: 24pt,
      )
      total += (end - start) * common
    }
    note(488, 305, [#total bits are set in both], size: 28pt)
  })
]

#solution(
  point: [Every piece ends with a word, so each word's thread needs one search.],
  say: [
    This is for marking, or for helping one student. Check how a student handles two words that end
    at the same group.
  ],
)[exercise 4][
  #code(solved("4_query.cu"), from: "const uint32_t group = ", to: "return length", mark: (
    "find_word",
  ))
]

#slide(
  point: [
    A *tile* is the part of the input that one block handles. This method is the *decoupled
    look-back* (Merrill and Garland).
  ],
  minutes: 7,
  say: [
    The scan in three steps needs several kernels. Here one kernel is enough. A status is empty, or
    a tile's own count, or a prefix, which is the total up to and including that tile. A tile waits
    only at an empty status. Marked questions 6 and 7 ask for the reasons behind the design, so show
    only how it works.
  ],
  misunderstanding: [
    Students read a status with an ordinary load in a loop. The compiler may then load it only once,
    and the loop never ends.
  ],
)[A scan in one kernel: the look-back][
  #let (known, own) = (120, (9, 0, 14))
  #drawing(335, {
    let row = strip(100, 34, 195, height: 56)
    captions(lowered(row, -48), range(4, 8).map(tile => [tile #tile]))
    let statuses = ([prefix #known], ..own.map(count => [own #count]))
    cells(row, statuses, name: [status], tone: i => (good, data, data, focus).at(i))
    for i in range(3) {
      let (from, to) = (below(row, 3).first() + 40 - 30 * i, below(row, i).first())
      arrow(
        (from, 90),
        (from, 165 - 22 * i),
        (to, 165 - 22 * i),
        (to, 94),
        tone: focus,
        thickness: 2,
      )
    }
    let earlier = (known, ..own.slice(0, -1))
    let (before, addends) = (earlier.sum(), earlier.rev().map(str).join(" + "))
    let steps = (
      [1\. Tile 7 writes its own count into its status.],
      [2\. It adds earlier statuses, back to a prefix: #addends = #before.],
      [3\. Its status becomes prefix #(before + own.last()), and its output starts at word #before.],
    )
    for (i, step) in steps.enumerate() { aside(100, 218 + 44 * i, step, size: 26pt) }
  })
]

#solution(
  point: [A warp reads 32 statuses at a time, the nearest in lane 0.],
  say: [
    This is for marking, or for helping one student. The ballot finds the nearest status that is a
    prefix.
  ],
)[the look-back of exercise 5][
  #code(solved("5_fast.cu"), from: "Totals found{}", to: "scan_warp(", mark: ("__ballot_sync",))
]

#solution(
  point: [The sum is the word's index. The largest end is where the word starts.],
  say: [This is for marking, or for helping one student. One scan carries both numbers.],
)[the compressor of exercise 5][
  #code(
    solved("5_fast.cu"),
    function: "compress",
    from: "Totals own{}",
    to: "uint32_t start =",
    comments: false,
    mark: ("scan_block", "look_back"),
  )
]

#solution(
  point: [For speed, a thread handles 32 groups. One mask says which of them end a word.],
  say: [
    This is for students who ask how the speed in the chart is reached. Full marks do not need it.
  ],
)[exercise 5, tuned][
  #code(solved("tuned/compress.cuh"), from: "const uint32_t row_start", to: "scan_block", mark: ("__popc",))
]

#let of-bitmap = (bytes: timing => timing.n / 8, counted: [Bytes of bitmap], copy: false)
#slide(
  point: [Exercise 5 is the tuned version here. It has one pass, and 32 groups for each thread.],
  minutes: 3,
  say: [
    Compare the two compressors, and then the two decompressors. The rate counts the bytes of the
    uncompressed bitmap.
  ],
  misunderstanding: [
    A student's answer can earn full marks and be much slower than this tuned version.
  ],
)[The speed when one bit in 64 is set][
  #speed-chart(
    lab,
    ("2_blocks", "1-in-64"),
    ("5_fast", "compress 1-in-64"),
    ("3_decompress", "1-in-64"),
    ("5_fast", "decompress 1-in-64"),
    openmp: false,
    ..of-bitmap,
  )
]

#traps(
  ([A thread for each code word], [One long fill leaves all work to one thread]),
  ([One barrier in a round of the scan], [A sum is overwritten before it is read]),
  ([Searching for an end ≥ the group], [A word's first group gets the word before it]),
  ([Not clearing the statuses], [The second call reads those of the first]),
  minutes: 2,
  say: [For each mistake, ask for the smallest input that shows it.],
)

#recap(
  [If inputs make different amounts of output, give each thread a part of the output.],
  [A scan and a binary search tell a thread which input it needs.],
  [A large scan is a scan in each block, and a scan of the blocks' totals.],
  [With a look-back, one kernel can do both.],
  minutes: 1,
  say: [The same method balances the rows of a sparse matrix, and the edges of a graph.],
)

#closing-questions(
  (
    [Three code words have the ends 5, 6 and 20. How long is the last, and which holds group 5?],
    [The last has 14 groups. Group 5 is in word 1.],
  ),
  (
    [Four blocks have the totals 7, 2, 5 and 1. What must each add to its own scan?],
    [0, 7, 9 and 14, which is the exclusive scan of the totals.],
  ),
  (
    [
      Tiles 0 to 2 show "prefix 10", "prefix 25" and "own 4". Where does the output of tile 3 start?
    ],
    [At 4 + 25 = 29. The look-back stops at the first prefix that it meets.],
  ),
  minutes: 3,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [
    The answer 39 to question 3 counts tile 0 twice. A prefix already includes all earlier tiles.
  ],
)

#your-turn(
  lab,
  exercises: (3, 4, 5),
  minutes: 1,
  say: [
    Exercise 5 is much harder than the others. Say whether it is required or extra credit in your
    course.
  ],
)
