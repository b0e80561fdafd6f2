#include "harness/clock.hpp"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <ctime>
#include <span>

#include "harness/hooks.hpp"
#include "harness/link.hpp"

namespace restep_harness {
namespace {

constexpr Microseconds millisecond = 1000;
constexpr Microseconds forever = -1;
constexpr Microseconds first_date = 1'600'000'000 * one_second;

thread_local int real_clock_scopes = 0;
thread_local bool is_in_step = false;  // Box2D's profiler reads the clock, which is no busy wait.

Microseconds last_picture = 0;
std::atomic<int> reads = 0;  // Since the clock last moved.
bool is_busy_waiting = false;
bool has_own_pace = false;  // It has a window, or has waited.
bool is_setting_up = false;
Microseconds set_up_waits = 0;
int set_up_timeouts = 0;
int window_socket = -1;

Microseconds microseconds(const timespec& time) {
  constexpr time_t longest = 100'000'000'000;
  return std::min(time.tv_sec, longest) * one_second + (time.tv_nsec + 999) / 1000;
}
timespec timespec_of(Microseconds time) { return {time / one_second, time % one_second * 1000}; }

// Allocators read the clock, and `dlsym` calls the allocator, so a reading of the clock must never look a symbol up.
int (*library_clock)(clockid_t, timespec*) = nullptr;

__attribute__((constructor)) void find_library_clock() {
  library_clock = LIBRARY_FUNCTION("libc.so.6", clock_gettime, int(clockid_t, timespec*));
}

int read_real_clock(clockid_t clock, timespec* time) {
  if (library_clock != nullptr) return library_clock(clock, time);
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

Microseconds real_time(clockid_t clock) {
  timespec time{};
  read_real_clock(clock, &time);
  return microseconds(time);
}

void really_sleep(Microseconds length) {
  const timespec time = timespec_of(std::max<Microseconds>(length, 0));
  LIBRARY_FUNCTION("libc.so.6", nanosleep, int(const timespec*, timespec*))(&time, nullptr);
}

bool has_virtual_clock() {
  thread_local const bool is_main_thread = gettid() == getpid();
  return settings().is_virtual() && is_main_thread && real_clock_scopes == 0;
}

bool is_date(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

// Games seed themselves from the clocks, so where those start depends on the seed.
Microseconds start_of(clockid_t clock) {
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) return 0;
  const auto seconds = static_cast<Microseconds>(settings().seed % 100'000'000);
  return (is_date(clock) ? first_date : 1000 * one_second) + seconds * one_second;
}

// Holds a live game to real time. After a stall it goes on from there, and doesn't race to catch up.
void keep_pace() {
  static Microseconds real_start = 0;
  const Microseconds now = real_time(CLOCK_MONOTONIC);
  real_start = std::max(real_start, now - progress.time - 50 * millisecond);
  really_sleep(real_start + progress.time - now);
}

void move_to(Microseconds time) {
  if (time <= progress.time) return;
  progress.time = time;
  reads = 0;
  is_busy_waiting = false;
  if (settings().is_live != 0) keep_pace();
  if (progress.asked_at >= 0 && time - progress.asked_at >= one_second) ask(message_of(GameMessage::Kind::tick));
}

void end_set_up() {
  is_setting_up = false;
  set_up_waits = 0;
  set_up_timeouts = 0;
}

// The game has waited this long.
void pass(Microseconds length) {
  if (length <= 0) return;
  has_own_pace = true;
  if (!is_setting_up) return move_to(progress.time + length);
  set_up_waits += length;
  // No library waits so long. It is the game, which shows no picture.
  if (set_up_waits + set_up_timeouts * one_second > 4 * one_second) end_set_up();
}

void sleep_for(Microseconds length) {
  constexpr Microseconds longest_set_up_sleep = 50 * millisecond;  // A longer one is the game's own.
  if (is_setting_up && length > longest_set_up_sleep) return move_to(progress.time + length);
  // A launcher waits for something real, and so does a library that sets a window up.
  const bool is_real = settings().is_live != 0 ? is_setting_up : progress.asked_at < 0;
  if (is_real) really_sleep(length);
  pass(length);
}

void count_read() {
  // The first limit is far above what a driver adds in one picture, since a replay has none of those reads.
  if (is_in_step || ++reads < (is_busy_waiting ? 32 : 500)) return;
  reads = 0;
  pass(millisecond / 2);
  is_busy_waiting = !is_setting_up;
}

Microseconds read_virtual_clock(clockid_t clock) {
  count_read();
  const Microseconds now = start_of(clock) + progress.time;
  if (set_up_waits < one_second) return now;
  // The library waits for something that won't come. This one reading is past its deadline.
  set_up_waits = 0;
  ++set_up_timeouts;
  return now + 60 * one_second;
}

int read_clock(clockid_t clock, timespec* time) {
  if (has_virtual_clock()) {
    *time = timespec_of(read_virtual_clock(clock));
    return 0;
  }
  const int result = read_real_clock(clock, time);
  if (result == 0 && is_date(clock)) time->tv_sec += settings().date_shift;
  return result;
}

// How long it is until a deadline that this thread worked out from the clock that it sees.
Microseconds time_until(clockid_t clock, const timespec& deadline) {
  const Microseconds shift = is_date(clock) ? settings().date_shift * one_second : 0;
  const Microseconds now = has_virtual_clock() ? start_of(clock) + progress.time : real_time(clock) + shift;
  return std::max<Microseconds>(microseconds(deadline) - now, 0);
}

bool sees_real_clock() { return !has_virtual_clock() && settings().date_shift == 0; }

// A wait for another thread is real, and counts only if it times out. `wait` takes a deadline on the monotonic clock,
// and returns an error number.
template <class Wait>
int wait_for_thread(clockid_t clock, const timespec& deadline, const Wait& wait) {
  const Microseconds length = time_until(clock, deadline);
  const int error = wait(timespec_of(real_time(CLOCK_MONOTONIC) + length));
  if (error == ETIMEDOUT && has_virtual_clock()) pass(length);
  return error;
}

// False if it times out.
bool wait_for_future(unsigned* word, unsigned value, bool has_deadline, clockid_t clock, const timespec& deadline) {
  const auto wait = [&](const timespec* end) {
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET, value, end, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ? 0 : errno;
  };
  if (!has_deadline) return wait(nullptr) != ETIMEDOUT;
  return wait_for_thread(clock, deadline, [&](timespec end) { return wait(&end); }) != ETIMEDOUT;
}

// Xlib itself waits on the display's socket for replies, which really come.
bool is_xcb(const void* code) {
  static const void* known = nullptr;
  Dl_info info{};
  if (code != known && dladdr(code, &info) != 0 && std::strstr(info.dli_fname, "libxcb") != nullptr) known = code;
  return code == known;
}

// `wait` is poll or select, with a timeout. A wait for nothing is a sleep. A wait for the window's events ends after a
// picture, so that the game looks for the log's. Any other wait is real, and counts only if it times out.
template <class Wait>
int wait_for_files(Microseconds timeout, bool has_files, bool has_window, const Wait& wait) {
  if (!has_files && timeout != forever) {
    sleep_for(timeout);
    return 0;
  }
  if (has_window && timeout == forever) end_set_up();
  if (has_window && !is_setting_up) {
    const bool times_out = timeout != forever && timeout <= settings().picture;
    pass(times_out ? timeout : settings().picture);
    return times_out ? 0 : 1;
  }
  const int ready = wait();
  if (ready == 0) pass(timeout);
  return ready;
}

template <class Wait>
int wait_in_poll(std::span<pollfd> files, Microseconds timeout, const void* caller, const Wait& wait) {
  if (timeout == 0 || !has_virtual_clock()) return wait();
  const auto window = std::ranges::find(files, window_socket, &pollfd::fd);
  const bool has_window = window_socket >= 0 && window != files.end() && !is_xcb(caller);
  for (pollfd& file : files) file.revents = 0;
  const int ready = wait_for_files(timeout, !files.empty(), has_window, wait);
  if (has_window && !is_setting_up && ready > 0) window->revents = POLLIN;
  return ready;
}

}  // namespace

void count_picture() {
  ++progress.pictures;
  end_set_up();
  move_to(last_picture + settings().picture);
  last_picture = progress.time;
  reads = 0;
}

void count_poll() {
  if (has_virtual_clock()) count_read();
}

void begin_step() {
  is_in_step = true;
  end_set_up();
}

void end_step(double seconds) {
  is_in_step = false;
  if (!has_own_pace && settings().is_virtual()) move_to(progress.time + std::llround(seconds * one_second));
}

void wait_for_picture() { pass(settings().picture); }

void begin_window_set_up(int display_socket) {
  window_socket = display_socket;
  has_own_pace = true;
  is_setting_up = true;
}

bool is_setting_up_window() { return is_setting_up; }

RealClockScope::RealClockScope() { ++real_clock_scopes; }
RealClockScope::~RealClockScope() { --real_clock_scopes; }

// Reading the clock.

HOOK(int, clock_gettime, clockid_t clock, timespec* time) { return read_clock(clock, time); }
HOOK(int, timespec_get, timespec* time, int base) { return read_clock(CLOCK_REALTIME, time) == 0 ? base : 0; }

HOOK(int, gettimeofday, timeval* time, struct timezone* zone) {
  if (zone != nullptr) *zone = {};
  timespec now{};
  read_clock(CLOCK_REALTIME, &now);
  if (time != nullptr) *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

HOOK(time_t, time, time_t* result) {
  timespec now{};
  read_clock(CLOCK_REALTIME_COARSE, &now);
  if (result != nullptr) *result = now.tv_sec;
  return now.tv_sec;
}

HOOK(clock_t, clock, void) {
  return has_virtual_clock() ? read_virtual_clock(CLOCK_PROCESS_CPUTIME_ID) : REAL(clock)();
}

// Sleeping.

HOOK(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec* left) {
  const bool is_deadline = (flags & TIMER_ABSTIME) != 0;
  if (has_virtual_clock()) {
    sleep_for(is_deadline ? time_until(clock, *time) : microseconds(*time));
    return 0;
  }
  timespec real = *time;
  if (is_deadline && is_date(clock)) real.tv_sec -= settings().date_shift;
  return REAL(clock_nanosleep)(clock, flags, &real, left);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own.
#define SLEEP(Result, name, length, parameters, arguments) \
  HOOK(Result, name, UNPACK parameters) {                  \
    if (!has_virtual_clock()) return REAL(name) arguments; \
    sleep_for(length);                                     \
    return 0;                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
SLEEP(int, nanosleep, microseconds(*time), (const timespec* time, timespec* left), (time, left))
SLEEP(int, thrd_sleep, microseconds(*time), (const timespec* time, timespec* left), (time, left))
SLEEP(int, usleep, length, (useconds_t length), (length))
SLEEP(unsigned, sleep, one_second* seconds, (unsigned seconds), (seconds))

// Waiting for files.

HOOK(int, poll, pollfd* files, nfds_t count, int timeout) {
  return wait_in_poll({files, count}, timeout < 0 ? forever : timeout * millisecond, __builtin_return_address(0),
                      [&] { return REAL(poll)(files, count, timeout); });
}

HOOK(int, ppoll, pollfd* files, nfds_t count, const timespec* timeout, const sigset_t* signals) {
  return wait_in_poll({files, count}, timeout == nullptr ? forever : microseconds(*timeout),
                      __builtin_return_address(0), [&] { return REAL(ppoll)(files, count, timeout, signals); });
}

HOOK(int, select, int count, fd_set* readable, fd_set* writable, fd_set* failed, timeval* timeout) {
  const auto wait = [&] { return REAL(select)(count, readable, writable, failed, timeout); };
  const Microseconds length = timeout == nullptr ? forever : microseconds({timeout->tv_sec, timeout->tv_usec * 1000});
  if (length == 0 || !has_virtual_clock()) return wait();
  const bool has_window =
      window_socket >= 0 && window_socket == count - 1 && readable != nullptr && FD_ISSET(window_socket, readable);
  return wait_for_files(length, count > 0, has_window, wait);
}

// Waiting for threads. The kernel would take these deadlines for times on the real clock.

HOOK(int, pthread_cond_clockwait, pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
     const timespec* deadline) {
  const auto real = REAL(pthread_cond_clockwait);
  if (sees_real_clock()) return real(condition, mutex, clock, deadline);
  return wait_for_thread(clock, *deadline, [&](timespec end) { return real(condition, mutex, CLOCK_MONOTONIC, &end); });
}

HOOK(int, pthread_cond_timedwait, pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  // A condition variable doesn't tell which clock it was made for, but a date is far larger than an uptime.
  const clockid_t clock = microseconds(*deadline) >= first_date / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return hook_pthread_cond_clockwait(condition, mutex, clock, deadline);
}

HOOK(int, sem_clockwait, sem_t* semaphore, clockid_t clock, const timespec* deadline) {
  const auto real = REAL(sem_clockwait);
  if (sees_real_clock()) return real(semaphore, clock, deadline);
  const int error = wait_for_thread(
      clock, *deadline, [&](timespec end) { return real(semaphore, CLOCK_MONOTONIC, &end) == 0 ? 0 : errno; });
  if (error == 0) return 0;
  errno = error;
  return -1;
}

HOOK(int, sem_timedwait, sem_t* semaphore, const timespec* deadline) {
  return hook_sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}

// std::future's waits, until a date and until a steady time.
HOOK(
    bool,
    _ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE,
    void* /*self*/, unsigned* word, unsigned value, bool has_deadline, long seconds, long nanoseconds) {
  return wait_for_future(word, value, has_deadline, CLOCK_REALTIME, {seconds, nanoseconds});
}
HOOK(
    bool,
    _ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE,
    void* /*self*/, unsigned* word, unsigned value, bool has_deadline, long seconds, long nanoseconds) {
  return wait_for_future(word, value, has_deadline, CLOCK_MONOTONIC, {seconds, nanoseconds});
}

}  // namespace restep_harness
