#include "ui/profile/trace_view.hpp"

#include <QCoreApplication>
#include <QLabel>
#include <algorithm>

#include "core/measure/kinds/profile_kinds.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

struct TraceWords {
  Q_DECLARE_TR_FUNCTIONS(TraceWords)
};

std::vector<ProfileLimit> limits_of_tool(const PlanItem& item) {
  std::vector<ProfileLimit> limits;
  for (const Tolerance& check : item.checks) {
    if (const ProfileQuantity* quantity =
            described(*kinds::profile_shape_of(item.kind())).find(check.quantity))
      limits.push_back({quantity, check.min, check.max});
  }
  return limits;
}

void tell_outcome(QLabel& outcome, const ProfileTrace& trace, const std::vector<ProfileLimit>& limits) {
  constexpr std::size_t kMostLines = 3;
  const std::vector<FailedStretch> stretches = failed_stretches(trace, limits);
  QStringList lines{
      TraceWords::tr("Found in %1 of %2 profiles.").arg(trace.found()).arg(trace.profiles.size())};
  for (const FailedStretch& stretch : std::span(stretches).first(std::min(stretches.size(), kMostLines))) {
    const QString text = to_qt(stretch_text(stretch, trace));
    lines << text.left(1).toUpper() + text.mid(1) + '.';
  }
  if (stretches.size() > kMostLines)
    lines << TraceWords::tr("And %1 more stretches.").arg(stretches.size() - kMostLines);
  outcome.setText(lines.join('\n'));
  set_role(&outcome, stretches.empty() ? Role::Muted : limits.empty() ? Role::Warning : Role::Fail);
}

}  // namespace

QString reading_text(const ProfileReading& reading, ProfileShape shape, const std::string& key) {
  const ProfileQuantity* chosen = described(shape).find(key);
  const ProfileQuantity& quantity = chosen != nullptr ? *chosen : described(shape).quantities[0];
  const std::optional<double> value = reading[quantity.value];
  if (!value) return reading.valid() ? TraceWords::tr("not seen") : TraceWords::tr("not found");
  return TraceWords::tr("%1 %2 %3", "a quantity, its value and its unit")
      .arg(to_qt(quantity.label.text()), number_text(*value, quantity_decimals(quantity.key)),
           to_qt(quantity_unit(quantity.key)));
}

Colour reading_tint(const PlanItem& item, const ProfileReading& reading) {
  const std::vector<ProfileLimit> limits = limits_of_tool(item);
  if (limits.empty()) return reading.valid() ? Colour::Accent : Colour::Warning;
  if (!failed_stretches({.profiles = {{.reading = reading}}}, limits).empty()) return Colour::Fail;
  const bool seen = std::ranges::all_of(
      limits, [&](const ProfileLimit& limit) { return reading[limit.quantity->value].has_value(); });
  return seen ? Colour::Pass : Colour::Warning;
}

void show_trace(Plot& plot, QLabel& outcome, const ShownTrace& shown) {
  const ProfileQuantity* quantity =
      shown.item != nullptr ? described(shown.trace.shape).find(shown.key) : nullptr;
  if (quantity == nullptr || shown.trace.profiles.empty()) {
    plot.set_marks({});
    plot.set_series({});
    outcome.setText(shown.item == nullptr
                        ? TraceWords::tr("Drag a tool onto the profile, or click it to search all of it.")
                        : QString());
    set_role(&outcome, Role::Muted);
    return;
  }
  const std::vector<ProfileLimit> limits = limits_of_tool(*shown.item);
  const auto own = std::ranges::find(limits, quantity, &ProfileLimit::quantity);
  const ProfileLimit limit = own == limits.end() ? ProfileLimit() : *own;
  Series values;
  Series beyond{.style = Series::Style::Dots, .tint = Colour::Fail};
  for (const TracedProfile& each : shown.trace.profiles) {
    const double value = each.reading[quantity->value].value_or(NAN);
    values.points.emplace_back(each.position, value);
    if (value < limit.min.value_or(value) || value > limit.max.value_or(value))
      beyond.points.push_back(values.points.back());
  }
  if (values.points.size() == 1) values.style = Series::Style::Dots;
  std::vector<PlotMark> marks;
  for (const std::optional<double>& value : {limit.min, limit.max}) {
    if (value) marks.push_back({Qt::Horizontal, *value, Colour::Fail});
  }
  if (shown.position) marks.push_back({Qt::Vertical, *shown.position, Colour::Text});
  plot.set_axis_titles(
      shown.live ? TraceWords::tr("Frame") : TraceWords::tr("Along the travel, mm"),
      TraceWords::tr("%1, %2").arg(to_qt(quantity->label.text()), to_qt(quantity_unit(quantity->key))));
  plot.set_marks(std::move(marks));
  plot.set_series({std::move(values), std::move(beyond)});
  tell_outcome(outcome, shown.trace, limits);
}

}  // namespace sheetlight::ui
