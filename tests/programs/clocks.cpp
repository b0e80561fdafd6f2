// Reads time and entropy in each way that games do, and prints what it got as "NAME VALUE".
#include <box2d/box2d.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <future>
#include <mutex>
#include <random>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

template <class Wait>
void print_length(const char* name, const Wait& wait) {
  const Clock::time_point start = Clock::now();
  wait();
  std::printf("%s %lld\n", name, static_cast<long long>((Clock::now() - start) / 1us));
}

}  // namespace

int main() {
  b2World world({0, -10});
  print_length("step", [&] { world.Step(0.25F, 8, 3); });
  print_length("sleep", [] { std::this_thread::sleep_for(1s); });
  print_length("usleep", [] { usleep(1500); });
  print_length("poll", [] { poll(nullptr, 0, 700); });
  print_length("select", [] {
    timeval timeout{1, 5};
    select(0, nullptr, nullptr, nullptr, &timeout);
  });
  print_length("busy", [] {
    for (const Clock::time_point end = Clock::now() + 100ms; Clock::now() < end;) continue;
  });
  print_length("condition", [] {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait_until(lock, std::chrono::system_clock::now() + 3ms, [] { return false; });
  });
  print_length("future", [] { std::promise<int>().get_future().wait_for(4ms); });
  print_length("thread", [] { std::thread([] { std::this_thread::sleep_for(3ms); }).join(); });

  std::printf("time %lld\n", static_cast<long long>(std::time(nullptr)));
  std::printf("random_device %u\n", std::random_device{}());
  unsigned bytes = 0;
  std::printf("getrandom %u\n", getrandom(&bytes, sizeof bytes, 0) > 0 ? bytes : 0);
  std::printf("syscall %u\n", syscall(SYS_getrandom, &bytes, sizeof bytes, 0) > 0 ? bytes : 0);
  std::ifstream("/dev/urandom").read(reinterpret_cast<char*>(&bytes), sizeof bytes);
  std::printf("urandom %u\n", bytes);
  std::printf("home_is_empty %d\n", std::filesystem::is_empty(std::getenv("HOME")) ? 1 : 0);
}
