
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "importers/rube/rube.hpp"

namespace restep {

namespace {

struct JointParts {
  const Node& source;
  const Node& a;
  const Node& b;
  Node& joint;
};

const Node& joined_body(const Node& source, std::string_view key, std::span<const Node> bodies) {
  const Node& value = source[key];
  const double index = number_of(source, key);
  if (index < 0 || index >= static_cast<double>(bodies.size()) || index != std::floor(index)) {
    refuse(value.is_null() ? source.at : value.at,
           "`{}` is {}, which is out of range: this file has {}, counted from 0", key, shortest(index),
           counted(bodies.size(), "body"));
  }
  return bodies[static_cast<std::size_t>(index)];
}

void copy_anchors(const JointParts& parts) {
  copy_vec(parts.joint, "anchor_a", parts.source["anchorA"]);
  copy_vec(parts.joint, "anchor_b", parts.source["anchorB"]);
  // With no anchor key at all, a scene's joint would sit at b's origin.
  if (parts.joint["anchor_a"].is_null() && parts.joint["anchor_b"].is_null())
    put(parts.joint, "anchor_a", vec_node({}));
}

void copy_reference_angle(const JointParts& parts) {
  const Node& value = parts.source["refAngle"];
  const double angle = rube_float(value);
  if (angle != 0 || parts.a["angle"].number != parts.b["angle"].number)
    put(parts.joint, "reference_angle", angle, value);
}

void copy_axis(const JointParts& parts, Vec usual) {
  const Node& value = parts.source[parts.source["localAxisA"].is_null() ? "localAxis1" : "localAxisA"];
  if (const Vec axis = rube_vec(value); !value.is_null() && axis != usual)
    put(parts.joint, "axis", vec_node(axis), value);
}

void copy_limits(const JointParts& parts) {
  if (!flag_of(parts.source, "enableLimit")) return;
  const Node& low = parts.source["lowerLimit"];
  put(parts.joint, "limits", vec_node({rube_float(low), rube_float(parts.source["upperLimit"])}), low);
}

void copy_motor(const JointParts& parts, std::string_view key, std::string_view their_key) {
  if (!flag_of(parts.source, "enableMotor") || rube_float(parts.source[their_key]) == 0) return;
  copy_float(parts.joint, "motor_speed", parts.source["motorSpeed"]);
  copy_float(parts.joint, key, parts.source[their_key]);
}

// Returns whether there is one.
bool copy_spring(Node& joint, const Node& frequency, const Node& damping_ratio) {
  if (rube_float(frequency) <= 0) return false;
  copy_float(joint, "hertz", frequency);
  copy_float(joint, "damping_ratio", damping_ratio);
  return true;
}

void copy_maxima(const JointParts& parts) {
  put(parts.joint, "max_force", rube_float(parts.source["maxForce"]), parts.source["maxForce"]);
  put(parts.joint, "max_torque", rube_float(parts.source["maxTorque"]), parts.source["maxTorque"]);
}

void copy_length(const JointParts& parts, std::string_view their_key) {
  constexpr double shortest_length = 0.005;  // Box2D raises a shorter one to this.
  const Node& value = parts.source[their_key];
  put(parts.joint, "length", std::max(rube_float(value), shortest_length), value);
}

void read_revolute(const JointParts& parts) {
  copy_reference_angle(parts);
  copy_limits(parts);
  copy_motor(parts, "max_motor_torque", "maxMotorTorque");
}

void read_prismatic(const JointParts& parts) {
  copy_axis(parts, {1, 0});
  copy_reference_angle(parts);
  copy_limits(parts);
  copy_motor(parts, "max_motor_force", "maxMotorForce");
}

void read_distance(const JointParts& parts) {
  copy_length(parts, "length");
  if (copy_spring(parts.joint, parts.source["frequency"], parts.source["dampingRatio"]))
    put(parts.joint, "type", "spring");
}

void read_rope(const JointParts& parts) {
  copy_length(parts, "maxLength");
  // "No limit" becomes a rope that is nearly as long as the world is wide.
  double& length = parts.joint.find("length")->number;
  if (length > 2 * limit::coordinate) length = 1.99 * limit::coordinate;
}

void read_wheel(const JointParts& parts) {
  copy_axis(parts, {0, 1});
  // A scene's wheel gets a spring unless it says that it has none.
  if (!copy_spring(parts.joint, parts.source["springFrequency"], parts.source["springDampingRatio"]))
    put(parts.joint, "stiffness", 0);
  copy_motor(parts, "max_motor_torque", "maxMotorTorque");
}

void read_weld(const JointParts& parts) {
  put(parts.joint, "type", "fixed");
  copy_reference_angle(parts);
  copy_spring(parts.joint, parts.source["frequency"], parts.source["dampingRatio"]);
}

void read_motor(const JointParts& parts) {
  // Editors before 1.7 wrote the offset as an anchor.
  const Node& offset = parts.source[parts.source["linearOffset"].is_null() ? "anchorA" : "linearOffset"];
  put(parts.joint, "linear_offset", vec_node(rube_vec(offset)), offset);
  put(parts.joint, "angular_offset", rube_float(parts.source["refAngle"]), parts.source["refAngle"]);
  copy_maxima(parts);
  copy_float(parts.joint, "correction", parts.source["correctionFactor"], 0.3);
}

void read_pulley(const JointParts& parts) {
  for (const auto& [ours, theirs] : {std::pair("ground_a", "groundAnchorA"), std::pair("ground_b", "groundAnchorB")})
    put(parts.joint, ours, vec_node(rube_vec(parts.source[theirs])), parts.source[theirs]);
  copy_float(parts.joint, "length_a", parts.source["lengthA"]);
  copy_float(parts.joint, "length_b", parts.source["lengthB"]);
  if (!parts.source["ratio"].is_null()) copy_float(parts.joint, "ratio", parts.source["ratio"], 1);
}

void read_gear(const JointParts& parts) {
  for (const char* key : {"a", "b"}) parts.joint.erase(key);
  if (!parts.source["ratio"].is_null()) copy_float(parts.joint, "ratio", parts.source["ratio"], 1);
}

// Its `anchorB` is a world point, unlike other joints'.
void read_mouse(const JointParts& parts) {
  put(parts.joint, "anchor", vec_node(rube_vec(parts.source["anchorB"])), parts.source["anchorB"]);
  put(parts.joint, "target", vec_node(rube_vec(parts.source["target"])), parts.source["target"]);
  put(parts.joint, "max_force", rube_float(parts.source["maxForce"]), parts.source["maxForce"]);
  if (!copy_spring(parts.joint, parts.source["frequency"], parts.source["dampingRatio"]))
    put(parts.joint, "stiffness", 0);
}

}  // namespace

std::optional<Node> rube_joint(const Node& source, std::span<const Node> bodies, const OldRules& old) {
  static const std::map<std::string, void (*)(const JointParts&)> readers{
      {"revolute", read_revolute}, {"prismatic", read_prismatic}, {"distance", read_distance},
      {"rope", read_rope},         {"wheel", read_wheel},         {"weld", read_weld},
      {"motor", read_motor},       {"friction", copy_maxima},     {"pulley", read_pulley},
      {"gear", read_gear},         {"mouse", read_mouse}};
  const Node& type_value = required(source, "type");
  const std::string type = lower(trim(type_value.text));
  const auto reader = readers.find(type);
  if (old.skips_geared_joints && (type == "gear" || type == "pulley" || type == "mouse")) return std::nullopt;
  if (reader == readers.end()) refuse(type_value.at, "{} isn't a type of joint", shown(type_value));
  const Node& a = joined_body(source, "bodyA", bodies);
  const Node& b = joined_body(source, "bodyB", bodies);
  Node joint = table_at(source.at);
  put(joint, "type", type, type_value);
  put(joint, "a", a["name"].text, source["bodyA"]);
  put(joint, "b", b["name"].text, source["bodyB"]);
  const JointParts parts{.source = source, .a = a, .b = b, .joint = joint};
  if (type != "motor" && type != "gear" && type != "mouse") copy_anchors(parts);
  reader->second(parts);
  copy_flag(joint, "collide_connected", source["collideConnected"]);
  return joint;
}

}  // namespace restep
