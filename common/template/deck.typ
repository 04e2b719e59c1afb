#import "theme/theme.typ": *
#let lab = "00-example"
#show: deck.with(lab: lab, subtitle: [One thread for each element of a matrix])

#example(point: [Every row gets the same vector.])[adding a bias][
  #let (values, bias, row) = ((1, 2, 3), (10, 20, 30), strip(360, 0, 80))
  #drawing(220, {
    cells(row, values, name: [a row])
    cells(lowered(row, 70), bias, name: `bias`, tone: other)
    cells(lowered(row, 170), values.zip(bias).map(array.sum), name: `out`, tone: good)
    for i in range(values.len()) { arrow(below(lowered(row, 70), i), above(lowered(row, 170), i)) }
  })
]

#solution[exercise 1][#code("solutions/" + lab + "/1_bias.cu", function: "add_to_rows")]

#slide[Against a copy][#speed-chart(lab, "1_bias")]

#your-turn(lab)
