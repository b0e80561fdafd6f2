#include "run/controller.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <utility>

#include "base/io/encoding.hpp"
#include "base/json.hpp"
#include "run/drivers.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

constexpr std::size_t longest_answer = std::size_t{1} << 20;

std::string json_text(const std::string& text) { return to_json(Node(text), false); }

template <class Real>
std::string json_number(Real value) {
  return std::isfinite(value) ? shortest(value) : "null";
}

std::string quoted_line(std::string_view line) {
  constexpr std::size_t most = 200;
  line = trim(line);
  return "`" + as_utf8(line.substr(0, most)) + (line.size() > most ? "...`" : "`");
}

bool has_input_within(int descriptor, double seconds) {
  pollfd watch{.fd = descriptor, .events = POLLIN};
  return poll(&watch, 1, static_cast<int>(std::min(seconds, 1e6) * 1000)) > 0;
}

}  // namespace

Strings controller_words(const std::string& command) {
  wordexp_t parsed{};
  if (wordexp(command.c_str(), &parsed, WRDE_NOCMD) != 0)
    refuse("--controller `{}` isn't a plain command: a quote is open, or it needs a shell; then write `sh -c '...'`",
           command);
  Strings words(parsed.we_wordv, parsed.we_wordv + parsed.we_wordc);
  wordfree(&parsed);
  if (words.empty()) refuse("--controller needs a command, as in 'python3 policy.py'");
  return words;
}

void check_controller(const ControllerOptions& options, const Scene& scene, const Strings& overrides) {
  if (options.command.empty()) {
    if (options.decide_every != 1 || options.answer_timeout)
      refuse("--decide-every and --answer-timeout need --controller");
    return;
  }
  require(scene, Ability::save, "be played by a controller");
  if (inputs_override(overrides)) refuse("--inputs and --controller both give the inputs; leave one out");
  if (scene.inputs.list.empty())
    refuse({.file = &scene.files->front()}, "a controller has nothing to set, since this scene has no [input.NAME]");
  if (options.command == "-") return;
  if (const std::string program = controller_words(options.command)[0]; !is_on_path(program))
    refuse("can't start the controller `{}`: there is no such program, or it isn't executable", program);
}

Controller::~Controller() {
  if (!process_) return;
  shutdown(process_->socket(), SHUT_WR);
  received_.clear();
  while (received_.size() < longest_answer && receive_some()) {
  }
}

void Controller::start() {
  const Strings words = controller_words(options_.command);
  process_.emplace(
      [&](int socket) {
        dup2(socket, STDIN_FILENO);
        dup2(socket, STDOUT_FILENO);
        std::signal(SIGPIPE, SIG_DFL);
        execute(words[0], words);
      },
      true);
  const double seconds = std::min(options_.answer_timeout.value_or(default_answer_timeout), 1e8);
  const timeval limit{.tv_sec = static_cast<time_t>(seconds),
                      .tv_usec = static_cast<suseconds_t>((seconds - std::floor(seconds)) * 1e6)};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(process_->socket(), SOL_SOCKET, option, &limit, sizeof limit);
  received_.clear();
  has_ended_a_run_ = false;
}

void Controller::begin_run(const Scene& scene) {
  if (!process_ && options_.command != "-") start();
  scene_ = &scene;
  values_ = scene.inputs.starting_values();
  events_.clear();
  noted_frame_ = -1;
  has_failed_ = false;
  body_names_.clear();
  value_names_.clear();
  for (const Probe& probe : scene.probes)
    value_names_.push_back(probe.role == ProbeRole::input ? "" : json_text(probe.name));
}

void Controller::fail(const std::string& what) {
  process_.reset();
  has_failed_ = true;
  Error error(Exit::broke, {error_at({}, "the controller " + what)});
  error.kind = "the controller failed";
  throw Error(error);
}

void Controller::note_events(const RunView& view) {
  if (noted_frame_ == view.frame) return;
  noted_frame_ = view.frame;
  for (const Event& event : view.events) {
    if (event.type == EventType::query_hit) continue;
    events_ += fmt::format(R"({}{{"frame":{},"type":"{}","a":{},"b":{})", events_.empty() ? "" : ",", view.frame,
                           word(event.type), json_text(view.entities.name(event.a)),
                           event.b != no_id ? json_text(view.entities.name(event.b)) : "null");
    const Strings& names = number_names(event.type);
    for (std::size_t i = 0; i < names.size(); ++i)
      events_ += fmt::format(R"(,"{}":{})", names[i], json_number(event.numbers[i]));
    events_ += '}';
  }
}

// A line up to its `done`.
std::string Controller::describe(const RunView& view, const Frame& poses) {
  std::string line = fmt::format(R"({{"seed":{},"frame":{},"time":{},"bodies":{{)", scene_->header.seed, view.frame,
                                 shortest(static_cast<double>(view.frame) / view.rate));
  for (std::size_t i = 0; i < poses.ids.size(); ++i) {
    const Id id = poses.ids[i];
    if (view.entities.kind(id) == Kind::body && view.entities.get<Body>(id).type == Motion::fixed) continue;
    const auto [name, is_new] = body_names_.try_emplace(id);
    if (is_new) name->second = json_text(view.entities.name(id));
    const auto& v = poses.states[i].values;
    line += fmt::format(R"({}{}:{{"x":{},"y":{},"angle":{},"vx":{},"vy":{},"omega":{}}})",
                        line.ends_with('{') ? "" : ",", name->second, v[BodyState::x], v[BodyState::y],
                        v[BodyState::angle], v[BodyState::vx], v[BodyState::vy], v[BodyState::omega]);
  }
  line += R"(},"values":{)";
  for (std::size_t i = 0; i < value_names_.size(); ++i) {
    if (value_names_[i].empty()) continue;
    line += (line.ends_with('{') ? "" : ",") + value_names_[i] + ":" + json_number(view.probes.values()[i]);
  }
  line += R"(},"events":[)" + events_ + "],";
  events_.clear();
  return line;
}

void Controller::send(const std::string& line) {
  // An answer that nobody asked for would put every later one a frame late.
  if (process_ && !trim(received_).empty())
    fail(fmt::format("printed a line that answers nothing, {}; print one line for each, and none when `done` is true",
                     quoted_line(split(trim(received_), '\n')[0])));
  last_sent_ = line;
  // If this fails, so does the wait for the answer, which then says why.
  if (process_) {
    TEMP_FAILURE_RETRY(::send(process_->socket(), line.data(), line.size(), MSG_NOSIGNAL));
  } else {
    write_all(STDOUT_FILENO, line);
  }
}

// False at the end of its output, or with `errno` EAGAIN when the socket's time is up.
bool Controller::receive_some() {
  if (!process_) return read_some(STDIN_FILENO, received_);
  std::array<char, 4096> buffer;
  errno = 0;
  const ssize_t count = TEMP_FAILURE_RETRY(recv(process_->socket(), buffer.data(), buffer.size(), 0));
  if (count > 0) received_.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::string Controller::receive_line() {
  std::size_t end = 0;
  while ((end = received_.find('\n')) == std::string::npos) {
    if (received_.size() > longest_answer) fail("printed more than 1 MiB with no line end: " + quoted_line(received_));
    if (receive_some()) continue;
    if (errno == EAGAIN)
      fail(fmt::format("gave no answer within {} s to {}; does it end each line, and flush?",
                       options_.answer_timeout.value_or(default_answer_timeout), quoted_line(last_sent_)));
    const std::string ending = process_ ? process_->stop(received_).failure : "";
    fail(fmt::format("{}, with no answer to {}", ending.empty() ? "closed its output" : ending,
                     quoted_line(last_sent_)));
  }
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

void Controller::read_answer(const std::string& line) {
  const SourceFile file{.text = line};
  const Inputs& inputs = scene_->inputs;
  try {
    const Node answer = parse_json(file);
    if (!answer.is_table()) refuse("an answer is an object of inputs, such as {{\"{}\": 0}}", inputs.list[0].name);
    for (const Node& entry : answer.items) {
      const auto input = std::ranges::find(inputs.list, entry.key, &Input::name);
      if (input == inputs.list.end())
        refuse("the scene has no input `{}`{}", entry.key, did_you_mean(entry.key, inputs.names()));
      if (!entry.is_number() && !entry.is_boolean())
        refuse("`{}` must be a number, not {}", entry.key, entry.type_name());
      const std::optional<double> value = input->allowed(entry.number);
      if (!value) refuse("{}", input->why_not(entry.number));
      values_[static_cast<std::size_t>(input - inputs.list.begin())] = *value;
    }
  } catch (const Error& error) {
    fail(fmt::format("answered {}: {}", quoted_line(line), error.what()));
  }
}

void Controller::preview(const RunView& view, const Frame& poses) {
  note_events(view);
  send(describe(view, poses) + "\"done\":false}\n");
  read_answer(receive_line());
}

std::span<const double> Controller::values_at(RunView& view) {
  note_events(view);
  return values_;
}

void Controller::end_run(Session& session, const std::optional<Error>& failure) {
  if (has_failed_) return;
  const ExpectationResults results = session.judgement();
  Node ending = Node::table({{"done", true}, {"status", results.failures.empty() ? "ok" : "fail"}});
  ending.set("stopped", session.has_met_stop_condition());
  Node& failed = ending.set("failed", Node::list());
  for (const Failure& each : results.failures) failed.items.emplace_back(each.name);
  if (failure) {
    ending.set("status", "error");
    ending.set("message", failure->what());
  }
  // A run that broke has no poses to trust.
  send(describe(session.view(), failure ? Frame() : session.frame()) + to_json(ending, false).substr(1) + "\n");
  // A program that answers this line does so every time, so it is enough to wait for that once.
  constexpr double stray_answer_wait = 0.05;
  if (process_ && !has_ended_a_run_ && has_input_within(process_->socket(), stray_answer_wait)) {
    // It may also have ended, as one that serves a single run does.
    if (!receive_some()) process_.reset();
  }
  has_ended_a_run_ = true;
}

}  // namespace restep
