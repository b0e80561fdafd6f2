#include "report/dump/text_dumps.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "report/dump/event_row.hpp"
#include "report/dump/sampler.hpp"

namespace restep {

namespace {

// Null unless this is a table that a batch's seeds share.
std::string* shared_rows(const std::string& path, const OutputOptions& options) {
  return options.seed_tables != nullptr && options.seed_tables->rows.contains(path) ? &options.seed_tables->rows[path]
                                                                                    : nullptr;
}

// A table whose rows start with `frame` and `time`, after `seed` and the varied keys if it is shared.
class TimedTable : public FrameSink {
 public:
  TimedTable(const std::string& path, TableStyle style, const OutputOptions& options, const RunInfo& info,
             Strings columns)
      : seed_(shared_rows(path, options) != nullptr ? std::to_string(options.seed_tables->seed) : ""),
        table_(path, style, with_time(std::move(columns), options), shared_rows(path, options)),
        sampler_(options, info) {
    if (seed_.empty()) return;
    for (const std::string& setting : options.seed_tables->settings) {
      const std::optional<double> number = parse_number(setting);
      settings_.push_back(number && std::isfinite(*number) ? shortest(*number) : table_.encode(setting));
    }
  }
  void finish(const RunEnd& /*end*/) override { table_.commit(); }

 protected:
  void set_time(FrameNumber frame, double time) {
    frame_ = std::to_string(frame);
    time_ = shortest(time);
  }
  void begin_row() {
    if (!seed_.empty()) table_.add_encoded(seed_);
    for (const std::string& setting : settings_) table_.add_encoded(setting);
    table_.add_encoded(frame_);
    table_.add_encoded(time_);
  }

  std::string seed_;
  TextTable table_;
  Sampler sampler_;

 private:
  Strings with_time(Strings columns, const OutputOptions& options) const {
    for (std::string& column : columns) {
      if (column == "frame" || column == "time" || (column == "seed" && !seed_.empty())) column.insert(0, "probes.");
    }
    columns.insert(columns.begin(), {"frame", "time"});
    if (seed_.empty()) return columns;
    columns.insert(columns.begin(), options.seed_tables->varied.begin(), options.seed_tables->varied.end());
    columns.insert(columns.begin(), "seed");
    return columns;
  }

  Strings settings_;  // The values of --vary, encoded.
  std::string frame_;
  std::string time_;
};

class BodyTable : public TimedTable {
 public:
  using TimedTable::TimedTable;

  void add(const Frame& frame, const EntityTable& entities) override {
    sampler_.add(frame, entities, [&](const Sample& sample) { write(sample, entities); });
  }

 private:
  void write(const Sample& sample, const EntityTable& entities) {
    if (sample.ids != ids_) {
      ids_ = sample.ids;
      names_.clear();
      for (const Id id : ids_) names_.push_back(table_.encode(entities[id].name));
    }
    set_time(sample.frame, sample.time);
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      begin_row();
      table_.add_encoded(names_[i]);
      for (const float value : sample.states[i].values) table_.add_number(value);
      for (std::size_t p = 0; !seed_.empty() && p < sample.probes.size(); ++p) table_.add_number(sample.probes[p]);
      table_.end_row();
    }
  }

  std::vector<Id> ids_;
  Strings names_;
};

class EventTable : public TimedTable {
 public:
  EventTable(const std::string& path, TableStyle style, const OutputOptions& options, const RunInfo& info)
      : TimedTable(path, style, options, info, columns()), rate_(info.rate), materials_(info.materials) {}

  void add(const Frame& frame, const EntityTable& entities) override {
    if (frame.events.empty() || !sampler_.covers(frame.number)) return;
    set_time(frame.number, static_cast<double>(frame.number) / rate_ + frame.time_shift);
    for (const Event& event : frame.events) write(event_row(event, frame, entities, materials_));
  }

 private:
  static Strings columns() {
    Strings names(EventRow::text_columns.begin(), EventRow::text_columns.end());
    names.insert(names.end(), EventRow::number_columns.begin(), EventRow::number_columns.end());
    names.emplace_back("material");
    return names;
  }

  void write(const EventRow& row) {
    begin_row();
    for (const std::string& text : row.texts) table_.add_text(text);
    for (const std::optional<float>& number : row.numbers) {
      if (number) {
        table_.add_number(*number);
      } else {
        table_.skip();
      }
    }
    if (row.material.empty()) {
      table_.skip();
    } else {
      table_.add_text(row.material);
    }
    table_.end_row();
  }

  double rate_;
  Strings materials_;
};

class ProbeTable : public TimedTable {
 public:
  using TimedTable::TimedTable;

  void add(const Frame& frame, const EntityTable& entities) override {
    sampler_.add(frame, entities, [&](const Sample& sample) {
      set_time(sample.frame, sample.time);
      begin_row();
      for (const double value : sample.probes) table_.add_number(value);
      table_.end_row();
    });
  }
};

}  // namespace

std::unique_ptr<FrameSink> open_body_table(const std::string& path, TableStyle style, const OutputOptions& options,
                                           const RunInfo& info) {
  Strings columns = words<BodyState::Field>();
  columns.insert(columns.begin(), "body");
  // So that a data set has its inputs beside what they led to.
  if (shared_rows(path, options) != nullptr) {
    for (const std::string& probe : info.probes)
      columns.push_back(std::ranges::count(columns, probe) != 0 ? "probes." + probe : probe);
  }
  return std::make_unique<BodyTable>(path, style, options, info, columns);
}

std::unique_ptr<FrameSink> open_event_table(const std::string& path, TableStyle style, const OutputOptions& options,
                                            const RunInfo& info) {
  return std::make_unique<EventTable>(path, style, options, info);
}

std::unique_ptr<FrameSink> open_probe_table(const std::string& path, TableStyle style, const OutputOptions& options,
                                            const RunInfo& info) {
  return std::make_unique<ProbeTable>(path, style, options, info, info.probes);
}

}  // namespace restep
