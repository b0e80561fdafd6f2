#include "report/dump/stacked_npz.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "report/dump/array_archive.hpp"
#include "report/dump/sampler.hpp"

namespace restep {

namespace {

struct StackedRun {
  Strings names;
  std::vector<double> params;
  std::vector<FrameNumber> frames;
  std::vector<double> times;
  std::vector<double> probes;         // Frame by frame.
  std::vector<std::uint32_t> counts;  // Of the bodies in each frame,
  std::vector<std::uint32_t> bodies;  // their places in `names`,
  std::string states;                 // and their BodyStates.
};

template <class Archive>
void transfer(Archive& archive, StackedRun& r) {
  archive(r.names, r.params, r.frames, r.times, r.probes, r.counts, r.bodies, r.states);
}

class StackedRunSink : public FrameSink {
 public:
  StackedRunSink(std::string& kept, const OutputOptions& options, const RunInfo& info)
      : kept_(kept), sampler_(options, info) {
    for (const auto& param : info.params) run_.params.push_back(param.second);
  }

  void add(const Frame& frame, const EntityTable& entities) override {
    sampler_.add(frame, entities, [&](const Sample& sample) {
      run_.frames.push_back(sample.frame);
      run_.times.push_back(sample.time);
      run_.probes.insert(run_.probes.end(), sample.probes.begin(), sample.probes.end());
      run_.counts.push_back(static_cast<std::uint32_t>(sample.ids.size()));
      for (const Id id : sample.ids) {
        const auto [place, is_new] = places_.try_emplace(id, static_cast<std::uint32_t>(run_.names.size()));
        if (is_new) run_.names.push_back(entities[id].name);
        run_.bodies.push_back(place->second);
      }
      run_.states += bytes_of<BodyState>(sample.states);
    });
  }
  void finish(const RunEnd& /*end*/) override { kept_ = to_bytes(run_); }

 private:
  std::string& kept_;
  Sampler sampler_;
  StackedRun run_;
  std::map<Id, std::uint32_t> places_;
};

}  // namespace

std::unique_ptr<FrameSink> open_stacked_run(std::string& kept, const OutputOptions& options, const RunInfo& info) {
  return std::make_unique<StackedRunSink>(kept, options, info);
}

StackedNpz::StackedNpz(const std::string& path, RunInfo info, Strings varied)
    : file_(path), info_(std::move(info)), varied_(std::move(varied)) {}

void StackedNpz::add(std::int64_t seed, const Strings& settings, std::string_view bytes) {
  const StackedRun run = bytes.empty() ? StackedRun() : from_bytes<StackedRun>(bytes);
  if (!bytes.empty() &&
      (run.params.size() != info_.params.size() || run.probes.size() != run.frames.size() * info_.probes.size()))
    refuse("one .npz needs the same params and probes in every run; put {{seed}} in its name");
  const auto common = static_cast<std::ptrdiff_t>(std::min(times_.size(), run.times.size()));
  if (!std::equal(times_.begin(), times_.begin() + common, run.times.begin()))
    refuse("one .npz needs the same frame times in every run; put {{seed}} in its name, or resample with --fps");
  if (run.frames.size() > frames_.size()) {
    frames_ = run.frames;
    times_ = run.times;
  }
  for (const std::string& name : run.names) {
    if (places_.try_emplace(name, names_.size()).second) names_.push_back(name);
  }
  for (const std::string& setting : settings) {
    setting_width_ = std::max(setting_width_, display_width(setting));
    settings_.add(setting);
  }
  seeds_.add(seed);
  lengths_.add(static_cast<std::int64_t>(run.frames.size()));
  runs_.add(run);
}

void StackedNpz::commit() {
  const std::uint64_t runs = seeds_.size();
  const std::size_t frames = frames_.size();
  ArrayArchive archive(file_);
  const auto write_each_run = [&](const auto& write) {
    runs_.for_each([&](Reader& reader) {
      StackedRun run;
      reader(run);
      write(run);
    });
  };
  archive.add_rows("seed", number_type<std::int64_t>(), {runs}, seeds_);  // First, for `seeds_in_stacked_npz`.
  archive.add_numbers("frame", frames_);
  archive.add_numbers("time", times_);
  archive.add_rows("length", number_type<std::int64_t>(), {runs}, lengths_);
  archive.begin_array("mask", {"'|b1'", 1}, {runs, frames});
  lengths_.for_each([&](Reader& reader) {
    std::int64_t length = 0;
    reader(length);
    std::string row(static_cast<std::size_t>(length), '\1');
    row.resize(frames);
    archive.write(row);
  });

  archive.add_texts("names", names_);
  archive.add_texts("fields", words<BodyState::Field>());
  archive.begin_array("state", number_type<float>(), {runs, frames, names_.size(), BodyState::field_count});
  BodyState absent;
  absent.values.fill(NAN);
  write_each_run([&](const StackedRun& run) {
    std::vector<std::size_t> places;
    for (const std::string& name : run.names) places.push_back(places_.at(name));
    std::vector<BodyState> row;
    for (std::size_t frame = 0, next = 0; frame < frames; ++frame) {
      row.assign(names_.size(), absent);
      for (const std::size_t end = next + (frame < run.counts.size() ? run.counts[frame] : 0); next < end; ++next)
        std::memcpy(row[places[run.bodies[next]]].values.data(), &run.states[next * sizeof absent], sizeof absent);
      archive.write(bytes_of<BodyState>(row));
    }
  });

  const auto write_probes = [&](const std::string& noun, std::size_t first, std::size_t count) {
    archive.add_texts(noun + "_names", {info_.probes.data() + first, info_.probes.data() + first + count});
    archive.begin_array(noun + "s", number_type<double>(), {runs, frames, count});
    write_each_run([&](const StackedRun& run) {
      std::vector<double> values(frames * count, NAN);
      for (std::size_t frame = 0; frame < run.frames.size(); ++frame)
        std::copy_n(run.probes.data() + frame * info_.probes.size() + first, count, values.data() + frame * count);
      archive.write(bytes_of<double>(values));
    });
  };
  const std::size_t first_variable = info_.probes.size() - info_.variable_count;
  write_probes("probe", 0, info_.probes.size());
  write_probes("input", first_variable - info_.input_count, info_.input_count);
  write_probes("variable", first_variable, info_.variable_count);

  Strings param_names;
  for (const auto& param : info_.params) param_names.push_back(param.first);
  archive.add_texts("param_names", param_names);
  archive.begin_array("params", number_type<double>(), {runs, param_names.size()});
  write_each_run([&](StackedRun& run) {
    run.params.resize(param_names.size(), NAN);
    archive.write(bytes_of<double>(run.params));
  });
  archive.add_texts("vary_names", varied_);
  archive.begin_array("vary", text_type(setting_width_), {runs, varied_.size()});
  settings_.for_each([&](Reader& reader) {
    std::string setting;
    reader(setting);
    archive.write(fixed_text(setting, setting_width_));
  });
  archive.close();
  file_.commit();
}

std::vector<std::int64_t> seeds_in_stacked_npz(const std::string& path) {
  constexpr std::size_t name_offset = 30;  // In a zip's first entry, which we don't compress.
  constexpr std::string_view shape = "'shape':(";
  const Descriptor file = open_for_reading(path);
  const std::string start = read_at(file.get(), 0, 512);
  const std::size_t count = start.find(shape);
  const std::size_t header_end = start.find('\n', count);
  if (header_end == std::string::npos || start.compare(name_offset, 8, "seed.npy") != 0) return {};
  const std::size_t runs =
      std::min<std::size_t>(std::strtoul(&start[count + shape.size()], nullptr, 10), limit::entities);
  const std::string bytes = read_at(file.get(), header_end + 1, runs * sizeof(std::int64_t));
  std::vector<std::int64_t> seeds;
  for (Reader reader(bytes); seeds.size() < bytes.size() / sizeof(std::int64_t);) reader(seeds.emplace_back());
  return seeds;
}

}  // namespace restep
