#include "exercise/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <typeinfo>

#include "client/worker.hpp"
#include "exercise/shapes.hpp"

namespace warpbook {
namespace {

// Larger arrays of a probe exist only as addresses.
constexpr size_t kLargestFilled = size_t{1} << 28;

// Reading back and checking more than this again would take longer than the timing.
constexpr size_t kLargestRechecked = 1 << 20;

// Catches a slip of the lab's author, so it is no Failure.
template <typename Slots>
auto& find_named(Slots& slots, const std::string& name) {
  const auto found =
      std::find_if(slots.begin(), slots.end(), [&](const auto& each) { return each.name == name; });
  if (found == slots.end()) throw std::logic_error("the exercise has no argument " + name);
  return *found;
}

}  // namespace

Run::Run(Uncalled, const Statement& statement, Trial& trial, const std::vector<Argument>& with,
         Shape shape)
    : statement_(statement), trial_(trial), shape_(std::move(shape)) {
  std::vector<std::string> sizes;
  for (const std::string& name : statement.dimensions)
    sizes.push_back(fmt::format("{} = {}", name, shape_.at(name)));
  trial.set_shape(fmt::format("{}", fmt::join(sizes, ", ")));

  for (const Argument& argument : statement.arguments) slots_.push_back({argument});
  for (Argument changed : with) {
    Argument& original = find_named(slots_, changed.name);
    changed.extents = original.extents;
    changed.room = original.room;
    original = changed;
  }
  for (Slot& each : slots_) {
    for (const Extent& extent : each.extents) each.count *= size(extent);
    if (!each.is_array() || !each.shared_with.empty()) continue;
    each.address =
        trial.device.allocate(each.name, std::max(each.count, size(each.room)) * each.element_bytes,
                              each.skipped * each.element_bytes);
  }
  for (Slot& each : slots_) {
    if (!each.shared_with.empty()) each.address = slot(each.shared_with).address;
  }
  make_values();
  upload();
}

Run::Run(const Statement& statement, Trial& trial, const std::vector<Argument>& with, Shape shape)
    : Run(Uncalled{}, statement, trial, with, std::move(shape)) {
  call(statement.function);
}

void Run::probe(const Statement& statement, Trial& trial) {
  bool is_first = true;
  for (const Argument& array : statement.arguments) {
    const Run run(Uncalled{}, statement, trial, {},
                  with_names(statement, probe_shape(statement, array)));
    const Slot& target = run.slot(array.name);
    if (target.count > kProbeSize / 2) {
      // Every load gives 0 here, and a valid answer may then have no need of the other arrays.
      const bool must_reach = std::exchange(is_first, false);
      in_context(run.circumstances(), [&] {
        trial.probe_packed(target.address, target.element_bytes, statement.function,
                           statement.pack(run), must_reach, array.name);
      });
      // It would take as long again, and show as little.
      if (trial.device.calls().back().activity.probe.gave_up) return;
    }
    trial.device.release();
  }
}

const Run::Slot& Run::slot(const std::string& name) const {
  return find_named(slots_, name);
}

void Run::make_values() {
  bool file_is_unused = !trial_.input.empty();
  for (Slot& each : slots_) {
    const bool is_address_only =
        trial_.n == kProbeSize && !trial_.is_timed() && each.count > kLargestFilled;
    if (is_address_only || (each.is_written() && !each.is_read())) continue;
    each.earlier = std::exchange(each.before, each.make(trial_, each.count));
    if (each.reads_file && !each.extents.empty() && std::exchange(file_is_unused, false)) {
      const std::vector<float> file = trial_.floats();
      std::copy_n(file.begin(), std::min(file.size(), each.count),
                  elements<float>(each.before).begin());
    }
  }
  for (Slot& each : slots_) {
    if (!each.shared_with.empty()) each.before = slot(each.shared_with).before;
  }
}

void Run::upload() {
  for (const Slot& each : slots_) {
    if (!each.is_read() || !each.before) continue;
    trial_.device.write_bytes(each.address, each.before->bytes());
    const auto overwrites = [&](const Slot& other) {
      return other.is_written() && other.address == each.address;
    };
    if (std::any_of(slots_.begin(), slots_.end(), overwrites)) continue;
    trial_.device.watch(each.name, each.address, each.before->bytes());
  }
}

void Run::call(const char* function) {
  in_context({.after = circumstances().after}, [&] {
    const protocol::Value value = trial_.device.call_packed(function, statement_.pack(*this));
    for (Slot& each : slots_) {
      if (!each.is_written()) continue;
      if (!each.actual) each.actual = each.make_zeros(each.count);
      if (!each.is_array()) std::memcpy(each.actual->bytes().data(), value.data(), each.bytes());
    }
  });
  check();
}

void Run::check() {
  in_context(circumstances(), [&] {
    for (const Slot& each : slots_) {
      if (each.is_written() && each.is_array())
        trial_.device.read_bytes(each.address, each.actual->bytes());
    }
    statement_.check ? run_own_check() : compare();
  });
}

// A lab's own check need not say which element is wrong. If there is only one, it is that one.
void Run::run_own_check() {
  try {
    statement_.check(*this);
  } catch (const Failure& failure) {
    const auto is_written = [](const Slot& each) { return each.is_written(); };
    const bool is_plain = typeid(failure) == typeid(Failure);
    if (!is_plain || std::ranges::count_if(slots_, is_written) != 1) throw;
    const Slot& output = *std::ranges::find_if(slots_, is_written);
    if (!output.extents.empty()) throw;
    fail_scalar(output, failure.what());
  }
}

void Run::fail_scalar(const Slot& output, const std::string& text) {
  if (!output.is_array()) throw Failure(text);
  throw WrongOutput(text, output.name, fingerprint_of(output.actual->bytes()),
                    {{output.name, 0, output.element_bytes}});
}

void Run::reset_outputs(uint8_t contents) {
  for (const Slot& each : slots_) {
    if (!each.is_written() || !each.is_array()) continue;
    std::ranges::fill(each.actual->bytes(), std::byte{contents});
    trial_.device.write_bytes(each.address, (each.before ? each.before : each.actual)->bytes());
  }
}

void Run::call_again(const std::vector<Argument>& with) {
  for (const Argument& changed : with) {
    Slot& original = find_named(slots_, changed.name);
    original.before = changed.make(trial_, original.count);
  }
  upload();
  reset_outputs();
  call(statement_.function);
}

void Run::expect_repeatable(const std::string& advice, const std::string& advice_on_old_contents) {
  const auto outputs_over = [&](uint8_t contents) {
    reset_outputs(contents);
    call(statement_.function);
    std::vector<std::shared_ptr<Values>> outputs;
    for (const Slot& each : slots_)
      outputs.push_back(each.is_written() ? each.actual->copy() : nullptr);
    return outputs;
  };
  const auto first = outputs_over(0x00);
  for (const uint8_t contents : {0x00, 0x00, 0xFF}) {
    const auto later = outputs_over(contents);
    for (size_t k = 0; k < slots_.size(); ++k) {
      if (!first[k]) continue;
      const std::span<std::byte> bytes = first[k]->bytes();
      const size_t i = (std::ranges::mismatch(bytes, later[k]->bytes()).in1 - bytes.begin()) /
                       slots_[k].element_bytes;
      if (i == slots_[k].count) continue;
      // A later call may differ by chance too, so the old contents are blamed only once that is
      // ruled out.
      const bool is_old_contents = contents != 0x00 &&
                                   std::ranges::equal(outputs_over(0x00)[k]->bytes(), bytes) &&
                                   !advice_on_old_contents.empty();
      const std::string text = fmt::format(
          "the same call gave {} and then {} in {}[{}]\n{}", first[k]->text(i), later[k]->text(i),
          slots_[k].name, i,
          is_old_contents
              ? "It depends on what the output held before the call. " + advice_on_old_contents
              : advice);
      const size_t width = slots_[k].element_bytes;
      throw WrongOutput(text, slots_[k].name, std::nullopt,
                        {{fmt::format("{}[{}]", slots_[k].name, i), i * width, width}});
    }
  }
}

void Run::call_on_new_data() {
  make_values();
  call_again();
}

void Run::run_baseline() {
  for (Slot& each : slots_) {
    if (each.is_written())
      each.expected = each.is_read() ? each.before->copy() : each.make_zeros(each.count);
  }
  if (!statement_.baseline) throw std::logic_error("the exercise has no baseline");
  statement_.baseline(*this);
}

void Run::compare() {
  run_baseline();
  for (const Slot& each : slots_) {
    if (each.is_written()) compare(each);
  }
}

void Run::compare(const Slot& output) const {
  const size_t width = output.element_bytes;
  const std::byte* const actual = output.actual->bytes().data();
  const std::vector<std::byte> junk(width, std::byte{protocol::kJunkByte});

  Mismatch mismatch{
      .name = output.name, .count = output.count, .is_wrong = {}, .is_untouched = {}, .detail = {}};
  for (const Extent& extent : output.extents) mismatch.shape.push_back(size(extent));
  mismatch.is_updated_in_place = output.before != nullptr;
  mismatch.is_wrong = [&](size_t i) {
    const long double difference = std::abs(output.actual->number(i) - output.expected->number(i));
    if (output.actual->number(i) == output.expected->number(i)) return false;
    return !(statement_.tolerance && difference <= statement_.tolerance(*this, i));
  };
  mismatch.is_untouched = [&](size_t i) {
    const std::byte* on_entry =
        output.before ? output.before->bytes().data() + i * width : junk.data();
    return std::memcmp(actual + i * width, on_entry, width) == 0;
  };
  mismatch.detail = [&](size_t i) {
    const std::string cause = statement_.explain ? statement_.explain(*this, i) : "";
    const std::string margin =
        statement_.tolerance ? fmt::format(" within {:.2g}", statement_.tolerance(*this, i)) : "";
    return fmt::format("is {}, expected {}{}{}{}", output.actual->text(i), output.expected->text(i),
                       margin, cause.empty() ? "" : ": ", cause);
  };
  if (!any_index(output.count, mismatch.is_wrong)) return;
  if (output.extents.empty()) fail_scalar(output, output.name + " " + mismatch.detail(0));
  throw wrong_output(mismatch, output.actual->bytes());
}

void Run::time(const std::string& label) {
  Workload workload{.label = label, .operations = size(statement_.operations)};
  bool is_repeatable = true;
  for (const Slot& each : slots_) {
    if (each.is_read()) workload.reads += each.bytes();
    if (each.is_written()) workload.writes += each.bytes();
    is_repeatable &= !(each.is_written() && each.before);
  }
  if (trial_.is_timed() && statement_.baseline) {
    if (statement_.check) run_baseline();  // Otherwise compare() has made its outputs.
    workload.baseline = [&] { statement_.baseline(*this); };
  }
  trial_.time_packed(workload, statement_.function, statement_.pack(*this));
  if (!trial_.is_timed()) return;

  // The timed calls ran back to back, which shows a counter or a sum that is not set up again.
  if (is_repeatable && workload.writes <= kLargestRechecked) check();
  for (const Peer& peer : statement_.peers) {
    if (!trial_.load_peer(peer.library)) continue;
    reset_outputs();
    try {
      call(peer.function);
    } catch (const Failure& failure) {
      if (tells_of_no_memory(failure.what())) throw OutOfMemory(failure.what());
      throw std::runtime_error(fmt::format("{} failed: {}", peer.name, failure.what()));
    }
    trial_.time_peer_packed(peer.name, peer.function, statement_.pack(*this));
  }
}

Context Run::circumstances() const {
  std::vector<std::string> facts;
  for (const Slot& each : slots_) {
    if (each.skipped != 0) {
      const size_t bytes = each.skipped * each.element_bytes;
      facts.push_back(fmt::format("{} starts {} byte{} past an aligned address", each.name, bytes,
                                  bytes == 1 ? "" : "s"));
    }
    if (!each.shared_with.empty()) {
      facts.push_back(fmt::format("{} is the same array as {}", each.name, each.shared_with));
    }
  }
  const bool is_second = std::any_of(slots_.begin(), slots_.end(),
                                     [](const Slot& each) { return each.earlier != nullptr; });
  if (is_second) facts.emplace_back("the arrays of the call before hold new values");
  return {.before = statement_.has_siblings ? fmt::format("in {}, ", statement_.function) : "",
          .after = facts.empty() ? "" : fmt::format("In this call, {}.", fmt::join(facts, ", "))};
}

}  // namespace warpbook
