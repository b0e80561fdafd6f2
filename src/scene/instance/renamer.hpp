#pragma once

#include <map>
#include <set>
#include <string>

#include "scene/describe/catalog.hpp"
#include "scene/fields/eval_context.hpp"

namespace restep {

// Rewrites the tables of one instance so that they can stand in its holder. A name that is the file's own gets the
// instance's prefix, and any other is left for the holder. The file's params and repeat indices become numbers.
class Renamer {
 public:
  // `made` has the file's sections, expanded. The file's `params` must be in the scene meanwhile. Those that are lists
  // stay there, and in `lists`, under new names.
  Renamer(const std::string& instance, Node& made, const Node& params, Scene& scene, Node& lists);

  void rename_all(Node& made);
  // The values of one table. `name` is as for `groups_of`.
  void rewrite(Node& table, const std::string& name);
  // Returns the new name.
  std::string rename_material(const std::string& name);

 private:
  void add_own_names(Node& table, const std::string& name);
  void add_tag(Node& entity) const;
  bool is_own(const std::string& selector) const;
  std::string prefixed_selector(const std::string& selector) const;
  void rewrite_value(Node& value, const KeyGuide& key);
  std::string rewrite_braces(const std::string& text, bool fills);
  std::string rewrite_expression(const std::string& text);
  std::string replacement_for(const Term& term, const std::string& written);

  std::string instance_;
  std::string prefix_;
  std::string fixed_prefix_;  // Without braces, for what has one name however often it is spawned.
  const Node& params_;
  Scene& scene_;
  Node& lists_;
  EvalContext context_;
  std::set<std::string> entities_;  // These two may hold `any_number`.
  std::set<std::string> tags_;
  std::set<std::string> numbers_;  // Probes and variables.
  std::set<std::string> markers_;
  std::map<std::string, std::string> materials_;
  std::map<std::string, std::string> list_names_;
};

// Fills in each {expression} that is constant, and leaves the others.
std::string fill_constant_braces(const std::string& text, const EvalContext& context);
// An expression whose braces wait for the run, in a form that parses. Every character keeps its place.
std::string with_braces_masked(const std::string& text);

}  // namespace restep
