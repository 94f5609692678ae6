#include "ui/wizard/step_list.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QPainter>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/style/icons.hpp"

namespace sheetlight::ui {
namespace {

using calibration::Step;
using calibration::StepState;

class StepButton final : public QAbstractButton {
 public:
  explicit StepButton(Step step) : number_(static_cast<int>(step) + 1) {
    setText(StepList::title(step));
    setFixedHeight(38);
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
  }

  void show_state(StepState state, bool current) {
    state_ = state;
    current_ = current;
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? QPen(colour(Colour::Accent)) : QPen(Qt::NoPen));
    painter.setBrush(colour(Colour::Accent, current_ ? 40 : underMouse() && isEnabled() ? 18 : 0));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    const QRect disc(8, height() / 2 - 11, 22, 22);
    const bool done = state_ == StepState::Done;
    const bool doubtful = state_ == StepState::Stale || state_ == StepState::Failed ||
                          (state_ != StepState::Waiting && !done && !current_);
    const bool filled = done || doubtful || current_;
    painter.setPen(filled ? QPen(Qt::NoPen) : QPen(colour(Colour::MutedText)));
    painter.setBrush(filled ? QBrush(colour(done       ? Colour::Pass
                                            : doubtful ? Colour::Warning
                                                       : Colour::Accent))
                            : QBrush());
    painter.drawEllipse(disc);
    painter.setPen(colour(filled ? Colour::OnAccent : Colour::MutedText));
    if (done) {
      ui::icon("check", Colour::OnAccent).paint(&painter, disc.adjusted(4, 4, -4, -4));
    } else {
      painter.drawText(disc, Qt::AlignCenter, doubtful ? QStringLiteral("!") : QString::number(number_));
    }
    QFont face = font();
    face.setBold(current_);
    painter.setFont(face);
    painter.setPen(colour(isEnabled() || current_ ? Colour::Text : Colour::MutedText));
    painter.drawText(rect().adjusted(40, 0, 0, 0), Qt::AlignVCenter, text());
  }

 private:
  int number_;
  StepState state_ = StepState::Waiting;
  bool current_ = false;
};

}  // namespace

StepList::StepList(WizardFlow& flow) : flow_(flow) {
  constexpr const char* kNames[] = {"board", "camera", "laser", "motion", "verify", "save"};
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  for (const Step step : calibration::kSteps) {
    auto* button = new StepButton(step);
    button->setObjectName(QStringLiteral("wizard_step_") + kNames[static_cast<int>(step)]);
    column->addWidget(button);
    const auto refresh = [this, button, step] {
      button->show_state(flow_.session().state(step), flow_.session().step() == step);
      set_unavailable(button, obstacle(step));
    };
    connect(button, &QAbstractButton::clicked, this, [this, step] { flow_.go_to(step); });
    connect(&flow, &WizardFlow::changed, this, refresh);
    refresh();
  }
}

QString StepList::title(Step step) {
  const QString titles[] = {tr("Board"), tr("Camera"), tr("Laser"), tr("Motion"), tr("Verify"), tr("Save")};
  return titles[static_cast<int>(step)];
}

QString StepList::obstacle(Step step) const {
  const std::optional<Step> missing = flow_.session().obstacle(step);
  if (step == Step::Verify && missing && flow_.session().state(*missing) == StepState::Done)
    return tr("Scan a ball, and check it with the accuracy test on the Inspect page.");
  return missing ? tr("Finish the step \"%1\" first.").arg(title(*missing)) : QString();
}

QString StepList::instructions() const {
  const calibration::Session& session = flow_.session();
  const bool demo = flow_.mode() == WizardFlow::Mode::Demo;
  const QString simulated = demo ? ' ' + tr("Here the simulator does it for you.") : QString();
  if (session.current_state() == StepState::Stale) {
    return tr(
        "The camera was calibrated again. Capture this step again, or, if nothing on the rig has moved, choose Solve all.");
  }
  if (session.step_is_by_method()) {
    switch (session.method()) {
      case calibration::Method::Blocks:
        return tr(
            "Take a picture of the stripe over the table and each block, with nothing else moved. Use three heights or more, up to the tallest part.");
      case calibration::Method::Markers:
        return tr(
            "Lay ArUco markers with different numbers flat on the table, and take pictures through a whole turn. A scan's own pictures will do.");
      case calibration::Method::Robot:
        return tr(
            "Photograph the standing board, or the stripe on a standing ball, from ten or more poses, turning the flange about different axes. Write down each pose.");
      default:
        return tr("Most slides and belts run square to the laser's sheet. Otherwise enter the direction.");
    }
  }
  if (session.step() == Step::Motion && session.method() == calibration::Method::Still)
    return tr("This rig does not move, so it needs no motion.");
  if (session.step() == Step::Board && session.method() == calibration::Method::Blocks)
    return tr(
        "You need two or more flat blocks of known height, and the length of a pixel on the table or a calibrated camera.");
  if (takes_views(session.step()) && session.current_state() == StepState::Done && !session.views().report &&
      !flow_.capturing()) {
    return tr("The rig has this part already. Go on to keep it, or take new views to replace it.");
  }
  switch (session.step()) {
    case Step::Board:
      return demo
                 ? tr("This is the demo rig, and the simulator holds the board. On a real rig you print one, mount it flat, and describe it here.")
                 : tr("Print a board, mount it on something flat and stiff, and describe it here. Measure the pitch on the print: every millimetre depends on it.");
    case Step::Camera:
      return tr("With the laser off, hold the board near and far, tilted in every direction, and into the corners of the picture.") +
             simulated;
    case Step::Laser:
      if (!demo && session.views().report)
        return tr("Go on, or, for a further laser, choose Add laser in the list of lasers.");
      return tr("Let the stripe fall across the board at several distances and tilts, over the depth that you will scan.") +
             simulated;
    case Step::Motion:
      return (session.motion_options().type == MotionType::Turntable
                  ? tr("Stand the board on the turntable, away from its axis, and turn it in equal steps through a wide arc.")
                  : tr("Fix the board to the stage, and move it in equal steps over as much of the travel as the camera sees.")) +
             simulated;
    case Step::Verify:
      return tr("Scan a matt ball or a gauge block of known size, to see the whole rig's error in millimetres.") +
             simulated;
    case Step::Save: break;
  }
  return tr(
      "The rig file holds the calibration and its evidence. It stays valid while camera, lens and laser stay as they are.");
}

}  // namespace sheetlight::ui
