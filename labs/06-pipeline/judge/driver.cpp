#include "driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../../02-reductions/judge/baseline.hpp"
#include "exercise/compare.hpp"
#include "expect.hpp"

namespace pipeline {

using warpbook::Device;
using warpbook::Failure;

Bytes fetch_packet(Device& device, const RemoteBytes& room) {
  const Header header = baseline::read_header(device.read(room.first(sizeof(Header))));
  if (warpbook::is_junk(header.magic) || warpbook::is_junk(header.archive_bytes)) {
    throw Failure("the header in the packet was never written, or not all of it");
  }
  if (header.archive_bytes > room.size || packet_bytes(header) > room.size) {
    throw Failure(fmt::format(
        "the packet's header claims {} mask words and an archive of {} bytes, in a room of {}",
        header.mask_words, header.archive_bytes, room.size));
  }
  return device.read(room.first(packet_bytes(header)));
}

Bytes fetch_packet(Device& device, const RemoteBytes& room, const Header& returned) {
  Bytes packet = fetch_packet(device, room);
  if (std::memcmp(packet.data(), &returned, sizeof returned) == 0) return packet;
  const auto fields = [](const Header& header) {
    return fmt::format("magic {:#x}, n {}, kept {}, mask_words {}, archive_bytes {}, reserved {}",
                       header.magic, header.n, header.kept, header.mask_words, header.archive_bytes,
                       header.reserved);
  };
  throw Failure(fmt::format(
      "the header that was returned is not the one in the packet\nReturned:  {}\nIn packet: {}",
      fields(returned), fields(baseline::read_header(packet))));
}

Encoding encode_on(Device& device, const Floats& x, const Layers& layers, Settings settings,
                   size_t offset) {
  const auto in = device.input("x", x, offset);
  const auto room = device.output<uint8_t>("packet", packet_room(x.size()));
  const Header header =
      device.call(FUNCTION(pipeline_encode), room, in, layers, settings, device.stream());
  Bytes packet = fetch_packet(device, room, header);
  Contents contents = expect_packet(packet, x, layers, settings.scale);
  return {in, room, std::move(packet), std::move(contents)};
}

Bytes unchecked_packet(Device& device, const Floats& x, const Layers& layers, Settings settings) {
  const auto room = device.output<uint8_t>("packet", packet_room(x.size()));
  device.call(FUNCTION(pipeline_encode), room, device.input("x", x), layers, settings,
              device.stream());
  return fetch_packet(device, room);
}

Decoding decode_on(Device& device, const Bytes& packet, const Contents& contents, size_t offset) {
  const auto in = device.input("packet", packet);
  const auto out = device.output<float>("out", contents.n, offset);
  device.call(FUNCTION(pipeline_decode), out, in, baseline::read_header(packet), device.stream());
  Floats values = device.read(out);
  expect_expanded(values, contents);
  return {in, out, std::move(values)};
}

Loss measure_loss(const Floats& x, const Contents& contents) {
  const auto squares = [](const Floats& values) { return ::baseline::dot(values, values); };
  const double whole = squares(x);
  if (whole == 0) return {};
  Floats error = baseline::expand(contents);
  ::baseline::combine(error, 1, error, -1, x);
  return {squares(baseline::gather(x, contents.mask)) / whole, std::sqrt(squares(error) / whole)};
}

std::string describe_packet(const Bytes& packet) {
  const Header header = baseline::read_header(packet);
  return fmt::format(
      "{} of {} values are kept, in {} bytes of mask and {} of codes: {:.2f} bits a value.",
      header.kept, header.n, header.mask_words * sizeof(uint32_t), header.archive_bytes,
      8.0 * packet.size() / std::max(header.n, 1U));
}

}  // namespace pipeline
