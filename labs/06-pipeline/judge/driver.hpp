// The exercises as host functions, for the cases, the tests and the tools alike. Each throws
// warpbook::Failure unless the result is right, and leaves the device's arrays to its caller.
#pragma once

#include "baseline.hpp"
#include "client/device.hpp"

namespace pipeline {

using RemoteBytes = warpbook::Remote<uint8_t>;

// The packet that begins at room.pointer, as long as its own header says.
Bytes fetch_packet(warpbook::Device& device, const RemoteBytes& room);

// The same, where a function has also returned that header.
Bytes fetch_packet(warpbook::Device& device, const RemoteBytes& room, const Header& returned);

struct Encoding {
  warpbook::Remote<const float> x;
  RemoteBytes room;
  Bytes packet;
  Contents contents;
};

// Exercise 2. x starts `offset` floats past an aligned address.
Encoding encode_on(warpbook::Device& device, const Floats& x, const Layers& layers,
                   Settings settings, size_t offset = 0);

// The same, but it returns the packet without checking what that holds.
Bytes unchecked_packet(warpbook::Device& device, const Floats& x, const Layers& layers,
                       Settings settings);

struct Decoding {
  warpbook::Remote<const uint8_t> packet;
  warpbook::Remote<float> out;
  Floats values;
};

// Exercise 3. `contents` is what the packet holds.
Decoding decode_on(warpbook::Device& device, const Bytes& packet, const Contents& contents,
                   size_t offset = 0);

// What compression cost, as shares of x's squared norm and of its norm.
struct Loss {
  double kept_energy = 1;
  double relative_error = 0;
};

Loss measure_loss(const Floats& x, const Contents& contents);

// One line: how many values a valid packet keeps, and where its bytes go.
std::string describe_packet(const Bytes& packet);

}  // namespace pipeline
