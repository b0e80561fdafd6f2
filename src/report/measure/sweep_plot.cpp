#include "report/measure/sweep_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "report/text_grid.hpp"

namespace restep {

namespace {

constexpr double plot_left = 64;
constexpr double plot_right = 480;
constexpr double plot_top = 16;
constexpr double plot_bottom = 250;

// Errors and costs both span decades. Zero, which has no logarithm, gets a place of its own at the start.
class LogAxis {
 public:
  LogAxis(const std::vector<double>& values, double start, double end) : zero_(start), start_(start), end_(end) {
    for (const double value : values) {
      has_zero_ = has_zero_ || value == 0;
      if (!(value > 0 && std::isfinite(value))) continue;
      low_ = std::min(low_, std::log10(value) - margin);
      high_ = std::max(high_, std::log10(value) + margin);
    }
    if (has_zero_) start_ = std::lerp(start, end, 0.1);
  }

  bool is_empty() const { return low_ > high_; }
  double place(double value) const {
    return value > 0 ? std::lerp(start_, end_, (std::log10(value) - low_) / (high_ - low_)) : zero_;
  }
  std::vector<double> ticks() const {
    const double decades = high_ - low_;
    const std::vector<double> fine =
        decades > 1 ? std::vector<double>{1, 2, 5} : std::vector<double>{1, 1.5, 2, 3, 5, 7};
    std::vector<double> found(has_zero_ ? 1 : 0);
    for (int power = static_cast<int>(std::floor(low_)); power <= high_; power += 1 + static_cast<int>(decades / 8)) {
      for (const double factor : decades > 2.5 ? std::vector<double>{1} : fine) {
        const double exponent = power + std::log10(factor);
        if (exponent >= low_ && exponent <= high_) found.push_back(std::pow(10, exponent));
      }
    }
    return found;
  }

 private:
  static constexpr double margin = 0.15;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  bool has_zero_ = false;
  double zero_;
  double start_;
  double end_;
};

std::string plot_line(const char* style, Vec from, Vec to) {
  return fmt::format("<path class=\"{}\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\"/>\n", style, from.x, from.y, to.x, to.y);
}

std::string plot_label(const char* anchor, Vec at, const std::string& text) {
  return fmt::format("<text text-anchor=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\">{}</text>\n", anchor, at.x, at.y, text);
}

std::string plot_axes(const LogAxis& across, const LogAxis& up) {
  std::string svg = plot_label("middle", {(plot_left + plot_right) / 2, plot_bottom + 38}, "ms per simulated second");
  for (const double tick : across.ticks()) {
    const double x = across.place(tick);
    svg += plot_line("grid", {x, plot_top}, {x, plot_bottom}) +
           plot_label("middle", {x, plot_bottom + 20}, rounded_number(tick));
  }
  for (const double tick : up.ticks()) {
    const double y = up.place(tick);
    svg += plot_line("grid", {plot_left, y}, {plot_right, y}) +
           plot_label("end", {plot_left - 8, y + 4}, rounded_number(tick));
  }
  return svg;
}

std::string plot_point(const SweepRow& row, double error, Vec at, const SweepReport& report) {
  Strings lines{fmt::format("row {}: {} at {} ms", row.number, rounded_number(error), rounded_number(row.cost.median))};
  for (const Node& setting : row.settings.items) lines.push_back(setting.key + " = " + plain_value(setting));
  const bool recommended = report.recommended && &report.rows[*report.recommended] == &row;
  return fmt::format("<circle class=\"{}{}{}\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"><title>{}</title></circle>\n",
                     row.passes() ? "passes" : "fails", row.pareto ? " pareto" : "", recommended ? " recommended" : "",
                     at.x, at.y, recommended ? 6 : 4, escape_markup(join(lines, "\n")));
}

// Each row's number, at the first corner of its point that is free. In a crowd some get none, and the first go first.
std::string plot_numbers(const std::vector<std::pair<Vec, std::string>>& points) {
  constexpr double digit_width = 7;
  constexpr double height = 11;
  constexpr double gap = 5;
  std::vector<Bounds> taken;
  for (const auto& [at, text] : points) taken.push_back({at - Vec{4, 4}, at + Vec{4, 4}});
  std::string svg;
  for (const auto& [at, text] : points) {
    const Vec size{digit_width * static_cast<double>(text.size()), height};
    for (const Vec offset : {Vec{gap, -height}, Vec{gap, 0}, Vec{-gap - size.x, -height}, Vec{-gap - size.x, 0}}) {
      const Bounds box{at + offset, at + offset + size};
      const auto overlaps = [&](const Bounds& other) {
        return box.low.x < other.high.x && other.low.x < box.high.x && box.low.y < other.high.y &&
               other.low.y < box.high.y;
      };
      if (std::ranges::any_of(taken, overlaps)) continue;
      taken.push_back(box);
      svg += plot_label("start", {box.low.x, box.high.y - 1}, text);
      break;
    }
  }
  return "<g class=\"numbers\">\n" + svg + "</g>\n";
}

std::string plot_metric(const SweepReport& report, const AccuracyMetric& metric) {
  std::vector<double> costs;
  std::vector<double> errors;
  double chaos = 0;
  for (const SweepRow& row : report.rows) {
    costs.push_back(row.cost.median);
    errors.push_back(row.accuracy.*metric.value);
    if (metric.value == &Accuracy::position_error) chaos = std::fmax(chaos, row.chaos);
  }
  if (chaos > 0) errors.push_back(chaos);
  for (const RequiredLimit& limit : report.limits) {
    if (limit.figure == metric.name && limit.value > 0) errors.push_back(limit.value);
  }
  const LogAxis across(costs, plot_left, plot_right);
  const LogAxis up(errors, plot_bottom, plot_top);
  if (across.is_empty() || up.is_empty()) return "";
  std::string svg = plot_axes(across, up);
  if (const double y = up.place(chaos); chaos > 0)
    svg += plot_line("chaos", {plot_left, y}, {plot_right, y}) + plot_label("start", {plot_left + 4, y - 5}, "chaos");
  for (const RequiredLimit& limit : report.limits) {
    const double y = up.place(limit.value);
    const double x = across.place(limit.value);
    if (limit.figure == metric.name && limit.value > 0)
      svg += plot_line("limit", {plot_left, y}, {plot_right, y}) +
             plot_label("end", {plot_right, y - 5}, "limit " + rounded_number(limit.value));
    if (limit.figure == "ms_per_second" && x > plot_left && x < plot_right)
      svg += plot_line("limit", {x, plot_top}, {x, plot_bottom});
  }
  std::string on_top;
  std::vector<std::pair<Vec, std::string>> numbers;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    if (!std::isfinite(costs[i] + errors[i])) continue;
    const Vec at{across.place(costs[i]), up.place(errors[i])};
    const bool is_recommended = report.recommended == i;
    (is_recommended ? on_top : svg) += plot_point(report.rows[i], errors[i], at, report);
    numbers.insert(is_recommended ? numbers.begin() : numbers.end(), {at, std::to_string(report.rows[i].number)});
  }
  constexpr std::size_t most_numbered = 200;
  svg += on_top + (numbers.size() <= most_numbered ? plot_numbers(numbers) : "");
  return fmt::format(
      "<section>\n<header><h2>{0}</h2></header>\n"
      "<svg viewBox=\"0 0 500 300\" role=\"img\" aria-label=\"{0} against cost\">\n{1}</svg>\n</section>\n",
      metric.name, svg);
}

}  // namespace

std::string plot_sweep(const SweepReport& report) {
  std::string plots;
  for (const AccuracyMetric& metric : accuracy_metrics) plots += plot_metric(report, metric);
  if (plots.empty()) return plots;
  return "<div class=\"plots\">\n" + plots +
         "</div>\n<p>Each point is a row: filled on the Pareto front, red if it fails an expectation or a requirement, "
         "and large and green if it is recommended.</p>\n";
}

}  // namespace restep
