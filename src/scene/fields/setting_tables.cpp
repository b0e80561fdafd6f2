#include "scene/fields/tables.hpp"

namespace restep {

Part part_of(Header& header) {
  static const Fields rows{
      field<&Header::format>("format", "The version of the scene format. A newer one is refused.").within({1, 1}),
      field<&Header::description>("description", "What the scene shows, for people.").literal_text(),
      field<&Header::tags>("tags", "For `test --tag`.").literal_text(),
      field<&Header::frames>("frames", "Steps to run.").essential().by_default("`\"5s\"`"),
      field<&Header::seed>("seed", "For `random()`.").within({-9e15, 9e15}),
      field<&Header::stop_when>("stop_when", "The run ends at the first frame in which this is true."),
  };
  return {&rows, &header};
}

Part part_of(WorldSettings& world) {
  using W = WorldSettings;
  static const Fields rows{
      field<&W::units_per_meter>("units_per_meter", "How many scene units make a metre.")
          .within({1e-6, 1e6})
          .immutable(),
      field<&W::y_axis>("y_axis", "Which way +y points. It changes no coordinate, only what counts as up.").immutable(),
      field<&W::gravity>("gravity", "The acceleration of free fall.")
          .in(Unit::acceleration)
          .by_default("9.81 m/s² downward"),
      field<&W::extent>("extent", "How far from the origin a body may be. One that gets further ends the run.")
          .in(Unit::length, {limit::coordinate, limit::most_extent})
          .immutable()
          .by_default("10 km"),
      field<&W::rules>(
          "rules", "With `box2d`, as in a recorded scene, bodies and actions do just what Box2D's own functions do.")
          .machine_written()
          .immutable(),
  };
  return {&rows, &world};
}

Part part_of(Solver& solver) {
  static const Fields rows{
      field<&Solver::rate>("rate", "Frames a second.").within({10, 1000}),
      field<&Solver::substeps>("substeps", "Equal engine steps in each frame.").within({1, limit::substeps}),
      field<&Solver::velocity_iterations>("velocity_iterations", "Passes of the velocity solver in each engine step.")
          .within({1, limit::iterations}),
      field<&Solver::position_iterations>("position_iterations", "Most passes of the position solver.")
          .within({0, limit::iterations}),
      field<&Solver::warm_starting>("warm_starting", "Start each solve from the last one's impulses."),
      field<&Solver::continuous>("continuous", "Sweep fast bodies, so that they don't pass through walls."),
      field<&Solver::sleep>("sleep", "Let bodies sleep after half a second of rest."),
  };
  return {&rows, &solver};
}

Part part_of(GoldenSettings& golden) {
  using G = GoldenSettings;
  static const Fields rows{
      field<&G::every>("every", "Frames between kept poses.")
          .within({.low = 1})
          .by_default("as fits 128 KiB; 1 with a tolerance"),
      field<&G::bodies>("bodies", "A selector of the bodies whose poses are kept.").names_entities().by_default("all"),
      field<&G::tolerance_table>("tolerance", "How far a run may be from its golden.").by_default("bit-exact"),
  };
  return {&rows, &golden};
}

Part part_of(ProgramSpec& program) {
  using P = ProgramSpec;
  static const Fields rows{
      field<&P::command>("command",
                         "The program and its arguments. It runs with no shell. Its path starts from this file.")
          .required()
          .literal_text(),
      field<&P::table>("table", "The program prints its own table of poses."),
      field<&P::world>("world", "Which of its Box2D worlds to watch, counted from 0 as they are created.")
          .within({0, 1e9})
          .by_default("each in turn"),
      field<&P::names_table>("names", "A condition over `it` for each name, judged when a body first appears.")
          .holding(ValueType::named_formulas),
      field<&P::clock>("clock", "On the virtual clock it runs with no display, as fast as it can, and always alike.")
          .by_default("`virtual` with inputs or `fps`, otherwise `real`"),
      field<&P::fps>("fps", "Pictures a second on the virtual clock.").within({1, 10'000}),
      field<&P::screen>("screen", "The size of its display on the virtual clock, in pixels.").within({16, 16'384}),
      field<&P::run_in>("folder", "Where it runs, relative to this file.")
          .literal_text()
          .by_default("this file's folder"),
      field<&P::env>("env", "What is added to its environment.").holding(ValueType::named_texts).literal_text(),
      field<&P::probes>("probes", "Values from `restep_probe` to record, beside those that the scene reads.")
          .literal_text(),
  };
  return {&rows, &program};
}

Part part_of(ExploreSettings& explore) {
  using E = ExploreSettings;
  static const Fields rows{
      field<&E::follow>("follow", "A selector. Two states differ when these are in different places.")
          .names_entities()
          .by_default("the characters"),
      field<&E::also_list>("also", "Expressions. Two states also differ when these do, rounded to whole numbers.")
          .holding(ValueType::texts),
      field<&E::goal_table>("goal", "A condition that some input must make true, or a table of them by name.")
          .holding(ValueType::formula_or_named),
      field<&E::visit>("visit", "A selector of entities or markers. Something followed must touch each match.")
          .names_entities(),
      field<&E::never_stuck>("never_stuck",
                             "Fail on a state from which neither a goal nor `stop_when` can be reached."),
      field<&E::from>("from", "The scene's log is played up to here, and the search starts there.").by_default("0"),
      field<&E::inputs>("inputs", "The inputs that it varies. The others follow the log.")
          .literal_text()
          .by_default("all"),
      field<&E::budget>("budget", "Frames to simulate in all.").within({1, 1e12}),
  };
  return {&rows, &explore};
}

Part part_of(TestSettings& test) {
  using T = TestSettings;
  static const Fields rows{
      field<&T::skip>("skip", "The reason why `restep test` skips this scene. A file that includes it isn't skipped.")
          .not_inherited()
          .literal_text(),
      field<&T::timeout>("timeout", "In seconds. `--timeout` wins over it.").within({0.001, 1e9}).by_default("300"),
      field<&T::checks>("checks", "What `default` means for this scene, as for `--check`.")
          .literal_text()
          .by_default("the usual ones"),
      field<&T::vary>("vary",
                      "Keys of `--set`, each with a list of values. Each combination is a test with its own golden.")
          .holding(ValueType::varied_keys)
          .not_inherited(),
  };
  return {&rows, &test};
}

Part part_of(Tolerance& tolerance) {
  using T = Tolerance;
  static const Fields rows{
      field<&T::position>("position",
                          "For `x` and `y`, in scene units. This and the next four may be `inf`, to ignore them.")
          .within(not_negative)
          .by_default("exact"),
      field<&T::angle>("angle", "For `angle`.").within(not_negative).by_default("`position` in metres, as radians"),
      field<&T::velocity>("velocity", "For `vx` and `vy`, in scene units.")
          .within(not_negative)
          .by_default("not compared"),
      field<&T::angular_velocity>("angular_velocity", "For `omega`.").within(not_negative).by_default("not compared"),
      field<&T::probe>("probe", "For every probe, input and variable.").within(not_negative).by_default("exact"),
      field<&T::relative>("relative", "A share of the expected value, added to each of the above.")
          .within(not_negative),
      field<&T::event_frames>("event_frames", "How many frames early or late an event may be.")
          .within({0, limit::frames}),
  };
  return {&rows, &tolerance};
}

Part part_of(Layers& layers) {
  static const Fields rows{
      field<&Layers::names>("names", "Up to 32. The first is the default layer.").required().literal_text(),
      field<&Layers::ignore>("ignore", "Pairs of layers that pass through each other.").holding(ValueType::layer_pairs),
      field<&Layers::collide>("collide", "Instead of `ignore`: the only pairs that meet.")
          .holding(ValueType::layer_pairs),
  };
  return {&rows, &layers};
}

Part part_of(Material& material) {
  using M = Material;
  static const Fields rows{
      field<&M::density>("density", "In kg/m², whatever the scene's units.")
          .within(not_negative)
          .by_default("1")
          .affects(Affects::mass),
      field<&M::friction>("friction", "A contact takes the geometric mean of its two.")
          .within({0, 1e18})
          .by_default("0.6"),
      field<&M::restitution>("restitution", "Bounciness. A contact takes the larger of its two.")
          .within(not_negative)
          .by_default("0"),
      field<&M::restitution_threshold>("restitution_threshold",
                                       "Slower impacts don't bounce. A contact takes the lower of its two.")
          .in(Unit::speed, not_negative)
          .by_default("1 m/s"),
  };
  return {&rows, &material};
}

}  // namespace restep
