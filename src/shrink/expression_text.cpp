#include "shrink/expression_text.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <optional>
#include <string_view>

namespace restep {

namespace {

// Their values are names and words, which hold expressions only in braces.
bool takes_words(const std::string& key) {
  static const Strings keys = split(
      "do target other name tags a b event material layer layers type shape template joint_a joint_b ignore each "
      "collide description",
      ' ');
  return std::ranges::count(keys, key) != 0;
}

using Rewrite = std::function<void(Node& text, bool is_expression)>;

void for_each_text(Node& node, bool is_expression, const Rewrite& rewrite) {
  if (node.is_text()) rewrite(node, is_expression);
  for (Node& item : node.items) for_each_text(item, node.is_table() ? !takes_words(item.key) : is_expression, rewrite);
}

std::string with_braces_rewritten(const std::string& text,
                                  const std::function<std::string(const std::string&)>& rewrite) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t end = text.find('}', i);
    if (text[i] != '{' || end == std::string::npos) {
      result += text[i];
    } else if (text[i + 1] == '{') {
      result += text.substr(i++, 2);
    } else {
      result += rewrite(text.substr(i + 1, end - i - 1));
      i = end;
    }
  }
  return result;
}

std::string with_names_replaced(const std::string& text, const std::map<std::string, std::string>& replacements) {
  const auto is_in_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '{' || c == '}' ||
           static_cast<unsigned char>(c) >= 0x80;
  };
  std::string result;
  for (std::size_t i = 0, end = 0; i < text.size(); i = end) {
    end = i + 1;
    if (text[i] == '"' || text[i] == '\'' || text[i] == '`')
      end = std::min(text.find(text[i], end), text.size() - 1) + 1;
    while (is_in_word(text[i]) && end < text.size() && is_in_word(text[end])) ++end;
    const auto found = replacements.find(text.substr(i, end - i));
    result += found != replacements.end() ? found->second : text.substr(i, end - i);
  }
  return result;
}

std::optional<double> constant_value(const std::string& text, EvalContext& context) {
  try {
    const Term term = parse_expression(text);
    return context.is_constant(term) ? std::optional(evaluate(term, context)) : std::nullopt;
  } catch (const ExpressionError&) {
    return std::nullopt;
  }
}

}  // namespace

void replace_names(Node& table, const std::map<std::string, std::string>& replacements) {
  for_each_text(table, true, [&](Node& node, bool is_expression) {
    node.text = with_braces_rewritten(
        node.text, [&](const std::string& inner) { return "{ " + with_names_replaced(inner, replacements) + " }"; });
    if (is_expression) node.text = with_names_replaced(node.text, replacements);
    node.text =
        with_braces_rewritten(node.text, [](const std::string& inner) { return "{" + std::string(trim(inner)) + "}"; });
  });
}

void fold_constants(Node& table, EvalContext& context) {
  for_each_text(table, true, [&](Node& node, bool is_expression) {
    node.text = with_braces_rewritten(node.text, [&](const std::string& inner) {
      const std::optional<double> value = constant_value(inner, context);
      return value ? shortest(*value + 0.0) : "{" + inner + "}";
    });
    if (const std::optional<double> value = is_expression ? constant_value(node.text, context) : std::nullopt) {
      node.type = Node::Type::number;
      node.number = *value;
      node.text.clear();
    }
  });
}

}  // namespace restep
