#include "trace/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace restep {

void EntityTable::advance(const Frame& frame) {
  for (const Id id : leaving_) entities_.erase(id);
  leaving_ = frame.gone;
  for (const EntityInfo& entity : frame.entities) entities_[entity.id] = entity;
}

const EntityInfo& EntityTable::operator[](Id id) const {
  static const EntityInfo nobody;
  const auto found = entities_.find(id);
  return found != entities_.end() ? found->second : nobody;
}

std::vector<const EntityInfo*> EntityTable::all() const {
  std::vector<const EntityInfo*> list;
  list.reserve(entities_.size());
  for (const auto& entry : entities_) list.push_back(&entry.second);
  std::ranges::sort(list, {}, &EntityInfo::id);
  return list;
}

void copy_frames(FrameSource& source, FrameSink& sink) {
  while (const Frame* frame = source.next()) sink.add(*frame, source.entities());
  sink.finish(source.end());
}

std::string describe(const Note& note) {
  Strings arguments;
  for (const auto& [name, value] : note.arguments) arguments.push_back(std::string(name).append(" = ").append(value));
  return note.text + (note.text.empty() || arguments.empty() ? "" : " with ") + join(arguments, ", ");
}

std::string describe(const Event& event, const EntityTable& entities) {
  const auto side = [&](Id entity, Id collider) { return entities[collider != no_id ? collider : entity].name; };
  const std::string text = fmt::format("{} {}", word(event.type), side(event.a, event.collider_a));
  return event.b == no_id ? text : fmt::format("{}/{}", text, side(event.b, event.collider_b));
}

}  // namespace restep
