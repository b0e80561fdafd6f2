#include "trace/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace restep {

void Roster::advance(const Frame& frame) {
  for (const Id id : leaving_) figures_.erase(id);
  leaving_ = frame.gone;
  for (const Figure& figure : frame.figures) figures_[figure.id] = figure;
}

const Figure& Roster::operator[](Id id) const {
  static const Figure nobody;
  const auto found = figures_.find(id);
  return found != figures_.end() ? found->second : nobody;
}

std::vector<const Figure*> Roster::all() const {
  std::vector<const Figure*> list;
  list.reserve(figures_.size());
  for (const auto& entry : figures_) list.push_back(&entry.second);
  std::ranges::sort(list, {}, &Figure::id);
  return list;
}

void pour(FrameSource& source, FrameSink& sink) {
  while (const Frame* frame = source.next()) sink.add(*frame, source.roster());
  sink.finish(source.end());
}

std::string describe(const Event& event, const Roster& roster) {
  const auto side = [&](Id thing, Id collider) { return roster[collider != no_id ? collider : thing].name; };
  const std::string text = fmt::format("{} {}", word(event.type), side(event.a, event.collider_a));
  return event.b == no_id ? text : fmt::format("{}/{}", text, side(event.b, event.collider_b));
}

}  // namespace restep
