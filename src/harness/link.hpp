// The harness's end of the socket to restep.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

#include "harness/protocol.hpp"

namespace restep_harness {

// The harness links no C++ library, which std::mutex would need, so that the game keeps the one that it came with.
class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

struct HarnessSettings {
  SocketName socket{};
  unsigned long long seed = 0;
  long long picture = 0;     // How many microseconds one lasts. On the real clock it is 0.
  long long date_shift = 0;  // Seconds that are added to the real clock's date.
  int is_live = 0;           // Somebody is playing: the game is drawn, and runs in real time.
  int pauses = 0;            // Before its first step, to be forked.

  bool is_virtual() const { return picture > 0; }
};

const HarnessSettings& settings();

// How far the game has got. Each message carries it.
struct GameProgress {
  std::atomic<Microseconds> time = 0;
  std::atomic<std::int64_t> steps = 0;
  std::atomic<bool> is_stepping = false;  // The last of those hasn't ended.
  std::atomic<std::int64_t> pictures = 0;
  // When it last asked something. It is negative in a process that has neither asked nor stepped, such as a launcher.
  std::atomic<Microseconds> asked_at = -1;
};

inline GameProgress progress;

GameMessage message_of(GameMessage::Kind kind, const char* text = "", double value = 0);

// Neither changes `errno`. Without restep, `tell` does nothing, and `ask` answers with the message's own values.
void tell(const GameMessage& message);
GameAnswer ask(GameMessage message);
// Whether restep would give that answer again.
inline bool still_holds(const GameAnswer& answer) {
  return progress.time < answer.next_time && progress.steps < answer.next_step;
}
// For a copy that restep asked for.
void talk_to(const SocketName& name);
// The process that takes the first step is the game, even if it is a fork of the one that started.
void take_over();

}  // namespace restep_harness
