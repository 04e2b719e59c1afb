// The cases of lab 1. Every call gets a new random table: with equal taps, a kernel that reads the
// wrong one would pass.
#include <algorithm>

#include "baseline.hpp"
#include "exercise/exercise.hpp"
#include "parts.hpp"
#include "queued.hpp"
#include "verify.hpp"

namespace {

using namespace filters;
using namespace warpbook;

constexpr size_t kFullSize = size_t{1} << 27;
constexpr size_t kTechniqueSize = 100003;
// Past one round of a grid-stride loop, and enough for blocks with large tiles to fill the device.
constexpr size_t kManyRounds = 300007;
constexpr size_t kLargestChunk = size_t{1} << 21;
const UsualSizes usual(kTechniqueSize, kFullSize);

const Dimension n("n");
const auto y = in_out<float>("y", n);
const auto k = input<float>("k", kPeriod);

const Counters& counts_of_call(const Run& run) {
  return run.trial().device.calls().back().activity.totals;
}

auto filter(size_t alignment) {
  return arguments(y.aligned(alignment), n, k.aligned(alignment), kStream)
      .baseline(baseline::filter)
      .check([](Run& run) {
        expect_filtered(run.actual(y), run.before(y), run.before(k), run.earlier(k),
                        counts_of_call(run));
      })
      .technique_size(kManyRounds)
      // Around the first two periods.
      .sizes({kPeriod - 1, kPeriod, kPeriod + 1, 2 * kPeriod + 3});
}

// warpsim reports a race if `call` uploads the table outside the order of its stream. A kernel on
// the default stream would race too, but that has already cost the Technique marks.
Variant queued_table(void (*call)(Run& run, Device& device)) {
  return {"queued", {33}, {}, [=](Run& run) {
            if (count_of(counts_of_call(run), "default_stream_launches") > 0) return;
            call(run, run.trial().device);
          }};
}

float* floats_at(const Run& run, const Argument& array) {
  return static_cast<float*>(run.address(array.name));
}

EXERCISE("1_global", filter_global).like(filter(256));
EXERCISE("2_constant", filter_constant)
    .like(filter(256))
    .also(queued_table([](Run& run, Device& device) {
      device.call(FUNCTION(filter_with_queued_table), floats_at(run, y), run.size(n),
                  floats_at(run, k));
    }));

const auto out = output<float>("out", n).aligned(256);
const auto x = input<float>("x", n + kTaps - 1).aligned(256);
const auto taps = input<float>("taps", kTaps).aligned(256);

EXERCISE("3_broadcast", fir_broadcast)
    .arguments(out, x, n, taps, kStream)
    .baseline(baseline::fir)
    .operations(2 * kTaps * n)
    .close([](const Run& run, size_t i) {
      return fir_tolerance(&run.before(x)[i], run.before(taps));
    })
    .check([](Run& run) {
      in_context({.after = missing_upload(counts_of_call(run), kTaps - 1, kTaps)},
                 [&] { run.compare(); });
    })
    .explain([](const Run& run, size_t i) {
      return guess_fir_cause(run.actual(out)[i], &run.before(x)[i], run.size(n) - i,
                             run.before(taps), run.earlier(taps));
    })
    .also(queued_table([](Run& run, Device& device) {
      device.call(FUNCTION(fir_with_queued_taps), floats_at(run, out), floats_at(run, x),
                  run.size(n), floats_at(run, taps));
    }));

// Edges with no body, every length of tail, and a body that just fills its blocks after a head that
// ends at 16 bytes or at 128.
const std::vector<size_t> kHeadsAndTails{0, 1, 2, 3, 4, 5, 6, 7, 33, 2049, 2050, 2051, 2052, 2080};

EXERCISE("4_fast", filter_fast)
    .like(filter(sizeof(float)))
    .also({"y+1",
           kHeadsAndTails,
           {y.offset(1)},
           {},
           kFullSize,
           /*counts_technique=*/true,
           "misaligned"})
    .also({"y+2", kHeadsAndTails, {y.offset(2)}, {}, 0, /*counts_technique=*/true})
    .also({"y+3", kHeadsAndTails, {y.offset(3)}, {}, 0, /*counts_technique=*/true});

// Exercise 5 works on host memory that the student's code allocates, so it cannot be stated.
Remote<float> host_array(Device& device, const Floats& values) {
  float* pointer = device.call(FUNCTION(allocate_host), std::max<size_t>(values.size(), 1));
  if (pointer == nullptr) throw Failure("allocate_host returned a null pointer");
  device.write(pointer, values);
  return {pointer, values.size()};
}

// With kQueued, h_y gets its values only from a copy that is still queued when the call is made.
enum class Overlap { kPlain, kOneChunk, kSmallChunks, kQueued };

// Ten chunks are enough for each worker to use its buffer again. A large chunk is a multiple of any
// usual number of workers, so that choosing the worker by the chunk's first index leaves them idle.
size_t chunk_for(Overlap kind, size_t count) {
  if (kind == Overlap::kOneChunk) return count + 100;
  if (kind == Overlap::kSmallChunks) return 100;
  constexpr size_t kRound = 12;
  const size_t tenth = count / 10 + 1;
  return std::min(tenth < 1000 ? tenth : (tenth / kRound + 1) * kRound, kLargestChunk);
}

template <Overlap kKind>
void check_overlap(Trial& trial) {
  Floats values = trial.floats();
  const Floats table = trial.random.uniform(kPeriod, -1, 1);
  const size_t chunk = chunk_for(kKind, trial.n);
  Device& device = trial.device;
  const auto h_y = host_array(device, kKind == Overlap::kQueued ? Floats(trial.n) : values);
  const auto h_k = host_array(device, table);
  if (kKind == Overlap::kQueued) {
    device.call(FUNCTION(download_then_filter), h_y, device.input("y", values), trial.n, h_k, chunk,
                device.stream());
  } else {
    device.call(FUNCTION(filter_overlap), h_y, trial.n, h_k, chunk, device.stream());
  }
  expect_filtered(device.read(h_y), values, table);
  if (kKind == Overlap::kPlain) {
    trial.time({.reads = 4 * trial.n,
                .writes = 4 * trial.n,
                .baseline = [&] { baseline::filter(values, table); },
                .on_host = true},
               FUNCTION(filter_overlap), h_y, trial.n, h_k, chunk, device.stream());
  }
  device.call(FUNCTION(free_host), h_y);
  device.call(FUNCTION(free_host), h_k);
}

// The kernels see only a chunk, so it is the copies that show how far the host's loop gets.
void probe_overlap(Trial& trial) {
  Device& device = trial.device;
  device.call(FUNCTION(filter_blank_arrays), trial.n, trial.n / 8, device.stream());
  const Counters& counts = device.calls().back().activity.totals;
  const size_t values = count_of(counts, "device_to_host_bytes") / sizeof(float);
  const bool works_in_host_memory = values == 0 && count_of(counts, "grid_blocks") > 0;
  if (values >= trial.n || works_in_host_memory) return;
  throw Failure(fmt::format(
      "only {} of the {} values are copied back to the host\n"
      "Check that no index or size has only 32 bits, such as the index at which a chunk starts.",
      values, trial.n));
}

// The head may end at any multiple of 16 bytes up to the first multiple of 128.
void check_split(Trial& trial) {
  Device& device = trial.device;
  for (const size_t offset : {0, 1, 2, 3, 5}) {
    const auto values = device.output<float>("y", trial.n, offset);
    const auto [head, vectors, tail] = device.call(FUNCTION(try_split), values, trial.n);
    const auto require = [&, sizes = std::array{head, vectors, tail}](bool holds,
                                                                      const char* rule) {
      if (holds) return;
      throw Failure(
          fmt::format("the split has head = {}, vectors = {} and tail = {}\n"
                      "y has {} floats, and starts {} bytes after a multiple of 128.\n{}",
                      sizes[0], sizes[1], sizes[2], trial.n, offset * sizeof(float), rule));
    };
    require(head <= trial.n, "The head cannot have more than n floats.");
    require(vectors <= trial.n && tail <= trial.n && head + 4 * vectors + tail == trial.n,
            "head + 4 * vectors + tail must be n.");
    require(vectors == 0 || (offset + head) % 4 == 0,
            "The body must start at an address that is a multiple of 16.");
    require(head <= 32 && tail < 4, "The head may have at most 32 floats, and the tail at most 3.");
  }
}

// The head and the tail belong to the next part, so whatever they hold is accepted.
void check_body(Trial& trial) {
  Device& device = trial.device;
  const Floats values = trial.floats();
  const Floats table = trial.random.uniform(kPeriod, -1, 1);
  Floats expected = values;
  baseline::filter(expected, table);
  for (const size_t offset : {0, 1}) {
    const auto array = device.in_out("y", values, offset);
    const auto [head, vectors, tail] = device.call(FUNCTION(try_split), array, trial.n);
    device.call(FUNCTION(filter_fast), array, trial.n, device.input("k", table), device.stream());
    Floats actual = device.read(array);
    for (size_t i = 0; i < trial.n; ++i) {
      if (i < head || i >= head + 4 * vectors) actual[i] = expected[i];
    }
    expect_filtered(actual, values, table);
  }
}

void check_pinned(Trial& trial) {
  Device& device = trial.device;
  const auto h_values = host_array(device, trial.floats());
  if (!device.call(FUNCTION(is_pinned), h_values)) {
    throw Failure("allocate_host returned memory that is not pinned\nUse cudaMallocHost.");
  }
  device.call(FUNCTION(free_host), h_values);
  if (device.calls().back().activity.report.empty()) return;  // A GPU counts nothing.
  const Counters& counts = device.calls().back().activity.totals;
  if (count_of(counts, "freed_bytes") + count_of(counts, "unregistered_bytes") == 0) {
    throw Failure("free_host releases no pinned memory\nCall cudaFreeHost.");
  }
}

// warpsim reports a race if nothing orders the two copies.
void check_wait(Trial& trial) {
  Device& device = trial.device;
  // If the file has no wait_for, this call ends the case before the helper needs it.
  device.call(FUNCTION(wait_for), device.stream(), device.stream());
  const Floats values = trial.floats();
  const auto to = device.output<float>("the waiter's output", trial.n);
  device.call(FUNCTION(copy_on_two_streams), to,
              device.output<float>("the source's output", trial.n), device.input("values", values),
              trial.n, device.stream());
  expect_equal("the waiter's output", device.read(to), values);
}

}  // namespace

LabCases warpbook::lab_cases() {
  const std::vector<size_t> sizes{0, 1, 2, 7, 33, 1000, kPeriod + 1};
  return {
      .exercises = {{"5_overlap",
                     {{"plain", check_overlap<Overlap::kPlain>, sizes, kTechniqueSize, kFullSize,
                       /*takes_input=*/true},
                      {"one-chunk", check_overlap<Overlap::kOneChunk>, {5}, kPeriod + 1},
                      {"small-chunks", check_overlap<Overlap::kSmallChunks>, {}, kPeriod + 1},
                      {"queued", check_overlap<Overlap::kQueued>, {kPeriod + 2}},
                      index_probe(probe_overlap)}}},
      .parts = {{"4_fast",
                 {{"compute the three sizes", {"split", check_split, {0, 1, 2, 3, 7, 13, 1000}}},
                  {"filter the body", {"body", check_body, {40, 2 * kPeriod + 50}}}}},
                {"5_overlap",
                 {{"allocate pinned memory", {"pinned", check_pinned, {1, 1000}}},
                  {"make one stream wait for another", {"wait", check_wait, {33}}}}}}};
}
