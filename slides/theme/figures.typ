// Drawings that several decks use. Each works out what it shows from its arguments.
#import "style.typ": *
#import "numbers.typ": *
#import "draw.typ": *

#let sectors-of(element) = range(32).map(lane => calc.quo(element(lane), 8)).dedup()

// A warp above `floats` floats of global memory, 130 high. Lane i reads float element(i).
#let lanes-over-memory(y, element, floats: 64) = {
  let lanes = strip(96, y, 24.5, height: 24)
  let memory = strip(96, y + 82, 784 / floats, height: 28)
  let wanted = range(32).map(element)
  let sectors = sectors-of(element)
  cells(lanes, 32, tone: focus, name: [lanes])
  let used = (..data, fill: rgb("#6ea8e0"))
  cells(memory, floats, name: [memory], tone: i => {
    if i in wanted { used } else if calc.quo(i, 8) in sectors { bad } else { idle }
  })
  note(84, y + 120, [sectors], anchor: right)
  for (lane, i) in wanted.enumerate() {
    wire(below(lanes, lane), above(memory, i), tone: data, thickness: 1.2)
  }
  for sector in sectors {
    let (x0, x1) = (left-of(memory, 8 * sector) + 3, left-of(memory, 8 * sector + 8) - 3)
    wire((x0, y + 120), (x1, y + 120), thickness: 5)
  }
}

// A grid of `blocks` blocks of `threads` threads over n elements, 190 high. `row` is the strip of
// the blocks, and the indices are 130 below it.
#let grid-of-threads(row, blocks, threads, n) = {
  let all = range(blocks * threads)
  let indices = lowered(row, 130)
  row-name(row, `blockIdx.x`)
  for block in range(blocks) {
    wide-cell(row, block * threads, threads, body: block, tone: other)
  }
  cells(lowered(row, 44), all.map(i => calc.rem(i, threads)), tone: focus, name: `threadIdx.x`)
  for i in all { arrow(below(lowered(row, 48), i), above(lowered(indices, -4), i), tone: idle) }
  cells(indices, all, name: `i`, tone: i => if i < n { data } else { bad })
}

// A row of a timeline. A job is its start, its length, its text and its tone.
#let timeline(row, name, ..jobs) = {
  row-name(row, name)
  for (start, length, body, tone) in jobs.pos() {
    wide-cell(row, start, length, body: body, tone: tone)
  }
}

#let time-axis(x0, x1, y) = {
  arrow((x0, y), (x1 - 52, y), tone: idle)
  note(x1, y, [time], anchor: right, tone: idle)
}

// Boxes joined by arrows, across the drawing's width. A stage is its text and its tone.
#let flow(y, height, ..stages, gap: 44) = {
  let count = stages.pos().len()
  let width = (full-width - gap * (count - 1)) / count
  for (i, (body, tone)) in stages.pos().enumerate() {
    let x = i * (width + gap)
    if i > 0 { arrow((x - gap + 4, y + height / 2), (x - 4, y + height / 2), thickness: 2.2) }
    tile(x, y, width, height, body: body, tone: tone, size: 24pt)
  }
}

// A number's bits, highest first. A field is its width in bits and its tone.
#let bit-fields(row, value, ..fields, name: none) = {
  let tones = repeated(fields.pos().map(array.last), fields.pos().map(array.first))
  cells(row, bits-of(value, tones.len()), tone: tones, name: name)
}

// Stream compaction: the flagged `items` go to the places that a scan of the flags gives them,
// after `before` earlier items. `names` are those of the four rows. 290 high.
#let compaction(row, items, flags, names, before: 0) = {
  let places = exclusive-scan(flags)
  let chosen = lit(flags, focus)
  let (ranks, output) = (lowered(row, 110), lowered(row, 240))
  let kept = repeated(items, flags)
  cells(row, items, tone: chosen, name: names.at(0))
  cells(lowered(row, 55), flags, tone: chosen, name: names.at(1))
  cells(ranks, places, tone: chosen, name: names.at(2))
  cells(output, (none,) * before + kept, name: names.at(3), tone: i => {
    if i < before { idle } else { good }
  })
  for (i, place) in places.enumerate() {
    if flags.at(i) == 1 { arrow(below(ranks, i), above(output, before + place), tone: focus) }
  }
}
