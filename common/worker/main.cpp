// A worker is one exercise file linked with this program. The judge starts it with the numbers of
// two open descriptors, the socket and the window, and it serves until the socket closes.
#include <sys/mman.h>
#include <sys/socket.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>

#include "device/todo.hpp"
#include "worker/server.hpp"

namespace {

using warpbook::protocol::Outcome;
using warpbook::protocol::Reply;
using warpbook::protocol::Request;

Reply answer(std::optional<warpbook::Server>& server, void* window, const Request& request) {
  Reply reply;
  try {
    if (!server) server.emplace(window);
    server->handle(request, reply);
  } catch (const warpbook::NotStarted& place) {
    reply.outcome = Outcome::kNotStarted;
    std::snprintf(reply.message.data(), reply.message.size(), "%d", place.line);
  } catch (const std::exception& error) {
    reply.outcome = Outcome::kError;
    std::snprintf(reply.message.data(), reply.message.size(), "%s", error.what());
  }
  std::fflush(stdout);
  return reply;
}

}  // namespace

// The linker starts the program here, so that a student's file may keep a main() of its own.
extern "C" int __wrap_main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("This program is started by a lab's judge. Type `make run` in the lab.\n", stderr);
    return 2;
  }
  const int socket = std::atoi(argv[1]);
  void* const window = mmap(nullptr, warpbook::protocol::kWindowBytes, PROT_READ | PROT_WRITE,
                            MAP_SHARED, std::atoi(argv[2]), 0);
  if (window == MAP_FAILED) {
    std::perror("mmap");
    return 2;
  }
  // What was printed just before a crash is what a student most wants to see.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  std::optional<warpbook::Server> server;
  Request request;
  while (recv(socket, &request, sizeof request, 0) == sizeof request) {
    const Reply reply = answer(server, window, request);
    send(socket, &reply, sizeof reply, MSG_NOSIGNAL);
  }
  return 0;
}
