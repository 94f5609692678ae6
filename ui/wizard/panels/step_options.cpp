#include "ui/wizard/panels/step_options.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>

#include "ui/widgets/controls.hpp"
#include "ui/wizard/panels/parts/layout.hpp"

namespace sheetlight::ui {

using calibration::Step;

StepOptions::StepOptions(WizardFlow& flow)
    : flow_(flow),
      form_(new QFormLayout(this)),
      lens_choice_(controls_.make(Binding{setting::kLensChoice, lens_})),
      sheet_choice_(controls_.make(Binding{setting::kSheetModel, sheet_})),
      laser_(make_choice({})),
      light_(new QCheckBox(tr("Switch this laser on"))),
      type_(make_choice({tr("Linear stage or belt"), tr("Turntable")})),
      step_(new NumberBox(0, 1000, 3, tr("mm"))),
      follow_(new QCheckBox(tr("Move the stage after each view"))),
      flat_(new QCheckBox(tr("The board lies flat on the table"))),
      height_(new NumberBox(-1000, 1000, 2, tr("mm"))),
      flip_(new QCheckBox(tr("Flip axis"))) {
  lens_choice_->setObjectName("wizard_lens");
  sheet_choice_->setObjectName("wizard_sheet");
  laser_->setObjectName("wizard_laser");
  light_->setObjectName("wizard_light_laser");
  type_->setObjectName("wizard_motion_type");
  step_->setObjectName("wizard_motion_step");
  follow_->setObjectName("wizard_stage_follows");
  height_->setObjectName("wizard_table_height");
  flip_->setObjectName("wizard_flip");
  step_->setSpecialValueText(tr("Not known"));
  step_->setToolTip(
      tr("The travel from one view to the next, in mm or degrees. It is checked against the measured one."));
  height_->setToolTip(
      tr("How far the pattern's lowest row, or a flat board's face, is above the table, in mm"));
  flat_->setToolTip(tr("Then scans have z = 0 on the table; otherwise they are in the camera's frame."));
  flip_->setToolTip(tr("Tick this when the arrow in the picture points into the table"));
  laser_->setToolTip(tr("The laser that these views are of; keep the others off"));
  type_->setToolTip(tr("How the part moves through the laser's sheet"));
  form_->setContentsMargins(0, 0, 0, 0);
  form_->setSpacing(5);
  const auto add = [this](const QString& label, QWidget* field) {
    QLabel* name = make_label(label, Role::Muted);
    name->setWordWrap(false);
    field->setAccessibleName(label);
    form_->addRow(name, field);
  };
  add(tr("Lens"), lens_choice_);
  add(tr("Laser"), laser_);
  add(tr("Sheet"), sheet_choice_);
  form_->addRow(light_);
  add(tr("Motion"), type_);
  add(tr("Step"), step_);
  form_->addRow(follow_);
  form_->addRow(flat_);
  add(tr("Above the table"), height_);
  form_->addRow(flip_);

  connect(&controls_, &SettingControls::edited, this, &StepOptions::take_models);
  connect(laser_, &QComboBox::activated, &flow, &WizardFlow::select_laser);
  connect(light_, &QCheckBox::clicked, &flow, &WizardFlow::light_laser);
  connect(follow_, &QCheckBox::clicked, &flow, &WizardFlow::set_stage_follows);
  connect(type_, &QComboBox::activated, this, &StepOptions::take_motion_options);
  for (NumberBox* box : {step_, height_})
    connect(box, &NumberBox::valueChanged, this, &StepOptions::take_motion_options);
  for (QCheckBox* box : {flat_, flip_})
    connect(box, &QCheckBox::clicked, this, &StepOptions::take_motion_options);
  connect(&flow, &WizardFlow::changed, this, &StepOptions::refresh);
  refresh();
}

void StepOptions::take_motion_options() {
  if (flow_.task().busy() || flow_.session().step() != Step::Motion) return;
  calibration::MotionOptions options{.type = static_cast<MotionType>(type_->currentIndex()),
                                     .flip_axis = flip_->isChecked()};
  if (step_->value() != 0) options.expected_step = step_->value();
  if (options.type == MotionType::Turntable || flat_->isChecked())
    options.origin_height_mm = height_->value();
  const calibration::ViewSet& set = flow_.session().views();
  const bool solves = set.report || !set.pictures.empty();
  flow_.edit([&](calibration::Session& session) { session.set_motion_options(options); });
  if (solves) flow_.solve();
}

void StepOptions::take_models() {
  if (flow_.task().busy()) return;
  const calibration::ViewSet& set = flow_.session().views();
  const bool solves = set.report || !set.pictures.empty();
  flow_.edit([&](calibration::Session& session) { session.set_models(lens_, sheet_); });
  if (solves) flow_.solve();
}

void StepOptions::refresh() {
  const calibration::Session& session = flow_.session();
  const calibration::MotionOptions& options = session.motion_options();
  const bool demo = flow_.mode() == WizardFlow::Mode::Demo;
  const bool driven = flow_.stage() && flow_.mode() == WizardFlow::Mode::Live;
  const bool lasers = session.step() == Step::Laser && !demo;
  const bool motion = session.step() == Step::Motion;
  const bool turns = options.type == MotionType::Turntable;
  const bool has_table = turns || options.origin_height_mm;
  const bool camera = session.step() == Step::Camera && !demo;
  setVisible(camera || lasers || motion);
  show_form_row(*form_, lens_choice_, camera);
  show_form_row(*form_, sheet_choice_, lasers);
  show_form_row(*form_, laser_, lasers);
  show_form_row(*form_, light_, lasers && driven);
  show_form_row(*form_, type_, motion && !demo);
  show_form_row(*form_, step_, motion && !demo);
  show_form_row(*form_, follow_, motion && driven);
  show_form_row(*form_, flat_, motion && !turns);
  show_form_row(*form_, height_, motion && has_table);
  show_form_row(*form_, flip_, motion && has_table);

  const int count = static_cast<int>(session.rig().lasers.size());
  if (laser_->count() != count + 1) {
    laser_->clear();
    for (int i = 0; i <= count; ++i)
      laser_->addItem(i < count || i == 0 ? tr("Laser %1").arg(i) : tr("Add laser %1").arg(i));
  }
  laser_->setCurrentIndex(session.laser());
  lens_ = session.lens();
  sheet_ = session.sheet();
  controls_.refresh();
  light_->setChecked(flow_.laser_lit());
  type_->setCurrentIndex(static_cast<int>(options.type));
  step_->setSuffix(turns ? QStringLiteral("°") : " " + tr("mm"));
  step_->show_value(options.expected_step.value_or(0));
  set_unavailable(follow_, options.expected_step ? QString() : tr("Enter the step first."));
  flat_->setChecked(options.origin_height_mm.has_value());
  height_->show_value(options.origin_height_mm.value_or(0));
  flip_->setChecked(options.flip_axis);
}

}  // namespace sheetlight::ui
