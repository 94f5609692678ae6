#include "ui/pages/scan/scan_page.hpp"

#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QSlider>
#include <QSplitter>
#include <algorithm>

#include "core/image/pixel_access.hpp"
#include "ui/pages/scan/live_tools_button.hpp"
#include "ui/pages/scan/scan_settings_panel.hpp"
#include "ui/pages/stripe_view.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kProgressSteps = 1000;

QSplitter* make_splitter(const char* name, Qt::Orientation orientation,
                         std::initializer_list<std::pair<QWidget*, int>> parts) {
  auto* splitter = named(name, new QSplitter(orientation));
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  QList<int> sizes;
  for (const auto& [widget, share] : parts) {
    splitter->addWidget(widget);
    splitter->setStretchFactor(splitter->count() - 1, share);
    sizes << 100 * share;
  }
  splitter->setSizes(sizes);
  return splitter;
}

}  // namespace

ScanPage::ScanPage(Document& document, Session& session)
    : document_(document), session_(session), view_slot_(column({})) {
  QSplitter* work = make_splitter("scan_columns", Qt::Horizontal, {{make_pictures(), 40}, {view_slot_, 60}});
  auto* settings = new ScanSettingsPanel(document_, session_, stripe_->picture());
  QWidget* side = column({make_transport(), rule(Qt::Horizontal), make_scrolling(settings)}, 0, 0);
  lay_out(this, QBoxLayout::LeftToRight, 0, 0, {work, rule(Qt::Vertical), with_width(side, 40)});

  connect(&session_, &Session::state_changed, this, &ScanPage::follow_state);
  connect(&document_, &Document::scans_changed, this, &ScanPage::follow_state);
  connect(&session_, &Session::polled, this, &ScanPage::follow_progress);
  connect(&session_, &Session::picture_changed, this, &ScanPage::follow_picture);
  connect(&session_, &Session::source_changed, this, [this] {
    line_.reset();
    for (Plot* plot : {profile_, intensity_}) {
      plot->set_series({});
      plot->reset_range();
    }
    follow_state();
  });
  connect(&session_, &Session::scan_began, profile_, &Plot::reset_range);
  connect(&session_, &Session::scan_ended, this, [this](bool complete) {
    if (complete && session_.still_count() > 1)
      slider_->setValue(static_cast<int>(std::min<std::int64_t>(session_.status().processed - 1, INT32_MAX)));
  });
  follow_state();
}

QWidget* ScanPage::make_pictures() {
  stripe_ = new StripeView(session_);
  stripe_->picture().setObjectName("scan_picture");
  stripe_->picture().setMinimumWidth(260);
  connect(&stripe_->picture(), &PictureView::clicked, this, [this](QPointF pixel) {
    const auto& found = session_.latest().found;
    if (found) line_ = qRound(found->stripe.direction == StripeDirection::Across ? pixel.x() : pixel.y());
    follow_picture();
  });

  slider_ = named("scrubber", new QSlider(Qt::Horizontal));
  slider_->setToolTip(tr("Look at any frame with the present settings. Start scans them all again."));
  frame_ = make_label({}, Role::Muted);
  frame_->setWordWrap(false);
  frame_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  scrubber_ = row({slider_, with_width(frame_, 14)}, 6);
  connect(slider_, &QSlider::valueChanged, &session_, &Session::show_still);

  profile_ = named("profile_plot", new Plot);
  profile_->set_axis_titles(tr("Along the stripe, mm"), tr("Profile: height, mm"));
  profile_->set_steady(true);
  profile_->setToolTip(tr("The profile in the laser's sheet. Double-click to fit the axes."));
  intensity_ = named("intensity_plot", new Plot);
  intensity_->set_placeholder(tr("The intensity across one column appears here."));
  intensity_->setToolTip(tr("Click the picture to choose the column"));
  return make_splitter("scan_rows", Qt::Vertical,
                       {{column({stripe_, scrubber_}, 0, 0), 38},
                        {column({profile_, make_live_tools_button(document_, session_)}, 6, 0), 34},
                        {column({intensity_}, 6), 28}});
}

QWidget* ScanPage::make_transport() {
  start_ = named("scan_start", make_button(tr("Start"), "play", Role::Primary));
  start_->setToolTip(tr("Start or resume the scan (F5)"));
  pause_ = named("scan_pause", make_button({}, "pause"));
  pause_->setToolTip(tr("Pause the scan (F6)"));
  pause_->setAccessibleName(tr("Pause"));
  stop_ = named("scan_stop", make_button({}, "stop"));
  stop_->setToolTip(tr("Stop, and keep what was scanned (F7)"));
  stop_->setAccessibleName(tr("Stop"));
  for (QPushButton* button : {start_, pause_, stop_}) {
    button->setFixedHeight(fontMetrics().height() + 22);
    button->setIconSize({button == start_ ? 22 : 18, 18});
  }
  start_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  connect(start_, &QPushButton::clicked, &session_, &Session::start);
  connect(pause_, &QPushButton::clicked, &session_, &Session::pause);
  connect(stop_, &QPushButton::clicked, &session_, &Session::stop);

  progress_ = new QProgressBar;
  progress_->setTextVisible(false);
  hint_ = named("scan_hint", make_label({}, Role::Muted));
  hint_->setAlignment(Qt::AlignTop);
  hint_->setMinimumWidth(60);
  rig_ = make_button({}, "calibrate");
  rig_->setToolTip(tr("The calibration in use. Click to open another."));
  rig_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(rig_, &QPushButton::clicked, this, &ScanPage::rig_wanted);

  verdict_ = named("scan_verdict", make_label({}, Role::PassBadge));
  verdict_->hide();
  QPushButton* inspect = make_button(tr("Inspect"), "inspect");
  inspect->setToolTip(tr("Clean, measure and judge the scan"));
  QPushButton* save = named("scan_export", make_button(tr("Export…"), "export"));
  save->setToolTip(tr("Write the scan to a file (Ctrl+E)"));
  connect(inspect, &QPushButton::clicked, this, &ScanPage::inspection_wanted);
  connect(save, &QPushButton::clicked, this, &ScanPage::export_wanted);
  onward_ = row({inspect, save});
  // A reason of four lines, or a line and the verdict, so that the controls below stand still.
  QWidget* outcome = column({hint_, verdict_}, 0, 4);
  outcome->setFixedHeight(4 * fontMetrics().lineSpacing() + 6);
  return column({row({start_, pause_, stop_}), progress_, outcome, onward_, rig_}, kPanelMargin, 8);
}

void ScanPage::showEvent(QShowEvent* /*event*/) { follow_picture(); }

void ScanPage::follow_state() {
  using State = Session::State;
  const State state = session_.state();
  start_->setText(state == State::Paused ? tr("Resume")
                                         : (session_.scanning() ? tr("Scanning") : tr("Start scan")));
  set_unavailable(start_, session_.why_not_start());
  const QString idle = tr("No scan is running.");
  set_unavailable(pause_, state == State::Scanning ? QString() : idle);
  set_unavailable(stop_, session_.scanning() && state != State::Finishing ? QString() : idle);
  set_unavailable(rig_, session_.scanning() ? tr("The rig can be changed between scans.") : QString());
  const QString no_scan = document_.scans().empty() ? tr("There is no scan yet.") : QString();
  set_unavailable(onward_, session_.scanning() ? tr("Wait for the scan to end.") : no_scan);
  const QString own =
      names_demo(session_.connection().name.toStdString()) ? tr("Rig: built in") : tr("Rig: as stored");
  const QString file = path_text(session_.rig_path().filename()).replace("&", "&&");
  rig_->setText(!document_.rig() ? tr("Open a rig…") : (file.isEmpty() ? own : tr("Rig: %1").arg(file)));
  profile_->set_placeholder(document_.rig() ? tr("The live profile appears here once the stripe is seen.")
                                            : tr("The profile in millimetres needs a calibrated rig."));

  scrubber_->setVisible(session_.still_count() > 1);
  set_unavailable(slider_, session_.scanning() ? tr("Stop the scan to look at single frames.") : QString());
  const QSignalBlocker quiet(slider_);
  slider_->setRange(0, static_cast<int>(std::clamp<std::int64_t>(session_.still_count() - 1, 0, INT32_MAX)));
  follow_progress();
}

void ScanPage::follow_progress() {
  const ScanStatus& status = session_.status();
  const bool flowing =
      session_.state() == Session::State::Scanning || session_.state() == Session::State::Paused;
  const std::int64_t expected = status.expected_frames.value_or(0);
  progress_->setRange(0, session_.state() == Session::State::Scanning && expected == 0 ? 0 : kProgressSteps);
  progress_->setValue(
      expected > 0 && session_.source() ? static_cast<int>(kProgressSteps * status.offered() / expected) : 0);

  const QString reason = session_.scanning() ? QString() : session_.why_not_start();
  set_role(hint_, reason.isEmpty() ? Role::Muted : Role::Warning);
  if (!reason.isEmpty()) {
    hint_->setText(reason);
  } else if (flowing) {
    const QString frames = expected > 0
                               ? tr("Frame %1 of %2").arg(count_text(status.offered()), count_text(expected))
                               : tr("Frame %1").arg(count_text(status.offered()));
    hint_->setText(session_.state() == Session::State::Paused ? tr("Paused · %1").arg(frames) : frames);
  } else if (session_.scanning()) {
    hint_->setText(session_.state() == Session::State::Starting ? tr("Starting…") : tr("Finishing…"));
  } else {
    hint_->setText(
        session_.status_is_of_scan() && status.points > 0 && !document_.scans().empty()
            ? tr("Scanned %1 points in %2 s").arg(count_text(status.points), number_text(status.seconds, 1))
            : tr("Ready. F5 starts."));
  }
}

void ScanPage::follow_picture() {
  if (!isVisible()) return;
  const auto& found = session_.latest().found;
  Series profile{.style = Series::Style::Dots, .tint = Colour::Laser};
  if (found) {
    for (const Eigen::Vector2f& point : found->profile_mm) profile.points.emplace_back(point.x(), point.y());
    if (session_.scanning()) {
      const QSignalBlocker quiet(slider_);
      slider_->setValue(static_cast<int>(std::min<std::int64_t>(found->info.index, INT32_MAX)));
    }
  }
  frame_->setText(tr("%1 of %2").arg(count_text(slider_->value() + 1), count_text(session_.still_count())));
  profile_->set_series({std::move(profile)});
  plot_intensity();
}

void ScanPage::plot_intensity() {
  const auto& found = session_.latest().found;
  if (!found || found->image.empty()) {
    intensity_->set_series({});
    return;
  }
  const ImageView image = found->image.view();
  const Stripe& stripe = found->stripe;
  const bool across = stripe.direction == StripeDirection::Across;
  const int line_count = across ? image.width : image.height;
  const int line = std::clamp(line_.value_or(line_count / 2), 0, line_count - 1);
  stripe_->mark_line(line);

  std::vector<Series> series{{.tint = Colour::Accent}};
  if (is_colour(image.format))
    series = {{.tint = Colour::Accent}, {.tint = Colour::Pass}, {.tint = Colour::Fail}};
  for (int i = 0; i < (across ? image.height : image.width); ++i) {
    const auto [x, y] = across ? std::pair(line, i) : std::pair(i, line);
    if (!is_colour(image.format)) {
      series[0].points.emplace_back(i, sample_at(image, x, y));
      continue;
    }
    const Rgb rgb = colour_at(image, x, y);
    series[0].points.emplace_back(i, rgb.b);
    series[1].points.emplace_back(i, rgb.g);
    series[2].points.emplace_back(i, rgb.r);
  }

  const int saturation = session_.settings().options.profile.saturation.value_or(full_scale(image.format));
  std::vector<PlotMark> marks{
      {Qt::Horizontal, static_cast<double>(saturation), Colour::MutedText, tr("saturation")}};
  for (int i = 0; line < stripe.line_count() && i < stripe.peaks_per_line; ++i) {
    const Peak& peak = stripe.peaks[line * stripe.peaks_per_line + i];
    if (peak.state == PeakState::Selected) marks.push_back({Qt::Vertical, peak.position_px, Colour::Pass});
    if (peak.state == PeakState::Rejected) marks.push_back({Qt::Vertical, peak.position_px, Colour::Warning});
  }
  intensity_->set_axis_titles(across ? tr("Row, px") : tr("Column, px"),
                              (across ? tr("Intensity in column %1") : tr("Intensity in row %1")).arg(line));
  intensity_->set_series(std::move(series));
  intensity_->set_marks(std::move(marks));
}

}  // namespace sheetlight::ui
