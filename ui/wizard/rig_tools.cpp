#include "ui/wizard/rig_tools.hpp"

#include <QBoxLayout>
#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>

#include "acquisition/sources/open_source.hpp"
#include "jobs/calibrate/from_pictures.hpp"
#include "jobs/calibrate/from_scans.hpp"
#include "jobs/calibrate/rig_files.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/fields.hpp"
#include "ui/wizard/refine_dialog.hpp"

namespace sheetlight::ui {

using calibration::Session;

RigTools::RigTools(WizardFlow& flow) : flow_(flow) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  const auto add = [&](const char* name, const QString& text, const char* symbol, const QString& tip,
                       const auto& action) {
    QPushButton* button = make_button(text, symbol);
    button->setObjectName(name);
    button->setToolTip(tip);
    button->setStyleSheet("QPushButton { text-align: left; }");
    column->addWidget(button);
    connect(button, &QPushButton::clicked, this, action);
    return button;
  };

  add("wizard_import", tr("Import…"), "file",
      tr("Start from another program's calibration, such as OpenCV's, ROS's or MATLAB's"), [this] {
        flow_.set_capturing(false);
        const Path path = ask_file_to_open(
            this, tr("Import a calibration"),
            tr("Calibrations (*.yml *.yaml *.xml *.json *.txt *.ini *.cameramodel *.m);;All files (*)"));
        if (!path.empty() && may_discard(tr("Import a calibration"))) import_rig(path);
      });
  export_ = add("wizard_export", tr("Export camera…"), "export",
                tr("Write the camera for OpenCV or ROS. ROS's camera is named after the file."), [this] {
                  const Path path = ask_file_to_save(
                      this, tr("Export the camera"),
                      tr("OpenCV YAML (*.yml);;OpenCV XML (*.xml);;ROS camera_info (*.yaml)"), "camera");
                  if (!path.empty()) export_camera(path);
                });
  solve_all_ = add("wizard_solve_all", tr("Solve all"), "target",
                   tr("Solve camera, lasers and motion together, from the views that the rig holds"),
                   &RigTools::solve_all);
  refine_ = add("wizard_refine", tr("Refine axis…"), "turntable",
                tr("Correct the turntable's axis from two scans of any part"), &RigTools::ask_to_refine);
  add("wizard_restart", tr("Start again"), "refresh", tr("Drop all views and results"),
      &RigTools::ask_to_start_again);
  connect(&flow, &WizardFlow::changed, this, &RigTools::refresh);
  refresh();
}

void RigTools::set_current_rig(const std::optional<Rig>& rig) {
  current_rig_ = rig;
  refresh();
}

std::optional<Rig> RigTools::working_rig() const {
  return flow_.session().rig().camera.width > 0 ? flow_.session().rig() : current_rig_;
}

void RigTools::refresh() {
  const std::optional<Rig> rig = working_rig();
  const bool refinable =
      rig && rig->lasers.size() >= 2 && rig->motion && rig->motion->type == MotionType::Turntable;
  for (QPushButton* button : {export_, solve_all_})
    set_unavailable(button, rig ? QString() : tr("Calibrate the camera or open a rig first."));
  set_unavailable(refine_, refinable ? QString() : tr("This needs a rig with a turntable and two lasers."));
}

void RigTools::report(const QString& success, const std::vector<std::string>& warnings) {
  const QString text = warnings.empty() ? success : success + '\n' + sentences(warnings);
  emit flow_.message(warnings.empty() ? Banner::Kind::Success : Banner::Kind::Warning, text);
}

bool RigTools::may_discard(const QString& title) {
  flow_.set_capturing(false);
  return !flow_.session().unsaved() ||
         QMessageBox::question(this, title, tr("This calibration is not saved. Discard it?"),
                               QMessageBox::Discard | QMessageBox::Cancel,
                               QMessageBox::Cancel) == QMessageBox::Discard;
}

void RigTools::ask_to_start_again() {
  if (may_discard(tr("Start again"))) flow_.start_over();
}

void RigTools::ask_to_print(const std::optional<calibration::Paper>& paper) {
  flow_.set_capturing(false);
  const Path path = ask_file_to_save(this, tr("Save the board for printing"), tr("PDF (*.pdf)"), "board.pdf");
  if (path.empty()) return;
  flow_.task().run(
      tr("Writing the board"),
      [path, paper, board = flow_.session().board()](const Progress&) {
        return write_board(path, board, paper);
      },
      [this, path](const calibration::Paper& page) {
        report(tr("Saved %1. Print it on %2 paper at actual size, and check that both rulers measure %3 mm.")
                   .arg(path_text(path), to_qt(page.name), number_text(calibration::kRulerMm, 0)));
      });
}

void RigTools::import_rig(const Path& path, std::optional<calibration::PictureSize> size,
                          calibration::ImportedLens lens) {
  flow_.task().run(
      tr("Importing"),
      [path, size, lens](const Progress&) -> std::optional<calibration::ImportedRig> {
        try {
          return calibration::import_rig(path, size, lens);
        } catch (const calibration::MissingPictureSize&) {
          return std::nullopt;
        }
      },
      [this, path, size](const std::optional<calibration::ImportedRig>& imported) {
        if (!imported) return ask_for_size(path);
        if (imported->may_be_fisheye) return ask_for_lens(path, size);
        flow_.start_over(imported->rig);
        flow_.edit([&](Session& session) { session.replace_rig(imported->rig); });
        report(tr("Imported a camera of %1 × %2 pixels. Go on with the steps that are not ticked.")
                   .arg(imported->rig.camera.width)
                   .arg(imported->rig.camera.height),
               imported->warnings);
      });
}

void RigTools::ask_for_lens(const Path& path, std::optional<calibration::PictureSize> size) {
  using calibration::ImportedLens;
  QMessageBox question(
      QMessageBox::Question, tr("Import a calibration"),
      tr("The file does not name its lens model, and its four distortion terms would suit a fisheye. "
         "Which model was it calibrated with?"),
      QMessageBox::Cancel, this);
  const QAbstractButton* fisheye = question.addButton(tr("Fisheye"), QMessageBox::AcceptRole);
  const QAbstractButton* pinhole = question.addButton(tr("Pinhole"), QMessageBox::AcceptRole);
  question.exec();
  if (question.clickedButton() == fisheye) import_rig(path, size, ImportedLens::Fisheye);
  if (question.clickedButton() == pinhole) import_rig(path, size, ImportedLens::Pinhole);
}

void RigTools::ask_for_size(const Path& path) {
  const CameraTag live = flow_.watcher() ? flow_.watcher()->camera() : CameraTag{};
  const QString guess = live.width > 0 ? QStringLiteral("%1x%2").arg(live.width).arg(live.height) : QString();
  const QString answer =
      QInputDialog::getText(this, tr("Import a calibration"),
                            tr("The file does not give the size of its pictures. Enter it, as in 1920x1080:"),
                            QLineEdit::Normal, guess);
  try {
    if (!answer.isEmpty()) import_rig(path, calibration::parse_picture_size(answer.toStdString()));
  } catch (const UsageError&) {
    emit flow_.message(Banner::Kind::Error, tr("\"%1\" is not a size such as 1920x1080.").arg(answer));
  }
}

void RigTools::export_camera(const Path& path) {
  const auto format = calibration::camera_format_for(path).value_or(calibration::CameraFormat::OpenCvYaml);
  flow_.task().run(
      tr("Exporting"),
      [path, format, camera = working_rig()->camera](const Progress&) {
        write_camera(path, camera, format, path.stem().string());
      },
      [this, path] { report(tr("Exported the camera to %1.").arg(path_text(path))); });
}

void RigTools::adopt(const Rig& rig) {
  flow_.edit([&](Session& session) { session.replace_rig(rig); });
  if (flow_.session().state(calibration::Step::Laser) == calibration::StepState::Done &&
      flow_.session().state(calibration::Step::Motion) == calibration::StepState::Done)
    flow_.go_to(calibration::Step::Save);
}

void RigTools::solve_all() {
  flow_.set_capturing(false);
  flow_.task().run(
      tr("Refining everything together"),
      [rig = *working_rig()](const Progress& progress) {
        return require_solved(calibration::solve_all(rig, progress));
      },
      [this](const calibration::Result& result) {
        adopt(result.rig);
        report(tr("Solved all parts together from %1 views. Save the rig to keep this.")
                   .arg(result.report.views.size()),
               result.report.warnings);
      });
}

void RigTools::ask_to_refine() {
  flow_.set_capturing(false);
  const Rig rig = *working_rig();
  const std::optional<RefineChoices> choices = ask_how_to_refine(this, rig, offered_);
  if (!choices) return;
  flow_.task().run(
      tr("Refining the axis"),
      [choices = *choices, rig, stripe = flow_.stripe_options(),
       backend = flow_.backend()](const Progress& progress) {
        const auto name = [&](std::size_t i) {
          return std::filesystem::absolute(choices.scans[i].source).string();
        };
        const ScanDevices devices{open_source(name(0)), rig};
        ScanSettings settings = ScanSettings::for_source(devices.source->info());
        settings.options.laser = choices.scans[0].laser;
        settings.options.profile = stripe.value_or(settings.options.profile);
        settings.options.crop = choices.crop.value_or(settings.options.crop);
        settings.further_sources = {{name(1), choices.scans[1].laser}};
        if (choices.step_deg) settings.set_travel(TravelBy::Frame, *choices.step_deg);
        return refine_axis(devices, settings, backend, progress);
      },
      [this, scans = *choices](const calibration::Refinement& result) {
        adopt(result.rig);
        if (result.start_angle_determined) emit start_angle_found(scans, result.start_angle_deg);
        report(
            tr("The scans differed by %1 mm and now by %2 mm. The second one starts at %3°. Save the rig to keep this.")
                .arg(number_text(result.before_mm, 3), number_text(result.after_mm, 3),
                     number_text(result.start_angle_deg, 2)),
            result.warnings);
      });
}

}  // namespace sheetlight::ui
