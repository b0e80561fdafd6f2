#include "report/dump/npz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <optional>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "report/dump/event_row.hpp"
#include "report/dump/sampler.hpp"
#include "report/dump/spool.hpp"
#include "report/dump/zip_writer.hpp"

namespace restep {

namespace {

constexpr float absent_value = std::numeric_limits<float>::quiet_NaN();

struct ItemType {
  std::string description;  // As Python writes a dtype.
  std::size_t size = 0;
};

template <class Number>
ItemType number_type() {
  return {fmt::format("'<{}{}'", std::is_integral_v<Number> ? 'i' : 'f', sizeof(Number)), sizeof(Number)};
}

ItemType text_type(std::size_t characters) { return {fmt::format("'<U{}'", characters), 4 * characters}; }

// NumPy's text is UTF-32, padded with zeros.
std::string fixed_text(std::string_view text, std::size_t characters) {
  std::vector<char32_t> points;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (starts_character(c)) {
      points.push_back(byte & (0x7fU >> std::countl_one(byte)));
    } else if (!points.empty()) {
      points.back() = points.back() << 6U | (byte & 0x3fU);
    }
  }
  points.resize(characters);
  return std::string(bytes_of<char32_t>(points));
}

class ArrayArchive : public ZipWriter {
 public:
  using ZipWriter::ZipWriter;

  // The items follow through `write`, last index fastest.
  void begin_array(const std::string& name, const ItemType& type, std::initializer_list<std::uint64_t> shape) {
    std::string extents;
    for (const std::uint64_t extent : shape) extents += std::to_string(extent) + ",";
    std::string header = fmt::format("{{'descr':{},'fortran_order':False,'shape':({})}}", type.description, extents);
    const std::string_view signature("\x93NUMPY\x01\x00", 8);
    constexpr std::size_t alignment = 64;
    const std::size_t unpadded = signature.size() + sizeof(std::uint16_t) + header.size() + 1;
    header.append((alignment - unpadded % alignment) % alignment, ' ').push_back('\n');
    header = std::string(signature) + to_bytes(static_cast<std::uint16_t>(header.size())) + header;
    begin_entry(name + ".npy",
                header.size() + std::accumulate(shape.begin(), shape.end(), type.size, std::multiplies<>()));
    write(header);
  }

  template <class Number>
  void add_numbers(const std::string& name, const std::vector<Number>& values) {
    begin_array(name, number_type<Number>(), {values.size()});
    write(bytes_of<Number>(values));
  }

  void add_texts(const std::string& name, const Strings& texts) {
    std::size_t width = 1;
    for (const std::string& text : texts) width = std::max(width, display_width(text));
    begin_array(name, text_type(width), {texts.size()});
    for (const std::string& text : texts) write(fixed_text(text, width));
  }

  // The spool's records are the array's rows, as they stand.
  void add_rows(const std::string& name, const ItemType& type, std::initializer_list<std::uint64_t> shape,
                const Spool& rows) {
    begin_array(name, type, shape);
    rows.for_each_chunk([&](std::string_view chunk) { write(chunk); });
  }
};

// An array's shape stands before its items, and a body may spawn in the last frame. So all is spooled until the end.
class NpzDump : public FrameSink {
 public:
  NpzDump(const std::string& path, const OutputOptions& options, const RunInfo& info)
      : file_(path),
        sampler_(options, info),
        rate_(info.rate),
        materials_(info.materials),
        probe_names_(info.probes),
        params_(info.params) {}

  void add(const Frame& frame, const EntityTable& entities) override {
    sampler_.add(frame, entities, [&](const Sample& sample) { keep(sample, entities); });
    if (!sampler_.covers(frame.number)) return;
    for (const Event& event : frame.events) {
      const EventRow row = event_row(event, frame.number, entities, materials_);
      for (std::size_t i = 0; i < row.texts.size(); ++i)
        event_widths_[i] = std::max(event_widths_[i], display_width(row.texts[i]));
      material_width_ = std::max(material_width_, display_width(row.material));
      events_.add(row);
    }
  }

  void finish(const RunEnd& /*end*/) override {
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
    archive.close();
    file_.commit();
  }

 private:
  void keep(const Sample& sample, const EntityTable& entities) {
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
      std::string record = to_bytes(row.frame) + to_bytes(static_cast<double>(row.frame) / rate_);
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
