#import "theme/theme.typ": *
#let lab = "01-constant-filter"
#show: deck.with(
  lab: lab,
  subtitle: [A first kernel, the speed of memory, and the price of the trip],
)

#let solved(file) = "solutions/" + lab + "/" + file

#slide(point: [`y[i] -= k[i % kPeriod]`, for millions of readings. The period is 4,098.])[
  Take a repeating pattern out of a signal
][
  #let period = 20
  #let table = random-numbers(period, 3).map(value => 2 * value)
  #let truth(i) = 2 + 1.4 * calc.sin(i / 17)
  #let readings = range(101).map(i => (i, truth(i) + table.at(calc.rem(i, period))))
  #plot(
    axis([i, with a period of #period], range(0, 101, step: period)),
    axis([`y[i]`], (0, 2, 4, 6)),
    trace(readings, name: [as measured], tone: focus),
    trace(range(101).map(i => (i, truth(i))), name: [less the pattern]),
  )
]

#example(point: [No result depends on another. So each can have a thread of its own.])[
  a period of three
][
  #let (y, k) = ((10, 20, 30, 40, 50, 60, 70, 80), (1, 2, 3))
  #let phase(i) = calc.rem(i, k.len())
  #drawing(310, {
    let row = strip(170, 0, 80, height: 48)
    captions(row, range(y.len()), name: `i`)
    cells(lowered(row, 50), y, name: [`y[i]` before])
    let subtracted = range(y.len()).map(i => -k.at(phase(i)))
    cells(lowered(row, 130), subtracted, name: `-k[i % 3]`, tone: i => series.at(phase(i) + 1))
    for i in range(y.len()) { arrow(below(lowered(row, 134), i), above(lowered(row, 246), i)) }
    cells(lowered(row, 250), y.zip(subtracted).map(array.sum), name: [`y[i]` after])
  })
]

#let (n, threads) = (13, 8)
#trap(point: [Allocations are rounded up, so a GPU often hides this. warpsim names the line.])[
  the last block has spare threads
][
  #let blocks = ceil-div(n, threads)
  n = #n needs #raw("ceil_div" + repr((n, threads))) = #blocks blocks of #threads.
  #drawing(270, {
    let row = strip(144, 0, 46)
    grid-of-threads(row, blocks, threads, n)
    let memory = lowered(row, 190)
    row-name(memory, [memory])
    wide-cell(memory, 0, n, body: `y`)
    wide-cell(memory, n, blocks * threads - n, body: [not yours], tone: bad)
    span(memory, 0, n, [only these pass `if (i < n)`])
  })
]

#trap(point: [Widen a factor first: `size_t{blockIdx.x} * blockDim.x`.])[an index of 32 bits][
  `blockIdx.x * blockDim.x` is a 32-bit product, even if you store it in a `size_t`.
  #let firsts = (0, 1, two-to(24) - 1, two-to(24), two-to(24) + 1).map(block => {
    let (right, wrapped) = (block * 256, calc.rem(block * 256, two-to(32)))
    let tone = if right == wrapped { plain } else { bad }
    (grouped(block), grouped(right), inked(tone, grouped(wrapped)))
  })
  #rows(align: right, ([Block of 256], [Should start at], [Starts at]), ..firsts)
]

#solution(point: [A launch names the blocks, the threads in each, shared bytes and the stream.])[
  exercise 1
][
  #code(solved("1_global.cu"), function: "subtract_table", size: 18pt)
  #code(solved("1_global.cu"), from: "const size_t blocks", to: "<<<", size: 18pt)
]

#slide(point: [A copy moves the same bytes and does nothing else. It is the time to aim at.])[
  Memory sets the speed
][
  #drawing(300, {
    aside(0, 14, [*The filter*, for each value], size: 26pt)
    flow(40, 80, ([read 4 bytes], data), ([one subtraction], focus), ([write 4 bytes], data))
    aside(0, 184, [*A plain copy*], size: 26pt)
    flow(210, 80, ([read 4 bytes], data), ([nothing], idle), ([write 4 bytes], data))
  })
]

#slide(point: [Our table is 16 KB and never written. It sounds like a perfect fit.])[
  Constant memory: 64 KB that kernels only read
][
  #drawing(320, {
    tile(0, 0, 340, 80, body: [`k`, in global memory], size: 24pt)
    arrow((170, 84), (170, 216), thickness: 2.5)
    aside(186, 150, [the host fills it, with\ `cudaMemcpyToSymbolAsync`])
    tile(
      0,
      220,
      340,
      96,
      body: [a `__constant__` array,\ declared at file scope],
      tone: other,
      size: 24pt,
    )
    arrow((344, 268), (416, 268), thickness: 2.5)
    tile(420, 220, 190, 96, body: [a cache\ of its own], tone: other, size: 24pt)
    arrow((614, 268), (686, 268), thickness: 2.5)
    tile(690, 220, 190, 96, body: [kernels use\ it by name], tone: focus, size: 24pt)
  })
]

#slide(point: [Neighbouring lanes want neighbouring values of `k`: one request serves them all.])[
  Global memory serves a warp in sectors
][
  #drawing(210, {
    note(488, 14, [`k[i % kPeriod]`, in one warp], size: 26pt)
    lanes-over-memory(44, i => i + 16)
    note(488, 194, [#sectors-of(i => i).len() sectors of 32 bytes], size: 26pt)
  })
]

#slide(point: [The cost is the number of *different* addresses that a warp asks for.])[
  Constant memory serves one address at a time
][
  #drawing(335, {
    let row = strip(112, 30, 24, height: 28)
    aside(112, 10, [`table[i % kPeriod]`: 32 addresses])
    for (line, read) in (0, 1, 2, none, 31).enumerate() {
      let row = lowered(row, 36 * line)
      if read == none { note(496, row.y + 14, [⋮]) } else {
        cells(row, 32, name: [read #(read + 1)], tone: lit(range(32).map(i => i == read), focus))
      }
    }
    aside(112, 268, [`table[0]`: one address, *broadcast* to every lane])
    cells(lowered(row, 260), 32, name: [read 1], tone: focus)
  })
]

#slide(point: [The speed of a memory depends on the pattern in which a warp reads it.])[
  The same filter from the two memories
][
  #speed-chart(lab, "1_global", "2_constant")
]

#let accesses = (
  (`t[blockIdx.x]`, lane => 0),
  (`t[threadIdx.x % 2]`, lane => calc.rem(lane, 2)),
  (`t[threadIdx.x / 8]`, lane => calc.quo(lane, 8)),
  (`t[16 * threadIdx.x]`, lane => 16 * lane),
)
#question(point: [Write down two numbers for each line, then compare with your neighbour.])[
  which memory would you choose?
][
  The first warp of a block reads a table of floats `t`. How many *reads* does that take from
  constant memory, and how many *sectors* from global memory?
  #set text(size: 30pt)
  #pad(left: 240pt, top: 10pt, enum(numbering: "A.", ..accesses.map(array.first)))
]

#answer(point: [Constant memory suits A. Nothing suits D: change the layout instead.])[
  count addresses, then sectors
][
  #rows(
    size: 28pt,
    align: (left, left, right, right),
    ([], [Access], [Constant: reads], [Global: sectors]),
    ..accesses
      .enumerate()
      .map(((i, (name, element))) => (
        numbering("A.", i + 1),
        name,
        range(32).map(element).dedup().len(),
        sectors-of(element).len(),
      )),
  )
]

#slide(
  point: [At each step, `x` is coalesced and the tap is a broadcast. Each memory does its best.],
)[
  A filter that suits constant memory
][
  #align(center)[`out[i] = taps[0] * x[i] + taps[1] * x[i + 1] + ...`]
  #drawing(280, {
    let row = strip(130, 40, 92, height: 44)
    let lanes = 5
    captions(lowered(row, -44), range(lanes).map(lane => [lane #lane]))
    note(770, 18, [all lanes], tone: idle)
    for step in range(4) {
      let row = lowered(row, 60 * step)
      cells(row, range(lanes).map(lane => "x[" + str(lane + step) + "]"), name: [step #step])
      note(640, row.y + 22, [×], size: 30pt)
      tile(690, row.y, 160, 44, body: "taps[" + str(step) + "]", tone: other)
    }
  })
]

#slide(point: [A GPU holds only so many threads. To keep memory busy, have each ask for more.])[
  A load takes hundreds of cycles to come back
][
  #drawing(320, {
    let road(y, title, floats) = {
      aside(0, y, title)
      tile(0, y + 22, 120, 116, body: [threads], tone: focus)
      tile(760, y + 22, 120, 116, body: [memory])
      for line in range(4) {
        let row = strip(170, y + 26 + 28 * line, 55, height: 24)
        cells(row, 10, tone: i => if line < floats { good } else { idle })
      }
      arrow((166, y + 80), (124, y + 80), thickness: 3)
      wire((724, y + 80), (756, y + 80), thickness: 3)
    }
    road(12, [Each thread waits for a `float`: the road is partly empty], 1)
    road(180, [Each waits for a `float4`: four times the bytes are on their way], 4)
  })
]

#example(point: [A `float4` must start at a multiple of 16 bytes. A caller may pass `array + 1`.])[
  head, body and tail
][
  #drawing(335, {
    let split(y, offset, n) = {
      let row = strip(128, y, 47)
      let head = calc.min(n, calc.rem(4 - offset, 4))
      let vectors = calc.quo(n - head, 4)
      aside(0, y + 19, [#raw("array + " + str(offset))\ n = #n])
      cells(row, range(16).map(i => if offset <= i and i < offset + n { i - offset }), tone: i => {
        let place = i - offset
        if place < 0 or place >= n { idle } else if place < head or place >= head + 4 * vectors {
          focus
        } else { data }
      })
      for i in range(0, 17, step: 4) {
        wire((left-of(row, i), y - 8), (left-of(row, i), y + 42), thickness: 3.5)
      }
      let tail = n - head - 4 * vectors
      if head > 0 { span(row, offset, head, [head], tone: focus) }
      for v in range(vectors) { span(row, offset + head + 4 * v, 4, `float4`, tone: data) }
      if tail > 0 { span(row, offset + n - tail, tail, [tail], tone: focus) }
    }
    split(14, 0, 14)
    split(130, 1, 13)
    split(246, 1, 2)
  })
]

#solution(point: [The head runs on to a 128-byte boundary, which is one of 16 bytes too.])[
  exercise 4
][
  #code(solved("4_fast.cu"), function: "split_at_alignment", from: "past_boundary =", to: "return")
  #code(
    solved("4_fast.cu"),
    from: "split.head + kWidth * thread",
    to: "*vector = values",
    comments: false,
    mark: ("values = *vector", "*vector = values"),
  )
]

#slide(point: [Once a kernel matches a copy, only moving fewer bytes can make it faster.])[
  Wide loads close the gap
][
  #speed-chart(lab, "2_constant", "1_global", "4_fast")
]

#slide(point: [Do not take turns: the bus carries both directions at once.])[
  Data on the host? Overlap the trip
][
  #drawing(335, {
    let (copy, kernel, chunks, streams) = (2, 0.5, 6, 3)
    let row = strip(110, 34, 28.5, height: 42)
    aside(0, 12, [*One piece*])
    let (up, work) = (chunks * copy, chunks * kernel)
    let whole = (
      (0, up, [upload], focus),
      (up, work, [filter], data),
      (up + work, up, [download], other),
    )
    timeline(row, [stream], ..whole)
    aside(0, 122, [*#chunks chunks, dealt out to #streams streams*])
    for stream in range(streams) {
      let jobs = for chunk in range(stream, chunks, step: streams) {
        let start = chunk * copy
        ((start, copy, [↑ #chunk], focus), (start + copy, kernel, none, data))
        ((start + copy + kernel, copy, [↓ #chunk], other),)
      }
      timeline(lowered(row, 112 + 50 * stream), [stream #stream], ..jobs)
    }
    let done = left-of(row, up + kernel + copy)
    wire((done, 140), (done, 296), dash: "dashed", tone: good)
    arrow((done + 4, 215), (878, 215), tone: good, thickness: 2.5)
    note((done + 880) / 2, 194, [time saved], tone: good)
    time-axis(110, 880, 320)
  })
]

#slide(point: [Only from pinned memory does `cudaMemcpyAsync` leave the host free.])[
  Overlap needs pinned memory
][
  #drawing(310, {
    aside(0, 14, [*Pageable*, from `new` or `malloc`: the system may move it])
    let staging = [the driver's buffer,\ while the host waits]
    flow(40, 90, ([your array], data), (staging, bad), ([the device], focus))
    aside(0, 190, [*Pinned*, from `cudaMallocHost`: it stays where it is])
    flow(216, 90, gap: 352, ([your array], data), ([the device], focus))
    note(440, 238, [a copy engine fetches it], tone: good)
  })
]

#slide(point: [Work on two streams has no order at all, unless an event gives it one.])[
  An event makes one stream wait for another
][
  #drawing(320, {
    let (a, b) = (strip(110, 70, 77, height: 52), strip(110, 190, 77, height: 52))
    timeline(a, [stream `a`], (0, 4, [upload the table], focus), (4.3, 3, [later work], idle))
    timeline(
      b,
      [stream `b`],
      (0, 2, [earlier work], idle),
      (4.3, 4, [a kernel that reads it], data),
    )
    let x = left-of(a, 4.15)
    wire((left-of(b, 2), 216), (x, 216), dash: "dashed", tone: idle)
    note(left-of(b, 3.05), 198, [waits], tone: idle)
    spot(x, 96, tone: good, radius: 9)
    arrow((x, 96), (x, 214), tone: good, thickness: 3)
    note(x, 40, `cudaEventRecord(event, a)`, tone: good, size: 26pt)
    note(x, 272, `cudaStreamWaitEvent(b, event)`, tone: good, size: 26pt)
    time-axis(110, 880, 310)
  })
]

#solution(
  point: [Before the loop, each worker waits for `stream`. After it, `stream` waits for each.],
)[
  one chunk of exercise 5
][
  #code(solved("5_overlap.cu"), from: "const size_t turn", to: "cudaMemcpyDeviceToHost")
]

#slide(point: [Always report two times: the kernel alone, and the kernel with its transfers.])[
  Was the GPU worth the trip?
][
  #trip-chart(lab, "4_fast", others: ("5_overlap",))
]

#traps(
  ([No `i < n`], [The last block writes past the end]),
  ([A 32-bit index], [It wraps at 16 GiB of floats]),
  ([Uploading the table once], [The second caller gets the first one's table]),
  ([Testing with a flat table], [`k[0]` and `k[threadIdx.x]` pass too]),
  ([Timing a first launch], [You time the loading of the kernel]),
  ([No wait between streams], [The table _nearly_ always arrives in time]),
)

#your-turn(lab)
