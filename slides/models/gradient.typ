// The sample gradient. Typst is slow at loops, so this is only every 13th value of it.
#let gradient-sample = {
  let file = read("/common/data/samples/gradient.npy", encoding: none)
  let start = 10 + int.from-bytes(file.slice(8, 10), signed: false)
  range(start, file.len(), step: 4 * 13).map(at => float.from-bytes(file.slice(at, count: 4)))
}

#let gradient-credit = [
  A sample from a classifier trained on the UCI digits (Alpaydin and Kaynak, CC BY 4.0).
]
