#include "explore/state/relevance.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "model/selector.hpp"
#include "scene/load/compiled_action.hpp"

namespace restep {

namespace {

// The names and selectors in the expressions that steer or judge a play.
class Mentions {
 public:
  explicit Mentions(const SearchSpace& space) : scene_(*space.scene) {
    std::set<const Node*> tables;
    for (const Action& action : scene_.actions) tables.insert(action.table);
    for (const std::size_t index : space.invariants) tables.insert(scene_.expectations[index].table);
    for (const Node* table : tables) {
      if (table != nullptr) add(*table);
    }
    for (const NamedGoal& goal : space.settings.goals) add(*goal.condition.term, "");
    if (scene_.header.stop_when) add(*scene_.header.stop_when.term, "");
  }

  std::set<std::string> variables;
  Strings selectors;

 private:
  // Any text that is an expression counts as one, which errs on the safe side.
  void add(const Node& node) {
    for (const Node& item : node.items) add(item);
    if (!node.is_text()) return;
    try {
      add(parse_expression(node.text), node.key);
    } catch (const ExpressionError&) {
      return;
    }
  }

  // `assigned` is the variable that takes the value, so that `score = "score + 1"` is no use of the score.
  void add(const Term& term, const std::string& assigned) {
    for (const Term& argument : term.arguments) add(argument, assigned);
    const bool is_name = term.op == Term::Op::name;
    if (term.op == Term::Op::text || (is_name && !term.property.empty())) {
      if (std::ranges::count(selectors, term.name) == 0) selectors.push_back(term.name);
      return;
    }
    if (!is_name || term.name == assigned || !variables.insert(term.name).second) return;
    const auto place = scene_.probe_places.find(term.name);
    if (place != scene_.probe_places.end() && scene_.probes[place->second].formula)
      add(*scene_.probes[place->second].formula.term, "");
  }

  const Scene& scene_;
};

// A flag is assigned by events, or only ever a constant. That leaves out timers and speeds.
std::vector<std::size_t> flags_among(const Scene& scene, const std::set<std::string>& read) {
  std::set<std::size_t> by_events;
  std::map<std::size_t, bool> is_constant;
  for (const Action& action : scene.actions) {
    for (const auto& [variable, value] : action.compiled->assignments) {
      if (action.on || action.once) by_events.insert(variable);
      is_constant.try_emplace(variable, true);
      if (any_term(*value.term, [](const Term& term) { return term.op == Term::Op::name; }))
        is_constant[variable] = false;
    }
  }
  std::vector<std::size_t> flags;
  for (const auto& [variable, constant] : is_constant) {
    if ((constant || by_events.contains(variable)) && read.contains(scene.probes[variable].name))
      flags.push_back(variable);
  }
  return flags;
}

bool blocks_nothing(const Registry& entities, Id id) {
  const auto is_sensor = [&](Id collider) { return entities.get<Collider>(collider).sensor; };
  if (entities.kind(id) == Kind::collider) return is_sensor(id);
  return entities.kind(id) == Kind::body && std::ranges::all_of(entities.colliders_of(id), is_sensor);
}

}  // namespace

Relevance::Relevance(const SearchSpace& space, const RunView& view) {
  const Scene& scene = *space.scene;
  Mentions mentions(space);
  flags = flags_among(scene, mentions.variables);

  Strings moved;
  for (const Action& action : scene.actions) {
    const Effect& effect = action.effect;
    Strings sides;
    if (action.on) {
      sides = action.on->a;
      sides.insert(sides.end(), action.on->b.begin(), action.on->b.end());
    }
    // A sensor that launches or moves something matters. What `destroy` and `assign` do shows by itself.
    if (effect.verb != Verb::destroy && effect.verb != Verb::assign)
      mentions.selectors.insert(mentions.selectors.end(), sides.begin(), sides.end());
    if (effect.values == nullptr || ((*effect.values)["position"].is_null() && (*effect.values)["angle"].is_null()))
      continue;
    moved.insert(moved.end(), effect.target.begin(), effect.target.end());
    if (std::ranges::any_of(effect.target, [](const std::string& name) { return name.starts_with('$'); }))
      moved.insert(moved.end(), sides.begin(), sides.end());
  }
  for (const Id id : view.entities.select(moved, bits(Kind::body))) {
    if (view.entities.get<Body>(id).type == Motion::fixed) moved_scenery.push_back(id);
  }

  const std::vector<Id> mentioned = view.entities.select(mentions.selectors, bits(Kind::body, Kind::collider));
  for (Id id = 1; id <= scene.entries.size(); ++id) {
    if (!view.entities.exists(id)) continue;
    const bool is_mentioned =
        std::ranges::binary_search(mentioned, id) || std::ranges::binary_search(mentioned, view.entities.owner(id));
    if (is_mentioned || !blocks_nothing(view.entities, id)) entities.push_back(id);
  }
}

}  // namespace restep
