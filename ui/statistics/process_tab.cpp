#include "ui/statistics/process_tab.hpp"

#include <algorithm>

#include "ui/statistics/check_choice.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::ui {
namespace {

QPointF over_part(const CheckSeries& series, std::size_t index, double value) {
  return {static_cast<double>(series.parts[index] + 1), value};
}

}  // namespace

ProcessTab::ProcessTab()
    : check_(named("statistics_check", make_choice({}))),
      indices_(named("statistics_indices", make_label({}, Role::Heading))),
      notes_(named("statistics_notes", make_label({}, Role::Muted))),
      trend_(named("statistics_trend", new Plot)),
      individuals_(named("statistics_individuals", new Plot)),
      ranges_(named("statistics_ranges", new Plot)) {
  check_->setAccessibleName(tr("Check"));
  indices_->setWordWrap(false);
  trend_->set_axis_titles(tr("Parts, the oldest first"), tr("Trend, with the drawing's limits"));
  individuals_->set_axis_titles(tr("Parts, the oldest first"), tr("Control chart"));
  ranges_->set_axis_titles(tr("Parts, the oldest first"), tr("Moving range"));
  for (Plot* plot : {trend_, individuals_, ranges_})
    plot->set_placeholder(tr("Charts begin with the second part."));
  QBoxLayout* layout =
      lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8,
              {row({make_caption(tr("Check")), with_width(check_, 40), nullptr, indices_}), notes_});
  layout->addWidget(trend_, 1);
  layout->addWidget(row({individuals_, ranges_}), 1);
  connect(check_, &QComboBox::currentIndexChanged, this, &ProcessTab::show_check);
}

void ProcessTab::set_series(std::vector<CheckSeries> series) {
  series_ = std::move(series);
  list_checks(*check_, series_);
  show_check();
}

void ProcessTab::show_check() {
  const CheckSeries series = series_.empty() ? CheckSeries{} : series_[check_->currentIndex()];
  const std::optional<ControlChart> chart = control_chart(series.values);
  const Capability indices = capability(series.values, series.limits);
  const auto text = [](std::optional<double> index) { return index ? number_text(*index, 2) : QString("–"); };
  indices_->setText(tr("Cp %1   Cpk %2   Pp %3   Ppk %4")
                        .arg(text(indices.cp), text(indices.cpk), text(indices.pp), text(indices.ppk)));
  notes_->setText(chart ? notes_on(series, *chart) : QString());
  if (chart) return show_charts(series, *chart);
  for (Plot* plot : {trend_, individuals_, ranges_}) {
    plot->set_series({});
    plot->set_marks({});
  }
}

void ProcessTab::show_charts(const CheckSeries& series, const ControlChart& chart) {
  Series values;
  Series ranges;
  Series outside{.style = Series::Style::Dots, .tint = Colour::Fail};
  Series unusual{.style = Series::Style::Dots, .tint = Colour::Warning};
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    const double value = series.values[i];
    values.points.push_back(over_part(series, i, value));
    if (i > 0) ranges.points.push_back(over_part(series, i, chart.ranges[i - 1]));
    if (value < series.limits.min.value_or(value) || value > series.limits.max.value_or(value))
      outside.points.push_back(values.points.back());
  }
  for (const ControlSignal& signal : chart.alarms) unusual.points.push_back(values.points[signal.index]);
  std::vector<PlotMark> limits;
  if (series.limits.min)
    limits.push_back({Qt::Horizontal, *series.limits.min, Colour::Fail, tr("Lower limit")});
  if (series.limits.max)
    limits.push_back({Qt::Horizontal, *series.limits.max, Colour::Fail, tr("Upper limit")});
  trend_->set_series({values, outside});
  trend_->set_marks(limits);
  individuals_->set_series({values, unusual});
  individuals_->set_marks({{Qt::Horizontal, chart.lower_limit(), Colour::Warning, tr("LCL")},
                           {Qt::Horizontal, chart.centre, Colour::MutedText, {}},
                           {Qt::Horizontal, chart.upper_limit(), Colour::Warning, tr("UCL")}});
  ranges_->set_series({ranges});
  ranges_->set_marks({{Qt::Horizontal, chart.mean_range, Colour::MutedText, {}},
                      {Qt::Horizontal, chart.range_limit(), Colour::Warning, tr("UCL")}});
}

QString ProcessTab::notes_on(const CheckSeries& series, const ControlChart& chart) {
  QStringList notes{tr("%1 values, with a mean of %2 and a standard deviation of %3.")
                        .arg(count_text(std::ssize(series.values)), number_text(chart.centre, 4),
                             number_text(spread_of(series.values).deviation, 4))};
  if (series.unmeasured > 0) notes << tr("Parts that gave no value: %1.").arg(series.unmeasured);
  if (series.values.size() < kPartsForCapability)
    notes << tr("The indices are rough below %1 parts.").arg(kPartsForCapability);
  if (series.limits_changed) notes << tr("The limits changed during these parts; the latest are used.");
  const auto count = [&](ControlSignal::Rule rule) {
    return std::ranges::count(chart.alarms, rule, &ControlSignal::rule);
  };
  if (!chart.alarms.empty()) {
    notes << tr("Out of control: %1 beyond the control limits, %2 in a shift and %3 in a drift.")
                 .arg(count(ControlSignal::Rule::BeyondLimits))
                 .arg(count(ControlSignal::Rule::Shift))
                 .arg(count(ControlSignal::Rule::Drift));
  }
  return notes.join(' ');
}

}  // namespace sheetlight::ui
