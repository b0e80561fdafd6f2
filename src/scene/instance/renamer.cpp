#include "scene/instance/renamer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "model/selector.hpp"
#include "scene/lint/known_names.hpp"
#include "scene/load/expand.hpp"

namespace restep {

namespace {

// Replaces each {expression}, with its braces, by what `replace` makes of the expression.
std::string map_braces(const std::string& text, const std::function<std::string(const std::string&)>& replace) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t end = text[i] == '{' ? text.find('}', i) : std::string::npos;
    if (text.compare(i, 2, "{{") == 0) {
      result += text.substr(i++, 2);
    } else if (end == std::string::npos) {
      result += text[i];
    } else {
      result += replace(text.substr(i + 1, end - i - 1));
      i = end;
    }
  }
  return result;
}

// A malformed expression is left as it is, for its reader to report.
std::optional<Term> parsed(const std::string& text) {
  try {
    return parse_expression(text);
  } catch (const ExpressionError&) {
    return std::nullopt;
  }
}

// The name that a text gives, with `any_number` for what is left to the run.
std::string as_pattern(const std::string& text) {
  const std::string open = map_braces(text, [](const std::string& /*inner*/) { return std::string(1, any_number); });
  return replace_all(replace_all(open, "{{", "{"), "}}", "}");
}

bool could_match_any(const std::string& pattern, const std::set<std::string>& names) {
  if (names.contains(pattern)) return true;
  const bool is_open = is_glob(pattern) || pattern.find(any_number) != std::string::npos;
  return std::ranges::any_of(names, [&](const std::string& name) {
    return (is_open || name.find(any_number) != std::string::npos) && could_match(pattern, name, true);
  });
}

std::string as_operand(double value) { return std::signbit(value) ? "(" + shortest(value) + ")" : shortest(value); }

std::string as_identifier(const std::string& name) {
  const std::optional<Term> term = parsed(name);
  return term && term->op == Term::Op::name && term->name == name ? name : "`" + name + "`";
}

void for_each_part(Node& action, const std::function<void(Node& table, const std::string& kind)>& visit) {
  Node* parts = action.find("parts");
  if (parts == nullptr) return;
  for (Node& list : parts->items) {
    for (Node& table : list.items) visit(table, list.key);
  }
}

bool is_entity_list(const std::string& key) { return key != table_kind::action.key && key != table_kind::expect.key; }

}  // namespace

std::string fill_constant_braces(const std::string& text, const EvalContext& context) {
  return map_braces(text, [&](const std::string& inner) {
    const std::optional<Term> term = parsed(inner);
    EvalContext constants = context;
    try {
      if (term && context.is_constant(*term)) return shortest(evaluate(*term, constants) + 0.0);
    } catch (const ExpressionError&) {
      return "{" + inner + "}";  // Its reader will report it, with its place.
    }
    return "{" + inner + "}";
  });
}

std::string with_braces_masked(const std::string& text) {
  return map_braces(text, [](const std::string& inner) { return std::string(inner.size() + 2, '0'); });
}

Renamer::Renamer(const std::string& instance, Node& made, const Node& params, Scene& scene, Node& lists)
    : instance_(instance),
      prefix_(instance + "_"),
      fixed_prefix_(prefix_),
      params_(params),
      scene_(scene),
      lists_(lists),
      context_(scene) {
  std::erase_if(fixed_prefix_, [](char c) { return c == '{' || c == '}'; });
  for (Node& section : made.items) {
    for (Node& entry : section.items) {
      if (section.is_list()) {
        add_own_names(entry, section.key);
      } else if (section.key == "marker") {
        markers_.insert(entry.key);
      } else {
        numbers_.insert(entry.key);
      }
    }
  }
}

void Renamer::add_own_names(Node& table, const std::string& name) {
  context_.indices = indices_in(table);
  for_each_key(table, name, [&](const Node& entry, const KeyGuide& /*key*/, const NodePath& path) {
    const bool is_inner = path.size() > 1;
    if (entry.key == "tags") {
      for (const Node& tag : entry.one_or_many()) tags_.insert(as_pattern(fill_constant_braces(tag.text, context_)));
    } else if (entry.key == "name" && (is_inner || is_entity_list(name))) {
      const std::string own = as_pattern(fill_constant_braces(entry.text, context_));
      entities_.insert(own);
      if (is_inner) entities_.insert(own + "_" + any_number);  // A copy's suffix is still to come.
    }
  });
  for_each_part(table, [&](Node& part, const std::string& kind) { add_own_names(part, kind); });
}

bool Renamer::is_own(const std::string& selector) const {
  const std::string pattern = as_pattern(selector);
  if (pattern.starts_with('#')) return could_match_any(pattern.substr(1), tags_);
  const std::size_t piece = pattern.rfind("_piece_");
  return could_match_any(pattern, entities_) || (piece != std::string::npos && is_own(pattern.substr(0, piece)));
}

std::string Renamer::prefixed_selector(const std::string& selector) const {
  if (!is_own(selector)) return selector;
  return selector.starts_with('#') ? "#" + prefix_ + selector.substr(1) : prefix_ + selector;
}

std::string Renamer::rename_material(const std::string& name) { return materials_[name] = fixed_prefix_ + name; }

// `written` is the term's name as the text has it. Empty if it stays.
std::string Renamer::replacement_for(const Term& term, const std::string& written) {
  if (term.op == Term::Op::element && params_[term.name].is_list()) {
    std::string& name = list_names_[term.name];
    for (std::size_t i = lists_.items.size(); name.empty(); ++i) {
      const std::string free = fmt::format("instance_list_{}", i);
      if (!scene_.list_params.emplace(free, scene_.list_params.at(term.name)).second) continue;
      const std::vector<double>& values = scene_.list_params.at(free);
      lists_.items.emplace_back(Node::list({values.begin(), values.end()})).key = name = free;
    }
    return name;
  }
  if (term.op != Term::Op::name) return {};
  if (term.is_marker()) return markers_.contains(written) ? as_identifier(fixed_prefix_ + written) : "";
  if (!term.property.empty()) return is_own(written) ? as_identifier(prefix_ + written) : "";
  if (numbers_.contains(term.name)) return as_identifier(prefix_ + written);
  const std::size_t index = std::string_view("ijk").find(term.name);
  if (term.name.size() == 1 && index < context_.indices.count) return std::to_string(context_.indices.values[index]);
  const auto param = scene_.param_places.find(term.name);
  const bool is_own_param = param != scene_.param_places.end() && params_.find(term.name) != nullptr;
  return is_own_param ? as_operand(scene_.params[param->second].second) : "";
}

std::string Renamer::rewrite_expression(const std::string& original) {
  std::string text = rewrite_braces(original, true);
  std::optional<Term> whole = parsed(with_braces_masked(text));
  // A time may end in an `s` that is no part of its expression.
  if (!whole && lower(trim(text)).ends_with('s'))
    whole = parsed(with_braces_masked(text).substr(0, text.find_last_of("sS")));
  if (!whole) return text;
  std::map<std::size_t, const Term*, std::greater<>> last_first;
  any_term(*whole, [&](const Term& term) {
    if (term.op == Term::Op::name || term.op == Term::Op::element || term.op == Term::Op::text)
      last_first[term.offset] = &term;
    return false;
  });
  for (const auto& [offset, term] : last_first) {
    const std::string name = term->is_marker() ? term->property.substr(0, term->property.rfind('.')) : term->name;
    const std::size_t after_marker = offset + (term->is_marker() ? term->name.size() : 0);
    const std::size_t start = with_braces_masked(text).find(name, after_marker);
    if (start == std::string::npos) continue;
    const std::string written = text.substr(start, name.size());
    if (term->op == Term::Op::text) {
      text.replace(start, name.size(), prefixed_selector(written));
    } else if (const std::string replacement = replacement_for(*term, written); !replacement.empty()) {
      const std::size_t quotes = start > offset && text[start - 1] == '`' ? 1 : 0;
      text.replace(start - quotes, name.size() + 2 * quotes, replacement);
    }
  }
  return text;
}

std::string Renamer::rewrite_braces(const std::string& text, bool fills) {
  return map_braces(fills ? fill_constant_braces(text, context_) : text,
                    [&](const std::string& inner) { return "{" + rewrite_expression(inner) + "}"; });
}

void Renamer::rewrite_value(Node& value, const KeyGuide& key) {
  for (Node& item : value.items) rewrite_value(item, key);
  if (!value.is_text()) return;
  switch (key.field.role) {
    case Role::expression:
    case Role::time: value.text = rewrite_expression(value.text); return;
    case Role::entity: value.text = prefixed_selector(rewrite_braces(value.text, true)); return;
    // A name that loses its braces would get the indices as a suffix.
    case Role::word: value.text = rewrite_braces(value.text, key.field.key != "name"); return;
    case Role::literal: return;
  }
}

void Renamer::rewrite(Node& table, const std::string& name) {
  context_.indices = indices_in(table);
  for_each_key(table, name, [&](Node& entry, const KeyGuide& key, const NodePath& /*path*/) {
    if (key.holds_tables()) return;
    rewrite_value(entry, key);
    if (entry.key == "name" && name != table_kind::expect.key && !entry.text.empty()) entry.text.insert(0, prefix_);
    if (entry.key == "material" && materials_.contains(entry.text)) entry.text = materials_[entry.text];
    for (Node& variable : entry.items) {
      if (key.type == ValueType::named_formulas && numbers_.contains(variable.key)) variable.key.insert(0, prefix_);
    }
    if (entry.key != "tags") return;
    // It keeps its tags for the outer scene, and gets them with the prefix for the file's own selectors.
    const std::vector<Node> tags(entry.one_or_many().begin(), entry.one_or_many().end());
    entry.type = Node::Type::list;
    entry.items = tags;
    for (const Node& tag : tags) entry.items.emplace_back(tag).text.insert(0, prefix_);
  });
  for_each_part(table, [&](Node& part, const std::string& kind) {
    rewrite(part, kind);
    add_tag(part);
  });
}

void Renamer::add_tag(Node& entity) const {
  Node tag = instance_;
  tag.at = entity.at;
  if (entity.find("tags") == nullptr) entity.set("tags", Node::list()).at = entity.at;
  entity.find("tags")->items.push_back(std::move(tag));
}

void Renamer::rename_all(Node& made) {
  for (Node& section : made.items) {
    for (Node& entry : section.items) {
      if (!section.is_list()) {
        context_.indices = {};
        if (entry.is_text()) entry.text = rewrite_expression(entry.text);
        entry.key.insert(0, fixed_prefix_);
        continue;
      }
      rewrite(entry, section.key);
      if (is_entity_list(section.key)) add_tag(entry);
      for (const TableKind* kind : spawned_kinds) {
        if (Node* spawned = entry.find(kind->key); spawned != nullptr && spawned->is_table()) add_tag(*spawned);
      }
    }
  }
}

}  // namespace restep
