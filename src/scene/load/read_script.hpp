#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "scene/lint/capabilities.hpp"
#include "scene/lint/check_formula.hpp"
#include "scene/load/read_entities.hpp"

namespace restep {

// Reads queries, actions, expectations and probes. What they refer to is checked last, once all spawns are known.
class ScriptReader {
 public:
  ScriptReader(Scene& scene, EvalContext& context, KnownNames& known, Capabilities& capabilities)
      : scene_(scene), context_(context), known_(known), capabilities_(capabilities) {}

  Query query(ExpandedTable expanded);
  Action action(ExpandedTable expanded, FrameNumber start);
  Expectation expectation(ExpandedTable expanded);
  void probes(const Node& table);
  // After the probes, and before the actions. `log` is null if `inputs` names no file.
  void inputs(const Node& root, const SourceFile* log);
  void variables(const Node& table);
  void stop_condition();
  void exploration(const Node& table);
  void program_names();
  void check_references();

 private:
  Probe& add_number(const Node& entry, ProbeRole role);
  void check_duration(const Expectation& expectation, const Table& table) const;
  void check_schedule(Schedule& schedule, const Table& table) const;
  void check_filter(const EventFilter& filter, const Table& table, const Origin& origin);
  void read_spawn(const Effect& effect, const Table& table);
  void read_spawned(ExpandedTable spawned, const Effect& effect, const Table& table);
  void check_action(const Action& action, const std::vector<Formula>& computed);
  void check_set(const Action& action, unsigned kinds, std::vector<Formula>& computed);
  void try_set(const Action& action, Id target);
  Origin origin_of(const ExpandedTable& table) const {
    return {.at = table.own.at,
            .indices = context_.indices,
            .subject = context_.subject,
            .place = table.place,
            .entries = table.own.entries,
            .computed = table.own.computed};
  }

  Scene& scene_;
  EvalContext& context_;
  KnownNames& known_;
  Capabilities& capabilities_;
  std::vector<std::pair<Location, std::function<void()>>> checks_;
};

// Refuses a cast with no length. A computed one is checked again when it fires.
void check_search(const QuerySpec& search, const Table& table, const Scene& scene);
// The kinds of entity that have every one of these keys.
unsigned kinds_taking(const Node& values);

}  // namespace restep
