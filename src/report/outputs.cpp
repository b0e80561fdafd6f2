#include "report/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/io/compression.hpp"
#include "model/selector.hpp"
#include "report/dump/npz.hpp"
#include "report/dump/stacked_npz.hpp"
#include "report/dump/text_dumps.hpp"
#include "report/picture/film.hpp"
#include "report/picture/html.hpp"
#include "report/picture/svg.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

bool is_text_table(OutputFormat format) { return format == OutputFormat::csv || format == OutputFormat::jsonl; }

bool is_film(OutputFormat format) { return has(bits(OutputFormat::gif, OutputFormat::mp4, OutputFormat::png), format); }

// "1,2" as two numbers. Empty unless there are `count` finite ones.
std::vector<double> numbers_in(const std::string& text, char separator, std::size_t count) {
  std::vector<double> numbers;
  for (const std::string& part : split(lower(text), separator))
    numbers.push_back(parse_number(trim(part)).value_or(NAN));
  const bool fits =
      numbers.size() == count && std::ranges::all_of(numbers, [](double n) { return std::abs(n) < 1e15; });
  return fits ? numbers : std::vector<double>();
}

// Whether --fps applies to it.
bool is_resampled(OutputFormat format) {
  switch (format) {
    case OutputFormat::csv:
    case OutputFormat::jsonl:
    case OutputFormat::gif:
    case OutputFormat::mp4:
    case OutputFormat::png:
    case OutputFormat::npz: return true;
    case OutputFormat::trace:
    case OutputFormat::svg:
    case OutputFormat::html: return false;
  }
  unreachable();
}

// Standard output and devices have no ending to go by.
bool is_stream(const std::string& path) {
  return path == "-" || (extension_of(path).empty() && (path.starts_with("/dev/") || path.starts_with("/proc/")));
}

OutputFormat stream_format(const std::string& name) {
  const auto format = name.empty() ? OutputFormat::csv : from_word<OutputFormat>(name);
  if (!format) {
    refuse("--format is one of {}, not `{}`{}", join(words<OutputFormat>(), ", "), name,
           did_you_mean(name, words<OutputFormat>()));
  }
  if (format == OutputFormat::npz || is_film(*format))
    refuse("an .{0} can't be written to a stream; name a file, as in `-o run.{0}`", word(*format));
  return *format;
}

OutputFormat format_of(const std::string& path, const OutputOptions& options) {
  if (is_stream(path)) return stream_format(options.format);
  const std::string ending = replace_all(extension_of(without_compression(path)), ".", "");
  if (const auto format = from_word<OutputFormat>(ending)) {
    if (without_compression(path) != path && !is_text_table(*format))
      refuse_file(path, "only a .csv or a .jsonl may end in .gz or .zst");
    return *format;
  }
  refuse_file(path, "an output's format goes by its ending, which is one of {}{}", output_endings(),
              did_you_mean(ending, words<OutputFormat>()));
}

TableStyle table_style(const std::string& path, const OutputOptions& options) {
  const std::string ending = extension_of(without_compression(path));
  if (is_stream(path) ? !is_text_table(stream_format(options.format)) : ending != ".csv" && ending != ".jsonl")
    refuse_file(path, "events and probes are written as .csv or .jsonl");
  return format_of(path, options) == OutputFormat::csv ? TableStyle::csv : TableStyle::json_lines;
}

void check_formats(const OutputOptions& options) {
  if (!options.format.empty()) {
    stream_format(options.format);
    if (std::ranges::none_of(options.paths(), is_stream))
      refuse("--format is for standard output; add `-o -`, or leave it out, as a file's format goes by its ending");
  }
  bool resampled = !options.probes.empty();
  options.picture();
  if (options.contacts && std::ranges::count(options.trajectories, ".npz", extension_of) == 0)
    refuse("--contacts adds an array to an .npz, and none is asked for");
  const auto is_picture = [&](const std::string& path) {
    return is_film(format_of(path, options)) ||
           has(bits(OutputFormat::svg, OutputFormat::html), format_of(path, options));
  };
  if (!(options.view + options.follow + options.size).empty() && std::ranges::none_of(options.trajectories, is_picture))
    refuse("--view, --follow and --size are for pictures and films, and none is asked for");
  for (const std::string& path : options.trajectories) {
    if (is_film(format_of(path, options))) require_ffmpeg(path);
  }
  for (const std::string& path : options.trajectories) resampled = is_resampled(format_of(path, options)) || resampled;
  for (const std::string& path : {options.events, options.probes}) {
    if (!path.empty()) table_style(path, options);
  }
  if (options.fps && !resampled)
    refuse("--fps resamples .csv, .jsonl, .npz, films and --probes, and none is asked for");
}

void check_frames(const OutputOptions& options, const RunInfo& info) {
  constexpr double most_fps = 100'000;
  if (options.every < 1) refuse("--every is 1 or more");
  if (options.fps && !(*options.fps > 0 && *options.fps <= most_fps))
    refuse("--fps is above 0, and at most {}", most_fps);
  if (options.fps && options.every != 1) refuse("--fps and --every both choose the frames; give one of them");
  if (options.from && options.to && *options.from > *options.to)
    refuse("--from {} is after --to {}", *options.from, *options.to);
  if (options.from && *options.from > info.last_frame)
    refuse("--from {} is after the last frame, {}", *options.from, info.last_frame);
  if (options.to && *options.to < info.first_frame)
    refuse("--to {} is before the first frame, {}", *options.to, info.first_frame);
}

class TraceFile : public FrameSink {
 public:
  TraceFile(const std::string& path, const Thinning& thinning, const RunInfo& info)
      : file_(path), writer_(info, [this](std::string_view bytes) { file_.write(bytes); }, thinning) {}
  void add(const Frame& frame, const EntityTable& entities) override { writer_.add(frame, entities); }
  void finish(const RunEnd& end) override {
    writer_.finish(end);
    file_.commit();
  }

 private:
  OutputFile file_;
  TraceWriter writer_;
};

class PictureFile : public FrameSink {
 public:
  PictureFile(const std::string& path, const OutputOptions& options, const RunInfo& info)
      : path_(path), format_(format_of(path, options)), options_(options), recording_(info, options.thinning()) {
    if (path.find("{frame}") == std::string::npos || format_ != OutputFormat::png)
      file_.emplace(path);  // It fails early.
  }
  void add(const Frame& frame, const EntityTable& entities) override { recording_.add(frame, entities); }
  void finish(const RunEnd& end) override {
    recording_.finish(end);
    if (recording_.frames() == 0) {
      if (!end.failure.empty()) return;  // That failure is the one to report.
      refuse_file(path_, "there is nothing to draw: the trace keeps no poses in the frames that were asked for");
    }
    if (is_film(format_) || !file_) return write_film(path_, recording_, nullptr, options_.picture(), options_.fps);
    file_->write((format_ == OutputFormat::svg ? draw_svg : draw_page)(recording_, options_.picture()));
    file_->commit();
  }

 private:
  std::string path_;
  OutputFormat format_;
  OutputOptions options_;
  std::optional<OutputFile> file_;
  Recording recording_;
};

std::unique_ptr<FrameSink> open_trajectory(const std::string& path, const OutputOptions& options, const RunInfo& info) {
  switch (format_of(path, options)) {
    case OutputFormat::trace: return std::make_unique<TraceFile>(path, options.thinning(), info);
    case OutputFormat::svg:
    case OutputFormat::html:
    case OutputFormat::gif:
    case OutputFormat::mp4:
    case OutputFormat::png: return std::make_unique<PictureFile>(path, options, info);
    case OutputFormat::npz:
      if (options.seed_tables != nullptr && options.seed_tables->rows.contains(path))
        return open_stacked_run(options.seed_tables->rows[path], options, info);
      return open_npz(path, options, info);
    case OutputFormat::csv: return open_body_table(path, TableStyle::csv, options, info);
    case OutputFormat::jsonl: return open_body_table(path, TableStyle::json_lines, options, info);
  }
  unreachable();
}

// A body may spawn at any frame, so only the end of the run shows that a --bodies pattern was a mistake.
class UnmatchedPatterns {
 public:
  UnmatchedPatterns(Strings patterns, Strings kept) : patterns_(std::move(patterns)), kept_(std::move(kept)) {}

  void note(const EntityInfo& entity) {
    constexpr std::size_t most_names = 1000;
    if (patterns_.empty() || (entity.kind != Kind::body && entity.kind != Kind::character)) return;
    if (!kept_.empty() && entity.motion != Motion::fixed && !any_matches(kept_, entity.name, entity.tags)) return;
    std::erase_if(patterns_,
                  [&](const std::string& pattern) { return pattern_matches(pattern, entity.name, entity.tags); });
    if (names_.size() < most_names) names_.push_back(entity.name);
  }

  void refuse_any() const {
    if (patterns_.empty()) return;
    const std::string& pattern = patterns_.front();
    std::string hint = did_you_mean(pattern, names_);
    if (pattern.find(',') != std::string::npos) hint = "; give --bodies once for each pattern";
    if (!kept_.empty()) hint = "; the trace keeps only " + join(kept_, ", ");
    refuse("--bodies `{}` matches no body of this run{}", pattern, hint);
  }

 private:
  Strings patterns_;
  Strings kept_;
  Strings names_;
};

class AllOutputs : public FrameSink {
 public:
  AllOutputs(const OutputOptions& options, const RunInfo& info) : unmatched_(options.bodies, info.kept_bodies) {
    for (const std::string& path : options.trajectories)
      sinks_.emplace_back(path, open_trajectory(path, options, info));
    if (const std::string& path = options.events; !path.empty())
      sinks_.emplace_back(path, open_event_table(path, table_style(path, options), options, info));
    if (const std::string& path = options.probes; !path.empty())
      sinks_.emplace_back(path, open_probe_table(path, table_style(path, options), options, info));
  }

  void add(const Frame& frame, const EntityTable& entities) override {
    for (const EntityInfo& entity : frame.entities) unmatched_.note(entity);
    for_each_sink([&](FrameSink& sink) { sink.add(frame, entities); });
    if (failure_ && sinks_.empty()) throw Error(*failure_);
  }

  void finish(const RunEnd& end) override {
    if (end.failure.empty()) unmatched_.refuse_any();
    for_each_sink([&](FrameSink& sink) { sink.finish(end); });
    if (failure_) throw Error(*failure_);
  }

 private:
  // A sink that failed is dropped, so that nothing can commit its partial file. The others go on.
  template <class Step>
  void for_each_sink(const Step& step) {
    for (auto sink = sinks_.begin(); sink != sinks_.end();) {
      try {
        step(*sink->second);
        ++sink;
      } catch (Error& error) {
        // A temporary file's failure doesn't know what the file was for.
        Diagnostic& first = error.diagnostics.front();
        if (error.exit == Exit::broke && first.path.empty()) first.path = sink->first;
        if (failure_) {
          failure_->diagnostics.push_back(first);
        } else {
          failure_ = error;
        }
        sink = sinks_.erase(sink);
      }
    }
  }

  UnmatchedPatterns unmatched_;
  std::optional<Error> failure_;
  std::vector<std::pair<std::string, std::unique_ptr<FrameSink>>> sinks_;  // With their paths.
};

}  // namespace

std::string output_endings() { return "." + join(words<OutputFormat>(), ", ."); }

Strings OutputOptions::paths() const {
  Strings all = trajectories;
  for (const std::string& path : {events, probes}) {
    if (!path.empty()) all.push_back(path);
  }
  return all;
}

OutputOptions OutputOptions::at_rate(double rate) const {
  OutputOptions in_frames = *this;
  if (every_seconds) in_frames.every = std::llround(*every_seconds * rate);
  if (from_seconds) in_frames.from = std::llround(*from_seconds * rate);
  if (to_seconds) in_frames.to = std::llround(*to_seconds * rate);
  return in_frames;
}

Thinning OutputOptions::thinning() const {
  Thinning thinning{.every = every, .from = from.value_or(0), .bodies = bodies};
  if (to) thinning.to = *to;
  return thinning;
}

PictureOptions OutputOptions::picture() const {
  PictureOptions options{.follow = follow};
  if (!view.empty()) {
    const std::vector<double> n = numbers_in(view, ',', 4);
    if (n.empty() || std::abs(n[0] - n[2]) < 1e-6 || std::abs(n[1] - n[3]) < 1e-6)
      refuse("--view takes two opposite corners, as in -5,0,5,8; not `{}`", view);
    options.view = {.low = {std::min(n[0], n[2]), std::min(n[1], n[3])},
                    .high = {std::max(n[0], n[2]), std::max(n[1], n[3])}};
  }
  if (!size.empty()) {
    const std::vector<double> n = numbers_in(size, 'x', 2);
    if (n.empty() ||
        std::ranges::any_of(n, [](double side) { return side < 16 || side > 8192 || side != std::floor(side); }))
      refuse("--size takes a width and a height from 16 to 8192 pixels, as in 640x360; not `{}`", size);
    options.size = Vec{n[0], n[1]};
  }
  return options;
}

void OutputOptions::check(const RunInfo& info) const {
  check_formats(*this);
  check_frames(at_rate(info.rate), info);
}

std::unique_ptr<FrameSink> open_outputs(const OutputOptions& options, const RunInfo& info) {
  options.check(info);
  if (options.contacts && !info.has_contacts)
    refuse("--contacts needs a run of a scene; a trace or a program doesn't hold them");
  return std::make_unique<AllOutputs>(options.at_rate(info.rate), info);
}

}  // namespace restep
