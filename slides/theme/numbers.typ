// Arithmetic and number formats for worked examples.

#let ceil-div(count, size) = calc.quo(count + size - 1, size)
#let two-to(exponent) = calc.pow(2, exponent)
#let log2(x) = calc.log(x, base: 2)

#let inclusive-scan(values) = range(values.len()).map(i => values.slice(0, i + 1).sum())
#let exclusive-scan(values) = range(values.len()).map(i => values.slice(0, i).sum(default: 0))

// Each of the `values`, as many times as its count says. Counts of 0 and 1 select some of them.
#let repeated(values, counts) = values.zip(counts).map(((value, count)) => (value,) * count).join()

// The nearest float32, and its 32 bits.
#let single(x) = float.from-bytes(float(x).to-bytes(size: 4))
#let float-bits(x) = int.from-bytes(float(x).to-bytes(size: 4), signed: false)

// The field of `count` bits whose lowest is bit `low`.
#let field(value, low, count) = value.bit-rshift(low).bit-and(two-to(count) - 1)

// Highest first, as numbers are written.
#let bits-of(value, count) = range(count).rev().map(i => field(value, i, 1))

#let zero-padded(digits, length) = "0" * calc.max(0, length - digits.len()) + digits
#let hex(value, digits: 8) = zero-padded(upper(str(value, base: 16)), digits)
#let power-text(exponent) = [2#super[#exponent]]

#let grouped(value) = {
  let digits = str(int(calc.round(value))).clusters()
  digits.rev().chunks(3).map(three => three.rev().join()).rev().join(",")
}

#let fixed(value, places) = {
  let scaled = int(calc.round(calc.abs(value) * calc.pow(10, places)))
  let digits = zero-padded(str(scaled), places + 1)
  if value < 0 and scaled > 0 { "−" }
  digits.slice(0, -places) + "." + digits.slice(-places)
}

// About three significant digits, for measurements of any size.
#let rounded(value) = {
  if value >= 100 { grouped(value) } else { fixed(value, 2 - calc.floor(calc.log(value))) }
}

// Numbers in [0, 1) that are the same in every build, from Lehmer's generator.
#let random-numbers(count, seed) = {
  let modulus = two-to(31) - 1
  let state = calc.rem(seed * 1103515245, modulus)
  for _ in range(count) {
    state = calc.rem(state * 48271, modulus)
    (state / modulus,)
  }
}
