#include "ui/wizard/panels/picture_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/pictures/pictures.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/picture_view.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/overlays.hpp"

namespace sheetlight::ui {

using calibration::Hint;
using calibration::Step;
using calibration::View;

PicturePanel::PicturePanel(WizardFlow& flow)
    : flow_(flow),
      hint_(make_label({})),
      reason_(make_label({}, Role::Warning)),
      live_(make_button(tr("Live"), "camera")),
      exposure_(new NumberBox(0.001, 10'000, 3, tr("ms"))),
      picture_(new PictureView) {
  hint_->setObjectName("wizard_hint");
  reason_->setObjectName("wizard_rejection");
  QFont large = hint_->font();
  large.setPointSizeF(large.pointSizeF() * 1.25);
  large.setWeight(QFont::DemiBold);
  hint_->setFont(large);
  hint_->setWordWrap(false);
  hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  hint_->setMinimumHeight(live_->sizeHint().height());
  exposure_->setObjectName("wizard_exposure");
  exposure_->setPrefix(tr("Exposure "));
  exposure_->setMinimumWidth(170);
  exposure_->setToolTip(tr("The camera's exposure while calibrating, in ms. Its own comes back afterwards."));
  live_->setToolTip(tr("Go back to the live picture"));
  picture_->set_overlay(
      [this](QPainter& painter, const QTransform& transform) { paint_overlay(painter, transform); });

  auto* row = new QHBoxLayout;
  row->addWidget(hint_, 1);
  row->addWidget(exposure_);
  row->addWidget(live_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addLayout(row);
  column->addWidget(reason_);
  column->addWidget(picture_, 1);

  connect(live_, &QPushButton::clicked, this, &PicturePanel::live_requested);
  connect(exposure_, &NumberBox::valueChanged, this, [this](double ms) { flow_.set_exposure_us(ms * 1000); });
  connect(&flow, &WizardFlow::sighted, this, &PicturePanel::refresh);
  connect(&flow, &WizardFlow::changed, this, &PicturePanel::refresh);
  connect(&loader_, &Task::failed, this, [this](const QString& text) { say(text, Role::Warning); });
  refresh();
}

void PicturePanel::set_pattern(const QImage& pattern) {
  pattern_ = pattern;
  refresh();
}

const View* PicturePanel::chosen_view() const {
  const auto& views = flow_.session().views().observations.views;
  const auto found = std::ranges::find(views, chosen_, &View::name);
  return found == views.end() ? nullptr : &*found;
}

void PicturePanel::show_view(const std::string& name) {
  chosen_ = name;
  loader_.cancel();
  refresh();
  if (name.empty()) return;
  const std::vector<Path>& files = flow_.session().views().pictures;
  const auto file = std::ranges::find(files, Path(name).filename(), &Path::filename);
  QImage picture = file == files.end() ? flow_.captured_picture(name) : QImage();
  if (const View* view = chosen_view()) {
    if (picture.isNull()) {
      picture = QImage(1, 1, QImage::Format_Grayscale8);
      picture.fill(Qt::darkGray);
    }
    picture = picture.scaled(view->board.width, view->board.height);
  }
  picture_->set_picture(picture);
  if (file == files.end()) return;
  loader_.run(
      {}, [path = *file](const Progress&) { return to_qimage(read_picture(path).view()); },
      [this](QImage read) { picture_->set_picture(std::move(read)); });
}

void PicturePanel::say(const QString& text, Role role) {
  hint_->setText(text);
  if (role != std::exchange(hint_role_, role)) set_role(hint_, role);
}

void PicturePanel::refresh() {
  const std::optional<Sight>& sight = flow_.sight();
  const Step step = flow_.session().step();
  live_->setVisible(!chosen_.empty() && flow_.watcher());
  exposure_->setVisible(chosen_.empty() && sight && sight->exposure_us && step != Step::Verify);
  if (sight && sight->exposure_us && !exposure_->hasFocus())
    exposure_->show_value(*sight->exposure_us / 1000);
  const auto& rejected = flow_.session().views().rejected();
  const auto rejection = std::ranges::find(rejected, chosen_, &calibration::RejectedView::name);
  reason_->setVisible(rejection != rejected.end());
  if (rejection != rejected.end()) reason_->setText(tr("Rejected: %1.").arg(to_qt(rejection->reason)));

  if (step == Step::Motion && flow_.session().state(step) == calibration::StepState::Unconfirmed) {
    say(flow_.session().rig().motion->origin_mm
            ? tr("Does the green arrow point up, and the ring lie on the table?")
            : tr("Does the arrow point the way that the board went?"),
        Role::Plain);
    if (chosen_.empty() && sight) picture_->set_picture(sight->picture);
    picture_->update();
  } else if (!chosen_.empty()) {
    const QString name = path_text(Path(chosen_).filename());
    const bool solved = chosen_view() && flow_.session().views().report && rejection == rejected.end();
    say(solved ? tr("%1, with its errors drawn %2 times as long").arg(name).arg(kResidualMagnification)
               : name,
        Role::Plain);
    picture_->update();
  } else if (!sight) {
    const bool blocks = flow_.session().method() == calibration::Method::Blocks;
    if (step == Step::Board && blocks) {
      picture_->set_picture({});
      return say(tr("Blocks need no board. Go on"), Role::Plain);
    }
    const bool pattern = step == Step::Board && !flow_.watcher();
    picture_->set_placeholder(flow_.watcher() ? tr("Waiting for the camera…")
                                              : tr("No camera is connected."));
    picture_->set_picture(pattern ? pattern_ : QImage());
    if (step == Step::Verify) return guide_verification();
    say(pattern           ? tr("Your board should look like this")
        : flow_.watcher() ? QString()
                          : tr("Take the pictures from a folder"),
        Role::Plain);
  } else {
    picture_->set_picture(sight->picture);
    describe_sight(sight->look);
  }
}

QString PicturePanel::new_pose_hint() const {
  const calibration::Session& session = flow_.session();
  if (session.step() == Step::Camera) return tr("Move the board to an uncovered part of the picture");
  if (session.step() == Step::Laser) return tr("Move the board nearer or farther, or tilt it");
  return session.motion_options().type == MotionType::Turntable ? tr("Turn the table by one step")
                                                                : tr("Move the stage by one step");
}

void PicturePanel::guide_verification() {
  const calibration::StepState state = flow_.session().state(Step::Verify);
  if (flow_.task().busy()) return say(tr("Please wait"), Role::Plain);
  if (state == calibration::StepState::Done)
    return say(tr("The rig measures true. Go on to save it"), Role::Pass);
  if (state == calibration::StepState::Failed)
    return say(tr("Check the true size and the step, and scan again"), Role::Fail);
  if (!flow_.watcher()) return say(tr("Take a scan of the artefact from files"), Role::Plain);
  const std::optional<Motion>& motion = flow_.session().rig().motion;
  say(motion && motion->type == MotionType::Turntable
          ? tr("Put the artefact on the turntable, and scan it")
          : tr("Put the artefact just before the laser's line, and scan it"),
      Role::Plain);
}

void PicturePanel::describe_sight(const calibration::Look& look) {
  const calibration::Session& session = flow_.session();
  const bool board_step = session.step() == Step::Board;
  if (session.step() == Step::Verify) return guide_verification();
  if (session.views().report && !flow_.capturing())
    return say(tr("Solved. Go on, or add more views"), Role::Pass);
  switch (look.hint) {
    case Hint::Ready: return say(board_step ? tr("The board is recognised") : tr("Good pose"), Role::Pass);
    case Hint::HoldStill:
      return board_step ? say(tr("The board is recognised"), Role::Pass) : say(tr("Hold still"), Role::Plain);
    case Hint::SamePose: return say(new_pose_hint(), Role::Plain);
    case Hint::Closer: return say(tr("Come closer: the board is small in the picture"), Role::Warning);
    case Hint::Tilt: return say(tr("Tilt the board by 20° to 40°"), Role::Warning);
    case Hint::TooDark: return say(tr("Too dark: add light or lengthen the exposure"), Role::Warning);
    case Hint::TooBright: return say(tr("Too bright: shorten the exposure"), Role::Warning);
    case Hint::Blurred: return say(tr("Blurred: hold still, or come nearer to the focus"), Role::Warning);
    case Hint::CutOff: return say(tr("Bring the whole board into view"), Role::Warning);
    case Hint::NoStripe: return say(tr("No stripe: let the laser fall across the board"), Role::Warning);
    case Hint::NoBoard: return say(tr("Show the board to the camera"), Role::Warning);
    case Hint::WrongPictureSize:
      return say(tr("These pictures have another size than the calibrated ones"), Role::Fail);
    case Hint::WrongBoard:
      return say(tr("This board is %1 × %2, not %3 × %4")
                     .arg(look.detection.seen_columns)
                     .arg(look.detection.seen_rows)
                     .arg(session.board().columns)
                     .arg(session.board().rows),
                 Role::Fail);
  }
}

void PicturePanel::paint_overlay(QPainter& painter, const QTransform& widget_from_picture) const {
  const calibration::Session& session = flow_.session();
  const auto& report = session.views().report;
  const bool shows_table = session.step() == Step::Motion && report && session.rig().motion;
  if (const View* view = chosen_view()) {
    paint_view(painter, widget_from_picture, *view, tint::kNeutral);
    for (std::size_t i = 0; report && i < report->views.size(); ++i) {
      if (report->views[i].name == chosen_) paint_residuals(painter, widget_from_picture, report->views[i]);
    }
  } else if (chosen_.empty() && flow_.sight() && session.step() < Step::Verify && !shows_table) {
    const calibration::Look& look = flow_.sight()->look;
    const bool good = look.hint == Hint::Ready || look.hint == Hint::HoldStill;
    paint_view(painter, widget_from_picture, look.view.value_or(View{.board = look.detection.view}),
               good                          ? tint::kGood
               : look.hint == Hint::SamePose ? tint::kNeutral
                                             : tint::kDoubtful);
  }
  if (shows_table)
    paint_table(painter, widget_from_picture, session.rig(), 0.6 * session.board().extent_mm().norm());
}

}  // namespace sheetlight::ui
