#include "report/json_members.hpp"

#include <cmath>

namespace restep {

Node list_of(const Strings& texts) { return Node::list({texts.begin(), texts.end()}); }

Node text_or_null(const std::string& text) { return text.empty() ? Node() : Node(text); }

const Node& member_of(const Node& table, const char* key, Node::Type type) {
  if (table[key].type != type)
    refuse(table.at, "this isn't a report of `restep test --json`, or of `sweep` or `bench`: `{}` is missing or wrong",
           key);
  return table[key];
}

int whole_of(const Node& table, const char* key, double most) {
  const double value = member_of(table, key, Node::Type::number).number;
  if (!(value >= 0 && value <= most)) refuse(table[key].at, "`{}` is out of range", key);
  return static_cast<int>(value);
}

Strings texts_of(const Node& list) {
  Strings texts;
  for (const Node& item : list.items) texts.push_back(item.text);
  return texts;
}

double number_or_nan(const Node& node) { return node.is_number() ? node.number : NAN; }

}  // namespace restep
