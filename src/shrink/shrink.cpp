#include "shrink/shrink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/toml.hpp"
#include "process/interrupts.hpp"
#include "process/worker_pool.hpp"
#include "run/drivers.hpp"
#include "scene/fields/sections.hpp"
#include "scene/load/document.hpp"
#include "scene/write/flat_document.hpp"
#include "shrink/edits.hpp"
#include "shrink/shrink_game.hpp"
#include "shrink/symptom.hpp"
#include "shrink/timeline.hpp"

namespace restep {

namespace {

// A smaller scene that fails in the same way.
struct Accepted {
  std::string text;
  FrameNumber start = 0;  // Its frame 0, in the original's frames.
  FrameNumber frame = 0;  // Of its failure.
};

template <class Archive>
void transfer(Archive& archive, Accepted& a) {
  archive(a.text, a.start, a.frame);
}

SceneSize size_of_scene(const Scene& scene) {
  return {.bodies = scene.bodies.size() + scene.characters.size(),
          .joints = scene.joints.size(),
          .actions = scene.actions.size(),
          .frames = scene.last_frame};
}

class Shrinker {
 public:
  Shrinker(const ScenePtr& scene, const ShrinkOptions& options) : options_(options), rate_(scene->solver.rate) {
    const Location at{.file = &scene->files->front()};
    const std::optional<Symptom> symptom = find_symptom(scene, options.check);
    if (!symptom) {
      refuse(at, "there is nothing to shrink: {}",
             options.check ? fmt::format("`{}` doesn't fail on this scene", word(*options.check))
                           : "this scene doesn't fail; add an [[expect]] that does, or choose a --check");
    }
    symptom_ = *symptom;
    frame_ = symptom_.failure.frame;
    flat_ = starting_document(*scene);
    find_kept(*scene, at);
    if (!options.passes_with.empty() && !is_free_of(load_flat(flat_, options.passes_with), symptom_))
      refuse(at, "this scene still fails with {}, so --passes-with can't be met", join(options.passes_with, " and "));
    const FrameNumber last = std::min<FrameNumber>(scene->last_frame, frame_ + std::llround(rate_));
    if (scene->inputs.is_random) set_log(flat_, played_log(*scene, 0, last), scene->inputs);
    ensure(options.check || shows_symptom(load_flat(flat_), symptom_, 0) == frame_,
           "a scene that was written out doesn't fail as it did");
  }

  Shrunk run(const Scene& original) {
    end_at_failure();
    remove_unconnected_bodies();
    for (std::string before; before != compact_scene_toml(flat_) && !must_stop();) {
      before = compact_scene_toml(flat_);
      for (const Section& section : sections()) {
        if (section.is_list() && !section.is_essential) remove_from(section.key);
      }
      remove_from("collider");
      start_later();
      shorten_log();
      for (const Section& section : sections()) {
        if (section.has_user_names()) remove_from(section.key);
      }
      remove_optional_keys();
      end_at_failure();
    }
    round_off();
    return {.text = written(),
            .failure = symptom_.failure.diagnostic.message,
            .before = size_of_scene(original),
            .after = size_of_scene(*load_flat(flat_)),
            .runs = runs_,
            .is_cut_short = must_stop()};
  }

 private:
  // Makes a candidate. It may move `start`.
  using Edit = std::function<Node(FrameNumber& start)>;

  // The scene written out, without its other expectations, and without what only tells a command how to treat it.
  Node starting_document(const Scene& scene) const {
    Node flat = flat_document(scene);
    const std::optional<std::uint32_t> failed = symptom_.failure.expectation;
    flat.set("expect", failed ? Node::list({flat["expect"].items.at(*failed)}) : Node::list());
    for (const Section& section : sections()) {
      const bool is_read_by_check = options_.check == Check::order && section.key == "golden";
      if (!section.affects_run && !is_read_by_check) flat.erase(section.key);
    }
    // `--set frames` may end the run before the scene's own last frame.
    if (scene.last_frame == scene.horizon || symptom_.failure.kind == FailureKind::cut_short) return flat;
    return ended_at(std::move(flat), scene.last_frame);
  }

  void find_kept(const Scene& scene, const Location& at) {
    for (const std::string& pattern : options_.keep) {
      if (matching(scene, pattern).empty()) refuse(at, "--keep `{}` matches nothing in this scene", pattern);
      for (const Id id : matching(scene, pattern)) {
        const Entry& entry = scene.entries[id - 1];
        kept_.insert(entry.name->empty() ? *scene.entries[entry.owner - 1].name : *entry.name);
      }
    }
  }

  double seconds_left() const {
    return options_.timeout.value_or(1e9) -
           std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }
  bool must_stop() const { return was_interrupted() || seconds_left() <= 0; }

  // In a process of its own, since a candidate may crash.
  std::optional<Accepted> judge(const Edit& edit) const {
    FrameNumber start = start_;
    const Node flat = edit(start);
    if (flat["expect"].items.size() != flat_["expect"].items.size() ||
        compact_scene_toml(flat) == compact_scene_toml(flat_))
      return std::nullopt;
    const ScenePtr scene = load_flat(flat);
    if (!std::ranges::all_of(kept_, [&](const std::string& name) { return scene->ids.contains(name); }))
      return std::nullopt;
    const std::optional<FrameNumber> frame = shows_symptom(scene, symptom_, start);
    if (!frame || (!options_.passes_with.empty() && !is_free_of(load_flat(flat, options_.passes_with), symptom_)))
      return std::nullopt;
    return Accepted{.text = compact_scene_toml(flat), .start = start, .frame = *frame};
  }

  // Takes the first that works, and returns its place. Later ones that ran beside it are ignored, so the number of
  // processes changes nothing.
  std::optional<std::size_t> try_edits(const std::vector<Edit>& edits) {
    if (edits.empty() || must_stop()) return std::nullopt;
    std::map<std::size_t, Accepted> accepted;
    attempt_jobs(
        edits.size(), {.processes = options_.processes, .timeout = seconds_left()},
        [&](std::size_t i) { return judge(edits[i]); },
        [&](std::size_t i, Attempt<std::optional<Accepted>> attempt) {
          if (attempt.result) accepted[i] = std::move(*attempt.result);
          return accepted.empty() && !must_stop();
        });
    runs_ += accepted.empty() ? edits.size() : accepted.begin()->first + 1;
    if (accepted.empty()) return std::nullopt;
    const auto& [place, best] = *accepted.begin();
    first_size_ = std::max(first_size_, compact_scene_toml(flat_).size());
    options_.progress(first_size_ - std::min(first_size_, best.text.size()), first_size_);
    file_ = {.text = best.text};
    flat_ = parse_toml(file_);
    start_ = best.start;
    frame_ = best.frame;
    return place;
  }

  // With --passes-with it runs on a little, or a setting that only delays the failure would pass.
  void end_at_failure() {
    const FrameNumber last = frame_ + (options_.passes_with.empty() ? 0 : std::llround(rate_ / 2));
    if (static_cast<double>(last) < flat_["frames"].number)
      try_edits({[&](FrameNumber& /*start*/) { return ended_at(flat_, last); }});
  }

  bool is_needed(const Node& table) const {
    const std::string& name = (table.find("body") != nullptr ? table["body"] : table)["name"].text;
    return kept_.contains(name) || symptom_.subjects.contains(name) || symptom_.touched.contains(name);
  }

  // Most of a large scene never comes near the failure, and can go in one try.
  void remove_unconnected_bodies() {
    std::vector<NodePath> paths = entries_of(flat_, "body");
    std::erase_if(paths, [&](const NodePath& path) {
      return is_needed(node_at(flat_, path)) || symptom_.connected.contains(node_at(flat_, path)["name"].text);
    });
    try_edits({[&](FrameNumber& /*start*/) { return without(flat_, paths); }});
  }

  // Delta debugging: all of them, then halves, and so on down to one at a time.
  void remove_from(std::string_view section) {
    const auto list = [&] {
      std::vector<NodePath> paths = entries_of(flat_, section);
      std::erase_if(paths, [&](const NodePath& path) { return is_needed(node_at(flat_, path)); });
      return paths;
    };
    for (std::size_t size = list().size(); size > 1; size = (size + 1) / 2) remove_groups(list, size);
    remove_groups(list, 1);
  }

  void remove_optional_keys() {
    remove_groups([&] { return optional_keys(flat_); }, 1);
  }

  // Tries the scene without each `size` of the list's items in turn.
  void remove_groups(const std::function<std::vector<NodePath>()>& list, std::size_t size) {
    for (std::size_t first = 0;;) {
      const std::vector<NodePath> paths = list();
      std::vector<Edit> edits;
      for (std::size_t i = first; i < paths.size(); i += size) {
        edits.emplace_back([&, i](FrameNumber& /*start*/) {
          return without(flat_, {paths.data() + i, paths.data() + std::min(i + size, paths.size())});
        });
      }
      const std::optional<std::size_t> taken = try_edits(edits);
      if (!taken) return;
      first += *taken * size;
    }
  }

  void shorten_log() {
    if (flat_["inputs"].items.empty()) return;
    const ScenePtr scene = load_flat(flat_);
    const auto still_fails = [&](const InputLog& tried, std::size_t /*first_changed*/) {
      const Edit edit = [&](FrameNumber& /*start*/) {
        Node flat = flat_;
        set_log(flat, tried, scene->inputs);
        return flat;
      };
      return try_edits({edit}).has_value();
    };
    if (still_fails({}, 0)) return;
    InputLog log = played_log(*scene, 0, scene->last_frame);
    minimize_log(log, still_fails);
  }

  // A second is always left, so that a body that only falls from there doesn't look like the same failure.
  void start_later() {
    std::vector<Edit> edits;
    for (double seconds = 1; seconds * rate_ * 1.2 < static_cast<double>(frame_); seconds *= 1.3) {
      edits.emplace_back([&, first = frame_ - std::llround(seconds * rate_)](FrameNumber& start) {
        start += first;
        return started_at(flat_, load_flat(flat_), first);
      });
    }
    try_edits(edits);
  }

  void round_off() {
    const auto round = [&](const NodePath& path) {
      std::vector<Edit> edits;
      for (const int places : {1, 2, 3})
        edits.emplace_back([&, places](FrameNumber& /*start*/) { return rounded(flat_, path, places); });
      try_edits(edits);
    };
    for (const Section& section : sections()) {
      if (section.is_essential || (!section.is_list() && section.type != ValueType::log)) continue;
      for (const NodePath& path : entries_of(flat_, section.key)) round(path);
    }
    remove_optional_keys();
  }

  // As [[body]] tables if that is short, and otherwise with a line for each.
  std::string written() {
    constexpr std::ptrdiff_t most_lines = 55;
    std::erase_if(flat_.items,
                  [](const Node& item) { return (item.is_list() || item.is_table()) && item.items.empty(); });
    const std::string spacious = scene_toml(flat_);
    const bool fits = std::ranges::count(spacious, '\n') <= most_lines && flat_.find("inputs") == nullptr;
    const std::string later = start_ > 0 ? fmt::format(" It starts at frame {} of the original.", start_) : "";
    return fmt::format("# Written by `restep shrink`.{}\n{}", later, fits ? spacious : compact_scene_toml(flat_));
  }

  const ShrinkOptions& options_;
  double rate_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Symptom symptom_;
  std::set<std::string> kept_;
  SourceFile file_;  // What `flat_` was parsed from.
  Node flat_;        // The best so far.
  FrameNumber start_ = 0;
  FrameNumber frame_ = 0;
  std::uint64_t runs_ = 0;
  std::size_t first_size_ = 0;
};

}  // namespace

Shrunk shrink(const ScenePtr& scene, const ShrinkOptions& options) {
  if (!can(*scene, Ability::edit)) return shrink_game(scene, options);
  return Shrinker(scene, options).run(*scene);
}

}  // namespace restep
