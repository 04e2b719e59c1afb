// One rANS coder, as labs/05-ans/FORMAT.md defines it.
#import "../theme/numbers.typ": *

// `frequencies` maps each symbol to its f. The table adds each one's c, and each slot's owner.
#let make-table(frequencies) = (
  f: frequencies,
  c: frequencies.keys().zip(exclusive-scan(frequencies.values())).to-dict(),
  owner: repeated(frequencies.keys(), frequencies.values()),
  slots: frequencies.values().sum(),
)

#let after-push(table, x, symbol) = {
  let f = table.f.at(symbol)
  calc.quo(x, f) * table.slots + calc.rem(x, f) + table.c.at(symbol)
}

#let after-pop(table, x) = {
  let slot = calc.rem(x, table.slots)
  let symbol = table.owner.at(slot)
  let before = table.f.at(symbol) * calc.quo(x, table.slots) + slot - table.c.at(symbol)
  (slot: slot, symbol: symbol, x: before)
}

// A push that keeps the state below 2^31. `kept` is what is left after emitting `word`, if any.
#let encode(table, x, symbol) = {
  let emits = x >= table.f.at(symbol) * calc.quo(two-to(31), table.slots)
  let kept = if emits { x.bit-rshift(16) } else { x }
  (word: if emits { field(x, 0, 16) }, kept: kept, x: after-push(table, kept, symbol))
}

#let entropy(counts) = {
  let total = counts.sum()
  counts.filter(count => count > 0).map(count => count / total * log2(total / count)).sum()
}
