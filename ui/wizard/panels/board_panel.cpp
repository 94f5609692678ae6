#include "ui/wizard/panels/board_panel.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "calibration/boards/pattern.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/picture_view.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/layout.hpp"

namespace sheetlight::ui {

using calibration::Board;
using calibration::BoardKind;

BoardPanel::BoardPanel(WizardFlow& flow)
    : flow_(flow),
      method_(
          make_choice({tr("Stage or turntable; the board rides on it"),
                       tr("Slide or belt; I state its direction"), tr("Slide or belt; blocks, and no board"),
                       tr("Turntable; markers lie on it"), tr("Robot or arm"), tr("Nothing moves")})),
      section_(new Section(tr("Board"))),
      kind_(make_choice({tr("Chessboard"), tr("Circle grid"), tr("Asymmetric circle grid"), tr("ChArUco")})),
      columns_(new NumberBox(3, 100, 0)),
      rows_(new NumberBox(3, 100, 0)),
      pitch_x_(new NumberBox(0.01, 1000, 3, tr("mm"))),
      pitch_y_(new NumberBox(0.01, 1000, 3, tr("mm"))),
      marker_(new NumberBox(0, 1000, 3, tr("mm"))),
      counting_(make_label({}, Role::Muted)),
      problem_(make_label({}, Role::Fail)),
      preview_(new QLabel),
      keep_(new QCheckBox(tr("Start from the current rig"))) {
  method_->setObjectName("wizard_method");
  method_->setAccessibleName(tr("Kind of rig"));
  kind_->setObjectName("wizard_board_kind");
  columns_->setObjectName("wizard_board_columns");
  rows_->setObjectName("wizard_board_rows");
  pitch_x_->setObjectName("wizard_board_pitch");
  keep_->setObjectName("wizard_keep_rig");
  keep_->setToolTip(
      tr("Keeps its camera, lasers and motion, so that you can redo one step or only verify it."));
  section_->add(tr("Pattern"), kind_, tr("Only a ChArUco board may be partly out of view"));
  section_->add(tr("Columns"), columns_, tr("How many inner corners, dots or ChArUco squares a row has"));
  section_->add(tr("Rows"), rows_, tr("How many rows of them there are"));
  section_->add(tr("Pitch across"), pitch_x_,
                tr("From one corner or dot to the next along a row, in mm, as measured on the print"));
  section_->add(tr("Pitch down"), pitch_y_, tr("From one row to the next, in mm, as measured on the print"));
  section_->add(tr("Marker"), marker_, tr("The side of a ChArUco marker, in mm"));
  preview_->setAlignment(Qt::AlignCenter);
  auto* print = make_button(tr("Print this board…"), "print");
  print->setObjectName("wizard_print");
  print->setToolTip(tr("Save it as a true-scale PDF with rulers"));
  QComboBox* paper = make_choice({tr("Any paper")});
  for (const calibration::Paper& size : calibration::standard_papers()) paper->addItem(to_qt(size.name));
  paper->setObjectName("wizard_paper");
  paper->setAccessibleName(tr("Paper"));
  paper->setToolTip(tr("The paper to print on; any paper takes the smallest A size that fits"));
  auto* printing = new QHBoxLayout;
  printing->addWidget(paper, 2);
  printing->addWidget(print, 3);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(make_label(tr("What kind of rig is it, and what do you have?"), Role::Heading));
  column->addWidget(method_);
  column->addWidget(section_);
  column->addWidget(counting_);
  column->addWidget(problem_);
  column->addWidget(preview_);
  column->addLayout(printing);
  column->addSpacing(12);
  column->addWidget(keep_);
  column->addStretch();

  connect(method_, &QComboBox::activated, this, [this](int index) {
    flow_.edit(
        [&](calibration::Session& session) { session.set_method(static_cast<calibration::Method>(index)); });
  });
  connect(print, &QPushButton::clicked, this, [this, paper] {
    const auto choice = static_cast<std::size_t>(paper->currentIndex());
    emit print_requested(choice == 0 ? std::nullopt
                                     : std::optional(calibration::standard_papers()[choice - 1]));
  });
  connect(kind_, &QComboBox::currentIndexChanged, this, [this](int index) {
    const auto kind = static_cast<BoardKind>(index);
    if (flow_.mode() == WizardFlow::Mode::Demo) {
      flow_.edit([&](calibration::Session& session) { session.set_board(demo_board(kind)); });
      return;
    }
    marker_->show_value(kind == BoardKind::Charuco ? 0.75 * pitch_x_->value() : 0);
    take_board();
  });
  connect(pitch_x_, &NumberBox::valueChanged, this, [this](double pitch_mm) {
    if (pitch_y_->value() == flow_.session().board().pitch_x_mm) pitch_y_->show_value(pitch_mm);
  });
  for (NumberBox* box : {columns_, rows_, pitch_x_, pitch_y_, marker_}) {
    connect(box, &NumberBox::valueChanged, this, &BoardPanel::take_board);
  }
  connect(keep_, &QCheckBox::clicked, this,
          [this](bool keep) { flow_.start_over(keep && current_rig_ ? *current_rig_ : Rig{}); });
  connect(&flow, &WizardFlow::changed, this, &BoardPanel::refresh);
  refresh();
}

void BoardPanel::set_current_rig(const std::optional<Rig>& rig) {
  current_rig_ = rig;
  refresh();
}

QString BoardPanel::problem() const { return problem_->text(); }

void BoardPanel::take_board() {
  const auto kind = static_cast<BoardKind>(kind_->currentIndex());
  const Board entered{kind,
                      qRound(columns_->value()),
                      qRound(rows_->value()),
                      pitch_x_->value(),
                      pitch_y_->value(),
                      kind == BoardKind::Charuco ? marker_->value() : 0};
  try {
    const Board board = Board::parse(entered.spec());
    shown_.reset();
    flow_.edit([&](calibration::Session& session) { session.set_board(board); });
  } catch (const UsageError& error) {
    problem_->setText(tr("The board %1.").arg(to_qt(error.what())));
    refresh();
    emit board_changed();
  }
}

void BoardPanel::refresh() {
  const calibration::Session& session = flow_.session();
  method_->setCurrentIndex(static_cast<int>(session.method()));
  set_unavailable(method_,
                  flow_.mode() == WizardFlow::Mode::Demo ? tr("The demo rig is a linear stage.") : QString());
  section_->setEnabled(session.method() != calibration::Method::Blocks);
  keep_->setChecked(session.rig().camera.width > 0 && !session.has_views());
  set_unavailable(keep_, session.unsaved() ? tr("A calibration is under way. Choose Start again first.")
                         : !current_rig_ && !keep_->isChecked() ? tr("No rig is open.")
                                                                : QString());
  preview_->setVisible(flow_.mode() != WizardFlow::Mode::Folders);
  show_form_row(*section_->form(), marker_, kind_->currentIndex() == static_cast<int>(BoardKind::Charuco));
  problem_->setVisible(!problem().isEmpty());
  const Board& board = session.board();
  if (shown_ == board) return;

  shown_ = board;
  problem_->clear();
  const QSignalBlocker quiet(kind_);
  kind_->setCurrentIndex(static_cast<int>(board.kind));
  columns_->show_value(board.columns);
  rows_->show_value(board.rows);
  pitch_x_->show_value(board.pitch_x_mm);
  pitch_y_->show_value(board.pitch_y_mm);
  marker_->show_value(board.marker_mm);
  counting_->setText(board.has_dots() ? tr("Count the dots of one row, and the rows.")
                     : board.kind == BoardKind::Charuco
                         ? tr("Count the squares.")
                         : tr("Count the inner corners, where four squares meet."));
  const calibration::Pattern pattern = calibration::pattern_of(board);
  const double longest_mm = (pattern.max_mm - pattern.min_mm).maxCoeff();
  pattern_ = to_qimage(calibration::draw_pattern(pattern, 700 / longest_mm, longest_mm / 16).view());
  QPixmap small = QPixmap::fromImage(
      pattern_.scaled(QSize(240, 130) * devicePixelRatio(), Qt::KeepAspectRatio, Qt::SmoothTransformation));
  small.setDevicePixelRatio(devicePixelRatio());
  preview_->setPixmap(small);
  refresh();
  emit board_changed();
}

}  // namespace sheetlight::ui
