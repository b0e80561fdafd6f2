#include "support/viewpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/text.hpp"

namespace restep {

namespace {

struct Dimension {
  int power = 0;        // Of length.
  bool vector = false;  // Every second number is a y.
  bool turning = false;
};

bool is_among(const std::string& key, const char* keys) {
  for (const char* at = keys; (at = std::strstr(at, key.c_str())) != nullptr; ++at) {
    if ((at == keys || at[-1] == ' ') && (at[key.size()] == ' ' || at[key.size()] == '\0')) return true;
  }
  return false;
}

Dimension dimension_of(const std::string& key, std::string_view line) {
  const auto says = [&](const char* text) { return line.find(text) != std::string_view::npos; };
  if (key == "value" && (says("'torque'") || says("'angular_impulse'"))) return {.power = 2, .turning = true};
  if (key == "limits") return {.power = says("'revolute'") ? 0 : 1};
  if (key == "motor_speed") return says("'prismatic'") ? Dimension{.power = 1} : Dimension{.turning = true};
  if (key == "ratio") return says("'rack'") ? Dimension{.power = -1, .turning = true} : Dimension{};
  if (key == "torque") return {.power = 2, .turning = true};
  if (key == "axis" || key == "direction") return {.vector = true};
  if (is_among(key,
               "position velocity offset points origin end point value force gravity anchor anchor_a anchor_b "
               "linear_offset center_of_mass ground_a ground_b target before after"))
    return {.power = 1, .vector = true};
  if (is_among(
          key,
          "size radius length heights width surface_speed force_threshold break_speed break_force min_length "
          "max_length max_force max_motor_force distance attract step_up step_down max_strength length_a length_b"))
    return {.power = 1};
  if (is_among(key, "inertia break_torque max_torque max_motor_torque")) return {.power = 2};
  return {.turning = is_among(key, "angle offset_angle angular_velocity angular_offset")};
}

std::string rewrite_line(const Viewpoint& view, const std::string& line) {
  std::string out;
  Dimension dimension;
  int place = 0;
  for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
    if (is_digit(line[at]) || line[at] == '-') {
      const double number = std::stod(line.substr(at, 32), &end);
      end += at;
      const bool mirrored = dimension.turning || (dimension.vector && place++ % 2 == 1);
      out += fmt::format("{}", number * std::pow(view.units, dimension.power) * (mirrored ? view.up : 1) + 0.0);
      continue;
    }
    const bool quoted = line[at] == '\'';
    end = quoted ? line.find('\'', at + 1) + 1 : line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at);
    end = std::clamp(end, at + 1, line.size());
    if (line.compare(end, 2, " =") == 0) {
      dimension = dimension_of(line.substr(at, end - at), line);
      place = 0;
    }
    out += line.substr(at, end - at);
  }
  return out;
}

}  // namespace

std::string Viewpoint::rewrite(const std::string& text) const {
  if (units == 1 && up == 1 && substeps == 1) return text;
  std::string out = fmt::format("world.units_per_meter = {}\nworld.y_axis = '{}'\n", units, up > 0 ? "up" : "down");
  if (substeps != 1) out += fmt::format("solver.substeps = {}\n", substeps);
  for (const auto& line : split(text, '\n')) out += rewrite_line(*this, std::string(line)) + "\n";
  return out;
}

double Viewpoint::read(const std::string& property, double value) const {
  if (is_among(property, "x vx speed center_x momentum_x distance impulse force length")) return value / units;
  if (is_among(property, "y vy center_y momentum_y")) return value / units * up;
  return is_among(property, "angle omega normal_y ground_normal_y") ? value * up : value;
}

}  // namespace restep
