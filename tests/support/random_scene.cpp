#include "support/random_scene.hpp"

#include "support/play.hpp"

namespace restep {

namespace {

// Fills in a pattern from left to right, so that a seed gives the same text whatever the compiler's order of arguments.
// `<1 2>` is a number between those, `<3>` a point within that reach, and `(a|b|c)` one of those, which may nest.
class Pattern {
 public:
  explicit Pattern(Dice& dice) : dice_(dice) {}

  std::string fill(std::string_view text) {
    std::string out;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '(') {
        const Strings options = options_at(text, at);
        out += fill(options[static_cast<std::size_t>(dice_.below(static_cast<int>(options.size())))]);
      } else if (text[at] == '<') {
        const std::size_t start = std::exchange(at, text.find('>', at)) + 1;
        out += draw(std::string(text.substr(start, at - start)));
      } else {
        out += text[at];
      }
    }
    return out;
  }

 private:
  // Leaves `at` on the closing bracket.
  static Strings options_at(std::string_view text, std::size_t& at) {
    Strings options(1);
    for (int depth = 0; text[++at] != ')' || depth > 0;) {
      depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
      (text[at] == '|' && depth == 0 ? options.emplace_back() : options.back() += text[at]);
    }
    return options;
  }

  std::string draw(const std::string& what) {
    if (what == "solid") return random_solid(dice_, dice_.between(0.3, 0.8));
    if (what == "line") return random_line(dice_, 2);
    if (what == "place") return toml_of(Vec{dice_.between(-4, 4), dice_.between(0.5, 5)});
    if (what == "frame") return std::to_string(dice_.below(55));
    if (what == "body") return fmt::format("b{}", dice_.below(8));
    if (what.find(' ') == std::string::npos) return toml_of(dice_.point(std::stod(what)));
    return fmt::format("{:.3f}", dice_.between(std::stod(what), std::stod(what.substr(what.find(' ')))));
  }

  Dice& dice_;
};

const std::string surface_keys =
    "(||, friction = <0 1>|, restitution = <0 1>|, material = 'ice'|, force_threshold = <0 20>|, one_way = true|"
    ", surface_speed = <-3 3>|, density = <0.5 5>|, mask = 4294967294|, category = 2147483648)";

const std::string body_keys =
    "position = <place>, angle = <-3 3>, velocity = (<4>|<4>|<40>), <solid>" + surface_keys +
    "(|||, type = 'kinematic'|, type = 'static'|, bullet = true|, fixed_rotation = true|, awake = false|"
    ", enabled = false|, angular_velocity = <-9 9>|, force = <3>, torque = <-1 1>|, mass = <1 5>, center_of_mass = "
    "<0.2>|"
    ", linear_damping = <0 3>, gravity_scale = <-1 2>|, break_speed = <1 5>, pieces = (2|3|7))";

const std::string joint_keys =
    "(type = 'revolute', anchor = <place>(|, limits = [-0.5, 0.5])(|, motor_speed = <-3 3>, max_motor_torque = <0 9>)|"
    "type = 'prismatic', axis = [1, <-2 2>](|, limits = [-1, <0 1>])(|, motor_speed = <-3 3>, max_motor_force = <0 9>)|"
    "type = 'wheel', axis = [<-1 1>, 1](|, limits = [-1, <0 1>])(|, hertz = <1 5>)(|, motor_speed = <-9 9>, "
    "max_motor_torque = <0 9>)|"
    "type = 'fixed'(|, hertz = <1 5>, damping_ratio = <0 1>)|"
    "type = 'distance', anchor_b = <0.3>(|, min_length = <0 1>, max_length = <2 5>)|"
    "type = 'distance', length = <1 3>, hertz = <0.5 3>(|, min_length = <0 1>, max_length = <3 5>)|"
    "type = 'pulley', ground_a = [<-4 4>, 8], ground_b = [<-4 4>, 8](|, ratio = <0.5 2>)|"
    "type = 'mouse', max_force = <5 90>(|, target = <place>)(|, hertz = <1 5>, damping_ratio = <0 1>)|"
    "type = 'rope'(|, length = <2 5>)|"
    "type = 'spring', (hertz = <1 5>|stiffness = <1 50>, damping = <0 1>)(|, length = <1 3>)|"
    "type = 'motor', max_force = <0 50>, max_torque = <0 9>(|, linear_offset = <2>, angular_offset = <-1 1>)|"
    "type = 'friction', max_force = <0 9>, max_torque = <0 2>)"
    "(||, collide_connected = true|, enabled = false|, break_force = <1 90>|, break_torque = <0 9>)";

const std::string query_keys =
    "origin = <place>, (type = 'ray', end = [<-6 6>, -1], all = (true|false)|"
    "type = 'circle_cast', radius = <0.1 1>, direction = [<-1 1>, -1], distance = <1 9>, all = (true|false)|"
    "type = 'overlap_point'|type = 'overlap_circle', radius = <0.5 2>|"
    "type = 'overlap_box', size = [<0.5 3>, <0.5 3>], angle = <-1 1>)"
    "(|, every = 7|, sensors = false|, characters = true|, ignore = '#loose')";

const std::string body_change =
    "(position = <place>|angle = <-3 3>|velocity = <6>|type = '(static|kinematic|dynamic)'|enabled = (true|false)|"
    "awake = false|<solid>|<solid>, awake = false|offset = <0.4>|sensor = true, mass = 2|sensor = false|"
    "one_way = (true|false)|density = <0.5 5>|material = 'ice'|mask = (0|4294967295)|fixed_rotation = (true|false)|"
    "bullet = true|force = <5>|mass = <1 5>, inertia = <0.5 2>|surface_speed = <-2 2>|force_threshold = 1)";

const std::string body_action =
    "target = '<body>', (do = 'impulse', value = <3>(|, point = <place>)|do = 'force', value = <50>|"
    "do = 'torque', value = <-5 5>|do = 'angular_impulse', value = <-0.3 0.3>|do = 'destroy'|"
    "do = 'spawn', collider = {<solid>, offset = <0.5>})";

const std::string other_action =
    "(do = 'set', target = 'world', values = {gravity = [<-3 3>, <-12 -3>]}|"
    "do = 'move_to', target = 'lift', position = [<-3.3 -2.7>, <0.4 1>](|, angle = <-0.2 0.2>)|"
    "do = 'set', target = 'j(0|1|2)', values = {(enabled = (true|false)|collide_connected = true|break_force = 5)}|"
    "do = 'set', target = 'part', values = {(enabled = (true|false)|sensor = (true|false)|<solid>)}|"
    "do = 'set', target = 'zone', values = {(position = <place>|enabled = false|drag = <0 5>|shape = 'circle', radius "
    "= 2)}|"
    "do = 'set', target = 'line', values = {(<line>|position = <place>|type = 'kinematic', velocity = <1>)}|"
    "do = 'destroy', target = '(j0|j1|part|zone|line|sensor)')";

const std::string character_action =
    "target = '(hero|rider)', (do = 'walk', value = <-6 6>|do = 'jump', value = <2 7>|do = 'jump', value = <2 7>|"
    "do = 'launch', value = <-3 7>|do = 'drive', value = <5>|do = 'drop_through'|do = 'destroy'|"
    "do = 'set', values = {(position = <place>|radius = <0.2 0.5>|mass = <1 90>|gravity_scale = <0 2>)})";

// Two cogs, whose joints may stand on the world or on other bodies. A `rack` is a gear whose second joint slides.
std::string gear_train() {
  const std::string base = "(|a = 'lift', |a = 'pair', )";
  const std::string frailty = "(||, break_force = <1 40>|, break_torque = <0 2>)";
  return "{name = 'ga', b = 'cog0', " + base + "type = 'revolute'(|, motor_speed = <-3 3>, max_motor_torque = <0 9>)" +
         frailty +
         "},\n"
         "({name = 'gb', b = 'cog1', " +
         base + "type = 'revolute'" + frailty +
         "},\n"
         "{name = 'gear', type = 'gear', joint_a = 'ga', joint_b = 'gb', ratio = <-2 2>" +
         frailty +
         "},\n|"
         "{name = 'gear', tags = ['rack'], type = 'gear', joint_a = 'ga', joint_b = 'gb', ratio = <-2 2>(|, enabled = "
         "false)},\n"
         "{name = 'gb', b = 'cog1', " +
         base + "type = 'prismatic', axis = [1, <-1 1>]" + frailty + "},\n)";
}

const std::string gear_action =
    "(do = 'destroy', target = '(ga|gb|gear|cog0|cog1|pair)'|"
    "do = 'set', target = '(ga|gb|gear|gear)', values = {enabled = (true|false)}|"
    "do = 'set', target = '(cog0|cog1|pair)', values = {(enabled = (true|false)|type = "
    "'(static|kinematic|dynamic)'|awake = false|mass = <1 5>)})";

std::string yard() {
  return "{name = 'floor', type = 'static', (shape = 'plane'|shape = 'box', size = [40, 2], offset = [0, -1])},\n"
         "{name = 'walls', type = 'static', shape = 'polyline', points = [[-7, -1], [-7, 9], [7, 9], [7, -1]]},\n"
         "{name = 'line', type = '(static|kinematic)', position = <place>, <line>" +
         surface_keys +
         "},\n"
         "{name = 'lift', type = 'kinematic', position = [-3, 0.5], velocity = <0.5>, angular_velocity = <-0.1 0.1>, "
         "shape = 'box', size = [3, 0.2], one_way = (true|false)},\n"
         "{name = 'vase', position = [5.5, 1], velocity = [0, -9], break_speed = 3, <solid>},\n"
         "{name = 'sensor', type = '(static|kinematic)', position = <place>, sensor = true, (<solid>|<line>)},\n"
         "{name = 'pair', position = <place>, <solid>, collider = [{name = 'part', offset = <0.6>, "
         "offset_angle = <-1 1>, <solid>, sensor = (true|false)}]},\n";
}

std::string random_actions(const Mix& mix) {
  std::string text;
  for (int i = 0; i < 7; ++i) {
    text += "{at = <frame>, do = 'set', target = '<body>', values = {" + body_change + "}},\n";
    text += "{at = <frame>, (" + body_action + "|" + other_action + ")},\n";
    if (mix.contacts) text += "{at = <frame>, " + character_action + "},\n";
  }
  for (int i = 0; i < 2; ++i) text += "{at = <frame>, " + gear_action + "},\n";
  text += "{from = 0, to = 55, when = 'push > 0 && fuel > 0', do = 'force', target = 'b6', value = <20>},\n";
  text += "{from = 0, do = 'assign', values = {fuel = 'fuel - push * rates[side]'}},\n";
  text += "{from = <frame>, to = 55, every = 17, do = 'spawn', body = {name = 'new{n}', " + body_keys + "}},\n";
  text += "{at = <frame>, when = 'b0.exists && b7.exists', do = 'spawn', joint = {a = 'b7', b = 'b0', " + joint_keys +
          "}},\n";
  if (mix.contacts) {
    text += "{at = <frame>, do = 'spawn', character = {name = 'late', position = <place>}},\n";
    text +=
        "{on = {event = '(sensor_begin|contact_begin|contact_end)', b = '#loose'}, once = true, do = 'destroy', "
        "target = '$b', to = 55},\n";
  }
  return text + "{at = 58, do = 'destroy', target = '*'},\n";
}

}  // namespace

std::string random_solid(Dice& dice, double reach) {
  const double a = dice.between(0.4, 1) * reach;
  const double b = dice.between(0.4, 1) * reach;
  switch (dice.below(6)) {
    case 0: return "shape = 'box', size = " + toml_of(Vec{2 * a, 2 * b});
    case 1: return fmt::format("shape = 'circle', radius = {:.3f}", a);
    case 2: return fmt::format("shape = 'capsule', radius = {:.3f}, length = {:.3f}", a / 2, b);
    case 3: return "shape = 'polygon', hull = true, points = " + toml_of(dice.star(3 + dice.below(12), reach));
    case 4: return "shape = 'polygon', points = " + toml_of(dice.star(3 + dice.below(9), reach));
    default:
      return "shape = 'mesh', triangles = [[0, 1, 2], [0, 3, 2]], points = " +
             toml_of(Points{{-a, 0}, {0, -b}, {b, 0}, {0, a}});
  }
}

std::string random_line(Dice& dice, double reach) {
  switch (dice.below(4)) {
    case 2: {
      const bool loop = dice.one_in(2);
      return fmt::format("shape = 'chain', loop = {}, points = {}", loop, toml_of(dice.star(5, reach)));
    }
    case 0: return "shape = 'segment', points = " + toml_of(Points{{-reach, 0}, {reach, dice.between(-reach, reach)}});
    case 1: {
      const bool loop = dice.one_in(2);
      return fmt::format("shape = 'polyline', loop = {}, points = {}", loop, toml_of(dice.star(5, reach)));
    }
    default:
      return fmt::format("shape = 'heightfield', width = {}, ", 2 * reach) +
             Pattern(dice).fill("heights = [<-1 1>, <-1 1>, <-1 1>, <-1 1>, <-1 1>](|, holes = [2])");
  }
}

std::string random_scene(int seed, Mix mix) {
  std::string text = "frames = 60\nmaterial.ice = {friction = 0.02, density = 0.9}\n";
  text += "solver = {substeps = (1|1|1|3), rate = (60|60|30|120)(|||, warm_starting = false|, continuous = false)}\n";
  text += "probes = {energy = 'world.energy', strain = 'j0.force + j1.torque', seen = 'q0.count'}\n";
  text += fmt::format("seed = {}\n", seed);
  text += "inputs = 'random'\ninput = {push = {range = [-1, 1], hold = 5}, side = {values = [0, 1]}}\n";
  text += "vars = {fuel = 9}\nparams = {rates = [0.5, 2]}\nstop_when = 'frame > 58 && push > 0'\n";
  text += "expect = [{never = 'side', for = 20}, {eventually = 'push > 0', for = 9}]\n";
  text += "body = [\n" + yard();
  for (int i = 0; i < 2; ++i) text += fmt::format("{{name = 'cog{}', position = <place>, <solid>}},\n", i);
  for (int i = 0; i < 8; ++i) text += fmt::format("{{name = 'b{}', tags = ['loose'], {}}},\n", i, body_keys);
  text += "]\njoint = [\n" + gear_train();
  for (int i = 0; i < 3; ++i)
    text += fmt::format("{{name = 'j{0}', b = 'b{0}', (|a = 'b{1}', |a = 'b{1}', ){2}}},\n", i, i + 1, joint_keys);
  text +=
      "]\narea = [{name = 'zone', position = <place>, angle = <-1 1>, (shape = 'box', size = [6, 3]|"
      "shape = 'circle', radius = 3|shape = 'polygon', points = [[-3, -2], [3, -2], [3, 2], [0, 0], [-3, 2]]), "
      "(force = <5>|attract = <-5 5>|drag = <0 3>, angular_drag = <0 3>, fluid_density = <0 3>)}]\n";
  text += "query = [\n{name = 'q0', " + query_keys + "},\n{name = 'q1', " + query_keys + "},\n]\n";
  if (mix.contacts)
    text += "character = [{name = 'hero', position = [<0 4>, 0.92]}, {name = 'rider', position = [-3, 1.52]}]\n";
  text += "action = [\n" + random_actions(mix) + "]\n";
  Dice dice(seed);
  text = Pattern(dice).fill(text);
  // Sensors stay out of the group, so that they still see the others.
  if (mix.contacts) return text;
  std::string apart;
  for (const auto& line : split(text, '\n')) {
    const bool keeps = line.starts_with("area") || line.starts_with("{name = 'sensor'") ||
                       line.find("'sensor', values") != std::string::npos ||
                       line.find("target = 'zone'") != std::string::npos;
    apart += (keeps ? std::string(line) : replace_all(std::string(line), "shape = ", "group = -1, shape = ")) + "\n";
  }
  return apart;
}

}  // namespace restep
