#include "scene/load/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "base/hash.hpp"
#include "base/io/files.hpp"
#include "base/toml.hpp"
#include "scene/describe/catalog.hpp"
#include "scene/fields/sections.hpp"
#include "scene/load/expand.hpp"
#include "scene/load/overrides.hpp"
#include "scene/load/stored_level.hpp"

namespace restep {

namespace {

// The name under which sources store the log of `--inputs`.
std::string given_log_name(const std::string& path) { return "--inputs/" + name_of(path); }

// `later` wins, key by key.
void merge_keys(Node& earlier, Node later) {
  if (!earlier.is_table() || !later.is_table()) {
    earlier = std::move(later);
    return;
  }
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < earlier.items.size(); ++i) places[earlier.items[i].key] = i;
  for (Node& item : later.items) {
    const auto old = places.find(item.key);
    merge_keys(old != places.end() ? earlier.items[old->second] : earlier.items.emplace_back(), std::move(item));
  }
}

void merge_document(Node& root, Node document) {
  for (Node& item : document.items) {
    const Section* section = find_section(item.key);
    if (section == nullptr || !section->is_list()) continue;
    tables_in(item);
    if (Node* list = root.find(item.key)) {
      std::ranges::move(item.items, std::back_inserter(list->items));
      item.items = std::move(list->items);
    }
  }
  merge_keys(root, std::move(document));
}

void drop_uninherited_keys(Node& included) {
  for (Node& table : included.items) {
    const Section* section = find_section(table.key);
    if (section == nullptr || section->store == nullptr) continue;
    for (const KeyGuide& key : key_group(table.key).keys) {
      if (!key.field.is_inherited) table.erase(key.field.key);
    }
  }
}

// Finds a scene's files, on disk or in a SceneSources, and merges them into one document.
class DocumentReader {
 public:
  // With `stored`, nothing is read from disk.
  DocumentReader(SceneDocument& document, const SceneSources* stored, LevelReader read_level)
      : document_(document), stored_(stored), read_level_(std::move(read_level)) {
    document.files = std::make_shared<std::deque<SourceFile>>();
  }

  // `path` is ignored for a SceneSources, whose first file is the scene.
  Node read(const std::string& path);
  const SourceFile& stored_file(const std::string& name, const Location& at);
  void open_input_log(const Strings& overrides);
  Level read_level(const SourceFile& file, LevelRequest request) {
    const OpenFile opener = [this](const SourceFile& from, const std::string& path,
                                   const Location& at) -> const SourceFile& { return open(from, path, at); };
    request.open = opener;
    request.old = old_rules_of(document_.sources.version);
    return read_level_(file, request);
  }

 private:
  const SourceFile& open(const SourceFile& from, const std::string& path, const Location& at);
  const SourceFile& keep(SourceFile file, const Location& at);
  bool is_included(const SourceFile& file) const;
  Node read_whole(const SourceFile& file);
  void check_depth(const SourceFile& next, const Location& at, const char* what) const;
  void read_instanced(Node& instance, const SourceFile& file);
  void add_instances(Node& document, const SourceFile& file, const Node& root);
  void gather(const SourceFile& file, Node& root);
  void add_includes(const Node& include, const SourceFile& file, Node& root);
  Node import_level(const Node& table, const SourceFile& file, const Node& units);
  void add_level(const Node& table, const SourceFile& file, const Node& own_units, Node& root);

  SceneDocument& document_;
  const SceneSources* stored_;
  LevelReader read_level_;
  std::map<std::string, const SourceFile*> opened_;
  std::map<std::string, const SourceFile*> by_real_path_;
  std::set<const SourceFile*> included_;
  std::vector<const SourceFile*> chain_;
  Node level_settings_ = Node::table();
  std::size_t levels_read_ = 0;
  std::size_t bytes_ = 0;
};

const SourceFile& DocumentReader::keep(SourceFile file, const Location& at) {
  bytes_ += file.text.size();
  if (bytes_ > limit::source_bytes)
    refuse(at, "the scene's files hold more than the limit of {} MiB", limit::source_bytes >> 20);
  const SourceFile& kept = document_.files->emplace_back(std::move(file));
  if (stored_ == nullptr) {
    document_.sources.files.emplace_back(kept.name, kept.text);
    document_.paths.push_back(kept.path);
    by_real_path_[real_path(kept.path)] = &kept;
  }
  opened_[kept.name] = &kept;
  return kept;
}

const SourceFile& DocumentReader::stored_file(const std::string& name, const Location& at) {
  const auto found = std::ranges::find(stored_->files, name, &std::pair<std::string, std::string>::first);
  if (found == stored_->files.end()) refuse(at, "`{}` wasn't stored with this scene", name);
  return keep({.name = name, .path = name, .text = found->second}, at);
}

const SourceFile& DocumentReader::open(const SourceFile& from, const std::string& path, const Location& at) {
  const std::string written = replace_all(path, "\\", "/");
  // A stored name never shows where on a machine the file was.
  const std::string name =
      written.starts_with('/')
          ? fmt::format("external/{}/{}", hex(hash_text(folder_of(normal_path(written)))), name_of(written))
          : normal_path(join_path(folder_of(from.name), written));
  if (const auto known = opened_.find(name); known != opened_.end()) return *known->second;
  const auto same_as = [&](const SourceFile* first) -> const SourceFile& {
    document_.sources.aliases[name] = first->name;
    return *(opened_[name] = first);
  };
  if (stored_ != nullptr) {
    const auto alias = stored_->aliases.find(name);
    const auto first = alias != stored_->aliases.end() ? opened_.find(alias->second) : opened_.end();
    return first != opened_.end() ? same_as(first->second) : stored_file(name, at);
  }
  std::string place = join_path(folder_of(from.path), written);
  if (real_path(normal_path(place)) == real_path(place)) place = normal_path(place);
  if (!path_exists(place) || is_folder(place) || path.find('\0') != std::string::npos) {
    const std::string folder = folder_of(place).empty() ? "." : folder_of(place);
    refuse(at, "there is no file `{}`{}", place,
           is_folder(folder) ? did_you_mean(name_of(place), list_folder(folder)) : "");
  }
  // One file may be reached by two names, as "_a.toml" and "../here/_a.toml", or through a link.
  if (const auto first = by_real_path_.find(real_path(place)); first != by_real_path_.end())
    return same_as(first->second);
  SourceFile file = read_text_file(place);
  file.name = name;
  return keep(std::move(file), at);
}

Node DocumentReader::read(const std::string& path) {
  if (stored_ != nullptr && stored_->files.empty()) refuse("no scene was stored");
  const SourceFile& file =
      stored_ != nullptr ? stored_file(stored_->files[0].first, {}) : keep(read_text_file(path), {});
  Node root = read_whole(file);
  // Layers can't be kept apart, so a scene with none takes those of an instance.
  for (const auto& [name, instanced] : document_.instanced) {
    if (root.find("layers") == nullptr && instanced.find("layers") != nullptr) root.set("layers", instanced["layers"]);
  }
  return root;
}

// A file with its includes and levels, apart from whatever is being read around it.
Node DocumentReader::read_whole(const SourceFile& file) {
  std::set<const SourceFile*> outer_included = std::exchange(included_, {});
  Node outer_settings = std::exchange(level_settings_, Node::table());
  Node root = Node::table();
  gather(file, root);
  Node whole = std::exchange(level_settings_, std::move(outer_settings));
  included_ = std::move(outer_included);
  merge_keys(whole, std::move(root));
  whole.at = {.file = &file, .line = 1, .column = 1};
  return whole;
}

void DocumentReader::check_depth(const SourceFile& next, const Location& at, const char* what) const {
  if (std::ranges::count(chain_, &next) != 0)
    refuse(at, "{} form a cycle: `{}` is already being read", what, next.path);
  if (chain_.size() > limit::include_depth)
    refuse(at, "{} are nested more than {} deep, or form a cycle", what, limit::include_depth);
}

void DocumentReader::read_instanced(Node& instance, const SourceFile& file) {
  Node* name = instance.find("file");
  if (name == nullptr || !name->is_text()) refuse(instance.at, "an instance is a table with a `file`, in quotes");
  const SourceFile& placed = open(file, name->text, name->at);
  check_depth(placed, name->at, "instances");
  name->text = placed.name;
  if (!document_.instanced.contains(placed.name)) document_.instanced.emplace(placed.name, read_whole(placed));
}

void DocumentReader::add_instances(Node& document, const SourceFile& file, const Node& root) {
  Node before = Node::table();
  for (const Node& section : root.items) before.set(section.key, section.items.size());
  for (Node& section : document.items) {
    if (section.key == "instance") tables_in(section);
    for (Node& table : section.items) {
      if (section.key == "action" && table.find("instance") != nullptr) read_instanced(*table.find("instance"), file);
      if (section.key != "instance") continue;
      read_instanced(table, file);
      table.set(tables_before_key, before);
    }
  }
}

void DocumentReader::open_input_log(const Strings& overrides) {
  if (const std::optional<std::string> path = inputs_override(overrides)) {
    if (*path == "random") return;
    if (stored_ != nullptr) {
      document_.input_log = &stored_file(given_log_name(*path), {});
    } else {
      SourceFile file = read_text_file(*path);
      file.name = given_log_name(*path);
      document_.input_log = &keep(std::move(file), {});
    }
  } else if (Node* key = document_.root.find("inputs"); key != nullptr && !key->is_list() && key->text != "random") {
    if (key->text.empty())
      refuse(key->at, R"(`inputs` is the name of a log in quotes, or "random"; each input is an [input.NAME])");
    document_.input_log = &open(*key->at.file, key->text, key->at);
    key->text = document_.input_log->name;  // From the scene's own folder, even if an include gave it.
  }
}

void DocumentReader::gather(const SourceFile& file, Node& root) {
  chain_.push_back(&file);
  included_.insert(&file);
  Node document = parse_toml(file);
  if (const Node& format = document["format"]; format.is_number() && format.number > 1) {
    refuse(format.at, "this scene has format {}, and this restep reads format 1; use a newer restep",
           shortest(format.number));
  }
  const std::size_t earlier_expectations = root["expect"].items.size();
  const std::size_t earlier_instances = root["instance"].items.size();
  if (const Node* include = document.find("include")) add_includes(*include, file, root);
  if (const Node* wanted = document.find("invariants_only"))
    keep_invariants(*wanted, root, earlier_expectations, earlier_instances);
  document.erase("invariants_only");
  for (const Node& table : tables_in(document["level"]))
    add_level(table, file, document["world"]["units_per_meter"], root);
  add_instances(document, file, root);
  document.erase("include");
  document.erase("level");
  if (chain_.size() > 1) drop_uninherited_keys(document);
  merge_document(root, std::move(document));
  chain_.pop_back();
}

void DocumentReader::add_includes(const Node& include, const SourceFile& file, Node& root) {
  for (const Node& item : include.one_or_many()) {
    if (!item.is_text()) refuse(item.at, "`include` takes file names in quotes, not {}", item.type_name());
    const SourceFile& next = open(file, item.text, item.at);
    check_depth(next, item.at, "includes");
    if (!is_included(next)) gather(next, root);
  }
}

bool DocumentReader::is_included(const SourceFile& file) const {
  if (!old_rules_of(document_.sources.version).guesses_same_includes) return included_.contains(&file);
  return std::ranges::any_of(included_, [&](const SourceFile* other) {
    return other == &file || (name_of(other->name) == name_of(file.name) && other->text == file.text &&
                              file.text.find("include") == std::string::npos);
  });
}

Node DocumentReader::import_level(const Node& table, const SourceFile& file, const Node& units) {
  refuse_other_keys(table, key_group("level"), "a level");
  const Node& name = table["file"];
  if (!name.is_text()) refuse(table.at, "a level needs `file`, in quotes");
  const SourceFile& source = open(file, name.text, name.at);
  Strings& imported = document_.sources.levels;
  const std::size_t place = levels_read_++;
  if (place < imported.size()) return unpack_level(imported[place], {.file = &source});

  const Node& one_sided = table["one_sided_chains"];
  if (!one_sided.is_null() && !one_sided.is_boolean()) refuse(one_sided.at, "`one_sided_chains` must be true or false");
  Level level = read_level(source, {.layers = names_under(table, "layers"),
                                    .one_sided_chains = one_sided.number != 0,
                                    .levels = names_under(table, "levels"),
                                    .rules = table["rules"]});
  std::ranges::move(level.warnings, std::back_inserter(document_.warnings));
  if (units.is_text() && level.document["world"]["units_per_meter"].is_null())
    refuse(units.at, "to scale a level, `units_per_meter` must be a plain number");
  if (units.number > 0 && std::isfinite(units.number)) level.set_units(level.document, units.number);
  imported.push_back(pack_level(level.document));
  return std::move(level.document);
}

// A level's settings count only where no file of the scene, and no earlier level, gives them.
void DocumentReader::add_level(const Node& table, const SourceFile& file, const Node& own_units, Node& root) {
  Node level = import_level(table, file, own_units.is_null() ? root["world"]["units_per_meter"] : own_units);
  Node settings = Node::table();
  for (const Section& section : sections()) {
    if (section.store == nullptr || level.find(section.key) == nullptr) continue;
    settings.set(section.key, level[section.key]);
    level.erase(section.key);
  }
  merge_keys(settings, std::move(level_settings_));
  level_settings_ = std::move(settings);
  merge_document(root, std::move(level));
}

}  // namespace

Strings names_under(const Node& table, const char* key) {
  Strings names;
  for (const Node& item : table[key].one_or_many()) {
    if (!item.is_text()) refuse(item.at, "`{}` takes names in quotes, not {}", key, item.type_name());
    names.push_back(item.text);
  }
  return names;
}

SceneDocument read_document(const std::string& path, const LevelReader& read_level, const Strings& overrides) {
  SceneDocument document;
  DocumentReader reader(document, nullptr, read_level);
  document.root = reader.read(path);
  reader.open_input_log(overrides);
  return document;
}

SceneDocument read_document(const SceneSources& sources, const LevelReader& read_level) {
  SceneDocument document{.sources = sources};
  DocumentReader reader(document, &sources, read_level);
  document.root = reader.read({});
  reader.open_input_log(sources.overrides);
  for (const AddedActions& added : sources.added_actions)
    document.added_actions.emplace_back(parse_toml(reader.stored_file(added.file, {})), added.from);
  return document;
}

void replace_inputs(SceneSources& sources, const std::string& setting) {
  if (const std::optional<std::string> earlier = inputs_override(sources.overrides))
    std::erase_if(sources.files, [&](const auto& file) { return file.first == given_log_name(*earlier); });
  sources.overrides.push_back(setting);
  const std::string path = inputs_override({setting}).value_or("random");
  if (path == "random") return;
  sources.files.emplace_back(given_log_name(path), read_text_file(path).text);
}

Level read_level_alone(const std::string& path, const LevelRequest& request, const LevelReader& read_level,
                       SceneDocument& keeper) {
  DocumentReader reader(keeper, nullptr, read_level);
  keeper.paths.push_back(path);
  return reader.read_level(keeper.files->emplace_back(read_text_file(path)), request);
}

SceneOutline outline_scene(const std::string& path, const LevelReader& read_level) {
  SceneDocument document;
  DocumentReader reader(document, nullptr, read_level);
  if (!succeeds([&] { document.root = reader.read(path); })) return {.paths = document.paths};
  // A missing log is no fault yet, since `--inputs` may replace it.
  succeeds([&] { reader.open_input_log({}); });
  Strings tags{document.root["tags"].text};
  for (const Node& tag : document.root["tags"].items) tags.push_back(tag.text);
  return {.tags = std::move(tags), .paths = document.paths, .is_whole = true};
}

// The others are about the included scene's own log.
void keep_invariants(const Node& wanted, Node& root, std::size_t first_expectation, std::size_t first_instance) {
  if (!wanted.is_boolean()) refuse(wanted.at, "`invariants_only` is true or false, not {}", wanted.type_name());
  if (wanted.number == 0) return;
  for (std::size_t i = first_instance; i < root["instance"].items.size(); ++i)
    root.find("instance")->items[i].set(invariants_key, wanted);
  Node* expectations = root.find("expect");
  if (expectations == nullptr) return;
  std::vector<Node>& tables = expectations->items;
  const auto first = tables.begin() + static_cast<std::ptrdiff_t>(first_expectation);
  for (Node& table : std::span(first, tables.end())) {
    if (Node* count = table.find("count")) count->key = "max_count";
    table.erase("min_count");
    table.set("optional", wanted);
  }
  const auto is_about_one_play = [](const Node& table) {
    return table["always"].is_null() && table["never"].is_null() && table["max_count"].is_null();
  };
  tables.erase(std::remove_if(first, tables.end(), is_about_one_play), tables.end());
}

}  // namespace restep
