#include "warpsim/checks/stream_order.hpp"

#include <algorithm>

#include "warpsim/report/text.hpp"

namespace warpsim {

bool StreamClock::is_after(const StreamClock& other) const {
  for (StreamNumber stream = 0; stream < other.counts_.size(); ++stream) {
    if (other.counts_[stream] != 0 && !is_after(Turn{stream, other.counts_[stream]})) return false;
  }
  return true;
}

Turn StreamClock::advance(StreamNumber stream) {
  if (counts_.size() <= stream) counts_.resize(stream + 1);
  return {stream, ++counts_[stream]};
}

void StreamClock::merge(const StreamClock& other) {
  if (counts_.size() < other.counts_.size()) counts_.resize(other.counts_.size());
  for (size_t stream = 0; stream < other.counts_.size(); ++stream) {
    counts_[stream] = std::max(counts_[stream], other.counts_[stream]);
  }
}

StreamNumber StreamOrder::create(bool blocking) {
  const StreamNumber stream = names_.size();
  names_.push_back({stream, CallSite::here()});
  streams_[stream].blocking = blocking;
  return stream;
}

StreamNumber StreamOrder::create_stand_in(StreamNumber original) {
  const StreamNumber stream = create(/*blocking=*/false);
  names_[stream] = names_[original];
  return stream;
}

std::string StreamOrder::describe(StreamNumber stream) const {
  if (stream == kDefaultStream) return "the default stream";
  const Place place = names_[stream].created_at.place();
  return concat("stream ", names_[stream].number,
                place.file.empty() ? "" : concat(" (created at ", short_place(place), ")"));
}

void StreamOrder::destroy(StreamNumber stream) {
  if (is_blocking(stream)) destroyed_.merge(streams_.at(stream).clock);
  streams_.erase(stream);
}

StreamClock StreamOrder::peek(StreamNumber stream) const {
  StreamClock clock = streams_.at(stream).clock;
  clock.merge(host_);
  if (stream == kDefaultStream) {
    clock.merge(destroyed_);
    for (const auto& [number, other] : streams_) {
      if (other.blocking) clock.merge(other.clock);
    }
  } else if (is_blocking(stream)) {
    clock.merge(streams_.at(kDefaultStream).clock);
  }
  return clock;
}

const StreamClock& StreamOrder::front(StreamNumber stream) {
  return streams_.at(stream).clock = peek(stream);
}

void StreamOrder::run_host_function(StreamNumber stream) {
  before_host_functions_.merge(front(stream));
  enqueue(stream);
}

Turn StreamOrder::enqueue(StreamNumber stream) {
  front(stream);
  everything_.advance(stream);
  return streams_.at(stream).clock.advance(stream);
}

void StreamOrder::make_wait(StreamNumber stream, const StreamClock& event) {
  front(stream);
  streams_.at(stream).clock.merge(event);
}

}  // namespace warpsim
