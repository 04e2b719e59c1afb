#import "theme/theme.typ": *
#import "models/wah.typ"
#let lab = "04-bitmap"
#show: deck.with(
  lab: lab,
  subtitle: [Ballots and scans, for threads that do not know where to write],
)

#let solved(file) = "solutions/" + lab + "/" + file
#let tone-of(group) = if group == 0 { idle } else if group == wah.all-ones { focus } else { data }

#slide(point: [A query is an AND. Most such bitmaps are nearly all zeros, in long runs.])[
  A database keeps a bitmap for each value
][
  #let norway = range(24).map(row => int(row in (2, 9, 10, 11, 17)))
  #let recent = range(24).map(row => int(10 <= row and row < 20))
  #drawing(290, {
    let row = strip(184, 50, 29, height: 46)
    let bitmap(y, name, bits, tone) = {
      cells(lowered(row, y), bits, name: text(size: 26pt, name), tone: lit(bits, tone))
    }
    span(row, 0, 24, [one bit for each row of the table], side: top)
    bitmap(0, [from Norway], norway, data)
    bitmap(70, [from 2024], recent, data)
    wire((184, 190), (880, 190), thickness: 2)
    bitmap(164, [*both*], norway.zip(recent).map(array.product), good)
  })
]

#slide(point: [The two drift apart, and meet again after 31 words, which are 32 groups.])[
  Word-aligned hybrid (WAH) codes groups of 31 bits
][
  #drawing(320, {
    let words = strip(90, 44, 790 / 160, height: 52)
    let groups = lowered(words, 130)
    row-name(words, [words])
    row-name(groups, [groups])
    for i in range(5) {
      wide-cell(words, 32 * i, 32, body: [word #i])
      wide-cell(groups, 31 * i, 31, body: [group #i], tone: if i == 3 { focus } else { plain })
      note(left-of(words, 32 * i), 24, 32 * i, tone: idle)
      note(left-of(groups, 31 * i), 248, 31 * i, tone: idle)
    }
    wide-cell(groups, 155, 5, tone: plain)
    let lower = (..words, y: 96, height: 14)
    wide-cell(lower, 93, 3, tone: other, solid: true)
    wide-cell(lower, 96, 28, tone: focus, solid: true)
    for bit in (93, 124) {
      wire((left-of(words, bit), 110), (left-of(words, bit), 174), dash: "dashed")
    }
    note(
      480,
      298,
      [Group 3 is #inked(other)[3 bits of word 2] and #inked(focus)[28 bits of word 3].],
      size: 26pt,
    )
  })
]

#slide(point: [A *uniform* group, all zeros or all ones, goes into a fill (Wu, Otoo, Shoshani).])[
  Three kinds of code word
][
  #drawing(335, {
    let word(k, name, value, flags, tone, meaning) = {
      let row = strip(112, 10 + 112 * k, 24, height: 42)
      bit-fields(row, value, (flags, other), (32 - flags, tone), name: [*#name*])
      span(row, flags, 32 - flags, meaning)
    }
    word(0, [literal], 0x04C01025, 1, data, [one mixed group, as it is])
    word(1, [zero fill], wah.make-word(0, 1000), 2, plain, [a count: 1,000 groups of zeros])
    word(2, [one fill], wah.make-word(wah.all-ones, 5), 2, focus, [a count: 5 groups of ones])
  })
]

#let groups = wah.groups-of((0, 2, ..range(93, 155), 157), 160)
#let words = wah.compress(groups)
#example(point: [A group ends a word unless it is uniform and the next group equals it.])[
  160 bits
][
  Bits 0, 2, 93 to 154, and 157 are set.
  #drawing(270, {
    let row = strip(136, 10, 124, height: 48)
    cells(row, groups.map(hex), name: [group], tone: groups.map(tone-of))
    captions(lowered(row, 60), wah.end-flags(groups), name: [ends a word?], tone: plain)
    for it in words {
      let last = it.start + it.length - 1
      let kind = if not wah.is-uniform(it.group) [literal] else if it.group == 0 [zeros] else [ones]
      span(lowered(row, 56), it.start, it.length, [#kind #if it.length > 1 [× #it.length]])
      arrow(below(lowered(row, 112), last), above(lowered(row, 200), last))
      wide-cell(lowered(row, 200), last, 1, body: hex(it.word), tone: good)
    }
    row-name(lowered(row, 200), [code word])
  })
]

#slide(point: [Real bitmaps do far better than random ones, because their bits cluster.])[
  How small does a random bitmap get?
][
  #let share(exponent) = {
    let d = calc.pow(2.0, exponent)
    100 * 32 / 31 * (1 - calc.pow(1 - d, 62) - calc.pow(d, 62))
  }
  #plot(
    axis([the chance d that a bit is set], range(-13, 0, step: 2), format: k => [1/#two-to(-k)]),
    axis([size, in % of the bitmap], range(0, 126, step: 25)),
    trace(sampled(share, -13, -1)),
    extra: at => aside(
      ..at(-12.8, 87),
      [M groups take M (1 − (1 − d)#super[62] − d#super[62]) words],
      tone: data,
    ),
  )
]

#question(point: [Write the code words in hexadecimal. A zero fill starts with 8.])[one bit in 310][
  #set text(size: 30pt)
  A bitmap has 310 bits, and only bit 100 is set.
  #pad(left: 60pt)[
    + What are its code words?
    + Where would that bit cost fewer words?
  ]
]

#answer(point: [In the first or the last group it would cost two words, as one fill is enough.])[
  a fill, a literal and a fill
][
  #let groups = wah.groups-of((100,), 310)
  Bit 100 is bit #calc.rem(100, 31) of group #calc.quo(100, 31).
  #drawing(220, {
    let row = strip(80, 10, 80, height: 48)
    cells(row, groups.map(hex.with(digits: 1)), name: [groups], tone: groups.map(tone-of))
    let code-row = strip(80, 160, 200, height: 48)
    cells(code-row, wah.compress(groups).map(it => hex(it.word)), tone: good, name: [words])
    for (i, it) in wah.compress(groups).enumerate() {
      span(row, it.start, it.length, none)
      arrow((left-of(row, it.start + it.length / 2), 69), above(code-row, i))
    }
  })
]

#slide(point: [An *exclusive scan* gives each element the sum of all before it.])[
  Where does my word go? Scan the flags
][
  #let flags = (1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1)
  #drawing(300, compaction(
    strip(160, 4, 60, height: 44),
    "abcdefghijkl".clusters(),
    flags,
    ([group], [ends a word?], [exclusive scan], [code words]),
  ))
]

#slide(point: [Within a warp, a scan of flags takes a ballot and a count of bits.])[
  A ballot gathers the flags of 32 lanes
][
  #let flags = random-numbers(32, 4).map(value => int(value < 0.4))
  #let me = range(17, 32).find(lane => flags.at(lane) == 1)
  #let lower = range(32).map(lane => int(lane < me))
  #let both = flags.zip(lower).map(array.product)
  #drawing(335, {
    let row = strip(56, 72, 24, height: 36)
    let bits(y, name, bits, tone) = {
      aside(56, row.y + y - 20, name, size: 23pt)
      cells(lowered(row, y), bits, tone: lit(bits, tone))
    }
    bits(0, `__ballot_sync(mask, flag)`, flags, focus)
    bits(84, `(1u << lane) - 1`, lower, data)
    bits(168, [both], both, good)
    aside(56, 12, [(bit 0 is on the left)], tone: idle)
    note(above(row, me).first(), 12, [*lane #me*], size: 26pt)
    arrow((above(row, me).first(), 28), above(row, me), thickness: 2.5)
    span(
      lowered(row, 168),
      0,
      me,
      [`__popc` gives #both.sum(): that is lane #me’s place],
      tone: good,
    )
  })
]

#slide(point: [In the *block-local* form, fills start afresh every 1,024 groups.])[
  Between blocks: write apart, then close the gaps
][
  #let slots = ("abc", "d", "efgh").map(str.clusters)
  #let offsets = exclusive-scan(slots.map(array.len))
  #drawing(320, {
    let (row, out) = (strip(90, 40, 40, height: 42), strip(90, 260, 40, height: 42))
    row-name(row, [slots])
    row-name(out, [words])
    for (block, (letters, offset)) in slots.zip(offsets).enumerate() {
      let (slot, tone) = ((..row, x: 90 + 270 * block), series.at(block))
      note(slot.x + 120, 16, [block #block: count #letters.len()], tone: tone)
      cells(slot, 6, tone: idle)
      cells(slot, letters, tone: tone)
      let middle = (letters.len() - 1) / 2
      let (from, to) = (below(slot, middle), above(out, offset + middle))
      wire(from, (from.first(), 130), tone: tone, thickness: 2)
      tile(from.first() - 55, 130, 110, 40, body: [offset #offset], tone: tone)
      arrow((from.first(), 170), to, tone: tone, thickness: 2)
      cells((..out, x: left-of(out, offset)), letters, tone: tone)
    }
    note(880, 262, [the offsets: `thrust::exclusive_scan`], anchor: right)
    note(880, 298, [the move: a second kernel], anchor: right)
  })
]

#solution(point: [Add the counts of the earlier warps, and the ballot's scan covers a block.])[
  a thread's place in exercise 2
][
  #code(solved("2_blocks.cu"), function: "rank_in_block", mark: (
    "__ballot_sync",
    "earlier_lanes);",
  ))
]

#slide(point: [Share out the *output*, whose size you know, and not the input.])[
  Decompression: one word may be a billion groups
][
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
#example(point: [A group lies in the first word whose end is above it: a binary search.])[
  which word holds group 9?
][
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

#example(point: [Each adds the one 1 place before it, then 2, then 4 (Hillis and Steele).])[
  a scan in a block
][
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

#trap(point: [Scan the totals too. The mistake is right for two blocks, so test with three.])[
  adding only the previous block's total
][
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

#solution[the scan of exercise 3][
  #code(solved("3_decompress.cu"), from: "for (unsigned distance = 1", to: "}", mark: (
    "__syncthreads",
  ))
  #code(solved("3_decompress.cu"), function: "inclusive_scan")
]

#slide(point: [Cut wherever a word of either ends. Each piece counts length × `__popc(a & b)`.])[
  AND, without decompressing
][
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
)[exercise 4][
  #code(solved("4_query.cu"), from: "const uint32_t group = ", to: "return length", mark: (
    "find_word",
  ))
]

#slide(point: [A *decoupled look-back* (Merrill and Garland): a scan inside the kernel.])[
  One pass: each tile looks back
][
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
      [1\. Tile 7 publishes its own count at once.],
      [2\. It adds backwards until it meets a prefix: #addends = #before.],
      [3\. It publishes the prefix #(before + own.last()), and writes from word #before.],
    )
    for (i, step) in steps.enumerate() { aside(100, 218 + 44 * i, step, size: 26pt) }
  })
]

#solution(point: [A warp reads 32 statuses at a time, the nearest in lane 0.])[
  the look-back of exercise 5
][
  #code(solved("5_fast.cu"), from: "Totals found{}", to: "scan_warp(", mark: ("__ballot_sync",))
]

#solution(point: [The sum is the word's index. The greatest end is where the word starts.])[
  the compressor of exercise 5
][
  #code(
    solved("5_fast.cu"),
    function: "compress",
    from: "Totals own{}",
    to: "uint32_t start =",
    comments: false,
    mark: ("scan_block", "look_back"),
  )
]

#solution(point: [For speed, a thread owns 32 groups, and one mask says which of them end a word.])[
  exercise 5, tuned
][
  #code(solved("tuned/compress.cuh"), from: "const Row row = ", to: "scan_block", mark: ("__popc",))
]

#let of-bitmap = (bytes: timing => timing.n / 8, counted: [Bytes of bitmap], copy: false)
#slide(point: [Exercise 5 is the tuned version here: one pass, and 32 groups for each thread.])[
  What one pass and tuning gain, at one bit in 64
][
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
  ([An empty bitmap], [A launch of 0 blocks is an error]),
  ([No multiple of 992 words], [The last block reads past the end]),
  ([Scratch assumed to be zero], [It works once]),
  ([A scan step with one barrier], [A sum is overwritten before it is read]),
  ([Returning before a ballot], [The lanes that stay get arbitrary values]),
  ([An output as large as the input], [Noise takes 32/31 of it]),
)

#your-turn(lab)
