#include "program/play/harness_host.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <utility>

namespace restep {

namespace {

using restep_harness::one_second;

bool is_question(const GameMessage& message) { return message.kind < GameMessage::Kind::step; }

}  // namespace

std::string GameNotes::blame_files() const {
  return fmt::format("the game wrote {}, which the next run may have read", join({wrote.begin(), wrote.end()}, ", "));
}

HarnessHost::HarnessHost(const Scene& scene, HarnessOptions options, const HarnessHost* origin)
    : scene_(scene),
      options_(std::move(options)),
      notes_(options_.notes != nullptr ? *options_.notes : own_notes_),
      listener_(SOCK_SEQPACKET),
      logged_(origin != nullptr ? origin->logged_ : LoggedPlayer(scene)) {
  if (options_.steering != nullptr) logged_.steer(options_.steering);
  if (origin != nullptr) {
    notes_ = origin->notes_;
    probes_ = origin->probes_;
    steps_ = origin->steps_;
    last_step_ = origin->last_step_;
  } else if (scene.program->clock == ProgramClock::virtual_time) {
    folder_.emplace();
  }
}

std::vector<int> HarnessHost::descriptors() const {
  std::vector<int> all{listener_.descriptor()};
  for (const Descriptor& connection : connections_) all.push_back(connection.get());
  return all;
}

void HarnessHost::take_news() {
  if (Descriptor connection = listener_.accept(); connection.get() >= 0) connections_.push_back(std::move(connection));
  std::erase_if(connections_, [&](const Descriptor& connection) { return !take_news_from(connection.get()); });
}

// All is known of a frame once a later step has begun.
void HarnessHost::take_news_of(FrameNumber frame) {
  if (steps_.upper_bound(frame) == steps_.end()) take_news();
}

// It stops at a question. Returns false once the connection has closed.
bool HarnessHost::take_news_from(int connection) {
  constexpr int most_at_once = 100'000;  // So that a game that never stops talking still meets the timeout.
  for (int count = 0; !question_ && count < most_at_once; ++count) {
    GameMessage message;
    const ssize_t size = recv(connection, &message, sizeof message, MSG_DONTWAIT);
    if (size != sizeof message) return size < 0 && errno != EBADF;
    message.text.back() = '\0';
    if (is_question(message)) {
      question_ = latest_ = message;
      asker_ = connection;
    } else {
      note(message);
    }
  }
  return true;
}

void HarnessHost::hang_up() {
  for (const Descriptor& connection : connections_) shutdown(connection.get(), SHUT_WR);
}

void HarnessHost::note(const GameMessage& message) {
  const std::string text = message.text.data();
  if (message.kind == GameMessage::Kind::step) {
    last_step_ = message.time;
    steps_[message.steps] = {.time = message.time,
                             .rows_given = options_.steering != nullptr ? options_.steering->given.size() : 0};
    if (options_.player != nullptr) options_.player->note_step(message.time);
  } else if (message.kind == GameMessage::Kind::probe) {
    if (scene_.program->table) return;  // With no steps, it belongs to no frame.
    if (notes_.probes_set.insert(text).second && notes_.probes_set.size() > limit::game_probes)
      refuse(scene_.program->at, "the program sets more than the limit of {} probes", limit::game_probes);
    probes_[message.steps][text] = message.value;
  } else if (folder_ && !text.starts_with(folder_->path()) && !text.starts_with("/dev/") &&
             !text.starts_with("/proc/") && notes_.wrote.size() < 5) {
    notes_.wrote.insert(text);
  }
}

GameAnswer HarnessHost::answer(const GameMessage& question) {
  LivePlayer* const player = options_.player;
  switch (question.kind) {
    case GameMessage::Kind::display:
      if (player != nullptr) notes_.screen = Vec{1.0 * question.controls.x, 1.0 * question.controls.y};
      if (player != nullptr || !folder_) return {};
      if (!display_) display_.emplace(*folder_, *scene_.program);
      return {.value = static_cast<double>(display_->number())};
    case GameMessage::Kind::controls:
      ++polls_;
      return player != nullptr ? player->controls(question) : logged_.controls(question);
    case GameMessage::Kind::input:
      ++polls_;
      return player != nullptr ? GameAnswer{.value = player->input(question)} : logged_.input(question);
    case GameMessage::Kind::reload: {
      notes_.asks_to_reload = true;
      const std::vector<FrameNumber>& reloads = options_.reloads;
      const auto due = static_cast<std::size_t>(std::ranges::upper_bound(reloads, question.steps) - reloads.begin());
      const bool is_due = due > reloads_done_;
      reloads_done_ = due;
      if (is_due) notes_.reloads.push_back(question.steps);
      return {.value = is_due ? 1.0 : 0.0};
    }
    case GameMessage::Kind::tick:
    case GameMessage::Kind::paused:
    case GameMessage::Kind::forked:
    case GameMessage::Kind::cannot_fork:
    case GameMessage::Kind::step:
    case GameMessage::Kind::probe:
    case GameMessage::Kind::wrote: break;
  }
  return {};
}

void HarnessHost::serve(FrameNumber frame) {
  take_news();
  if (!question_ || question_->steps > frame || pause() != nullptr || is_idle()) return;
  GameAnswer given = answer(*question_);
  // A game must be found idle at the same moment, however far it may run ahead.
  given.next_time = std::min(given.next_time, idle_time());
  reply(given);
}

const GameMessage* HarnessHost::pause() const {
  return question_ && question_->kind >= GameMessage::Kind::paused ? &*question_ : nullptr;
}

const GameMessage* HarnessHost::await_pause() {
  pollfd watch{.fd = asker_, .events = POLLIN, .revents = 0};
  while (!question_ && take_news_from(asker_)) {
    if (!question_) poll(&watch, 1, -1);
  }
  return pause();
}

void HarnessHost::reply(const GameAnswer& answer) {
  question_.reset();
  TEMP_FAILURE_RETRY(send(asker_, &answer, sizeof answer, MSG_NOSIGNAL));
}

bool HarnessHost::is_idle() const {
  // A table's steps aren't seen.
  if (options_.player != nullptr || scene_.program->table) return false;
  return latest_.time >= idle_time();
}

// From when the game is idle, unless it steps before.
Microseconds HarnessHost::idle_time() const {
  return std::max(last_step_, logged_.time_of_last_row()) + limit::idle_seconds * one_second + 1;
}

std::string HarnessHost::activity() const {
  return fmt::format("it showed {} and looked for input {} in {:.1f} s of its clock",
                     counted(static_cast<std::uint64_t>(latest_.pictures), "picture"), counted(polls_, "time"),
                     static_cast<double>(latest_.time) / one_second);
}

std::vector<double> HarnessHost::inputs_at(FrameNumber frame) {
  take_news_of(frame);
  steps_.erase(steps_.begin(), steps_.lower_bound(frame));
  // A table has no steps.
  const Step step = !steps_.empty()
                        ? steps_.begin()->second
                        : Step{.time = std::llround(static_cast<double>(frame) / scene_.solver.rate * one_second)};
  if (options_.steering == nullptr) return logged_.values_at(step.time, frame);
  return step.rows_given > 0 ? options_.steering->given[step.rows_given - 1].values : scene_.inputs.starting_values();
}

std::map<std::string, double> HarnessHost::probes_at(FrameNumber frame) {
  take_news_of(frame);
  auto entry = probes_.extract(frame);
  return entry.empty() ? std::map<std::string, double>() : std::move(entry.mapped());
}

}  // namespace restep
