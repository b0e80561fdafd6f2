#include "report/dump/npz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "report/dump/event_row.hpp"
#include "report/dump/npz_scenery.hpp"
#include "report/dump/sampler.hpp"
#include "report/dump/spool.hpp"
#include "report/dump/zip_writer.hpp"

namespace restep {

namespace {

constexpr float absent_value = std::numeric_limits<float>::quiet_NaN();

// An array's shape stands before its items, and a body may spawn in the last frame. So all is spooled until the end.
class NpzDump : public FrameSink {
 public:
  NpzDump(const std::string& path, const OutputOptions& options, const RunInfo& info)
      : file_(path),
        sampler_(options, info),
        rate_(info.rate),
        materials_(info.materials),
        probe_names_(info.probes),
        params_(info.params),
        path_(path),
        options_(options),
        input_count_(info.input_count),
        variable_count_(info.variable_count) {}

  void add(const Frame& frame, const EntityTable& entities) override {
    sampler_.add(frame, entities, [&](const Sample& sample) { keep(sample, entities); });
    scenery_.add(frame, entities);
    if (!sampler_.covers(frame.number)) return;
    for (const ContactPoint& point : frame.contacts) {
      contacts_.add(frame.number, entities[point.a].name, entities[point.b].name, point.numbers);
      contact_width_ =
          std::max({contact_width_, display_width(entities[point.a].name), display_width(entities[point.b].name)});
    }
    for (const Event& event : frame.events) {
      const EventRow row = event_row(event, frame, entities, materials_);
      for (std::size_t i = 0; i < row.texts.size(); ++i)
        event_widths_[i] = std::max(event_widths_[i], display_width(row.texts[i]));
      material_width_ = std::max(material_width_, display_width(row.material));
      events_.add(row);
    }
  }

  void finish(const RunEnd& /*end*/) override {
    warn_if_sparse();
    ArrayArchive archive(file_);
    archive.add_rows("frame", number_type<FrameNumber>(), {frames_.size()}, frames_);
    archive.add_rows("time", number_type<double>(), {frames_.size()}, times_);
    archive.add_texts("names", names_);
    archive.add_texts("fields", words<BodyState::Field>());
    write_states(archive);
    archive.add_numbers("masses", masses_);
    write_params(archive);
    archive.add_texts("probe_names", probe_names_);
    archive.add_rows("probes", number_type<double>(), {frames_.size(), probe_names_.size()}, probes_);
    write_events(archive);
    const std::size_t first_variable = probe_names_.size() - variable_count_;
    write_probe_part(archive, "input", first_variable - input_count_, input_count_);
    write_probe_part(archive, "variable", first_variable, variable_count_);
    scenery_.write(archive);
    if (options_.contacts) write_contacts(archive);
    archive.close();
    file_.commit();
  }

 private:
  void warn_if_sparse() const {
    constexpr double noticeable_bytes = 20e6;
    const double cells = static_cast<double>(frames_.size()) * static_cast<double>(names_.size());
    const double share = static_cast<double>(filled_) / cells;
    if (cells * sizeof(BodyState) < noticeable_bytes || share > 0.25) return;
    options_.warn(fmt::format(
        "{} will take {:.0f} MB, and {:.1f}% of it is empty, since `state` has a column for every body that ever "
        "exists; the long table, as in `-o run.csv.zst`, has a row only where a body is",
        path_, cells * sizeof(BodyState) / 1e6, 100 * (1 - share)));
  }

  void write_probe_part(ArrayArchive& archive, const std::string& noun, std::size_t first, std::size_t count) const {
    archive.add_texts(noun + "_names", {probe_names_.data() + first, probe_names_.data() + first + count});
    archive.begin_array(noun + "s", number_type<double>(), {frames_.size(), count});
    if (count == 0) return;
    std::size_t column = 0;
    probes_.for_each([&](Reader& reader) {
      const std::string_view value = reader.take(sizeof(double));
      if (column >= first && column < first + count) archive.write(value);
      column = (column + 1) % probe_names_.size();
    });
  }

  void write_contacts(ArrayArchive& archive) const {
    ItemType record{fmt::format("[('frame','<i8'),('a','<U{0}'),('b','<U{0}'),", contact_width_),
                    8 + 8 * contact_width_ + sizeof(ContactPoint::numbers)};
    for (const std::string_view name : ContactPoint::names) record.description += fmt::format("('{}','<f4'),", name);
    record.description += "]";
    archive.begin_array("contacts", record, {contacts_.size()});
    contacts_.for_each([&](Reader& reader) {
      FrameNumber frame = 0;
      std::string a;
      std::string b;
      reader(frame, a, b);
      archive.write(to_bytes(frame) + fixed_text(a, contact_width_) + fixed_text(b, contact_width_));
      archive.write(reader.take(sizeof(ContactPoint::numbers)));
    });
  }

  void keep(const Sample& sample, const EntityTable& entities) {
    filled_ += sample.ids.size();
    if (sample.ids != ids_) {
      ids_ = sample.ids;
      places_.clear();
      for (const Id id : ids_) places_.push_back(place_of(entities[id]));
    }
    frames_.add(sample.frame);
    times_.add(sample.time);
    for (const double value : sample.probes) probes_.add(value);
    states_.add(places_, std::string(bytes_of<BodyState>(sample.states)));
  }

  // A body that goes and is spawned again under its name keeps its place.
  std::uint32_t place_of(const EntityInfo& entity) {
    const auto [entry, is_new] = place_by_name_.try_emplace(entity.name, static_cast<std::uint32_t>(names_.size()));
    if (is_new) {
      names_.push_back(entity.name);
      masses_.push_back(entity.mass);
    }
    return entry->second;
  }

  void write_states(ArrayArchive& archive) const {
    archive.begin_array("state", number_type<float>(), {frames_.size(), names_.size(), BodyState::field_count});
    BodyState absent;
    absent.values.fill(absent_value);
    std::vector<std::uint32_t> places;
    std::vector<BodyState> row;
    states_.for_each([&](Reader& reader) {
      reader(places);
      reader.count();
      row.assign(names_.size(), absent);
      for (const std::uint32_t place : places) reader.raw(&row[place], sizeof(BodyState));
      archive.write(bytes_of<BodyState>(row));
    });
  }

  void write_params(ArrayArchive& archive) const {
    Strings names;
    std::vector<double> values;
    for (const auto& [name, value] : params_) {
      names.push_back(name);
      values.push_back(value);
    }
    archive.add_texts("param_names", names);
    archive.add_numbers("params", values);
  }

  ItemType event_type() const {
    ItemType record;
    const auto add_column = [&](std::string_view name, const ItemType& type) {
      record.description += fmt::format("('{}',{}),", name, type.description);
      record.size += type.size;
    };
    add_column("frame", number_type<FrameNumber>());
    add_column("time", number_type<double>());
    for (std::size_t i = 0; i < event_widths_.size(); ++i)
      add_column(EventRow::text_columns[i], text_type(event_widths_[i]));
    for (const std::string_view name : EventRow::number_columns) add_column(name, number_type<float>());
    add_column("material", text_type(material_width_));
    record.description = "[" + record.description + "]";
    return record;
  }

  void write_events(ArrayArchive& archive) const {
    archive.begin_array("events", event_type(), {events_.size()});
    EventRow row;
    events_.for_each([&](Reader& reader) {
      reader(row);
      std::string record = to_bytes(row.frame) + to_bytes(static_cast<double>(row.frame) / rate_ + row.time_shift);
      for (std::size_t i = 0; i < row.texts.size(); ++i) record += fixed_text(row.texts[i], event_widths_[i]);
      for (const std::optional<float>& number : row.numbers) record += to_bytes(number.value_or(absent_value));
      archive.write(record + fixed_text(row.material, material_width_));
    });
  }

  OutputFile file_;
  Sampler sampler_;
  double rate_;
  Strings materials_;
  Strings probe_names_;
  std::vector<std::pair<std::string, double>> params_;
  std::string path_;
  OutputOptions options_;
  std::size_t input_count_;
  std::size_t variable_count_;
  std::uint64_t filled_ = 0;  // Cells of `state` that have a body.
  NpzScenery scenery_;
  std::size_t contact_width_ = 1;
  Spool contacts_;

  Strings names_;
  std::vector<float> masses_;
  std::unordered_map<std::string, std::uint32_t> place_by_name_;
  std::vector<Id> ids_;  // Of the latest sample, and their places in `names_`.
  std::vector<std::uint32_t> places_;
  std::array<std::size_t, EventRow::text_columns.size()> event_widths_{1, 1, 1, 1, 1};
  std::size_t material_width_ = 1;

  Spool frames_;
  Spool times_;
  Spool probes_;
  Spool states_;
  Spool events_;
};

}  // namespace

std::unique_ptr<FrameSink> open_npz(const std::string& path, const OutputOptions& options, const RunInfo& info) {
  return std::make_unique<NpzDump>(path, options, info);
}

}  // namespace restep
