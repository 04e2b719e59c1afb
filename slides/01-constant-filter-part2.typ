#import "theme/theme.typ": *
#let lab = "01-constant-filter"
#show: deck.with(
  lab: lab,
  part: 2,
  title: "Wide loads and streams",
  subtitle: [How to reach the speed of a copy, and how to overlap transfers],
  say: [
    This lecture prepares exercises 4 and 5. Its first half makes the kernel faster. Its second half
    is about the copies between the host and the device, which take much longer than the kernel.
  ],
)

#let solved(file) = "solutions/" + lab + "/" + file

#goals(
  before: [
    A copy is the speed to compare with. A stream is a queue of work for the device, and a launch
    returns before the kernel has run.
  ],
  [explain why a thread should load more than one float at a time,],
  [split an array into a part that allows wide loads and the rest,],
  [overlap uploads, kernels and downloads, in a correct order.],
  minutes: 4,
  say: [
    Ask what speed the first kernel reached in the last lecture's chart. It was coalesced, and still
    slower than a copy. Collect guesses for the reason.
  ],
)

#slide(
  point: [
    This time is the *latency*. A GPU holds a limited number of threads, so each must request enough
    bytes to keep the memory busy.
  ],
  minutes: 5,
  say: [
    Latency is the time for one load, and bandwidth is the bytes in a second. The bytes that are
    requested and have not arrived are "in flight". The rate is the bytes in flight divided by the
    latency. A `float4` is four floats that one instruction loads. Leave the figures for the H100 to
    marked question 4.
  ],
  misunderstanding: [
    A wide load does not move fewer bytes, and it does not arrive sooner. More bytes are on their
    way at once.
  ],
)[A load takes hundreds of clock cycles][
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
    road(12, [Each thread waits for a `float`: the memory is partly idle], 1)
    road(180, [Each waits for a `float4`: four times as many bytes are requested], 4)
  })
]

#example(
  point: [
    A `float4` must be *aligned*: its address must be a multiple of 16 bytes. The floats before and
    after the aligned part are handled one at a time.
  ],
  minutes: 5,
  say: [
    The thick lines are multiples of 16 bytes. `cudaMalloc` returns aligned memory, but a caller may
    pass a pointer into the middle of an array. Go through the three rows. In the last one, the
    array ends before it reaches a boundary.
  ],
  misunderstanding: [
    A cast to `float4*` always compiles. If the address is not aligned, the kernel fails when it
    runs.
  ],
)[head, body and tail][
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

#question(
  point: [Draw the array, with a line at every multiple of 16 bytes.],
  minutes: 3,
  say: [Give the class two minutes, and then ask for the three numbers.],
  misunderstanding: [Students take the offset, 3, as the length of the head.],
)[how is this array split?][
  #set text(size: 30pt)
  `array` is aligned to 16 bytes. A caller passes `array + 3`, with n = 20.
  #pad(left: 60pt)[
    + How many floats are in the head?
    + How many `float4` loads does the body take?
    + How many floats are in the tail?
  ]
]

#reveal(
  point: [Check that the parts add up to n: 1 + 4 × 4 + 3 = 20.],
  minutes: 2,
  say: [
    The head runs to the next boundary, which is one float away. The other 19 floats are four groups
    of four, and three more.
  ],
)[1 float, 4 wide loads and 3 floats][
  #drawing(130, {
    let row = strip(8, 20, 36, height: 44)
    cells(row, range(24).map(i => if i in range(3, 23) { i - 3 }), tone: i => {
      if i not in range(3, 23) { idle } else if i in range(4, 20) { data } else { focus }
    })
    span(row, 3, 1, [head], tone: focus)
    for first in range(4, 20, step: 4) { span(row, first, 4, `float4`, tone: data) }
    span(row, 20, 3, [tail], tone: focus)
  })
]

#solution(
  point: [The head ends at a multiple of 128 bytes, which is also a multiple of 16.],
  say: [
    This is for marking, or for helping one student. Check that a student's head is never longer
    than n.
  ],
)[exercise 4][
  #code(solved("4_fast.cu"), function: "split_at_alignment", from: "past_boundary =", to: "return")
  #code(
    solved("4_fast.cu"),
    from: "split.head + kWidth * thread",
    to: "*vector = values",
    comments: false,
    mark: ("values = *vector", "*vector = values"),
  )
]

#slide(
  point: [Once a kernel is as fast as a copy, only moving fewer bytes can make it faster.],
  minutes: 3,
  say: [Compare each bar with the copy. The comparison tells us when to stop improving a kernel.],
  misunderstanding: [
    Students go on to remove arithmetic, such as the remainder, and expect a gain.
  ],
)[With wide loads, the filter is as fast as a copy][
  #speed-chart(lab, "2_constant", "1_global", "4_fast", plain: true)
]

#slide(
  point: [Cut the array into *chunks*. The bus can upload one chunk while it downloads another.],
  minutes: 6,
  say: [
    Follow chunk 0 through its stream: upload, filter and download. Then read the picture from top
    to bottom at one moment, where an upload and a download run together. The work in one stream
    stays in order, so overlap needs several streams. Leave the best size of a chunk to marked
    question 7.
  ],
  misunderstanding: [
    Students expect three streams to be three times as fast. There is only one bus, so two uploads
    do not overlap.
  ],
)[Overlap the transfers with each other][
  #drawing(335, {
    let (copy, kernel, chunks, streams) = (2, 0.5, 6, 3)
    let row = strip(110, 34, 28.5, height: 42)
    aside(0, 12, [*The whole array at once*])
    let (up, work) = (chunks * copy, chunks * kernel)
    let whole = (
      (0, up, [upload], focus),
      (up, work, [filter], data),
      (up + work, up, [download], other),
    )
    timeline(row, [stream], ..whole)
    aside(0, 122, [*#chunks chunks, in #streams streams*])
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

#slide(
  point: [`cudaMemcpyAsync` reliably overlaps with other work only if the host memory is pinned.],
  minutes: 4,
  say: [
    The GPU has copy engines, which read host memory without the CPU. They need memory that stays at
    one physical address. For ordinary memory, the driver first copies the data into a pinned buffer
    of its own.
  ],
  misunderstanding: [
    The word "Async" does not guarantee overlap. With pageable memory the result is still right, and
    only the time shows the problem.
  ],
)[Overlap needs pinned memory][
  #drawing(310, {
    aside(0, 14, [*Pageable*, from `new` or `malloc`: the operating system may move it])
    let staging = [the driver's buffer,\ while the host waits]
    flow(40, 90, ([your array], data), (staging, bad), ([the device], focus))
    aside(0, 190, [*Pinned*, from `cudaMallocHost`: it stays where it is])
    flow(216, 90, gap: 352, ([your array], data), ([the device], focus))
    note(440, 238, [the GPU copies it directly], tone: good)
  })
]

#slide(
  point: [Work in two different streams can run in any order, unless an event orders it.],
  minutes: 5,
  say: [
    An event is a marker in a stream. The first call puts the marker after the upload. The second
    call makes the later work of stream `b` wait until the marker is reached. Both calls return at
    once.
  ],
  misunderstanding: [
    `cudaStreamWaitEvent` does not make the host wait. Also, the order in which the host adds work
    to two streams is not the order in which that work runs.
  ],
)[An event makes one stream wait for another][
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

#question(
  point: [The program uses no events, and the host does not wait between the launches.],
  minutes: 3,
  say: [Let the class vote on each order.],
  misunderstanding: [Many students accept only A, because it is the order in the source code.],
)[which orders are possible?][
  #set text(size: 30pt)
  The host launches kernel P in stream `a`, then Q in stream `b`, and then R in stream `a`.
  In which orders can the kernels finish?
  #pad(left: 300pt, enum(numbering: "A.", [P, Q, R], [Q, P, R], [P, R, Q], [R, P, Q]))
]

#reveal(
  point: [The only rule is that R starts after P has finished, because they share a stream.],
  minutes: 2,
  say: [
    Q can run at any time, also together with P or R. If Q reads what P writes, that is a race, and
    warpsim reports it.
  ],
)[A, B and C][
  #drawing(200, {
    let row = strip(110, 20, 77, height: 52)
    timeline(row, [stream `a`], (0, 4.5, [P], focus), (5, 4.5, [R], focus))
    timeline(lowered(row, 80), [stream `b`], (0, 9.5, [Q, at any time], data))
    time-axis(110, 880, 185)
  })
]

#solution(
  point: [Before the loop, each worker waits for `stream`. After it, `stream` waits for each.],
  say: [
    This is for marking, or for helping one student. Each of the streams has its own device buffer.
    The waits before and after the loop are the subject of marked question 6.
  ],
)[one chunk of exercise 5][
  #code(solved("5_overlap.cu"), from: "const size_t turn", to: "cudaMemcpyDeviceToHost")
]

#slide(
  point: [Always report two times: the kernel alone, and the kernel with its transfers.],
  minutes: 4,
  say: [
    Let the class find the kernel in the second bar. Then compare that bar with the overlapped
    version. Leave the conclusion to the students, because marked question 8 asks for it.
  ],
  misunderstanding: [Many published speed-ups leave out the transfers. Ask what was timed.],
)[The time including transfers][
  #trip-chart(lab, "4_fast", others: ("5_overlap",))
]

#traps(
  ([A `float4` at any address], [The kernel fails with a misaligned access]),
  ([A head that is longer than n], [A very short array is accessed out of bounds]),
  ([Timing the first launch], [The time includes loading the kernel]),
  ([No event between two streams], [The result is right in most runs, but not in all]),
  minutes: 2,
  say: [The last mistake is the hardest to find on a GPU. warpsim reports it in every run.],
)

#recap(
  [Memory reaches its full speed only if enough bytes are requested at once.],
  [A wide load needs an aligned address, so an array has a head, a body and a tail.],
  [Transfers overlap if they use pinned memory and different streams.],
  [One stream runs in order. Between streams, use an event.],
  minutes: 2,
  say: [So far, no thread has needed a result of another thread. That changes in the next lecture.],
)

#closing-questions(
  (
    [`p` is a `float*` from `cudaMalloc`. Can a `float4` load start at `p + 6`?],
    [No. That is 24 bytes after `p`, and 24 is not a multiple of 16.],
  ),
  (
    [
      An upload takes 10 ms, the kernel 1 ms, and the download 10 ms. What is the time without
      overlap, and about what is the best time with it?
    ],
    [21 ms without overlap. With it, a little over 10 ms in theory.],
  ),
  (
    [Which call makes a stream wait, and lets the host continue?],
    [`cudaStreamWaitEvent`. With `cudaStreamSynchronize`, the host waits.],
  ),
  minutes: 3,
  say: [Let students answer alone first, and then compare in pairs.],
  on-answers: [
    In question 2, the slowest of the three steps sets the time. The first upload and the last
    download overlap with nothing, which explains "a little over". Real machines can gain much less,
    as the measured chart showed.
  ],
)

#your-turn(
  lab,
  exercises: (4, 5),
  minutes: 1,
  say: [
    Remind the class of the written questions at the end of the lab's text. `make answers` starts
    the file for them.
  ],
)
