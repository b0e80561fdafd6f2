#include "workflow/batch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "base/io/compression.hpp"
#include "base/io/files.hpp"
#include "scene/load/combinations.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

constexpr std::string_view seed_placeholder = "{seed}";

std::int64_t parse_seed(const std::string& part, const std::string& range) {
  constexpr double largest_seed = 9e15;
  const double value = parse_number(trim(part)).value_or(NAN);
  if (!(std::abs(value) <= largest_seed) || value != std::floor(value))
    refuse("--seeds takes A..B, two whole numbers, as in 1..100; not `{}`", range);
  return static_cast<std::int64_t>(value);
}

}  // namespace

BatchPlan::BatchPlan(const BatchRequest& given) : given_(given) {
  const std::size_t dots = given.seeds.find("..");
  first_seed_ = parse_seed(given.seeds.substr(0, dots), given.seeds);
  last_seed_ = dots == std::string::npos ? first_seed_ : parse_seed(given.seeds.substr(dots + 2), given.seeds);
  if (first_seed_ > last_seed_) refuse("--seeds {} is empty: the first seed is above the last", given.seeds);
  const std::vector<Variation> variations = parse_variations(given.variations);
  for (const Variation& variation : variations) varied_keys_.push_back(variation.key);
  variants_ = combinations_of(variations);
  const std::int64_t seeds = last_seed_ - first_seed_ + 1;
  if (static_cast<std::size_t>(seeds) > limit::entities / variants_.size())
    refuse("--seeds {} makes more than the limit of {} runs at a time", given.seeds, limit::entities);
  seed_count_ = static_cast<std::size_t>((seeds - given.shard.index + given.shard.count) / given.shard.count);

  for (const std::string& setting : given.overrides) {
    const std::string key = split_setting(setting, "--set").first;
    if (key == "seed") refuse("--seeds sets the seed; leave out `--set {}`", setting);
    if (std::ranges::count(varied_keys_, key) != 0) refuse("`{}` is given to both --set and --vary", key);
  }
  if (std::ranges::count(varied_keys_, "seed") != 0) refuse("--seeds sets the seed; leave out `--vary seed`");
  for (const std::string& path : given.outputs.paths()) {
    if (path.find(seed_placeholder) == std::string::npos) shared_tables_.push_back(path);
  }
  check_output_names();
  if (!varied_keys_.empty()) check_names_differ();
}

void BatchPlan::check_output_names() const {
  for (const std::string& path : given_.outputs.paths()) {
    const bool is_shared = std::ranges::count(shared_tables_, path) != 0;
    const std::string ending = extension_of(without_compression(path));
    // An ending that is no format at all gets its own message later.
    if (is_shared && path != "-" && ending != ".csv" && ending != ".jsonl" && ending != ".npz" &&
        (ending.empty() || from_word<OutputFormat>(ending.substr(1))))
      refuse(
          "every seed would write `{}`; put {{seed}} in its name, as in 'out/{{seed}}.trace', or write one .csv, "
          ".jsonl or .npz",
          path);
    if (is_shared && ending == ".npz" && given_.outputs.contacts)
      refuse("--contacts needs an .npz for each seed; put {{seed}} in the name of `{}`", path);
    for (const std::string& key : varied_keys_) {
      const bool names_key = path.find("{" + key + "}") != std::string::npos;
      if (!is_shared && !names_key)
        refuse("every value of `{0}` would write `{1}`; put {{{0}}} in its name", key, path);
      if (is_shared && names_key)
        refuse("`{}` needs {{seed}} in its name too, or neither: one table holds all the runs", path);
    }
  }
}

// With '{params.a}{seed}.csv', a = 1 and seed 11 would overwrite a = 11 and seed 1.
void BatchPlan::check_names_differ() const {
  const Strings patterns = given_.outputs.paths();
  for (std::size_t output = 0; output < patterns.size(); ++output) {
    if (std::ranges::count(shared_tables_, patterns[output]) != 0) continue;
    std::vector<std::uint64_t> hashes;
    for (std::size_t place = 0; place < size(); ++place) {
      const std::string path = outputs_of((*this)[place]).paths()[output];
      if (replace_all(path, "{frame}", "").find('{') != std::string::npos)
        refuse("`{}` has braces that hold neither `seed` nor a key of --vary", patterns[output]);
      hashes.push_back(hash_text(path));
    }
    std::ranges::sort(hashes);
    if (std::ranges::adjacent_find(hashes) != hashes.end())
      refuse("`{}` gives two runs the same file; put a `_` between its braces", patterns[output]);
  }
}

BatchRun BatchPlan::operator[](std::size_t place) const {
  const auto seed_place = static_cast<std::int64_t>(place / variants_.size());
  return {.seed = first_seed_ + given_.shard.index - 1 + seed_place * given_.shard.count,
          .variant = place % variants_.size()};
}

std::optional<std::size_t> BatchPlan::place_of(const BatchRun& run) const {
  if (run.seed < first_seed_ || run.seed > last_seed_) return std::nullopt;
  if (!given_.shard.takes(static_cast<std::uint64_t>(run.seed - first_seed_))) return std::nullopt;
  return static_cast<std::size_t>((run.seed - first_seed_) / given_.shard.count) * variants_.size() + run.variant;
}

Strings BatchPlan::varied_values(std::size_t variant) const {
  Strings values;
  for (const std::string& setting : variants_[variant]) values.push_back(split_setting(setting, "--vary").second);
  return values;
}

Strings BatchPlan::settings_of(std::size_t variant) const {
  Strings settings = given_.overrides;
  settings.insert(settings.end(), variants_[variant].begin(), variants_[variant].end());
  return settings;
}

Strings BatchPlan::overrides_of(const BatchRun& run) const {
  Strings settings = settings_of(run.variant);
  for (std::string& setting : settings) {
    if (setting.starts_with("inputs=")) setting = replace_all(setting, seed_placeholder, std::to_string(run.seed));
  }
  settings.push_back(fmt::format("seed={}", run.seed));
  return settings;
}

bool BatchPlan::has_log_for_each_seed() const {
  const auto names_seed = [](const Strings& settings) {
    return inputs_override(settings).value_or("").find(seed_placeholder) != std::string::npos;
  };
  return names_seed(given_.overrides) || std::ranges::any_of(variants_, names_seed);
}

OutputOptions BatchPlan::outputs_of(const BatchRun& run) const {
  OutputOptions outputs = given_.outputs;
  const Strings values = varied_values(run.variant);
  const auto fill = [&](std::string& path) {
    path = replace_all(path, seed_placeholder, std::to_string(run.seed));
    for (std::size_t i = 0; i < values.size(); ++i)
      path = replace_all(path, "{" + varied_keys_[i] + "}", safe_file_name(values[i]));
  };
  std::ranges::for_each(outputs.trajectories, fill);
  fill(outputs.events);
  fill(outputs.probes);
  return outputs;
}

std::string BatchPlan::manifest_path() const {
  const Shard& shard = given_.shard;
  if (given_.manifest == "-") refuse("--manifest needs a file, since it is written again as the batch goes");
  if (!given_.manifest.empty()) return given_.manifest;
  if (given_.outputs.paths().empty() || given_.outputs.paths().front() == "-") return {};
  const std::string pattern = given_.outputs.paths().front();
  std::size_t fixed = pattern.find(seed_placeholder);
  for (const std::string& key : varied_keys_) fixed = std::min(fixed, pattern.find("{" + key + "}"));
  return join_path(folder_of(pattern.substr(0, fixed)),
                   shard.count == 1 ? "manifest.csv" : fmt::format("manifest-{}-of-{}.csv", shard.index, shard.count));
}

}  // namespace restep
