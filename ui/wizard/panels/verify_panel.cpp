#include "ui/wizard/panels/verify_panel.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "acquisition/sources/open_source.hpp"
#include "acquisition/stage/drive_stage.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/calibrate/from_scans.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/fields.hpp"
#include "ui/wizard/panels/parts/layout.hpp"

namespace sheetlight::ui {
namespace {

using calibration::Step;

QString missing_step() { return VerifyPanel::tr("Enter the step: the travel from one frame to the next."); }

}  // namespace

VerifyPanel::VerifyPanel(WizardFlow& flow)
    : flow_(flow),
      section_(new Section(tr("Artefact"))),
      artefact_(make_choice({tr("Ball"), tr("Gauge block")})),
      nominal_(new NumberBox(0.1, 1000, 3, tr("mm"))),
      tolerance_(new NumberBox(0.001, 100, 3, tr("mm"))),
      laser_(make_choice({})),
      step_(new NumberBox(-1000, 1000, 4, tr("mm"))),
      travel_(new NumberBox(0.1, 10'000, 1, tr("mm"))),
      scan_(make_button(tr("Scan the artefact"), "scan")),
      stored_(make_button(tr("From files…"), "folder")),
      verdict_(make_label({}, Role::PassBadge)),
      details_(make_label({})),
      histogram_(new Plot) {
  artefact_->setObjectName("wizard_artefact");
  nominal_->setObjectName("wizard_nominal");
  tolerance_->setObjectName("wizard_tolerance");
  laser_->setObjectName("wizard_verify_laser");
  step_->setObjectName("wizard_scan_step");
  travel_->setObjectName("wizard_travel");
  scan_->setObjectName("wizard_verify");
  verdict_->setObjectName("wizard_verdict");
  section_->add(tr("Kind"), artefact_);
  section_->add(tr("True size"), nominal_, tr("The ball's diameter or the block's height, in mm"));
  section_->add(tr("Tolerance"), tolerance_, tr("The largest error that passes, in mm"));
  section_->add(tr("Laser"), laser_, tr("The laser that scans it; a recording knows its own"));
  section_->add(tr("Step"), step_,
                tr("The travel from one frame to the next, in mm or degrees; 0 takes a recording's own"));
  section_->add(tr("Travel"), travel_, tr("The length of a live scan, in mm or degrees"));
  histogram_->set_axis_titles(tr("Distance from the true shape, mm"), tr("Points"));
  shrink_before_scrolling(*histogram_);
  histogram_->set_placeholder(tr("The scan's deviations appear here."));

  auto* menu = new QMenu(stored_);
  const auto scan_stored = [this](const Path& path) {
    if (!path.empty()) scan(path);
  };
  menu->addAction(tr("A folder of pictures…"), this,
                  [this, scan_stored] { scan_stored(ask_folder(this, tr("A scan of the artefact"))); })
      ->setObjectName("wizard_verify_folder");
  menu->addAction(tr("A recording or video…"), this,
                  [this, scan_stored] { scan_stored(ask_recording(this, tr("A scan of the artefact"))); })
      ->setObjectName("wizard_verify_file");
  connect(stored_, &QPushButton::clicked, this, [this, menu] { pop_up_under(*stored_, *menu); });
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(scan_);
  buttons->addWidget(stored_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(section_);
  column->addLayout(buttons);
  column->addSpacing(6);
  column->addWidget(verdict_);
  column->addWidget(details_);
  column->addWidget(histogram_, 1);

  connect(artefact_, &QComboBox::activated, this, [this](int index) {
    nominal_->show_value(static_cast<Artefact>(index) == Artefact::Ball ? 25.4 : 10);
    take_reference();
  });
  for (NumberBox* box : {nominal_, tolerance_})
    connect(box, &NumberBox::valueChanged, this, &VerifyPanel::take_reference);
  connect(scan_, &QPushButton::clicked, this, [this] { scan(); });
  connect(&flow, &WizardFlow::changed, this, &VerifyPanel::refresh);
  connect(&flow, &WizardFlow::entered, this, [this] {
    const calibration::Session& session = flow_.session();
    if (session.step() != Step::Verify) return;
    const bool demo = flow_.mode() == WizardFlow::Mode::Demo;
    const Motion& motion = *session.rig().motion;
    if (demo || step_->value() == 0) step_->show_value(motion.step.value_or(0));
    travel_->show_value(motion.type == MotionType::Turntable ? 360 : 2.5 * nominal_->value());
    if (demo && session.state(Step::Verify) != calibration::StepState::Done && !flow_.camera_changed())
      scan();
  });
  refresh();
}

void VerifyPanel::take_reference() {
  flow_.set_reference(
      {static_cast<Artefact>(artefact_->currentIndex()), nominal_->value(), tolerance_->value()});
}

void VerifyPanel::scan(const Path& stored) {
  const bool live = stored.empty() && flow_.mode() == WizardFlow::Mode::Live;
  const Rig& rig = flow_.session().rig();
  const std::optional<double> step =
      stored.empty() && !live ? demo_step_mm() : entered_step(*step_, *rig.motion);
  const StageOptions drive{.travel = travel_->value(),
                           .step = step.value_or(rig.motion->step.value_or(0)),
                           .lasers = {laser_->currentIndex()}};
  if (live && drive.step == 0) {
    emit flow_.message(Banner::Kind::Error, missing_step());
    return;
  }
  const auto work = [rig, step, stripe = flow_.stripe_options(), stored, live, drive,
                     reference = flow_.reference(), backend = flow_.backend(), camera = flow_.source(),
                     stage = flow_.stage(), watcher = flow_.watcher()](const Progress& progress) {
    const auto source = live             ? camera
                        : stored.empty() ? demo_artefact_source(reference)
                                         : open_source(stored.string());
    ScanSettings settings = ScanSettings::for_source(source->info());
    settings.options.profile = stripe.value_or(settings.options.profile);
    if (step) settings.set_travel(TravelBy::Frame, *step);
    if (source->info().scan.is_null()) settings.options.laser = drive.lasers.front();
    if (live && !stage) settings.options.frame_limit = std::llround(std::abs(drive.travel / drive.step)) + 1;
    settings.drive_stage = live && stage;
    settings.stage = drive;
    const ScanDevices devices{.source = source, .rig = rig, .stage = stage};
    if (!knows_travel(devices, settings)) throw UsageError(missing_step().toStdString());
    ArtefactScan scan;
    const auto take = [&] { scan = verify_rig(devices, settings, reference, backend, progress); };
    if (live) {
      watcher->while_closed(take);
    } else {
      take();
    }
    return scan;
  };
  flow_.task().run(tr("Scanning"), work, [this](const ArtefactScan& scan) {
    flow_.edit([&](calibration::Session& session) { session.accept(scan.measured.verification); });
    plot(scan.measured.deviations_mm);
    emit flow_.message(Banner::Kind::Warning, sentences(scan.warnings));
  });
}

void VerifyPanel::plot(const std::vector<float>& deviations_mm) {
  constexpr int kBins = 31;
  if (deviations_mm.empty()) return;
  const auto [lowest_mm, highest_mm] = std::ranges::minmax(deviations_mm);
  const double bin_mm = std::max(double{highest_mm - lowest_mm}, 1e-6) / kBins;
  Series bars{.style = Series::Style::Bars};
  for (int i = 0; i < kBins; ++i) bars.points.emplace_back(lowest_mm + (i + 0.5) * bin_mm, 0);
  for (const float deviation_mm : deviations_mm) {
    ++bars.points[static_cast<std::size_t>(std::min((deviation_mm - lowest_mm) / bin_mm, kBins - 1.0))].ry();
  }
  histogram_->set_series({bars});
  histogram_->set_marks({{.value = 0}});
}

void VerifyPanel::refresh() {
  const calibration::Session& session = flow_.session();
  if (session.step() != Step::Verify) return;
  const WizardFlow::Mode mode = flow_.mode();
  const QSignalBlocker quiet(nominal_);
  artefact_->setCurrentIndex(static_cast<int>(flow_.reference().artefact));
  nominal_->setMaximum(mode == WizardFlow::Mode::Demo ? kLargestDemoArtefactMm : 1000);
  nominal_->show_value(flow_.reference().nominal_mm);
  tolerance_->show_value(flow_.reference().tolerance_mm);
  const bool turns = session.rig().motion && session.rig().motion->type == MotionType::Turntable;
  for (NumberBox* box : {step_, travel_}) box->setSuffix(turns ? QStringLiteral("°") : " " + tr("mm"));
  const int lasers = static_cast<int>(session.rig().lasers.size());
  if (laser_->count() != lasers) {
    laser_->clear();
    for (int i = 0; i < lasers; ++i) laser_->addItem(tr("Laser %1").arg(i));
  }
  show_form_row(*section_->form(), laser_, lasers > 1);
  show_form_row(*section_->form(), step_, mode != WizardFlow::Mode::Demo);
  show_form_row(*section_->form(), travel_, mode == WizardFlow::Mode::Live);
  set_unavailable(scan_, flow_.watcher() && !flow_.camera_changed() ? QString() : flow_.capture_obstacle());
  const bool due = session.state(Step::Verify) != calibration::StepState::Done;
  lead_with(*scan_, "scan", due && flow_.watcher() && !flow_.camera_changed());
  lead_with(*stored_, "folder", due && !flow_.watcher());
  show_verdict();
}

void VerifyPanel::show_verdict() {
  const auto verification = current_verification(flow_.session().rig());
  verdict_->setVisible(verification.has_value());
  details_->setVisible(verification.has_value());
  if (!verification) {
    histogram_->set_series({});
    return;
  }
  const bool passed = verification->passed;
  set_role(verdict_, passed ? Role::PassBadge : Role::FailBadge);
  verdict_->setText(passed ? tr("Pass") : tr("Fail"));
  QString error =
      (verification->error_mm() < 0 ? tr("It measures %1 mm, %2 mm too small.")
                                    : tr("It measures %1 mm, %2 mm too large."))
          .arg(number_text(verification->measured_mm, 3), number_text(std::abs(verification->error_mm()), 3));
  if (!verification->description.empty())
    error.prepend(tr("From the accuracy test on: %1.").arg(to_qt(verification->description)) + ' ');
  if (const auto rms_mm = verification->rms_mm)
    error += ' ' + tr("Its points scatter by %1 mm RMS.").arg(number_text(*rms_mm, 3));
  details_->setText(passed ? error : error + ' ' + tr("Check the board's measured pitch and the step."));
}

}  // namespace sheetlight::ui
