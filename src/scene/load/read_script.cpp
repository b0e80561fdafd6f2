#include "scene/load/read_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>

#include "base/hash.hpp"
#include "model/selector.hpp"
#include "scene/fields/tables.hpp"
#include "scene/spec/program_names.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

void check_search(const QuerySpec& search, const Table& table, const Scene& scene) {
  table.either("layers", "mask");
  table.either("end", "direction");
  table.either("end", "distance");
  check_layers(search.layers, table, "layers", scene);
  if (!search.is_cast()) return;
  if (!search.end && !(search.direction && search.distance))
    refuse(table.at, "a {} needs `end`, or `direction` with `distance`", word(search.type));
  const bool waits = table.is_computed("direction") || table.is_computed("distance");
  if (!waits && length(search.motion()) < 1e-9) {
    const char* key = search.direction == Vec{} ? "direction" : "distance";
    refuse(table.place_of(search.end ? "end" : key), "this {} has no length: {}", word(search.type),
           search.end ? "`end` is at `origin`" : fmt::format("`{}` is zero", key));
  }
}

void ScriptReader::check_schedule(Schedule& schedule, const Table& table) const {
  for (const char* key : {"from", "to", "every"}) table.either("at", key);
  std::ranges::sort(schedule.at);
  const auto within = [&](const char* key, Time time) {
    if (time.frame > scene_.horizon)
      refuse(table.place_of(key), "`{}` is frame {}, beyond the scene's last frame, {}", key, time.frame,
             scene_.horizon);
  };
  if (!schedule.at.empty()) within("at", schedule.at.back());
  within("from", schedule.from.value_or(Time{}));
  within("to", schedule.to.value_or(Time{}));
  if (schedule.to && schedule.first() > schedule.to->frame)
    refuse(table.place_of("from"), "`from` (frame {}) is after `to` (frame {})", schedule.first(), schedule.to->frame);
}

void ScriptReader::check_filter(const EventFilter& filter, const Table& table, const Origin& origin) {
  if (!has_two_sides(filter.type)) {
    for (const char* key : {"b", "material"}) {
      if (table.find(key) != nullptr)
        refuse(table.place_of(key), "a {} event has no `{}`, only `a`", word(filter.type), key);
    }
  }
  check_material(filter.material, table, scene_);
  if (scene_.program) {
    using enum EventType;
    const unsigned in_box2d = bits(contact_begin, contact_end, sensor_begin, sensor_end, sleep, wake);
    if (!has(bits(spawn, destroy) | (scene_.program->table ? 0 : in_box2d), filter.type))
      refuse(table.place_of("event"), "{} events can't be judged, since {} has none", word(filter.type),
             scene_.program->table ? "a program's table" : "a recorded Box2D program");
  }
  constexpr unsigned solids = bits(Kind::body, Kind::collider, Kind::character);
  unsigned first = has_two_sides(filter.type) ? solids : all_kinds & ~bits(Kind::query);
  if (filter.type == EventType::query_hit) first = bits(Kind::query);
  if (filter.type == EventType::joint_break) first = bits(Kind::joint);
  checks_.emplace_back(table.at, [=, this] {
    known_.check(filter.a, first, table.place_of("a"));
    known_.check(filter.b, solids, table.place_of("b"));
    check_formula(filter.where, {.origin = origin, .event = filter.type}, known_, scene_);
  });
}

Query ScriptReader::query(ExpandedTable expanded) {
  Table& table = expanded.own;
  Query query{.name = expanded.name};
  std::vector<Formula> computed;
  context_.deferred = &computed;
  read_table(table, {part_of(query.search), part_of(query), part_of(query.schedule)}, context_);
  context_.deferred = nullptr;
  query.origin = origin_of(expanded);
  if (context_.failed) return query;
  if (!table.computed.empty()) {
    Table keys(table.at, "a query");
    keys.entries = table.computed;
    QuerySpec scratch;
    keys.compile({part_of(scratch)}, context_);
    query.computed = std::make_shared<const Table>(std::move(keys));
  }
  context_.attempt([&] {
    if (table.is_computed("tags")) refuse(table.place_of("tags"), "a query's `tags` can't depend on the run");
    check_search(query.search, table, scene_);
    check_schedule(query.schedule, table);
  });
  checks_.emplace_back(table.at, [=, this, ignore = query.search.ignore, origin = query.origin] {
    known_.check(ignore, bits(Kind::body, Kind::collider, Kind::character), table.place_of("ignore"));
    for (const Formula& formula : computed) check_formula(formula, {.origin = origin}, known_, scene_);
  });
  return query;
}

void ScriptReader::check_duration(const Expectation& expectation, const Table& table) const {
  if (!expectation.never && !expectation.eventually)
    refuse(table.place_of("for"), "`for` goes with `never` or `eventually`");
  for (const char* key : {"at", "every"}) {
    if (table.find(key) != nullptr)
      refuse(table.place_of(key), "`for` must look at every frame, so it doesn't go with `{}`; use `from` and `to`",
             key);
  }
  const FrameNumber span = expectation.schedule.last(scene_.horizon) - expectation.schedule.first();
  if (expectation.duration->frame > span) {
    refuse(table.place_of("for"), "this expectation can't {}: `for` is {} frames, and it watches only {}",
           expectation.never ? "fail" : "pass", expectation.duration->frame, span);
  }
}

Expectation ScriptReader::expectation(ExpandedTable expanded) {
  Table& table = expanded.own;
  Expectation expectation{.table = expanded.written};
  Parts parts{part_of(expectation), part_of(expectation.schedule)};
  if (table.find("event") != nullptr)
    parts.insert(parts.end(), {part_of(expectation.event.emplace()), counts_of(expectation)});
  read_table(table, parts, context_);
  expectation.origin = origin_of(expanded);
  if (context_.failed) return expectation;
  const std::array forms{"that", "always", "never", "eventually", "event"};
  if (std::ranges::count_if(forms, [&](const char* key) { return table.find(key) != nullptr; }) != 1) {
    refuse(table.at, "an expectation needs exactly one of `that`, `always`, `never`, `eventually` and `event`");
  }
  check_schedule(expectation.schedule, table);
  if (expectation.duration) check_duration(expectation, table);
  if (expectation.event) {
    table.either("event", "each");
    table.either("count", "min_count");
    table.either("count", "max_count");
    if (expectation.max_count && expectation.min_count > expectation.max_count)
      refuse(table.place_of("min_count"), "`min_count` is above `max_count`");
    check_filter(*expectation.event, table, expectation.origin);
    expectation.origin.at = table.place_of("event");
    return expectation;
  }
  expectation.origin.at = expectation.formula().at;
  checks_.emplace_back(table.at, [this, at = table.place_of("each"), each = expectation.each,
                                  formula = expectation.formula(), origin = expectation.origin] {
    check_formula(formula, {.origin = origin, .it_kinds = known_.check(each, all_kinds, at), .it_selector = each},
                  known_, scene_);
    known_.check(each, kinds_of_it(*formula.term), at);
  });
  return expectation;
}

void ScriptReader::exploration(const Node& table) {
  checks_.emplace_back(
      table.at, [this, at = table["follow"].at, visit_at = table["visit"].at, inputs_at = table["inputs"].at] {
        if (!scene_.explore) return;
        known_.check(scene_.explore->follow, bits(Kind::body, Kind::character), at);
        for (const NamedGoal& goal : scene_.explore->goals) check_formula(goal.condition, {}, known_, scene_);
        for (const std::string& pattern : scene_.explore->visit) {
          const auto matches = [&](const Marker& marker) { return pattern_matches(pattern, marker.name, marker.tags); };
          if (std::ranges::none_of(scene_.markers, matches))
            known_.check({pattern}, bits(Kind::body, Kind::collider, Kind::character, Kind::area), visit_at);
        }
        const Strings inputs = scene_.inputs.names();
        for (const std::string& name : scene_.explore->inputs) {
          if (std::ranges::count(inputs, name) == 0)
            refuse(inputs_at, "there is no input `{}`{}", name, did_you_mean(name, inputs));
        }
        for (const Formula& formula : scene_.explore->also) check_formula(formula, {}, known_, scene_);
      });
}

void ScriptReader::program_names() {
  if (!scene_.program || scene_.program->names_table == nullptr) return;
  ProgramSpec& program = *scene_.program;
  const auto is_unfit = [&](const Term& term) {
    if (term.op == Term::Op::call) return term.name == "initial" || term.name == "previous" || term.name == "random";
    return term.op == Term::Op::name && term.name != "it" && term.name != "world" && !context_.is_constant_name(term);
  };
  if (!program.names_table->is_table()) {
    return context_.attempt(
        [&] { refuse(program.names_table->at, R"(`names` must be a table, as in {{ hero = "it.mass > 40" }})"); });
  }
  for (const Node& entry : program.names_table->items) {
    context_.attempt([&] {
      if (entry.key.empty() || entry.key != usable_body_name(entry.key))
        refuse(entry.key_at, "`{}` can't be a body's name; try `{}`", entry.key, usable_body_name(entry.key + "_"));
      const Formula condition = context_.formula(entry);
      if (!reads_it(*condition.term) || any_term(*condition.term, is_unfit))
        refuse(entry.at,
               R"(a name's condition must read `it`, as in "it.mass > 40", and besides only `world` and params)");
      program.names.emplace_back(entry.key, condition);
      known_.expect_of_program(entry.key, entry.key_at);
      checks_.emplace_back(entry.at,
                           [=, this] { check_formula(condition, {.it_kinds = bits(Kind::body)}, known_, scene_); });
    });
  }
}

void ScriptReader::check_references() {
  // One failure is enough for all the copies of a table.
  const Location* failed = nullptr;
  for (const auto& [at, check] : checks_) {
    if (failed != nullptr && failed->file == at.file && failed->line == at.line) continue;
    if (!context_.problems->attempt(check)) failed = &at;
  }
}

}  // namespace restep
