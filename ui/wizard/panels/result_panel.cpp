#include "ui/wizard/panels/result_panel.hpp"

#include <QBoxLayout>
#include <QLabel>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/fields.hpp"
#include "ui/wizard/panels/parts/layout.hpp"

namespace sheetlight::ui {

ResultPanel::ResultPanel()
    : figure_(make_label({}, Role::Figure)),
      meaning_(make_label({}, Role::Muted)),
      details_(make_label({})),
      warnings_(make_label({}, Role::Warning)),
      per_view_(new Plot),
      scatter_(new Plot) {
  figure_->setObjectName("wizard_figure");
  figure_->setWordWrap(false);
  warnings_->setObjectName("wizard_warnings");
  per_view_->setObjectName("wizard_residuals");
  scatter_->set_axis_titles(tr("Point error across, px"), tr("Point error down, px"));
  for (Plot* plot : {per_view_, scatter_}) shrink_before_scrolling(*plot);
  auto* headline = new QHBoxLayout;
  headline->setSpacing(10);
  headline->addWidget(figure_);
  headline->addWidget(meaning_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 6, 0, 0);
  column->addLayout(headline);
  column->addWidget(details_);
  column->addWidget(warnings_);
  column->addWidget(per_view_, 1);
  column->addWidget(scatter_, 1);
}

void ResultPanel::show_result(const calibration::Session& session) {
  const calibration::ViewSet& set = session.views();
  for (QWidget* widget : std::initializer_list<QWidget*>{figure_, meaning_, per_view_, scatter_})
    widget->setVisible(set.report.has_value());
  warnings_->setVisible(set.report && !set.report->warnings.empty());
  if (!set.report) {
    details_->setAlignment(Qt::AlignCenter);
    details_->setText(tr("The errors of each view appear here once this step is solved."));
    return;
  }
  const calibration::Report& report = *set.report;
  const auto mm = [](double value) { return tr("%1 mm").arg(number_text(value, 3)); };
  const auto px = [](double value) { return tr("%1 px").arg(number_text(value, 3)); };
  figure_->setText(report.uncertainty ? "± " + mm(report.uncertainty->rms_mm) : px(report.rms_px));
  meaning_->setText(report.uncertainty ? tr("over the working volume (1 σ)")
                                       : tr("RMS of the board's points"));

  QStringList lines{tr("%1 views used, %2 rejected").arg(report.views.size()).arg(report.rejected.size())};
  const auto add_error = [&](const QString& fitted, const std::optional<double>& held_out, const auto& unit) {
    lines << (held_out ? tr("%1; held out %2").arg(fitted, unit(*held_out)) : fitted);
  };
  add_error(tr("Board points %1").arg(px(report.rms_px)), report.held_out_px, px);
  if (report.rms_mm) {
    const QString label = session.step() == calibration::Step::Laser ? tr("Stripe %1") : tr("Path %1");
    add_error(label.arg(mm(*report.rms_mm)), report.held_out_mm, mm);
  }
  if (report.depth_rms_mm)
    lines << tr("Along the rays %1; the sheet bows %2").arg(mm(*report.depth_rms_mm), mm(*report.bow_mm));
  if (const LensModel lens = session.rig().camera.lens;
      session.step() == calibration::Step::Camera && lens != LensModel::Pinhole)
    lines << (lens == LensModel::Tilted ? tr("The sensor is tilted") : tr("The lens is a fisheye"));
  if (report.board_bow_mm)
    lines << tr("The board bows %1, which is allowed for").arg(mm(*report.board_bow_mm));
  if (report.step) {
    const bool turns = session.motion_options().type == MotionType::Turntable;
    lines << tr("Step between views %1").arg(turns ? number_text(*report.step, 3) + "°" : mm(*report.step));
  }
  details_->setAlignment(Qt::AlignLeft);
  details_->setText(lines.join('\n'));
  warnings_->setText(sentences(report.warnings));

  Series bars{.style = Series::Style::Bars};
  Series dots{.style = Series::Style::Dots};
  for (const calibration::ViewFit& fit : report.views) {
    const auto view = std::ranges::find(set.observations.views, fit.name, &calibration::View::name);
    if (view == set.observations.views.end()) continue;
    bars.points.emplace_back(view->index + 1, report.rms_mm ? fit.rms_mm.value_or(0) : fit.rms_px);
    for (const Eigen::Vector2d& residual : fit.residuals_px)
      dots.points.emplace_back(residual.x(), residual.y());
  }
  per_view_->set_axis_titles(tr("View"), report.rms_mm ? tr("RMS, mm") : tr("RMS, px"));
  per_view_->set_series({bars});
  scatter_->set_series({dots});
}

}  // namespace sheetlight::ui
