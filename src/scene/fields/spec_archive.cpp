#include "scene/fields/spec_archive.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "scene/fields/tables.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

template <class T>
constexpr bool is_stored = !std::is_same_v<T, Formula*> && !std::is_same_v<T, const Node**> &&
                           !std::is_same_v<T, std::optional<Time>*> && !std::is_same_v<T, std::vector<Time>*>;

// A value that a row's range excludes is 0, for a key of another shape, or else forged.
template <class T>
bool in_range(const T& value, const Range& range) {
  if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::int64_t>) {
    const auto real = static_cast<double>(value);
    return real + 1e-9 * std::abs(real) >= range.low && real - 1e-9 * std::abs(real) <= range.high;
  } else if constexpr (std::is_same_v<T, Vec>) {
    return in_range(value.x, range) && in_range(value.y, range);
  } else if constexpr (requires { value.has_value(); }) {
    return !value || in_range(*value, range);
  } else if constexpr (requires { value.begin(); }) {
    return std::ranges::all_of(value, [&](const auto& item) { return in_range(item, range); });
  } else {
    return true;
  }
}

template <class Archive>
void transfer_part(Archive& archive, const Part& part) {
  auto rows = static_cast<std::uint8_t>(part.fields->size());
  archive(rows);
  archive.require(rows > 0 && rows <= part.fields->size(), "an entity has unknown keys");
  unsigned variant = ~0U;
  for (const Field& field : std::span(*part.fields).first(rows)) {
    if ((field.variants & variant) == 0) continue;
    std::visit(
        [&]<class T>(const T& slot) {
          if constexpr (std::is_same_v<T, Choice>) {
            archive(*slot.value);
            archive.require(*slot.value < slot.words->size(), "a code is unknown");
            if (field.is_discriminator) variant = bits(*slot.value);
          } else if constexpr (is_stored<T>) {
            archive(*slot);
            if constexpr (Archive::is_reader)
              archive.require(in_range(*slot, field.range.in_world(limit::most_extent)), "a value is out of range");
          }
        },
        field.slot(part.object));
  }
}

}  // namespace

template <class Archive, EntitySpec Spec>
void transfer(Archive& archive, Spec& spec) {
  for (const Part& part : parts_of(spec)) transfer_part(archive, part);
  if constexpr (Archive::is_reader && requires { spec.shape; }) {
    const Shape& shape = spec.shape;
    // A polygon here may be a broken body's piece, which is thinner than a scene's may be.
    if (shape.type != ShapeType::polygon) check_shape(shape, Table(Location{}, "a stored shape"));
    archive.require(shape.type != ShapeType::polygon || shape.points.size() >= 3, "a polygon has too few points");
  }
}

template void transfer(Reader&, Body&);
template void transfer(Writer&, Body&);
template void transfer(Reader&, Collider&);
template void transfer(Writer&, Collider&);
template void transfer(Reader&, Joint&);
template void transfer(Writer&, Joint&);
template void transfer(Reader&, Area&);
template void transfer(Writer&, Area&);
template void transfer(Reader&, Character&);
template void transfer(Writer&, Character&);

}  // namespace restep
