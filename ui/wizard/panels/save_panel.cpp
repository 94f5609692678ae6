#include "ui/wizard/panels/save_panel.hpp"

#include <QDir>
#include <QEvent>
#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>

#include "core/geometry/rig_file.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/style/icons.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/fields.hpp"

namespace sheetlight::ui {

using calibration::Step;
using calibration::StepState;

SavePanel::SavePanel(WizardFlow& flow)
    : flow_(flow), warnings_(make_label({}, Role::Warning)), path_(new QLineEdit) {
  warnings_->setObjectName("wizard_save_warnings");
  auto* card = new QFrame;
  set_role(card, Role::Card);
  auto* grid = new QGridLayout(card);
  grid->setContentsMargins(20, 18, 20, 18);
  grid->setSpacing(16);
  grid->setColumnStretch(2, 1);
  camera_ = add_row(grid, tr("Camera"));
  lasers_ = add_row(grid, tr("Lasers"));
  motion_ = add_row(grid, tr("Motion"));
  uncertainty_ = add_row(grid, tr("Uncertainty"));
  verification_ = add_row(grid, tr("Verification"));

  path_->setObjectName("wizard_path");
  path_->setAccessibleName(tr("Rig file"));
  auto* browse = make_button(tr("Choose…"), "folder");
  auto* file = new QHBoxLayout;
  file->addWidget(path_, 1);
  file->addWidget(browse);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 6, 0, 0);
  column->addWidget(card);
  column->addSpacing(12);
  column->addWidget(make_label(tr("Rig file"), Role::Heading));
  column->addLayout(file);
  column->addSpacing(8);
  column->addWidget(warnings_);
  column->addStretch();

  connect(browse, &QPushButton::clicked, this, [this] {
    const Path path = ask_file_to_save(this, tr("Save the rig"), tr("Rigs (*.json)"), path_->text());
    if (!path.empty()) set_path(path);
  });
  connect(path_, &QLineEdit::returnPressed, this, &SavePanel::save);
  connect(&flow, &WizardFlow::changed, this, &SavePanel::refresh);
  propose({});
  connect(&assessor_, &Task::failed, this, [this](const QString& text) { fill(uncertainty_, false, text); });
}

SavePanel::Row SavePanel::add_row(QGridLayout* grid, const QString& name) {
  const Row row{new QLabel, make_label({})};
  const int line = grid->count() / 3;
  QLabel* heading = make_label(name, Role::Heading);
  heading->setWordWrap(false);
  grid->addWidget(row.symbol, line, 0);
  grid->addWidget(heading, line, 1);
  grid->addWidget(row.text, line, 2);
  return row;
}

void SavePanel::fill(const Row& row, bool good, const QString& text) {
  row.symbol->setPixmap((good ? icon("check", Colour::Pass) : icon("warning", Colour::Warning)).pixmap(18));
  row.text->setText(text);
}

void SavePanel::propose(const Path& path) {
  if (path_->isModified() || !agreed_path_.empty()) return;
  const bool demo = flow_.mode() == WizardFlow::Mode::Demo;
  path_->setText(demo || path.empty() ? QDir::home().filePath(demo ? "demo-rig.json" : "rig.json")
                                      : path_text(path));
}

void SavePanel::set_path(const Path& path) {
  agreed_path_ = path;
  path_->setText(path_text(path));
}

void SavePanel::save() {
  if (flow_.task().busy()) return;
  QString name = path_->text().trimmed();
  if (name.startsWith("~/")) name = QDir::home().filePath(name.mid(2));
  if (name.isEmpty()) {
    emit flow_.message(Banner::Kind::Error, tr("Name a file for the rig."));
    return;
  }
  const QFileInfo file(name);
  const Path path = to_path(file.absoluteFilePath());
  if (file.isFile() && to_path(name) != agreed_path_ &&
      QMessageBox::question(this, tr("Save the rig"), tr("Replace %1?").arg(name)) != QMessageBox::Yes) {
    return;
  }
  set_path(path);
  flow_.save(path);
}

void SavePanel::changeEvent(QEvent* event) {
  // The symbols are pixmaps in the theme's colours.
  if (event->type() == QEvent::PaletteChange) {
    assessed_hash_.clear();
    refresh();
  }
  QWidget::changeEvent(event);
}

void SavePanel::describe_lasers() {
  const calibration::Session& session = flow_.session();
  QStringList lines;
  for (const Laser& laser : session.rig().lasers) {
    const int number = static_cast<int>(lines.size());
    const StepState state = session.laser_state(number);
    lines << (state == StepState::Stale
                  ? tr("Laser %1 was calibrated with an earlier camera; do it again.").arg(number)
              : state == StepState::Collecting
                  ? tr("Laser %1 has views that are not solved yet.").arg(number)
                  : tr("Laser %1: its sheet passes %2 mm from the lens, at %3° to the camera's axis")
                        .arg(number)
                        .arg(number_text(laser.distance_mm, 2),
                             number_text(to_degrees(std::asin(std::abs(laser.normal.z()))), 1)));
  }
  fill(lasers_, session.state(Step::Laser) == StepState::Done,
       lines.isEmpty() ? tr("Not calibrated. The rig cannot scan without a laser.") : lines.join('\n'));
}

void SavePanel::describe_motion() {
  const std::optional<Motion>& motion = flow_.session().rig().motion;
  const StepState state = flow_.session().state(Step::Motion);
  QString text = tr("Not calibrated. The rig cannot join its profiles into a cloud.");
  if (state == StepState::Stale) text = tr("Calibrated with an earlier camera; do it again.");
  if (state == StepState::Collecting) text = tr("It has views that are not solved yet.");
  if (const std::optional<RobotMount>& robot = flow_.session().rig().robot;
      state == StepState::Done && !motion) {
    text = robot ? tr("Robot, with the camera %1 mm from the flange")
                       .arg(number_text(robot->flange_from_camera.translation().norm(), 1))
                 : tr("None. Scan with “Nothing moves”.");
  } else if (state == StepState::Done) {
    text = motion->type == MotionType::Turntable ? tr("Turntable, with its centre %1 mm from the camera")
                                                       .arg(number_text(motion->origin_mm->norm(), 1))
           : motion->origin_mm                   ? tr("Linear, with z = 0 on the table")
                                                 : tr("Linear, in the camera's frame");
  }
  fill(motion_, state == StepState::Done, text);
}

void SavePanel::refresh() {
  const calibration::Session& session = flow_.session();
  if (session.step() != Step::Save) return;
  const Rig& rig = session.rig();
  fill(camera_, true,
       tr("%1, focal length %2 px").arg(to_qt(CameraTag::of(rig).label()), number_text(rig.camera.fx, 1)));
  describe_lasers();
  describe_motion();
  warnings_->setText(sentences(session.warnings()));
  if (const auto verification = current_verification(rig)) {
    const std::array sizes{tr("A ball of %1 mm measures %2 mm"), tr("A gauge block of %1 mm measures %2 mm"),
                           tr("A ball bar of %1 mm measures %2 mm")};
    const QString size =
        sizes.at(static_cast<std::size_t>(verification->artefact))
            .arg(number_text(verification->nominal_mm, 3), number_text(verification->measured_mm, 3));
    const bool names_laser = verification->laser && rig.lasers.size() > 1;
    fill(verification_, verification->passed,
         names_laser ? tr("%1 with laser %2").arg(size).arg(*verification->laser) : size);
  } else {
    fill(verification_, false, tr("Not verified on an object of known size."));
  }

  if (const std::string hash = rig_hash(rig); hash == std::exchange(assessed_hash_, hash)) return;
  fill(uncertainty_, true, tr("Calculating…"));
  assessor_.run(
      {},
      [rig, of_blocks = session.blocks_uncertainty()](const Progress&) {
        return of_blocks ? of_blocks : calibration::uncertainty_of(rig);
      },
      [this](const std::optional<calibration::Uncertainty>& found) {
        if (!found)
          return fill(uncertainty_, false,
                      tr("Unknown, since the rig was not calibrated from a board here."));
        QString text = tr("± %1 mm (1 σ) from %2 to %3 mm in front of the camera, %4 mm at the worst place")
                           .arg(number_text(found->rms_mm, 3), number_text(found->near_mm, 0),
                                number_text(found->far_mm, 0), number_text(found->worst_mm, 3));
        QStringList unknown;
        for (const std::string& part : found->unknown) unknown << to_qt(part);
        if (!unknown.isEmpty()) text += '\n' + tr("Left out, as unknown: %1").arg(unknown.join(", "));
        fill(uncertainty_, found->unknown.empty(), text);
      });
}

}  // namespace sheetlight::ui
