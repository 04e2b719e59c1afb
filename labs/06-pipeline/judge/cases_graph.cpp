// Exercise 5. The graph is built before its inputs hold anything, so it cannot know them.
#include <algorithm>

#include "../../03-cnat/judge/statistics.hpp"
#include "cases.hpp"
#include "driver.hpp"
#include "expect.hpp"
#include "sender.hpp"

namespace pipeline {
namespace {

using warpbook::Device;
using warpbook::Remote;

struct Graph {
  Graph(Trial& trial, const Layers& cuts)
      : device(trial.device),
        layers(cuts),
        x(device.output<float>("x", trial.n, offset_for(trial))),
        settings(device.output<Settings>("settings", 1)),
        room(device.output<uint8_t>("packet", packet_room(trial.n))),
        handle(device.call(FUNCTION(build_encoder), room, x, layers, settings, device.stream())) {
    if (handle == nullptr) throw warpbook::Failure("build_encoder returned no graph");
  }

  Bytes launch(const Floats& values, Settings now) {
    device.write(x.pointer, values);
    device.write(settings.pointer, std::vector{now});
    device.call(FUNCTION(launch_graph), handle, device.stream());
    return fetch_packet(device, room);
  }

  // Launches it on these values, checks the result, and keeps that in `packet`.
  Contents encode(const Floats& values, Settings now) {
    packet = launch(values, now);
    Contents contents = expect_packet(packet, values, layers, now.scale);
    warpbook::expect_equal("the input x", device.read(x), values);
    return contents;
  }

  void destroy() { device.call(FUNCTION(destroy_graph), handle); }

  Device& device;
  Layers layers;
  Remote<float> x;
  Remote<Settings> settings;
  RemoteBytes room;
  cudaGraphExec_t handle;
  Bytes packet;
};

// The whole way from floats on the device to a packet in pinned memory, beside the floats' own.
void time_download(Trial& trial, const Graph& graph, const Gradient& gradient,
                   warpbook::Workload workload) {
  Device& device = trial.device;
  const size_t bytes = std::max(4 * trial.n, graph.room.size);
  const RemoteBytes pinned{device.call(FUNCTION(allocate_pinned), bytes), bytes};
  device.call(FUNCTION(launch_and_download), pinned, graph.room, graph.room.size, graph.handle,
              device.stream());
  const Bytes packet = fetch_packet(device, pinned);
  if (packet != graph.packet) expect_packet(packet, gradient.x, gradient.layers, 1);

  workload.label += "+download";
  workload.on_host = true;
  trial.time(workload, FUNCTION(launch_and_download), pinned, graph.room, graph.room.size,
             graph.handle, device.stream());
  if (trial.is_timed()) {
    trial.time_peer("raw download", FUNCTION(download_raw), pinned, graph.x, trial.n,
                    device.stream());
  }
  device.call(FUNCTION(free_pinned), pinned);
}

void check_and_time(Trial& trial, const Gradient& gradient, const std::string& label) {
  Graph graph(trial, gradient.layers);
  const Settings settings{1, trial.random.next()};
  graph.encode(gradient.x, settings);
  trial.note(label + ": " + describe_packet(graph.packet));
  const warpbook::Workload workload{
      .label = label, .reads = 4 * trial.n, .writes = graph.packet.size(), .baseline = [&] {
        baseline::write_packet(baseline::sparsify(gradient.x, gradient.layers, settings));
      }};
  trial.time(workload, FUNCTION(launch_graph), graph.handle, trial.device.stream());
  // On warpsim the download would be counted against the graph.
  if (trial.device.is_gpu()) time_download(trial, graph, gradient, workload);
  graph.destroy();
}

void check_real(Trial& trial) {
  check_and_time(trial, real_gradient(trial), "real");
}

// A harder case than real gradients: a third of the values are kept, and the mask has no runs.
void check_normal(Trial& trial) {
  check_and_time(trial, {equal_layers(trial.n, 16), trial.random.normal(trial.n)}, "normal");
}

bool is_right_when_new(Trial& trial, const Gradient& gradient, Settings settings) try {
  Graph graph(trial, gradient.layers);
  graph.encode(gradient.x, settings);
  graph.destroy();
  return true;
} catch (const warpbook::Failure&) {
  return false;
}

// A second launch must owe nothing to the first, whose packet is longer or shorter.
template <Source kSource>
void check_twice(Trial& trial) {
  const Gradient gradient = kSource(trial);
  Graph graph(trial, gradient.layers);
  graph.encode(gradient.x, {random_scale(trial), trial.random.next()});
  const Floats next = layered_values(gradient.layers, trial.random);
  const Settings settings{trial.n % 2 == 0 ? 0.0F : 3.0F, trial.random.next()};
  try {
    graph.encode(next, settings);
  } catch (const warpbook::Failure& failure) {
    throw warpbook::Failure(
        std::string("at the second launch, ") + failure.what() +
        (is_right_when_new(trial, {gradient.layers, next}, settings)
             ? "\nA new graph is right on the same values, so a launch depends on the one before.\n"
               "All that a launch needs, such as a memset or a free, must be within the capture."
             : ""));
  }
  graph.destroy();
}

// Building a graph must not disturb one that was built earlier.
void check_two_graphs(Trial& trial) {
  const Gradient gradient = ragged_gradient(trial);
  Graph first(trial, gradient.layers);
  first.encode(gradient.x, {1, trial.random.next()});
  Graph second(trial, equal_layers(trial.n, 3));
  second.encode(gradient.x, {0.5F, trial.random.next()});
  second.destroy();
  warpbook::in_context(
      {.before = "at the second launch, ",
       .after = "Since the first, another graph was built, launched and destroyed. Each graph\n"
                "must have its own scratch memory and its own copy of the layers."},
      [&] {
        first.encode(gradient.x, {1, trial.random.next()});
      });
  first.destroy();
}

template <Source kSource>
void check_all_kept(Trial& trial) {
  const Gradient gradient = kSource(trial);
  Graph graph(trial, gradient.layers);
  graph.encode(gradient.x, {0, trial.random.next()});
  graph.destroy();
}

void check_graph_coins(Trial& trial) {
  Graph graph(trial, equal_layers(trial.n, 1));
  const Floats x(trial.n, cnat::kCoin);
  expect_fair_coins(trial.random.next(),
                    [&](Settings settings) { return graph.encode(x, settings).codes; });
  graph.destroy();
}

void check_graph_bits(Trial& trial) {
  trial.n = std::max(trial.n, kBitsSize);
  Graph graph(trial, equal_layers(trial.n, 1));
  expect_all_bits_used(trial.n, trial.random.next(), [&](const Floats& x, Settings settings) {
    return graph.launch(x, settings);
  });
  graph.destroy();
}

}  // namespace

std::vector<Case> graph_cases() {
  return {{.name = "real",
           .run = check_real,
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "normal", .run = check_normal, .sizes = {3000}, .full_size = kFullSize},
          {.name = "ragged", .run = check_twice<ragged_gradient>, .sizes = kEdgeSizes},
          {.name = "splintered", .run = check_twice<splintered_gradient>, .sizes = {3000}},
          {.name = "two-graphs", .run = check_two_graphs, .sizes = {2000}},
          {.name = "everything", .run = check_all_kept<dense_gradient>, .technique_size = 40000},
          {.name = "coins", .run = check_graph_coins, .sizes = {kCoinsSize}},
          {.name = "random-bits", .run = check_graph_bits, .sizes = {kBitsSize}},
          {.name = "tiny", .run = check_all_kept<wide_gradient>, .sizes = {kWideSize}}};
}

}  // namespace pipeline
