// Charts of what `make bench` measured. No speed is ever typed into a deck.
#import "style.typ": *
#import "numbers.typ": *
#import "plot.typ": *
#import "slide.typ": lab-of, sourced

#let results = json(sys.inputs.at("results", default: "/docs/figures/results.json"))

// An exercise's timings, at every size, whose label holds each of the words in `label`. They are
// those of the tuned solution, if it has one and `plain` is false.
#let timings(lab, exercise, label: "", plain: false) = {
  let found = results.timings.filter(it => (
    it.lab == lab
      and it.exercise == exercise
      and it.at("version", default: "") != (if plain { "tuned" } else { "plain" })
      and label.split().all(word => word in it.label.split(regex("[ ,:]+")))
  ))
  assert(found != (), message: "make bench has not timed " + (lab, exercise, label).join(" "))
  found
}

#let full-size(..choice) = timings(..choice).filter(it => it.full_size)

#let rate(bytes, milliseconds) = bytes / milliseconds / 1e6

#let size-text(n) = {
  let exponent = int(calc.round(log2(n)))
  if two-to(exponent) == n { power-text(exponent) } else { grouped(n) }
}

#let with-source(chart, remark) = sourced(chart)[#remark. GPU: #results.hardware.gpu.]

// A deck must build before anybody has timed its lab on a GPU, and after a run of some exercises.
#let once-timed(lab, exercises, chart) = {
  let known = lab-of(lab).exercise.map(it => it.name)
  for name in exercises { assert(name in known, message: lab + " has no exercise " + name) }
  let timed = results.timings.filter(it => it.lab == lab).map(it => it.exercise)
  if exercises.all(name => name in timed) { return chart() }
  align(center, inked(idle)[These kernels have not been timed on a GPU yet.])
}

// A bar for each full-size timing of the `picks`, and for its peers. A pick is an exercise, or an
// exercise and words of its label. `bytes` gives the bytes that a timing is credited with.
#let speed-chart(
  lab,
  ..picks,
  bytes: timing => timing.bytes,
  counted: [Bytes that must be read and written],
  copy: true,
  openmp: true,
  plain: false,
) = once-timed(lab, picks.pos().map(pick => (pick,).flatten().first()), () => {
  let chosen = picks.pos().map(pick => (pick, "").flatten())
  let rows((exercise, label, ..)) = full-size(lab, exercise, label: label, plain: plain)
  let chosen = chosen.map(rows).join()
  let last = chosen.last()
  let timed(name, timing, milliseconds, tone) = bar(name, (rate(bytes(timing), milliseconds), tone))
  let bars = {
    // A time of 0 was not measured.
    if openmp and last.openmp_milliseconds > 0 {
      (timed([OpenMP on the CPU], last, last.openmp_milliseconds, idle),)
    }
    for it in chosen {
      (timed([#raw(it.exercise) #it.label], it, it.milliseconds, data),)
      it.peers.map(peer => timed([#peer.name], it, peer.milliseconds, other))
    }
    if copy and last.copy_milliseconds > 0 {
      (timed([a copy], last, last.copy_milliseconds, idle),)
    }
  }
  with-source(bar-chart(..bars, unit: [GB/s]), [#counted, n = #size-text(last.n)])
})

// A bar in TFLOP/s for each plain solution, for the tuned version of the last, and for its peers.
#let flops-chart(lab, remark, ..exercises) = once-timed(lab, exercises.pos(), () => {
  let flops(name, it, milliseconds, tone) = bar(name, (it.operations / milliseconds / 1e9, tone))
  let timed = exercises.pos().map(exercise => full-size(lab, exercise, plain: true).first())
  let bars = timed.map(it => flops(raw(it.exercise), it, it.milliseconds, data))
  let best = full-size(lab, exercises.pos().last()).first()
  if best != timed.last() {
    bars.push(flops([#raw(best.exercise), tuned], best, best.milliseconds, data))
  }
  bars += best.peers.map(peer => flops([#peer.name], best, peer.milliseconds, other))
  with-source(bar-chart(..bars, unit: [TFLOP/s]), remark)
})

// The time from host to host: upload, kernel and download, beside OpenMP and exercises that make
// their own transfers.
#let trip-chart(lab, exercise, others: ()) = once-timed(lab, (exercise, ..others), () => {
  let it = full-size(lab, exercise).first()
  let trip = (
    (it.upload_milliseconds, focus),
    (it.milliseconds, data),
    (it.download_milliseconds, other),
  )
  let chart = bar-chart(
    bar([#raw(exercise) alone], (it.milliseconds, data)),
    bar([#inked(focus)[upload], #inked(data)[kernel], #inked(other)[download]], ..trip),
    ..others.map(name => bar(raw(name), (full-size(lab, name).first().milliseconds, good))),
    bar([OpenMP on the CPU], (it.openmp_milliseconds, idle)),
    unit: [ms],
  )
  with-source(chart, [Shorter is better, n = #size-text(it.n)])
})

// Speed against size, for up to four exercises and for OpenMP. Each shows its first label.
#let size-chart(lab, ..exercises) = once-timed(lab, exercises.pos(), () => {
  let points(exercise, time) = {
    let all = timings(lab, exercise)
    let alike = all.filter(it => it.label == all.first().label).sorted(key: it => it.n)
    alike.map(it => (log2(it.n), rate(it.bytes, it.at(time))))
  }
  let names = exercises.pos()
  let traces = names
    .zip(series)
    .map(((name, tone)) => {
      trace(points(name, "milliseconds"), name: raw(name), tone: tone)
    })
  traces.push(trace(
    points(names.last(), "openmp_milliseconds"),
    name: [OpenMP],
    tone: idle,
    dash: "dashed",
  ))
  let (xs, ys) = array.zip(..traces.map(it => it.points).join())
  let (first, last) = (calc.floor(calc.min(..xs)), calc.ceil(calc.max(..xs)))
  let sizes = range(first, calc.max(last, first + 1) + 2, step: 2)
  let chart = plot(
    axis([n], sizes, format: power-text),
    axis([GB/s], ticks-to(calc.max(..ys)), format: value => [#grouped(value)]),
    ..traces,
    height: 315,
  )
  with-source(chart, [Bytes read and written])
})
