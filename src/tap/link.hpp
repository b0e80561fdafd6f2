// The one connection to restep, which all parts of the tap share.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "channel.hpp"

namespace restep_tap {

// While one lives, the tap's system calls don't show in the program's `errno`.
struct KeptErrno {
  int value = errno;
  ~KeptErrno() { errno = value; }
};

// A function of another of restep's preloaded libraries, or null.
template <class Function>
Function* find_preloaded(const char* name) {
  void* found = dlsym(RTLD_DEFAULT, name);
  if (found == nullptr) dlerror();  // The program must not find our error there.
  return reinterpret_cast<Function*>(found);
}

class Link {
 public:
  // It is never destroyed, since the program's static worlds may outlive any static of ours.
  static Link& instance() {
    static auto* const link = new Link;
    return *link;
  }

  const ChannelSettings& settings() const { return settings_; }
  // Whether this process is recorded, or may yet be.
  bool is_open() const { return is_open_; }
  bool has_stepped() const { return steps_ > 0; }

  // Whether this process is the one that is recorded. The first that asks is.
  bool claim() {
    if (!is_open_ || owner_ != 0) return is_open_;
    const KeptErrno kept;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (owner_ != 0) return is_open_;
    pause_for_search();
    is_open_ = settings_.claim();
    owner_ = getpid();
    // A forked copy of the program would send the same frames again.
    pthread_atfork(nullptr, nullptr, [] { instance().is_open_ = false; });
    at_quick_exit([] { instance().say_goodbye(); });
    outbox_.add(Message::hello, stream_version);
    // The heap library does nothing for a program that is linked statically, or has an allocator linked into it.
    const auto is_in_use = find_preloaded<bool()>("restep_heap_is_in_use");
    if (settings_.has_other_heap != 0 && (is_in_use == nullptr || !is_in_use()))
      outbox_.add(Message::notice, Notice{Notice::usual_heap, {}});
    return is_open_;
  }

  // False if restep no longer listens.
  bool send(Outbox& messages) {
    if (!is_open_) return false;
    const KeptErrno kept;
    const std::lock_guard<std::mutex> lock(mutex_);
    is_open_ =
        is_open_ && settings_.has_socket() && outbox_.send_to(settings_.socket) && messages.send_to(settings_.socket);
    return is_open_;
  }

  // Tells restep why it gets no more frames. The program goes on, until restep ends it.
  void give_up(const Notice& notice) {
    Outbox last;
    last.add(Message::notice, notice);
    if (claim()) send(last);
    is_open_ = false;
  }

  // Without it, restep takes the recording as cut off. `_exit` calls it, perhaps in a signal handler or after vfork.
  void say_goodbye() {
    if (!is_open_ || owner_ != getpid() || !mutex_.try_lock()) return;
    const MessageHeader goodbye{Message::goodbye, 0};
    if (settings_.has_socket()) ::send(settings_.socket, &goodbye, sizeof goodbye, MSG_NOSIGNAL);
    mutex_.unlock();
  }

  // Ends the program, with its files written, if restep has all the frames that it wants.
  void leave_if_done() {
    if (steps_ < std::max(settings_.frames, 1LL)) return;
    std::fflush(nullptr);
    _exit(0);
  }

  // Runs a step of the recorded world. The harness stops its clock meanwhile.
  template <class Call>
  void step(float time, const Call& call) {
    static const auto tell_harness = find_preloaded<void(int, float)>("restep_harness_step");
    if (pause_for_search()) {
      const KeptErrno kept;
      is_open_ = settings_.claim();
      owner_ = getpid();
    }
    if (tell_harness != nullptr) tell_harness(1, time);
    call();
    if (tell_harness != nullptr) tell_harness(0, time);
    ++steps_;
  }

 private:
  Link() = default;

  // The harness may pause the program here. Then only its forked copies go on, and each has a new socket to claim.
  bool pause_for_search() {
    static const auto pause = find_preloaded<const char*()>("restep_harness_pause");
    const KeptErrno kept;
    const char* name = pause != nullptr ? pause() : nullptr;
    if (name != nullptr) settings_.move_to(name);
    return name != nullptr;
  }

  ChannelSettings settings_ = ChannelSettings::from_environment();
  std::atomic<bool> is_open_{settings_.socket >= 0};
  std::atomic<pid_t> owner_{0};
  std::mutex mutex_;
  Outbox outbox_;  // What goes before the first frame.
  long long steps_ = 0;
};

}  // namespace restep_tap
