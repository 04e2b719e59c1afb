// Plots and bar charts of any numbers.
#import "style.typ": *
#import "numbers.typ": *
#import "draw.typ": *

// Round steps from 0 to at least `most`.
#let ticks-to(most) = {
  let unit = calc.pow(10.0, calc.floor(calc.log(most / 4)))
  let step = unit * (1, 2, 5, 10).find(factor => factor * unit * 5 >= most)
  range(calc.ceil(most / step) + 1).map(i => i * step)
}

// `ticks` ascend, and the first and last are the axis's ends.
#let axis(name, ticks, format: value => [#value]) = (name: name, ticks: ticks, format: format)

#let sampled(f, from, to, steps: 80) = range(steps + 1).map(i => {
  let x = from + (to - from) * i / steps
  (x, f(x))
})

// A line through `points`. Those with a name are listed to the right of the plot.
#let trace(points, name: none, tone: data, dash: none) = (
  points: points,
  name: name,
  tone: tone,
  dash: dash,
)

// `extra` gives further marks. It is passed the function from (x, y) to a place in the drawing.
#let plot(x-axis, y-axis, ..traces, height: 335, extra: at => ()) = {
  let named = traces.pos().filter(it => it.name != none)
  let (x0, x1) = (76, full-width - if named == () { 30 } else { 260 })
  let (y0, y1) = (height - 62, 44)
  let share(axis, value) = (value - axis.ticks.first()) / (axis.ticks.last() - axis.ticks.first())
  let at(x, y) = (x0 + share(x-axis, x) * (x1 - x0), y0 + share(y-axis, y) * (y1 - y0))
  drawing(height, {
    note(0, 12, y-axis.name, anchor: left, tone: idle)
    note((x0 + x1) / 2, height - 12, x-axis.name, tone: idle)
    for tick in y-axis.ticks {
      let y = at(0, tick).last()
      wire((x0, y), (x1, y), tone: (ink: luma(205)), thickness: 0.8)
      note(x0 - 10, y, (y-axis.format)(tick), anchor: right, tone: idle)
    }
    wire((x0, y0), (x1, y0), tone: idle)
    for tick in x-axis.ticks {
      let x = at(tick, 0).first()
      wire((x, y0), (x, y0 + 6), tone: idle)
      note(x, y0 + 22, (x-axis.format)(tick), tone: idle)
    }
    for it in traces.pos() {
      wire(..it.points.map(point => at(..point)), tone: it.tone, thickness: 3, dash: it.dash)
    }
    for (i, it) in named.enumerate() {
      let y = y1 + 14 + 52 * i
      wire((x1 + 22, y), (x1 + 54, y), tone: it.tone, thickness: 3, dash: it.dash)
      note(x1 + 64, y, it.name, anchor: left, tone: it.tone)
    }
    extra(at)
  })
}

// A bar is a name and its parts, which are laid end to end. A part is a value and a tone.
#let bar(name, ..parts) = (name: name, parts: parts.pos())

// The bars move closer together if there are more than five.
#let bar-chart(..bars, unit: none, format: rounded) = context {
  let bars = bars.pos()
  let total(bar) = bar.parts.map(array.first).sum()
  let figure(bar) = [#format(total(bar)) #unit]
  let widest(part) = calc.max(..bars.map(it => {
    measure(lettering(part(it), plain, label-size)).width.pt()
  }))
  let x0 = widest(it => it.name) + 14
  let scale = (full-width - x0 - widest(figure) - 12) / calc.max(..bars.map(total))
  let pitch = calc.min(62, 310 / bars.len())
  drawing(pitch * bars.len(), for (i, it) in bars.enumerate() {
    let (x, y) = (x0, (i + 0.5) * pitch)
    note(x0 - 14, y, it.name, anchor: right)
    for (value, tone) in it.parts {
      tile(x, y - 0.34 * pitch, value * scale, 0.68 * pitch, tone: tone, solid: true)
      x += value * scale
    }
    note(x + 10, y, figure(it), anchor: left)
  })
}
