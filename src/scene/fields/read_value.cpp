#include "scene/fields/read_value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/hash.hpp"
#include "base/toml.hpp"
#include "scene/fields/key_hints.hpp"

namespace restep {

namespace {

class ValueReader {
 public:
  ValueReader(const Field& field, EvalContext& context)
      : field_(field),
        context_(context),
        scale_(scale_of(field.unit, context.scene.world.units_per_meter)),
        range_(field.unit == Unit::length && field.key != "extent" ? field.range.in_world(context.scene.world.extent)
                                                                   : field.range) {}

  void read(const Node& node, double& value) {
    if (!node.is_number() && !node.is_text()) wrong_type(node, "a number");
    if (!std::isfinite(node.number)) refuse(node.at, "`{}` must be finite, not {}", field_.key, shortest(node.number));
    const double written = context_.number(node);
    value = written / scale_;
    // A limit met exactly in pixels may be missed by a rounding in metres.
    const double slack = field_.unit == Unit::none ? 0 : 1e-9 * std::abs(value);
    if (value + slack < range_.low || value - slack > range_.high || std::isinf(value))
      out_of_range(node, written, value < range_.low);
  }
  void read(const Node& node, std::int64_t& value) {
    double real = 0;
    read(node, real);
    if (std::isnan(real)) return;
    if (std::abs(real - std::round(real)) > 1e-9)
      refuse(node.at, "`{}` must be a whole number, not {}", field_.key, shortest(real));
    value = std::llround(real);
  }
  void read(const Node& node, bool& value) {
    if (node.is_list() || node.is_table() || (node.is_number() && node.number != 0 && node.number != 1))
      wrong_type(node, "true or false");
    const std::string written = lower(trim(node.text));
    if (written == "yes" || written == "no" || written == "on" || written == "off") wrong_type(node, "true or false");
    const double number = context_.number(node);
    if (!std::isnan(number)) value = number != 0;
  }
  void read(const Node& node, Vec& value) {
    if (!node.is_list() || node.items.size() != 2) wrong_type(node, "a list of two numbers");
    read_item(node, 0, value.x);
    read_item(node, 1, value.y);
  }
  void read(const Node& node, Triangle& value) {
    if (!node.is_list() || node.items.size() != 3) wrong_type(node, "lists of three whole numbers");
    for (std::size_t i = 0; i < value.size(); ++i) read_item(node, i, value[i]);
  }
  void read(const Node& node, std::string& value) {
    if (!node.is_text()) wrong_type(node, "text in quotes");
    value = field_.role == Role::literal ? node.text : context_.text(node);
  }
  void read(const Node& node, Time& value) {
    value.frame = context_.time(node);
    if (static_cast<double>(value.frame) < field_.range.low)
      refuse(node.at, "`{}` must be one frame or more", field_.key);
  }
  void read(const Node& node, Formula& value) { value = context_.formula(node); }
  static void read(const Node& node, const Node*& value) { value = &node; }
  void read(const Node& node, const Choice& choice) {
    const std::string written = lower(trim(node.text));
    const auto found = std::ranges::find(*choice.words, written);
    if (found == choice.words->end()) {
      refuse(node.at, "`{}` can't be {}; it is one of {}{}", field_.key, toml_value(node).substr(0, 80),
             join(*choice.words, ", "), word_hint(written, *choice.words));
    }
    *choice.value = static_cast<std::uint8_t>(found - choice.words->begin());
  }
  template <class T>
  void read(const Node& node, std::optional<T>& value) {
    T present{};
    read(node, present);
    value = present;
  }
  template <class T>
  void read(const Node& node, std::vector<T>& values) {
    constexpr bool may_stand_alone = std::is_same_v<T, std::string> || std::is_same_v<T, Time>;
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Vec>) {
      if (node.is_table()) return read_formula(node, values);
    }
    if (!node.is_list() && !may_stand_alone) wrong_type(node, "a list");
    if (node.items.size() > (std::is_same_v<T, Triangle> ? limit::entities : limit::points)) {
      refuse(node.at, "`{}` has {} items; the limit is {}", field_.key, node.items.size(), limit::points);
    }
    values.assign(node.is_list() ? node.items.size() : 1, T{});
    if (!node.is_list()) read(node, values[0]);
    for (std::size_t i = 0; node.is_list() && i < values.size(); ++i) read_item(node, i, values[i]);
    if (values.empty() && field_.key != "tags" && field_.key != "holes" && field_.key != "ignore")
      refuse(node.at, "`{}` is an empty list; fill it or leave it out", field_.key);
  }

 private:
  // `{ count = 200, each = "sin(i / 10)" }`. In a repeated table it counts with the next letter.
  template <class T>
  void read_formula(const Node& node, std::vector<T>& values) {
    if (node.items.size() != 2 || node["count"].is_null() || node["each"].is_null())
      refuse(node.at, R"(as a formula, `{}` takes `count` and `each`, as in {{ count = 9, each = "i / 2" }})",
             field_.key);
    const double count = context_.number(node["count"]);
    if (!(count >= 1 && count <= limit::points) || count != std::floor(count))
      refuse(node["count"].at, "`count` must be a constant whole number from 1 to {}", limit::points);
    const Indices outer = context_.indices;
    if (outer.count == outer.values.size()) refuse(node.at, "i, j and k are all taken here, so a formula has no index");
    values.assign(static_cast<std::size_t>(count), T{});
    ++context_.indices.count;
    try {
      for (std::size_t i = 0; i < values.size(); ++i) {
        context_.indices.values[outer.count] = static_cast<std::int64_t>(i);
        read(node["each"], values[i]);
      }
    } catch (const Error&) {
      context_.indices = outer;
      throw;
    }
    context_.indices = outer;
  }

  template <class T>
  void read_item(const Node& list, std::size_t index, T& value) {
    const std::uint64_t place = context_.place;
    if (!list.items[index].is_number()) context_.place = hash_mix(place, index);
    read(list.items[index], value);
    context_.place = place;
  }

  [[noreturn]] void wrong_type(const Node& node, const char* wanted) const {
    refuse(node.at, "`{}` must be {}, not {}", field_.key, wanted,
           node.is_list() ? "a list of " + std::to_string(node.items.size()) : node.type_name());
  }

  [[noreturn]] void out_of_range(const Node& node, double written, bool too_low) const {
    const double bound = too_low ? range_.low : range_.high;
    if (std::abs(bound) > 1e38)
      refuse(node.at, "`{}` is {}, which isn't finite as a float", field_.key, shortest(written));
    std::string reason;
    if (field_.unit == Unit::length && bound != 0 && field_.key != "extent") {
      reason = std::abs(bound) < 1
                   ? fmt::format(" (it can't be thinner than {})", bound < limit::extent / 2 ? "0.1 mm" : "1 cm")
                   : fmt::format(" (the world reaches {:g} km each way; see `extent` under [world])",
                                 context_.scene.world.extent / 1000);
    }
    refuse(node.at, "`{}` must be {:.10g} or {}{}, not {}", field_.key, bound * scale_, too_low ? "more" : "less",
           reason, shortest(written));
  }

  const Field& field_;
  EvalContext& context_;
  double scale_;
  Range range_;
};

}  // namespace

void read_value(const Field& field, void* object, const Node& node, EvalContext& context) {
  ValueReader reader(field, context);
  context.place = hash_text(field.key);
  context.key = field.key;
  std::visit(
      [&]<class T>(const T& slot) {
        if constexpr (std::is_pointer_v<T>) {
          reader.read(node, *slot);
        } else {
          reader.read(node, slot);
        }
      },
      field.slot(object));
  context.key = {};
}

Assignment compile_constant(const Field& field, void* scratch, const Node& node, EvalContext context) {
  std::vector<Formula> computed;
  context.deferred = &computed;
  // A value that this row refuses may suit another row, or is reported when the action fires.
  if (!succeeds([&] { read_value(field, scratch, node, context); }) || !computed.empty()) return {};
  const auto storage = []<class T>(const T& slot) {
    if constexpr (std::is_pointer_v<T>) {
      return slot;
    } else {
      return slot.value;
    }
  };
  return std::visit(
      [&]<class T>(const T& slot) -> Assignment {
        return [&field, storage, value = *storage(slot), place = context.place](void* object, EvalContext& now) {
          *storage(std::get<T>(field.slot(object))) = value;
          now.place = place;  // As `read_value` leaves it, since a later random() may depend on it.
        };
      },
      field.slot(scratch));
}

}  // namespace restep
