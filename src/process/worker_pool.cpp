#include "process/worker_pool.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <new>

#include "process/interrupts.hpp"
#include "process/process.hpp"

namespace restep {

namespace {

// To a worker: its first job of a round, the round's count and its request. From a worker: the job that it has taken
// next, and the result of the one before.
struct PoolMessage {
  std::size_t job = 0;
  std::size_t count = 0;
  std::string bytes;
};

constexpr std::size_t pool_header_size = 3 * sizeof(std::size_t);

void send_message(int socket, std::size_t job, std::size_t count, std::string_view bytes) {
  Writer message;
  message(bytes.size(), job, count);
  message.raw(bytes.data(), bytes.size());
  write_all(socket, message.bytes());
}

// Takes the first message from `received`, if it is whole. A worker's last words, such as "timed out", never are: read
// as a size, text is a huge number.
std::optional<PoolMessage> take_message(std::string& received) {
  if (received.size() < pool_header_size) return std::nullopt;
  PoolMessage message;
  std::size_t size = 0;
  Reader header(received);
  header(size, message.job, message.count);
  if (received.size() - pool_header_size < size) return std::nullopt;
  message.bytes = received.substr(pool_header_size, size);
  received.erase(0, pool_header_size + size);
  return message;
}

}  // namespace

struct WorkerPool::Worker {
  explicit Worker(WorkerPool& pool) : process([&](int socket) { pool.serve(socket); }, true) {}

  Process process;
  std::string received;
  std::optional<std::size_t> job;  // Nothing while it waits for the next round.
  std::chrono::steady_clock::time_point job_started;
};

WorkerPool::WorkerPool(const PoolOptions& options, Work work, Prepare prepare)
    : options_(options), work_(std::move(work)), prepare_(std::move(prepare)) {
  ensure(options.keeps_workers || !prepare_, "only workers that are kept have rounds to prepare for");
  void* shared = mmap(nullptr, sizeof *next_job_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  next_job_ = new (shared) std::atomic<std::size_t>(0);
}

WorkerPool::~WorkerPool() {
  // A worker that is still busy, as after an exception, is killed.
  std::erase_if(workers_, [&](const Worker& worker) { return worker.job || !options_.before_exit; });
  for (const Worker& worker : workers_) shutdown(worker.process.socket(), SHUT_WR);
  for (Worker& worker : workers_) worker.process.finish();
  munmap(next_job_, sizeof *next_job_);
}

void WorkerPool::serve(int socket) {
  stop_deferring_interrupts();
  std::string received;
  do {
    std::optional<PoolMessage> round;
    while (!(round = take_message(received))) {
      if (read_some(socket, received)) continue;
      if (options_.before_exit) options_.before_exit();
      return;
    }
    if (prepare_) prepare_(round->bytes);
    for (std::size_t job = round->job; job < round->count;) {
      limit_job_time(options_.timeout);
      const std::string result = work_(job);
      limit_job_time(0);
      job = options_.keeps_workers ? (*next_job_)++ : round->count;
      send_message(socket, job, round->count, result);
    }
  } while (options_.keeps_workers);
}

void WorkerPool::give_first_job(Worker& worker, std::size_t count, const std::string& request) {
  const std::size_t job = (*next_job_)++;
  if (job < count) worker.job = job;
  worker.job_started = std::chrono::steady_clock::now();
  send_message(worker.process.socket(), job, count, request);
}

// Reads what the worker has sent. Returns false once it has ended.
bool WorkerPool::receive(Worker& worker, std::size_t count, const Done& done) {
  const auto end_job = [&](Attempt<std::string> attempt) {
    const auto now = std::chrono::steady_clock::now();
    attempt.seconds = std::chrono::duration<double>(now - worker.job_started).count();
    worker.job_started = now;
    if (!done(*worker.job, std::move(attempt))) *next_job_ = count;
    worker.job.reset();
  };
  const bool is_alive = read_some(worker.process.socket(), worker.received);
  while (std::optional<PoolMessage> message = take_message(worker.received)) {
    ensure(worker.job.has_value(), "a worker sent a result that nobody asked for");
    end_job({.result = std::move(message->bytes)});
    if (message->job < count) worker.job = message->job;
  }
  if (is_alive) return true;
  const std::string failure = worker.process.finish(std::move(worker.received)).failure;
  if (worker.job) {
    const std::string reason = failure.empty() ? "ended with no result" : failure;
    end_job({.breakdown = JobFailure{.errors = {error_at({}, "the run " + reason)}}});
  }
  return false;
}

void WorkerPool::run(std::size_t count, const Done& done, const std::string& request) {
  constexpr int interrupt_delay = 50;  // Milliseconds, at most.
  const DeferredInterrupts interrupts;
  *next_job_ = 0;
  for (Worker& worker : workers_) give_first_job(worker, count, request);
  const auto is_busy = [&](const Worker& worker) { return worker.job || !options_.keeps_workers; };
  while (!was_interrupted()) {
    // With `prepare`, all the workers start in the first round, so that none misses a request.
    while ((*next_job_ < count || prepare_) && std::ssize(workers_) < options_.processes)
      give_first_job(workers_.emplace_back(*this), count, request);
    if (std::ranges::none_of(workers_, is_busy)) return;
    std::vector<pollfd> watched;
    for (const Worker& worker : workers_) watched.push_back({.fd = worker.process.socket(), .events = POLLIN});
    poll(watched.data(), watched.size(), interrupt_delay);
    auto worker = workers_.begin();
    for (const pollfd& watch : watched)
      worker = watch.revents == 0 || receive(*worker, count, done) ? std::next(worker) : workers_.erase(worker);
  }
  workers_.clear();
}

void blame_file(JobFailure& failure, const std::string& path) {
  for (Diagnostic& error : failure.errors) {
    if (error.path.empty()) error.path = path;
  }
}

}  // namespace restep
