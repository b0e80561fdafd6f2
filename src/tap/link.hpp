// The one connection to restep, which all parts of the tap share.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "channel.hpp"

namespace restep_tap {

// An engine's hooks call these around each step of any world. The last frame has been sent before `after_step`.
void before_step(bool is_recorded);
void after_step(bool is_recorded);

class Link {
 public:
  // It is never destroyed, since the program's static worlds may outlive any static of ours.
  static Link& instance() {
    static auto* const link = new Link;
    return *link;
  }

  // Whether this process is the one that is recorded. The first that asks is.
  bool claim() {
    if (is_claimed_ || !settings.claim()) return is_claimed_;
    // A forked copy of the program would send the same frames again.
    pthread_atfork(nullptr, nullptr, [] { instance().settings.socket = -1; });
    return is_claimed_ = true;
  }

  // Sends `outbox`, and then a world's messages. False if restep no longer listens.
  bool send_frame(Outbox& of_world) { return outbox.send_to(settings.socket) && of_world.send_to(settings.socket); }

  // Ends the program, with its files written.
  [[noreturn]] void leave() {
    std::fflush(nullptr);
    _exit(0);
  }

  ChannelSettings settings = ChannelSettings::from_environment();
  Outbox outbox;        // Messages that belong to no world. They go with the next frame.
  long long steps = 0;  // That have been recorded.

 private:
  Link() { outbox.add(Message::hello, stream_version); }

  bool is_claimed_ = false;
};

}  // namespace restep_tap
