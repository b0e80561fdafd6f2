#include "scene/fields/eval_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "base/hash.hpp"

namespace restep {

namespace {

std::optional<std::size_t> index_named(const Term& name, const Indices& indices) {
  if (name.name.size() != 1 || !name.property.empty()) return std::nullopt;
  const auto index = static_cast<std::size_t>(name.name[0] - 'i');
  return index < indices.count ? std::optional(index) : std::nullopt;
}

std::string no_such_marker(const Term& term, const Scene& scene) {
  const std::string name = term.property.substr(0, term.property.rfind('.'));
  if (scene.marker_values.contains(name + ".x"))
    return "a marker has x, y, left, right, top, bottom, width, height, pivot_x and pivot_y";
  Strings names;
  for (const Marker& marker : scene.markers) names.push_back(marker.name);
  const std::string hint = did_you_mean(name, names);
  constexpr std::size_t most_listed = 12;
  if (names.size() > most_listed) {
    names.resize(most_listed);
    names.emplace_back("and more, which `restep import` lists");
  }
  return fmt::format("there is no marker `{}`; the scene has {}{}", name, names.empty() ? "none" : join(names, ", "),
                     hint);
}

// Whether a final "s" is a unit, as in "1.5s" and "(i / 2)s", and not the end of a name such as "steps".
bool ends_in_seconds(std::string_view text) {
  if (!text.ends_with('s') && !text.ends_with('S')) return false;
  const bool stands_apart = text.size() > 2 && text[text.size() - 2] == ' ';
  text = trim(text.substr(0, text.size() - 1));
  const std::string_view last_word = text.substr(text.find_last_of(" +-*/^(,") + 1);
  return text.ends_with(')') || (!last_word.empty() && (stands_apart || is_digit(last_word[0]) || last_word[0] == '.'));
}

}  // namespace

std::string which_copy(const Indices& indices) {
  Strings values;
  for (std::size_t i = 0; i < indices.count; ++i) values.push_back(fmt::format("{} = {}", "ijk"[i], indices.values[i]));
  return values.empty() ? "" : fmt::format(" (where {})", join(values, ", "));
}

void refuse_expression(const Formula& formula, const ExpressionError& error) {
  Location at = formula.at;
  const Diagnostic plain = error_at(at, {});
  const std::size_t start = plain.excerpt.find(formula.text.substr(0, 40));
  if (start != std::string::npos &&
      static_cast<int>(display_width(plain.excerpt.substr(0, start))) == plain.caret + 1) {
    at.column += 1 + static_cast<int>(display_width(formula.text.substr(0, error.offset)));
  }
  refuse(at, "{}", error.what());
}

void EvalContext::attempt(const std::function<void()>& step) {
  const auto naming_copy = [&] {
    try {
      step();
    } catch (Error& error) {
      key = {};
      const std::string copy = which_copy(indices);
      for (Diagnostic& diagnostic : error.diagnostics) {
        if (!diagnostic.message.ends_with(copy)) diagnostic.message += copy;
      }
      throw;
    }
  };
  if (problems == nullptr) {
    naming_copy();
  } else if (!problems->attempt(naming_copy)) {
    failed = true;
  }
}

Formula EvalContext::parse(const std::string& expression, const Location& at) const {
  Formula formula{.text = expression, .at = at};
  std::shared_ptr<const Term>& term = scene.parsed[expression];
  try {
    if (!term) term = std::make_shared<Term>(parse_expression(expression));
  } catch (const ExpressionError& error) {
    refuse_expression(formula, error);
  }
  formula.term = term;
  return formula;
}

Formula EvalContext::formula(const Node& node) {
  if (node.is_boolean() || node.is_number()) return parse(shortest(node.number), node.at);
  if (!node.is_text()) refuse(node.at, "`{}` must be an expression in quotes, not {}", node.key, node.type_name());
  const std::string filled = text(node);
  if (filled.find(any_number) != std::string::npos)
    refuse(node.at, "braces here can hold only params and repeat indices");
  return parse(filled, node.at);
}

double EvalContext::value_of(const std::string& expression, const Location& at) {
  const Formula formula = parse(expression, at);
  if (deferred != nullptr && !is_constant(*formula.term)) {
    deferred->push_back(formula);
    return NAN;
  }
  try {
    return evaluate(*formula.term, *this);
  } catch (const ExpressionError& error) {
    const std::string subject_key = key.empty() ? "" : fmt::format("in `{}`, ", key);
    refuse_expression(formula, ExpressionError(subject_key + error.what() + which_copy(indices), error.offset));
  }
}

double EvalContext::number(const Node& node) {
  if (!node.is_text()) return node.number;
  if (is_running && node.text.find('{') == std::string::npos) {
    const Term*& term = scene.terms[&node];
    if (term == nullptr) term = parse(node.text, node.at).term.get();
    try {
      return evaluate(*term, *this);
    } catch (const ExpressionError&) {
      return value_of(node.text, node.at);  // It fails again, with the line.
    }
  }
  if (node.text.find('{') == std::string::npos) return value_of(node.text, node.at);
  const std::string filled = text(node);
  return filled.find(any_number) != std::string::npos ? NAN : value_of(filled, node.at);
}

std::string EvalContext::text(const Node& node) {
  const std::string& source = node.text;
  if (source.find(any_number) != std::string::npos) refuse(node.at, "this text holds a control character");
  std::string filled;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const bool doubled = (source[i] == '{' || source[i] == '}') && source[i + 1] == source[i];
    if (source[i] != '{' || doubled) {
      filled += source[i];
      i += doubled ? 1 : 0;
      continue;
    }
    const std::size_t end = source.find('}', i);
    if (end == std::string::npos) refuse(node.at, "this `{{` is never closed; write `{{{{` for a plain brace");
    const double value = value_of(source.substr(i + 1, end - i - 1), node.at);
    filled += std::isnan(value) ? std::string(1, any_number) : shortest(value + 0.0);
    i = end;
  }
  return filled;
}

FrameNumber EvalContext::time(const Node& node) {
  if (!node.is_number() && !node.is_text())
    refuse(node.at, "a time is whole frames, or seconds such as \"1.5s\", not {}", node.type_name());
  const std::string_view written = trim(node.text);
  const bool seconds = ends_in_seconds(written);
  std::vector<Formula>* const postponed = std::exchange(deferred, nullptr);
  const double value = seconds
                           ? value_of(std::string(written.substr(0, written.size() - 1)), node.at) * scene.solver.rate
                           : number(node);
  deferred = postponed;
  if (!(value >= 0 && value <= limit::frames))
    refuse(node.at, "a time must be from 0 to {} frames, not {}", limit::frames, shortest(value));
  if (node.is_number() && value != std::floor(value))
    refuse(node.at, "frames are whole; for seconds write \"{}s\"", shortest(value));
  if (!seconds && value != 0 && !first_time_in_frames) first_time_in_frames = node.at;
  if (seconds && value != 0 && !first_time_in_seconds) first_time_in_seconds = node.at;
  return std::llround(value);
}

const double* EvalContext::param(const Term& name) const {
  if (name.is_marker()) {
    const auto found = scene.marker_values.find(name.property);
    return found != scene.marker_values.end() ? &found->second : nullptr;
  }
  const auto found = scene.param_places.find(name.name);
  return found != scene.param_places.end() && name.property.empty() ? &scene.params[found->second].second : nullptr;
}

bool EvalContext::is_constant_name(const Term& name) const {
  return name.is_marker() || index_named(name, indices) || param(name) != nullptr || name.full_name() == "pi";
}

bool EvalContext::is_constant(const Term& term) const {
  return !any_term(term, [&](const Term& part) {
    return part.op == Term::Op::call || (part.op == Term::Op::name && !is_constant_name(part));
  });
}

double EvalContext::look_up(const Term& name) {
  const auto index = index_named(name, indices);
  const double* value = param(name);
  if (value != nullptr && (index || (in_action && name.name == "n"))) {
    throw ExpressionError(fmt::format("`{}` is both a param and {}; rename the param", name.name,
                                      index ? "a repeat index" : "the count of firings"),
                          name.offset);
  }
  if (index) return static_cast<double>(indices.values[*index]);
  if (value != nullptr) return *value;
  if (name.full_name() == "pi") return pi;
  if (name.is_marker()) throw ExpressionError(no_such_marker(name, scene), name.offset);
  Strings known{"pi"};
  for (const auto& entry : scene.params) known.push_back(entry.first);
  std::string hint = did_you_mean(name.name, known);
  if (scene.list_params.contains(name.name)) hint = fmt::format("; it is a list, so write `{}[0]`", name.name);
  if (index_named(name, {.count = 3})) hint = "; it needs a `repeat` that deep";
  if (!name.property.empty() || name.name == "t" || name.name == "dt" || name.name == "frame")
    hint = "; only actions, queries, probes and expectations can read the run";
  throw ExpressionError(fmt::format("`{}` is unknown here{}", name.full_name(), hint), name.offset);
}

const std::vector<double>& EvalContext::list(const Term& name) {
  const auto found = scene.list_params.find(name.name);
  return found != scene.list_params.end() ? found->second : Scope::list(name);
}

double EvalContext::call(const Term& call) {
  if (call.name != "random")
    throw ExpressionError(fmt::format("`{}` reads the run, which hasn't started here", call.name), call.offset);
  const double low = evaluate(call.arguments[0], *this);
  const double high = evaluate(call.arguments[1], *this);
  if (low > high || !std::isfinite(high - low))
    throw ExpressionError("random(low, high) needs low <= high, a finite way apart", call.offset);
  const auto whole = [](auto value) { return static_cast<std::uint64_t>(value); };
  const std::array key{whole(scene.header.seed),
                       subject,
                       place,
                       whole(call.number),
                       firing,
                       whole(indices.values[0]),
                       whole(indices.values[1]),
                       whole(indices.values[2])};
  return low + (high - low) * static_cast<double>(hash_text(bytes_of<std::uint64_t>(key)) >> 11U) * 0x1p-53;
}

}  // namespace restep
