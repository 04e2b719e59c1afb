// Which queued operations CUDA promises to run before which others.
//
// warpsim runs each operation as soon as it is queued, which hides a missing dependency. So each
// stream, each event and the host carry a vector clock of the operations they are ordered after.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "warpsim/report/call_site.hpp"

namespace warpsim {

// Streams are numbered in order of creation.
using StreamNumber = uint32_t;
constexpr StreamNumber kDefaultStream = 0;

// The `count`th operation of a stream.
struct Turn {
  StreamNumber stream = kDefaultStream;
  uint64_t count = 0;
};

class StreamClock {
 public:
  bool is_after(Turn turn) const {
    return turn.stream < counts_.size() && turn.count <= counts_[turn.stream];
  }
  bool is_after(const StreamClock& other) const;
  Turn advance(StreamNumber stream);
  void merge(const StreamClock& other);

 private:
  std::vector<uint64_t> counts_;
};

class StreamOrder {
 public:
  // A blocking stream takes turns with the default stream.
  StreamNumber create(bool blocking);
  // A non-blocking stream that findings call by the name of `original`.
  StreamNumber create_stand_in(StreamNumber original);
  void destroy(StreamNumber stream);
  // "the default stream", or "stream 2 (created at scale.cu:12)".
  std::string describe(StreamNumber stream) const;
  bool exists(StreamNumber stream) const { return streams_.contains(stream); }
  bool is_blocking(StreamNumber stream) const { return streams_.at(stream).blocking; }

  // What an operation queued on `stream` now would be ordered after.
  const StreamClock& front(StreamNumber stream);
  // The same, for a call that only looks and so orders nothing.
  StreamClock peek(StreamNumber stream) const;
  Turn enqueue(StreamNumber stream);
  void make_wait(StreamNumber stream, const StreamClock& event);

  const StreamClock& host() const { return host_; }
  const StreamClock& everything() const { return everything_; }
  void make_host_wait(const StreamClock& clock) { host_.merge(clock); }

  // A host function can tell the host, in a way that warpsim does not see, that the work before it
  // has finished.
  void run_host_function(StreamNumber stream);
  const StreamClock& before_host_functions() const { return before_host_functions_; }

 private:
  struct Stream {
    bool blocking = true;
    StreamClock clock;
  };

  struct Name {
    StreamNumber number = kDefaultStream;
    CallSite created_at;
  };

  std::vector<Name> names_{Name()};  // Of every stream that there has been.
  std::map<StreamNumber, Stream> streams_{{kDefaultStream, {}}};
  StreamClock destroyed_;  // The work of blocking streams that are gone.
  StreamClock host_;
  StreamClock before_host_functions_;
  StreamClock everything_;
};

}  // namespace warpsim
