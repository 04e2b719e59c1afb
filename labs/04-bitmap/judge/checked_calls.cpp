#include "checked_calls.hpp"

#include "course/failure.hpp"
#include "explain.hpp"

namespace wah {

void expect_no_fault(const std::string& explanation) {
  if (!explanation.empty()) throw warpbook::Failure(explanation);
}

Compression compress_on(warpbook::Device& device, Compressor compressor, const Bitmap& bitmap) {
  Compression call{.result = {},
                   .words = device.output<uint32_t>("words", group_count(bitmap.bits)),
                   .word_count = device.output<uint32_t>("word_count", 1),
                   .bitmap = device.input("bitmap", bitmap.words)};
  device.call(compressor.function, call.words, call.word_count, call.bitmap, bitmap.bits,
              device.stream());

  const Words expected = baseline::compressed(bitmap.words, bitmap.bits, compressor.form);
  call.result = device.read(call.words.first(expected.size()));
  expect_no_fault(
      explain_words(call.result, device.read(call.word_count)[0], expected, compressor.form));
  return call;
}

Decompression decompress_on(warpbook::Device& device, Decompressor decompressor, const Words& words,
                            size_t bits) {
  Decompression call{.result = {},
                     .bitmap = device.output<uint32_t>("bitmap", bitmap_words(bits)),
                     .words = device.input("words", words)};
  device.call(decompressor, call.bitmap, bits, call.words, words.size(), device.stream());

  call.result = {bits, device.read(call.bitmap)};
  expect_no_fault(explain_bitmap(call.result.words, baseline::decompressed(words, bits), words));
  return call;
}

}  // namespace wah
