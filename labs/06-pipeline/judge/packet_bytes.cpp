// Writes a packet on the host, and is the careful reader that stands between a file and the device.
#include <fmt/format.h>

#include <algorithm>

#include "../../04-bitmap/judge/wah_file.hpp"
#include "../../05-ans/judge/archive.hpp"
#include "../../05-ans/judge/baseline.hpp"
#include "baseline.hpp"
#include "system/files.hpp"

namespace pipeline::baseline {
namespace {

using warpbook::append;
using warpbook::InputError;

void check_header(const Header& header, size_t length) {
  if (header.magic != kMagic) {
    throw InputError(
        fmt::format("the header's magic is {:#010x}, not {:#010x}", header.magic, kMagic));
  }
  if (header.reserved != 0) throw InputError("the header's reserved field is not 0");
  if (header.n > kMaxValues) {
    throw InputError(
        fmt::format("the header claims {} values, and the limit is {}", header.n, kMaxValues));
  }
  if (header.archive_bytes > length || packet_bytes(header) != length) {
    throw InputError(fmt::format("{} mask words and an archive of {} bytes do not make {} bytes",
                                 header.mask_words, header.archive_bytes, length));
  }
}

wah::Words read_mask_words(ByteSpan packet, const Header& header) {
  const auto padding = packet.begin() + padding_offset(header.mask_words);
  wah::Words words = warpbook::values_at<uint32_t>(packet, kMaskOffset, header.mask_words);
  try {
    wah::check_words(words, header.n);
  } catch (const InputError& fault) {
    throw InputError(fmt::format("the mask is not canonical WAH: {}", fault.what()));
  }
  if (std::any_of(padding, packet.begin() + archive_offset(header.mask_words),
                  [](uint8_t byte) { return byte != 0; })) {
    throw InputError("the bytes between the mask and the archive are not zeros");
  }
  if (const size_t set_bits = wah::baseline::count_set_bits(words); set_bits != header.kept) {
    throw InputError(fmt::format("the mask has {} set bits, and the header says that {} are kept",
                                 set_bits, header.kept));
  }
  return words;
}

Bytes read_codes(ByteSpan packet, const Header& header) {
  const size_t offset = archive_offset(header.mask_words);
  Bytes codes;
  try {
    codes = ans::decompress(packet.subspan(offset));
  } catch (const InputError& fault) {
    throw InputError(fmt::format("the archive at byte {} is faulty: {}", offset, fault.what()));
  }
  if (codes.size() != header.kept) {
    throw InputError(fmt::format("the archive holds {} codes, and the header says that {} are kept",
                                 codes.size(), header.kept));
  }
  return codes;
}

}  // namespace

Bytes write_packet(const Contents& contents) {
  const wah::Words words = wah::baseline::compressed(contents.mask, contents.n);
  const Bytes archive = ans::write_archive(ans::compress(contents.codes, kArchiveOptions));
  const Header header{.n = contents.n,
                      .kept = static_cast<uint32_t>(contents.codes.size()),
                      .mask_words = static_cast<uint32_t>(words.size()),
                      .archive_bytes = archive.size()};
  Bytes packet;
  packet.reserve(packet_bytes(header));
  append(packet, header);
  append(packet, words);
  packet.resize(archive_offset(words.size()));
  append(packet, archive);
  return packet;
}

Header read_header(ByteSpan packet) {
  if (packet.size() < sizeof(Header)) throw InputError("it is cut short within its header");
  return warpbook::value_at<Header>(packet);
}

Contents read_packet(ByteSpan packet) {
  const Header header = read_header(packet);
  check_header(header, packet.size());
  const wah::Words words = read_mask_words(packet, header);
  Bytes codes = read_codes(packet, header);
  return {header.n, wah::baseline::decompressed(words, header.n), std::move(codes)};
}

}  // namespace pipeline::baseline
