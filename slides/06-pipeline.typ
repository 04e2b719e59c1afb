#import "theme/theme.typ": *
#import "models/cnat.typ"
#import "models/gradient.typ": *
#let lab = "06-pipeline"
#show: deck.with(lab: lab, subtitle: [Send less, and lose nothing in the end])

#let solved(file) = "solutions/" + lab + "/" + file
#let rms(values) = calc.norm(..values) / calc.sqrt(values.len())
#let mask-of(values, threshold) = values.map(value => int(calc.abs(value) >= threshold))

// Magnitudes as columns that stand on `row`, and a threshold across them.
#let skyline(row, values, threshold, scale) = {
  for (i, (value, tone)) in values.zip(lit(mask-of(values, threshold), focus)).enumerate() {
    let height = calc.abs(value) * scale
    tile(left-of(row, i + 0.15), row.y - height, 0.7 * row.width, height, tone: tone)
  }
  let y = row.y - threshold * scale
  wire((row.x, y), (left-of(row, values.len()), y), tone: other, thickness: 3, dash: "dashed")
}

#slide(point: [Send the few large values, and say where they belong.])[
  Most of a gradient hardly matters
][
  #let squares = gradient-sample.map(value => value * value).sorted().rev()
  #let steps = squares.chunks(ceil-div(squares.len(), 200)).map(array.sum)
  #let shares = inclusive-scan((0,) + steps).map(sum => 100 * sum / steps.sum())
  #let points = shares.enumerate().map(((i, share)) => (100 * i / steps.len(), share))
  #let (x, y) = points.find(((x, _)) => x >= 10)
  #let chart = plot(
    axis([% of the values, largest first, of a real gradient], range(0, 101, step: 20)),
    axis([% of the sum of squares], range(0, 101, step: 25)),
    trace(points),
    height: 330,
    extra: at => {
      spot(..at(x, y), tone: focus, radius: 8)
      aside(..at(x + 2, y - 3), [#grouped(x)% of the values hold #grouped(y)%], tone: focus)
    },
  )
  #sourced(chart, gradient-credit)
]

#slide(point: [You have built nearly all of it. Call those functions, and do not copy them.])[
  Five labs make one compressor
][
  #drawing(335, {
    let stage(x, y, body, tone) = tile(x, y, 170, 96, body: body, tone: tone, size: 24pt)
    let from(number) = text(size: 22pt, fill: idle.ink)[lab #number]
    stage(0, 8, [each layer's\ RMS\ #from(2)], data)
    stage(0, 225, [select by a\ threshold\ #from(1)], data)
    stage(370, 60, [WAH\ #from(4)], good)
    stage(260, 225, [round to a\ power of two\ #from(3)], focus)
    stage(480, 225, [ANS\ #from(5)], focus)
    tile(730, 60, 150, 261, body: [*one\ packet*], tone: other, size: 28pt)
    arrow((85, 104), (85, 222), thickness: 2.5)
    arrow((170, 245), (215, 245), (215, 108), (367, 108), thickness: 2.5, tone: good)
    note(285, 88, [the mask], tone: good, size: 24pt)
    arrow((170, 273), (257, 273), thickness: 2.5, tone: focus)
    note(214, 296, [values], tone: focus, size: 24pt)
    arrow((430, 273), (477, 273), thickness: 2.5, tone: focus)
    arrow((650, 273), (727, 273), thickness: 2.5, tone: focus)
    arrow((540, 108), (727, 108), thickness: 2.5, tone: good)
  })
]

#let x = (1, -6, 0, 1, 5, -1, 0, 2, 0, -7)
#let mask = mask-of(x, rms(x))
#let kept = repeated(x, mask)
#example(point: [The sum of squares is a dot product of the layer with itself.])[
  keep what reaches the root mean square
][
  #drawing(335, {
    let row = strip(70, 220, 60, height: 44)
    skyline((..row, y: 210), x, rms(x), 28)
    let working = [RMS = √(#x.map(value => value * value).sum() / #x.len())\ = #fixed(rms(x), 2)]
    aside(684, 210 - 28 * rms(x), working, tone: other)
    cells(row, x, name: `x`, tone: lit(mask, focus))
    cells(lowered(row, 60), mask, name: [mask], tone: lit(mask, good))
  })
]

#slide(point: [Nearly every warp lies within one layer, so constant memory broadcasts.])[
  Each layer gets a threshold of its own
][
  #let (loud, quiet) = (x.slice(0, 8), (0.3, 1.5, 0.2, 0.4, 0.1, 1.2, 0.3, 0.2))
  #drawing(335, {
    let layers(y, title, tone, thresholds) = {
      aside(0, y - 50, title, tone: tone)
      for (k, (values, threshold)) in (loud, quiet).zip(thresholds).enumerate() {
        skyline(strip(220 + 340 * k, y, 40), values, threshold, 21)
      }
    }
    layers(135, [*One for all:*\ a quiet layer is\ never heard], bad, (rms(loud + quiet),) * 2)
    layers(295, [*One for each*], good, (rms(loud), rms(quiet)))
    for k in range(2) { note(380 + 340 * k, 320, [layer #k], tone: idle) }
  })
]

#example(point: [A kept value's place is the number of set bits before its own.])[
  move the survivors together
][
  #drawing(300, compaction(strip(170, 4, 68, height: 44), x, mask, (
    `x`,
    [mask],
    [bits before],
    [kept values],
  )))
]

#slide(point: [A warp takes a *tile* of 32 rows. Each row's ballot is one word of the mask.])[
  Count the earlier bits on three levels
][
  #let words = random-numbers(4 * 16, 6).map(value => int(value < 0.3)).chunks(16)
  #let (start, own-row) = (120, 3)
  #let own-lane = range(9, 16).find(lane => words.at(own-row).at(lane) == 1)
  #let (in-rows, in-lanes) = (
    words.slice(0, own-row).join().sum(),
    words.at(own-row).slice(0, own-lane).sum(),
  )
  #drawing(335, {
    let row = strip(70, 76, 30, height: 40)
    tile(70, 4, 480, 56, body: [all earlier tiles], tone: other, size: 24pt)
    for (k, word) in words.enumerate() {
      cells(lowered(row, 46 * k), word, name: [row #k], tone: lane => {
        if word.at(lane) == 0 { idle } else if k < own-row { data } else if lane < own-lane {
          good
        } else if lane == own-lane { focus } else { idle }
      })
    }
    aside(575, 32, [*#start*, from a scan], tone: other)
    aside(575, 142, [*#in-rows*, added up row by row], tone: data)
    aside(575, 234, [*#in-lanes*, from `__popc`], tone: good)
    let (x, y) = below(lowered(row, 46 * own-row), own-lane)
    arrow((x, y + 42), (x, y + 3), tone: focus, thickness: 2.5)
    note(
      x,
      y + 62,
      [goes to place #start + #in-rows + #in-lanes = *#(start + in-rows + in-lanes)*],
      size: 26pt,
    )
  })
]

#let codes = kept.zip((200, 90, 17)).map(pair => cnat.encode(..pair).code)
#example(point: [The decoder counts the same bits, and they say where a value comes from.])[
  there and back
][
  #drawing(335, {
    let (few, row) = (strip(340, 0, 76, height: 40), strip(120, 230, 72, height: 44))
    let decoded = codes.map(cnat.decode)
    cells(few, kept, name: [kept values], tone: focus)
    cells(lowered(few, 54), codes, name: [their codes, rounded at random], tone: other)
    cells(lowered(few, 108), decoded, name: [decoded])
    let places = exclusive-scan(mask)
    let out = mask.zip(places).map(((flag, place)) => if flag == 1 { decoded.at(place) } else { 0 })
    cells(row, out, name: `out`, tone: lit(mask, data))
    cells(lowered(row, 54), mask, name: [mask], tone: lit(mask, good))
    for (i, place) in places.enumerate() {
      if mask.at(i) == 1 { arrow(below(lowered(few, 108), place), above(row, i), tone: data) }
    }
  })
]

#trap(point: [The mask says where values belong only if they stay in order. Use a scan.])[
  taking places with an atomic counter
][
  #drawing(300, {
    let (row, out) = (strip(120, 4, 72, height: 44), strip(120, 250, 72, height: 44))
    let few = strip(372, 127, 72, height: 44)
    let arrival = (2, 0, 1)
    let positions = repeated(range(x.len()), mask)
    cells(row, x, name: `x`, tone: lit(mask, focus))
    cells(few, arrival.map(k => kept.at(k)), tone: focus)
    note(230, 149, [in order of arrival], size: 24pt)
    let received = (0,) * x.len()
    for (place, k) in arrival.enumerate() {
      arrow(below(row, positions.at(k)), above(few, place), tone: focus)
      arrow(below(few, place), above(out, positions.at(place)), tone: bad)
      received.at(positions.at(place)) = kept.at(k)
    }
    cells(out, received, name: [received], tone: lit(mask, bad))
  })
]

#solution[the gather of exercise 1][
  #code(
    solved("1_select.cu"),
    function: "gather_values",
    from: "own_word =",
    to: "row_start +=",
    mark: ("const uint32_t place",),
  )
]

#slide(point: [Each part's place depends on a size that only the device knows.])[A packet][
  #drawing(330, {
    let row = strip(0, 50, 88, height: 70)
    wide-cell(row, 0, 1.6, body: `Header`, tone: other, size: 26pt)
    wide-cell(row, 1.6, 3.4, body: [the mask, as WAH words], tone: good, size: 24pt)
    wide-cell(row, 5, 0.9, body: [zeros], tone: idle)
    wide-cell(row, 5.9, 4.1, body: [the codes, as an ANS archive], tone: focus, size: 24pt)
    arrow((left-of(row, 5.9), 4), (left-of(row, 5.9), 46), thickness: 2.5)
    aside(left-of(row, 5.9) + 12, 16, [a multiple of 16 bytes])
    let header = strip(0, 230, 176, height: 60)
    wire((0, 120), (0, 230), dash: "dashed", tone: other)
    wire((left-of(row, 1.6), 120), (880, 230), dash: "dashed", tone: other)
    let fields = ("magic", "n", "kept", "mask_words", "archive_bytes")
    cells(header, fields, tone: (plain, plain, other, other, other))
    span(header, 2, 3, [found on the device], tone: other)
  })
]

#let (steady, threshold, steps) = (0.75, 2, 12)
// What one value sends at each step, when its gradient stays the same.
#let feedback(gradient, count) = {
  let residual = 0
  for random in random-numbers(count, 1) {
    let sum = residual + gradient
    let sent = if sum >= threshold { cnat.round-at-random(sum, random) } else { 0 }
    residual = sum - sent
    ((sum: sum, sent: sent, residual: residual),)
  }
}

#question(point: [And lab 3’s random rounding: does it help here?])[a small but steady push][
  #set text(size: 30pt)
  One weight's gradient is #steady at every step.\
  Its layer's threshold stays at #threshold.
  #pad(left: 60pt)[
    + After 1,000 steps, what should the receiver have in all?
    + What does it have?
  ]
]

#answer(point: [Rounding is unbiased, but it comes after the threshold, which is not.])[
  nothing, ever
][
  #drawing(300, {
    let row = strip(120, 200, 54, height: 44)
    skyline((..row, y: 190), (steady,) * steps, threshold, 80)
    aside(120, 12, [the threshold], tone: other)
    cells(row, (0,) * steps, name: [sent], tone: bad)
    span(row, 0, steps, [1,000 steps send 0, where #grouped(1000 * steady) was due], tone: bad)
  })
]

#slide(point: [What a packet leaves out is tried again in the next (Seide and others, 2014).])[
  Error feedback
][
  #drawing(320, {
    flow(
      20,
      80,
      gap: 50,
      ([gradient], data),
      ([add], plain),
      ([encode], focus),
      ([*the packet*], other),
    )
    tile(232.5, 220, 182.5, 80, body: [*the residual*], tone: good, size: 24pt)
    tile(465, 220, 182.5, 80, body: [subtract], tone: plain, size: 24pt)
    tile(697.5, 220, 182.5, 80, body: [decode], tone: focus, size: 24pt)
    arrow((789, 104), (789, 216), thickness: 2.2)
    arrow((693, 260), (652, 260), thickness: 2.2)
    arrow((461, 260), (419, 260), thickness: 2.2)
    arrow((438, 60), (438, 160), (556, 160), (556, 216), thickness: 2.2)
    arrow((324, 216), (324, 104), thickness: 2.2, tone: good)
    note(312, 160, [in the next step], anchor: right, tone: good, size: 24pt)
  })
]

#example(point: [All that was sent, plus the residual, is always the sum of the gradients.])[
  a gradient of #steady and a threshold of #threshold
][
  #rows(
    size: 26pt,
    align: right,
    ([Step], [Residual + #steady], [Sent], [New residual]),
    ..feedback(steady, 6)
      .enumerate()
      .map(((i, it)) => {
        let sent = if it.sent == 0 { inked(idle)[nothing] } else { inked(focus)[*#it.sent*] }
        (i + 1, fixed(it.sum, 2), sent, fixed(it.residual, 2))
      }),
  )
]

#slide(point: [With feedback, the receiver is never behind by more than the residual.])[
  Small values arrive late, but they arrive
][
  #let count = 40
  #let totals = inclusive-scan((0,) + feedback(steady, count).map(it => it.sent))
  #let stairs = (
    totals.enumerate().map(((i, total)) => ((i, total), (calc.min(i + 1, count), total)))
  )
  #plot(
    axis([step], range(0, count + 1, step: 10)),
    axis([received so far], ticks-to(calc.max(count * steady, ..totals))),
    trace(((0, 0), (count, count * steady)), name: [uncompressed], tone: idle, dash: "dashed"),
    trace(stairs.join(), name: [with feedback], tone: good),
  )
]

#slide(point: [With feedback, a fraction of the values trains about as well as all of them.])[
  The final loss of a small training run
][
  #let table = read("/labs/" + lab + "/README.md").split("| Final loss |").at(1).split("\n")
  #let bars = (
    table
      .slice(2, 5)
      .zip((idle, good, bad))
      .map(((line, tone)) => {
        let (name, sent, loss) = line.split("|").slice(1, 4).map(str.trim)
        bar([#name: #sent sent], (float(loss), tone))
      })
  )
  #sourced(bar-chart(..bars, format: loss => fixed(loss, 3)))[Least squares, by `make plots`.]
]

#solution(point: [Subtract what the receiver will see, rounding included: decode your own packet.])[
  exercise 4
][
  #code(solved("4_feedback.cu"), from: "vector_add(", to: "vector_subtract(", mark: (
    "pipeline_decode",
  ))
]

#slide(point: [A *CUDA graph* records the launches once, and replays them with one call.])[
  The device idles while the host fetches a size
][
  #drawing(335, {
    let row = strip(80, 32, 50, height: 44)
    aside(0, 12, [*Exercise 2*])
    timeline(
      row,
      [host],
      (0, 2, [launches], other),
      (2, 5, [waits for the sizes], idle),
      (7.5, 2, [launches], other),
      (9.5, 6, [waits again], idle),
    )
    timeline(
      lowered(row, 52),
      [device],
      (0.5, 4, [select], focus),
      (4.5, 2, [WAH], focus),
      (6.5, 3, [idle], bad),
      (9.5, 2.5, [round], focus),
      (12, 3, [ANS], focus),
    )
    aside(0, 172, [*Exercise 5*])
    timeline(lowered(row, 160), [host], (0, 2, [a launch], other))
    timeline(
      lowered(row, 212),
      [device],
      (0.5, 4, [select and round], focus),
      (4.5, 2, [WAH], focus),
      (6.5, 3, [ANS], focus),
    )
    time-axis(80, 880, 318)
  })
]

#trap(point: [What changes must live in device memory. Size the grids for the worst case.])[
  a graph freezes its arguments
][
  #drawing(335, {
    let launches(y, title, tone, seeds) = {
      let row = strip(200, y + 30, 220, height: 44)
      aside(0, y + 8, title, tone: tone)
      cells(row, (1, 2, 3).map(seed => [seed #seed]), name: [you want], tone: plain)
      cells(
        lowered(row, 50),
        seeds.map(seed => [seed #seed]),
        name: [the kernel gets],
        tone: i => if seeds.at(i) == i + 1 { good } else { bad },
      )
    }
    launches(6, [*By value:* three launches repeat what was captured], bad, (1, 1, 1))
    launches(190, [*By pointer:* the address is frozen, and what it holds is not], good, (1, 2, 3))
  })
]

#solution[exercise 5 captures a stream][
  #code(solved("5_fast.cu"), function: "build_encoder", mark: ("Capture(",))
]

#slide(point: [*Fusing* two kernels saves writing their go-between, and reading it again.])[
  Keep the survivors out of global memory
][
  #drawing(320, {
    aside(0, 14, [*Apart*])
    flow(
      40,
      90,
      gap: 30,
      (`x`, data),
      ([select], focus),
      ([kept floats,\ 4 bytes each], bad),
      ([round], focus),
      ([codes,\ 1 byte each], data),
    )
    aside(0, 194, [*Fused*])
    tile(0, 220, 152, 90, body: `x`, size: 24pt)
    arrow((156, 265), (178, 265), thickness: 2.2)
    tile(182, 220, 516, 90, body: [select and round, in one kernel], tone: focus, size: 24pt)
    arrow((702, 265), (724, 265), thickness: 2.2)
    tile(728, 220, 152, 90, body: [codes,\ 1 byte each], size: 24pt)
  })
]

#solution(point: [Each kept value is rounded as it moves, so no float is stored.])[
  exercise 5 rounds as it gathers
][
  #code(solved("5_fast.cu"), from: "uint32_t row_start = ", to: "row_start += ", comments: false, mark: (
    "round_value",
  ))
]

#slide(point: [Compressing pays if it takes less time than sending the bytes that it saves.])[
  Is the tuned encoder quicker than sending floats?
][
  #speed-chart(
    lab,
    ("5_fast", "real+download"),
    ("5_fast", "normal+download"),
    openmp: false,
    bytes: timing => 4 * timing.n,
    counted: [Bytes of gradient],
    copy: false,
  )
]

#traps(
  ([Keeping zeros], [A frozen layer's threshold is 0: all of it is sent]),
  ([One layer for a whole row], [Layers end anywhere, even within a row]),
  ([An empty layer], [Its mean square is 0 / 0]),
  ([A residual of 0 for kept values], [Their rounding errors are never made good]),
  ([Waiting during a capture], [CUDA refuses, and the capture is void]),
  ([Clearing outside the graph], [The second launch adds to the first]),
)

#your-turn(lab)
