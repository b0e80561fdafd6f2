#include "scene/instance/instances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/toml.hpp"
#include "scene/fields/sections.hpp"
#include "scene/fields/tables.hpp"
#include "scene/instance/placement.hpp"
#include "scene/instance/renamer.hpp"
#include "scene/load/document.hpp"
#include "scene/load/expand.hpp"
#include "scene/load/read_settings.hpp"

namespace restep {

namespace {

// Hides some entries of a map, so that others can take their keys for a while.
template <class Map>
class Shadowed {
 public:
  explicit Shadowed(Map& map) : map_(map) {}
  Shadowed(const Shadowed&) = delete;
  Shadowed& operator=(const Shadowed&) = delete;
  ~Shadowed() {
    for (auto& [key, entry] : hidden_) {
      map_.erase(key);
      map_.insert(std::move(entry));
    }
  }

  void hide(const typename Map::key_type& key) { hidden_.emplace_back(key, map_.extract(key)); }

 private:
  Map& map_;
  std::vector<std::pair<typename Map::key_type, typename Map::node_type>> hidden_;
};

// While it lives, a file's own params, markers and templates stand in the scene, in front of the outer ones.
class FileScope {
 public:
  FileScope(const Node& file, const std::string& prefix, Scene& scene)
      : scene_(scene),
        params_(scene.param_places),
        lists_(scene.list_params),
        markers_(scene.marker_values),
        templates_(scene.templates) {
    for (const Node& marker : file["marker"].items) {
      for (const auto& [name, value] : marker_values(marker, scene.world.y_axis == YAxis::down)) {
        markers_.hide(name);
        scene.marker_values[name] = value;
      }
    }
    for (const Node& param : file["params"].items) {
      params_.hide(param.key);
      lists_.hide(param.key);
    }
    for (const Node& param : file["params"].items) define_param(param, file["params"], prefix, scene);
    for (const Node& entry : file["template"].items) {
      check_template_keys(entry);
      templates_.hide(entry.key);
      scene.templates.emplace(entry.key, &entry);
    }
  }
  ~FileScope() { scene_.params.resize(outer_params_); }

 private:
  Scene& scene_;
  std::size_t outer_params_ = scene_.params.size();
  Shadowed<decltype(Scene::param_places)> params_;
  Shadowed<decltype(Scene::list_params)> lists_;
  Shadowed<decltype(Scene::marker_values)> markers_;
  Shadowed<decltype(Scene::templates)> templates_;
};

Node& section_of(Node& document, std::string_view key) {
  if (Node* found = document.find(key)) return *found;
  return document.set(key, find_section(key)->is_list() ? Node::list() : Node::table());
}

// One copy as a table of its own, which reads as that copy did.
Node written_out(const ExpandedTable& copy, const Indices& indices) {
  Node table = copy.own.to_node();
  const auto put = [&](const char* key, Node value) {
    value.at = value.key_at = copy.written->find(key) != nullptr ? (*copy.written)[key].at : table.at;
    table.set(key, std::move(value));
  };
  if (!copy.name.empty()) put("name", escape_braces(copy.name));
  if (indices.count > 0) put("indices", indices_node(indices));
  if (copy.kind->draws_by_place && copy.written->find("draws") != nullptr) put("draws", (*copy.written)["draws"]);
  return table;
}

void check_units(const Node& file, const Location& at, const Scene& scene) {
  if (file.find("program") != nullptr) refuse(at, "a scene with a [program] can't be an instance");
  const Node& units = file["world"]["units_per_meter"];
  const double own = units.is_null() ? 1 : EvalContext(scene).number(units);
  if (own != scene.world.units_per_meter)
    refuse(at, "this file has a `units_per_meter` of {}, and the scene {}; an instance must have the scene's units",
           shortest(own), shortest(scene.world.units_per_meter));
  if ((lower(trim(file["world"]["y_axis"].text)) == "down") != (scene.world.y_axis == YAxis::down))
    refuse(at, "this file's `y_axis` isn't the scene's; an instance must have the scene's units");
}

// A scene has one set of layers, so it must keep apart what the file does.
void check_layer_pairs(const Node& file, const Scene& scene) {
  const Node& layers = file["layers"];
  const auto require_apart = [&](const std::string& a, const std::string& b, const Location& at) {
    const std::uint32_t first = layer_bits({a}, scene);
    const std::uint32_t second = layer_bits({b}, scene);
    if (first == 0 || second == 0 ||
        (scene.layers.masks[static_cast<std::size_t>(std::countr_zero(first))] & second) != 0)
      refuse(at, "an instance goes by the outer scene's [layers], which must also keep `{}` and `{}` apart", a, b);
  };
  for (const Node& pair : layers["ignore"].items) {
    if (pair.items.size() == 2) require_apart(pair.items[0].text, pair.items[1].text, pair.at);
  }
  if (layers.find("collide") == nullptr) return;
  std::set<std::set<std::string>> colliding;
  for (const Node& pair : layers["collide"].items) {
    if (pair.items.size() == 2) colliding.insert({pair.items[0].text, pair.items[1].text});
  }
  for (const Node& a : layers["names"].items) {
    for (const Node& b : layers["names"].items) {
      if (!colliding.contains({a.text, b.text})) require_apart(a.text, b.text, layers["collide"].at);
    }
  }
}

void refuse_repeated_markers(const Node& holder) {
  std::set<std::string> names;
  for (const Node& marker : holder["marker"].items) {
    if (!names.insert(marker.key).second) refuse(marker.at, "the marker's name `{}` is used twice", marker.key);
  }
}

// An [[instance]] or a spawned one, once its own table has been read.
struct Request {
  Instance spec;
  std::string name;             // As a scene would write it. That of a spawned one may hold braces for the run.
  Node params = Node::table();  // Evaluated.
  Location at;
  const Node* invariants_only = nullptr;
};

Request read_request(Table table, std::string name, EvalContext& context) {
  Request request{.name = std::move(name), .at = table.at, .invariants_only = table.take(invariants_key)};
  if (request.name.find_first_of("`'\"*?#$") != std::string::npos)
    refuse(table.at, "an instance's name goes into expressions and selectors, so it can't hold quotes, *, ?, # or $");
  std::vector<const Node*> overridden;
  while (const Node* entry = table.take_starting_with("params.")) overridden.push_back(entry);
  read_table(table, {part_of(request.spec)}, context);
  const auto add = [&](const std::string& key, Node value) {
    context.place = hash_text(key);
    for (Node& item : value.is_list() ? std::span(value.items) : std::span(&value, 1)) {
      ++context.place;
      if (!item.is_text()) continue;
      item.number = context.number(item);
      item.type = Node::Type::number;
      item.text.clear();
    }
    request.params.set(key, std::move(value));
  };
  if (request.spec.params != nullptr) {
    for (const Node* entry : Table(*request.spec.params, "`params`").entries) add(entry->key, *entry);
  }
  for (const Node* entry : overridden) add(entry->key.substr(entry->key.find('.') + 1), *entry);
  return request;
}

class InstanceExpander {
 public:
  InstanceExpander(const std::map<std::string, Node>& files, Scene& scene, Overrides& overrides)
      : files_(files), scene_(scene), overrides_(overrides) {}

  // `path` is the prefix that the instances around `holder` will give it.
  void expand_in(Node& holder, const std::string& path) {
    expand_spawns(holder, path);
    const Node list = holder["instance"];
    holder.erase("instance");
    std::map<std::string, std::multimap<std::size_t, Node>> additions;  // By section, and by the place to go in.
    std::set<std::string> names;
    for (const Node& written : tables_in(list)) {
      EvalContext context(scene_);
      context.subject = hash_text(path);
      Expander expander(context);
      expander.next_name = [&](std::string_view kind) { return fmt::format("{}_{}", kind, names.size()); };
      expander.expand(written, table_kind::instance, names.size(), [&](ExpandedTable copy) {
        if (!names.insert(copy.name).second) refuse(written.at, "the name `{}` is used twice", copy.name);
        overrides_.apply("instance", path + copy.name, {}, copy.own);
        copy.own.take(tables_before_key);
        context.subject = hash_text(path + copy.name);
        const Request request = read_request(copy.own, escape_braces(copy.name), context);
        for (Node& section : instantiate(request, holder, path).items) {
          const auto place = static_cast<std::size_t>(written[tables_before_key][section.key].number);
          for (Node& entry : section.items) additions[section.key].emplace(place, std::move(entry));
        }
      });
    }
    for (auto& [key, entries] : additions) splice(std::move(entries), section_of(holder, key));
    refuse_repeated_markers(holder);
  }

  Node lists = Node::table();  // The instances' list params, under names of their own.

 private:
  static void splice(std::multimap<std::size_t, Node> additions, Node& section) {
    for (std::size_t i = 0; Node & own : section.items) additions.emplace(i++, std::move(own));
    section.items.clear();
    for (auto& entry : additions) section.items.push_back(std::move(entry.second));
  }

  void expand_spawns(Node& holder, const std::string& path) {
    const auto spawns_one = [](const Node& action) { return action.find("instance") != nullptr; };
    if (std::ranges::none_of(holder["action"].items, spawns_one)) return;
    std::vector<Node> actions;
    for (const Node& written : std::exchange(holder.find("action")->items, {})) {
      if (!spawns_one(written)) {
        actions.push_back(written);
        continue;
      }
      EvalContext context(scene_);
      Expander(context).expand(written, table_kind::action, actions.size(), [&](const ExpandedTable& copy) {
        actions.push_back(written_out(copy, context.indices));
        write_parts(actions.back(), holder, path, context);
      });
    }
    holder.find("action")->items = std::move(actions);
  }

  // The action places the parts as it fires, since its `position` and `angle` may depend on the run.
  void write_parts(Node& action, Node& holder, const std::string& path, EvalContext& context) {
    const Node written = action["instance"];
    action.erase("instance");
    Table table(written, "an instance");
    for (const auto& [key, usual] : {std::pair("position", Node::list({0, 0})), std::pair("angle", Node(0))}) {
      if (const Node* stray = action.find(key)) refuse(stray->key_at, "`{}` goes in the `instance`", key);
      const Node* given = table.take(key);
      action.set(key, given != nullptr ? *given : usual);
    }
    const Node* name = table.take("name");
    if (name != nullptr && name->text.empty()) refuse(name->at, "`name` must be text in quotes");
    std::string text =
        name != nullptr ? fill_constant_braces(name->text, context) : fmt::format("spawned_{}_{{n}}", spawns_++);
    for (std::size_t i = 0; name != nullptr && name->text.find('{') == std::string::npos && i < context.indices.count;
         ++i)
      text += fmt::format("_{}", context.indices.values[i]);
    Node made = instantiate(read_request(table, text, context), holder, path, true);
    Node parts = Node::table();
    parts.at = parts.key_at = written.at;
    for (Node& section : made.items) {
      if (section.items.empty()) continue;
      if (std::ranges::count(spawned_kinds, section.key, &TableKind::key) != 0) {
        parts.items.push_back(std::move(section));
      } else if (section.key == "marker") {
        for (const Node& marker : section.items) section_of(holder, "marker").set(marker.key, marker);
      } else if (section.key == "expect") {
        scene_.warnings.push_back(warning_at(
            written.at,
            "a spawned instance's expectations aren't judged; add `expect = false`, and judge it with `each`"));
      } else {
        refuse(written.at, "a spawned instance brings only bodies, characters and joints, and this file has `{}`",
               section.key);
      }
    }
    action.set("parts", std::move(parts));
  }

  // A copy of the file whose places also name the instance, with the request's params.
  Node open(const Request& request) {
    const auto found = files_.find(request.spec.file);
    if (found == files_.end()) refuse(request.at, "--set can't change an instance's `file`");
    Node file = found->second;
    std::map<const SourceFile*, const SourceFile*> aliases;
    const std::string note = fmt::format(" (in the instance `{}` at {}:{}){}", request.name, request.at.file->path,
                                         request.at.line, request.at.file->note);
    relocate(file, note, aliases);
    spend(1, request.at);
    for (const Node& section : file.items) check_section(section);
    Strings known;
    for (const Node& param : file["params"].items) known.push_back(param.key);
    for (const Node& given : request.params.items) {
      if (std::ranges::count(known, given.key) == 0)
        refuse(given.key_at, "`{}` has no param `{}`{}", request.spec.file, given.key, did_you_mean(given.key, known));
      file.find("params")->set(given.key, given);
    }
    return file;
  }

  void relocate(Node& node, const std::string& note, std::map<const SourceFile*, const SourceFile*>& aliases) {
    if (const SourceFile* file = node.at.file) {
      const SourceFile*& alias = aliases[file];
      if (alias == nullptr)
        alias = &scene_.made_files.emplace_back(
            SourceFile{.name = file->name, .path = file->path, .original = file, .note = note});
      node.at.file = node.key_at.file = alias;
    }
    for (Node& item : node.items) relocate(item, note, aliases);
  }

  void spend(std::size_t tables, const Location& at) {
    tables_ += tables;
    if (tables_ > limit::instance_tables)
      refuse(at, "the instances make more than the limit of {} tables", limit::instance_tables);
  }

  Node expanded_list(const Node& file, const TableKind& kind, const std::string& prefix, const Location& at) {
    std::set<std::string> written_names;
    for (const Node& written : tables_in(file[kind.key])) written_names.insert(written["name"].text);
    Node list = Node::list();
    std::size_t unnamed = 0;
    for (const Node& written : file[kind.key].items) {
      EvalContext context(scene_);
      context.subject = hash_text(prefix);
      Expander expander(context);
      expander.next_name = [&](std::string_view stem) {
        std::string name;
        while (name.empty() || written_names.contains(name)) name = fmt::format("{}_{}", stem, unnamed++);
        return name;
      };
      expander.expand(written, kind, list.items.size(), [&](const ExpandedTable& copy) {
        spend(1, at);
        Node& table = list.items.emplace_back(written_out(copy, context.indices));
        for (const TableKind* inner : spawned_kinds) {
          if (&kind == &table_kind::action && table.find(inner->key) != nullptr)
            table.set(inner->key, expander.merged(table[inner->key], *inner).own.to_node());
        }
      });
    }
    return list;
  }

  // Inputs are shared. So is a material, unless the holder means something else by its name.
  static void share(const Node& file, Node& holder, Renamer& renamer) {
    for (Node input : file["input"].items) {
      if (holder["input"].find(input.key) != nullptr) continue;
      renamer.rewrite(input, "input");
      section_of(holder, "input").items.push_back(std::move(input));
    }
    for (Node material : file["material"].items) {
      renamer.rewrite(material, "material");
      const Node* outer = holder["material"].find(material.key);
      if (outer != nullptr && toml_value(*outer) == toml_value(material)) continue;
      if (outer != nullptr) material.key = renamer.rename_material(material.key);
      section_of(holder, "material").set(std::string(material.key), material);
    }
  }

  // What the file adds to its holder, renamed and in place.
  Node instantiate(const Request& request, Node& holder, const std::string& path, bool is_spawned = false) {
    Node file = open(request);
    const std::string prefix = path + request.name + "_";
    const FileScope scope(file, prefix, scene_);
    check_units(file, request.at, scene_);
    check_layer_pairs(file, scene_);
    if (request.invariants_only != nullptr) keep_invariants(*request.invariants_only, file, 0, 0);
    expand_in(file, prefix);
    Node made = Node::table();
    for (const TableKind* kind : listed_kinds) {
      if (kind != &table_kind::expect || request.spec.expect)
        made.set(kind->key, expanded_list(file, *kind, prefix, request.at));
    }
    for (const char* key : {"marker", "probes", "vars"}) made.set(key, file[key]);
    if (std::ranges::all_of(made.items, [](const Node& section) { return section.items.empty(); }))
      refuse(request.at, "`{}` has nothing to place", request.spec.file);
    Renamer renamer(request.name, made, file["params"], scene_, lists);
    share(file, holder, renamer);
    renamer.rename_all(made);
    const Placement placement(request.spec.position, request.spec.angle);
    if (is_spawned || !placement.is_identity()) placement.move_all(made, path, scene_);
    return made;
  }

  const std::map<std::string, Node>& files_;
  Scene& scene_;
  Overrides& overrides_;
  std::size_t tables_ = 0;
  std::size_t spawns_ = 0;
};

}  // namespace

void expand_instances(Node& root, const std::map<std::string, Node>& files, Scene& scene, Overrides& overrides) {
  InstanceExpander expander(files, scene, overrides);
  expander.expand_in(root, "");
  for (Node& list : expander.lists.items) section_of(root, "params").items.push_back(std::move(list));
}

}  // namespace restep
