#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/node.hpp"
#include "model/entities.hpp"

namespace restep {

// Writes calls that a program makes again and again, such as a force at every frame, as few actions. A number that
// keeps changing becomes a column of an input log.
class RepeatedCalls {
 public:
  // `action` has no time. Actions that differ only in their numbers form one series. Frames must not go back. The
  // series come out in rising order of `rank`.
  void add(FrameNumber frame, const Node& action, std::size_t rank);

  // Appends the actions, and adds the inputs that they read. Returns the log, which is empty if they need none.
  std::string write(Node& actions, Node& inputs);

  // An action's text with its numbers left out.
  static std::string series_of(const Node& action);

 private:
  struct Sample {
    FrameNumber frame = 0;
    std::vector<double> numbers;
  };
  struct Series {
    Node action;
    std::size_t rank = 0;
    std::vector<Sample> samples;
  };
  struct Column {
    std::string name;
    std::string stem;
    std::vector<std::pair<FrameNumber, double>> changes;
    FrameNumber last_use = -1;
  };

  static std::vector<Node> plain_actions(const Node& model, const std::vector<Sample>& samples);
  Node logged_action(const Node& model, const std::vector<Sample>& samples);
  Column& free_column(const std::string& stem, FrameNumber from, FrameNumber to);
  std::string log_text() const;

  std::map<std::string, Series> series_;
  std::vector<Column> columns_;
};

}  // namespace restep
