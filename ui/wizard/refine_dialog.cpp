#include "ui/wizard/refine_dialog.hpp"

#include <QCoreApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/fields.hpp"

namespace sheetlight::ui {
namespace {

class RefineDialog final : public QDialog {
  Q_DECLARE_TR_FUNCTIONS(RefineDialog)

 public:
  RefineDialog(QWidget* parent, const Rig& rig, const RefineChoices& offered)
      : QDialog(parent), motion_(*rig.motion) {
    setWindowTitle(tr("Refine the axis"));
    setMinimumWidth(720);
    grid_->addWidget(
        make_label(tr(
            "Scan a tall, irregular part once with each laser, without moving it on the table. The scans may start at any angle.")),
        0, 0, 1, kColumns);
    for (std::size_t scan = 0; scan < 2; ++scan) add_scan(scan, rig.lasers.size());
    step_->setValue(offered.step_deg.value_or(motion_.step.value_or(0)));
    add_row(
        tr("Step"), step_,
        tr("The turn from one frame to the next, in degrees and with its sign; 0 takes a recording's own"));
    for (NumberBox* limit : {lowest_, radius_}) {
      limit->setSpecialValueText(tr("No limit"));
      limit->setValue(limit->minimum());
    }
    add_row(tr("Lowest height"), lowest_, tr("Only points this far above the table are used, in mm"));
    add_row(tr("Radius"), radius_, tr("Only points this near the axis are used, in mm"));
    grid_->addWidget(buttons_, grid_->rowCount(), 0, 1, kColumns);
    grid_->setColumnStretch(2, 1);
    step_->setObjectName("wizard_refine_step");
    lowest_->setObjectName("wizard_refine_lowest");
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(false);
    connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    for (std::size_t i = 0; i < 2; ++i) {
      if (offered.scans[i].source.empty()) continue;
      paths_[i]->setText(path_text(offered.scans[i].source));
      lasers_[i]->setValue(offered.scans[i].laser);
    }
  }

  [[nodiscard]] RefineChoices choices() const {
    RefineChoices choices{.step_deg = entered_step(*step_, motion_)};
    for (std::size_t i = 0; i < 2; ++i)
      choices.scans[i] = {to_path(paths_[i]->text()), qRound(lasers_[i]->value())};
    ScanCrop crop;
    if (lowest_->value() > lowest_->minimum()) crop.min_z_mm = lowest_->value();
    if (radius_->value() > radius_->minimum()) crop.radius_mm = radius_->value();
    if (!crop.keeps_all()) choices.crop = crop;
    return choices;
  }

 private:
  static constexpr int kColumns = 5;

  int add_row(const QString& name, NumberBox* box, const QString& tip) {
    const int row = grid_->rowCount();
    QLabel* label = make_label(name, Role::Muted);
    label->setWordWrap(false);
    box->setToolTip(tip);
    box->setAccessibleName(name);
    grid_->addWidget(label, row, 0);
    grid_->addWidget(box, row, 1);
    return row;
  }

  void add_scan(std::size_t scan, std::size_t laser_count) {
    lasers_[scan] = new NumberBox(0, static_cast<double>(laser_count - 1), 0);
    lasers_[scan]->setValue(static_cast<double>(scan));
    const int row = add_row(tr("Laser"), lasers_[scan], tr("The laser that was lit in this scan"));
    QLineEdit* field = paths_[scan];
    field->setObjectName(QStringLiteral("wizard_refine_scan_%1").arg(scan));
    field->setPlaceholderText(tr("Folder or recording"));
    auto* folder = make_button(tr("Folder…"), "folder");
    auto* file = make_button(tr("Recording…"), "file");
    for (QPushButton* button : {folder, file}) button->setAutoDefault(false);
    grid_->addWidget(field, row, 2);
    grid_->addWidget(folder, row, 3);
    grid_->addWidget(file, row, 4);
    const auto take = [field](const Path& path) {
      if (!path.empty()) field->setText(path_text(path));
    };
    connect(folder, &QPushButton::clicked, this, [this, take] { take(ask_folder(this, tr("A scan"))); });
    connect(file, &QPushButton::clicked, this, [this, take] { take(ask_recording(this, tr("A scan"))); });
    connect(field, &QLineEdit::textChanged, this, [this] {
      buttons_->button(QDialogButtonBox::Ok)
          ->setEnabled(!paths_[0]->text().isEmpty() && !paths_[1]->text().isEmpty());
    });
  }

  Motion motion_;
  QGridLayout* grid_ = new QGridLayout(this);
  std::array<QLineEdit*, 2> paths_{new QLineEdit, new QLineEdit};
  std::array<NumberBox*, 2> lasers_{};
  NumberBox* step_ = new NumberBox(-360, 360, 4, QStringLiteral("°"));
  NumberBox* lowest_ = new NumberBox(0, 10'000, 1, tr("mm"));
  NumberBox* radius_ = new NumberBox(0, 10'000, 1, tr("mm"));
  QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
};

}  // namespace

std::optional<RefineChoices> ask_how_to_refine(QWidget* parent, const Rig& rig,
                                               const RefineChoices& offered) {
  RefineDialog dialog(parent, rig, offered);
  return dialog.exec() == QDialog::Accepted ? std::optional(dialog.choices()) : std::nullopt;
}

}  // namespace sheetlight::ui
