#include "ui/wizard/panels/method_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <ranges>

#include "ui/widgets/file_dialogs.hpp"
#include "ui/wizard/panels/parts/fields.hpp"
#include "ui/wizard/panels/parts/layout.hpp"

namespace sheetlight::ui {
namespace {

using calibration::Method;

constexpr Setting kBlockHeight{.name = "wizard_block_height",
                               .label = Words("Block's height"),
                               .help = Words("Of the block in the next picture that you add"),
                               .unit = "mm",
                               .range = kAboveZero,
                               .decimals = 3};
constexpr Setting kStatedDirection{
    .name = "wizard_direction",
    .label = Words("Direction"),
    .help = Words("Of the part's travel, with x right, y down and z forward from the camera"),
    .shape = "X,Y,Z",
    .unset = Words("Square to the sheet")};

QPushButton* method_button(const char* name, const QString& text, const QString& symbol) {
  QPushButton* button = make_button(text, symbol);
  button->setObjectName(name);
  return button;
}

}  // namespace

MethodPanel::MethodPanel(WizardFlow& flow)
    : flow_(flow),
      block_list_(make_label({}, Role::Muted)),
      folder_(method_button("wizard_method_folder", tr("Choose the pictures…"), "folder")),
      solve_(method_button("wizard_method_solve", tr("Solve"), "check")),
      summary_(make_label({})),
      warnings_(make_label({}, Role::Warning)) {
  sections_ = {{Method::Blocks, make_blocks()},
               {Method::Direction, make_direction()},
               {Method::Markers, make_markers()},
               {Method::Robot, make_robot()}};
  summary_->setObjectName("wizard_method_summary");
  auto* column = new QVBoxLayout;
  for (const auto& [method, section] : sections_) column->addWidget(section);
  for (QWidget* widget : std::initializer_list<QWidget*>{block_list_, folder_, solve_})
    column->addWidget(widget);
  column->addStretch();
  auto* outcome = new QVBoxLayout;
  outcome->addWidget(summary_);
  outcome->addWidget(warnings_);
  outcome->addStretch();
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 6, 0, 0);
  row->setSpacing(28);
  row->addLayout(column, 2);
  row->addLayout(outcome, 3);

  connect(folder_, &QPushButton::clicked, this, [this] {
    if (const Path chosen = ask_folder(this, tr("The pictures, in order")); !chosen.empty())
      pictures_ = chosen;
    refresh();
  });
  connect(solve_, &QPushButton::clicked, this, &MethodPanel::solve);
  connect(&controls_, &SettingControls::edited, this, &MethodPanel::refresh);
  connect(&controls_, &SettingControls::refused, this,
          [this](const QString& text) { emit flow_.message(Banner::Kind::Error, text); });
  connect(&flow, &WizardFlow::changed, this, &MethodPanel::refresh);
  controls_.refresh();
  refresh();
}

Section* MethodPanel::make_blocks() {
  auto* section = new Section(tr("Blocks"));
  controls_.add(*section, Binding{setting::kStripeScale, mm_per_px_})->setObjectName("wizard_scale");
  controls_.add(*section, Binding{kBlockHeight, height_mm_});
  QPushButton* add = method_button("wizard_add_block", tr("Add picture…"), "file");
  QPushButton* clear = method_button("wizard_clear_blocks", tr("Remove all blocks"), "close");
  section->add(add);
  section->add(clear);
  connect(add, &QPushButton::clicked, this, &MethodPanel::add_block);
  connect(clear, &QPushButton::clicked, this, [this] {
    blocks_.clear();
    refresh();
  });
  return section;
}

Section* MethodPanel::make_direction() {
  auto* section = new Section(tr("Slide or belt"));
  controls_.add(*section, Binding{kStatedDirection, direction_});
  return section;
}

Section* MethodPanel::make_markers() {
  auto* section = new Section(tr("Markers"));
  controls_.add(*section, Binding{setting::kMarkerSide, marker_mm_})->setObjectName("wizard_marker_side");
  return section;
}

Section* MethodPanel::make_robot() {
  auto* section = new Section(tr("Robot"));
  controls_.add(*section, Binding{setting::kPoses, poses_})->setObjectName("wizard_poses");
  controls_.add(*section, Binding{setting::kPoseFormat, pose_format_});
  controls_.add(*section, Binding{setting::kHandEyeBall, ball_mm_})->setObjectName("wizard_ball");
  return section;
}

void MethodPanel::add_block() {
  const Path path = ask_picture(this, tr("The stripe over the table and this block"));
  if (!path.empty()) blocks_.push_back({height_mm_, path});
  refresh();
}

void MethodPanel::solve() {
  const calibration::Session& session = flow_.session();
  const auto work = [method = session.method(), rig = session.rig(), board = session.board(),
                     backend = flow_.backend(), stripe = flow_.stripe_options(), blocks = blocks_,
                     mm_per_px = mm_per_px_, direction = direction_, marker_mm = marker_mm_,
                     ball_mm = ball_mm_, pictures = pictures_, poses = poses_,
                     format = pose_format_](const Progress& progress) {
    // A camera that an earlier try made from the scale must not bind this one.
    const bool own_camera = mm_per_px && !rig.camera_evidence;
    switch (method) {
      case Method::Blocks:
        return calibrate_heights(blocks, own_camera ? Rig{} : rig, mm_per_px,
                                 stripe.value_or(ProfileOptions{}), progress);
      case Method::Markers: return calibrate_markers({pictures}, marker_mm, rig, {}, progress);
      case Method::Robot: {
        const PoseFile table = read_poses(poses, format);
        if (ball_mm)
          return calibrate_hand_eye_on_ball({pictures}, table, *ball_mm, rig, 0,
                                            stripe.value_or(ProfileOptions{}), progress);
        return calibrate_hand_eye(
            observe_pictures(
                {.board = board, .paths = {pictures}}, [&] { return backend; }, progress),
            table, rig, progress);
      }
      default:
        return calibration::state_direction(
            direction ? std::optional(Eigen::Vector3d(direction->data())) : std::nullopt, rig);
    }
  };
  flow_.task().run(
      tr("Solving"), [work](const Progress& progress) { return require_solved(work(progress)); },
      [this](const calibration::Result& result) {
        flow_.edit([&](calibration::Session& edited) { edited.accept(result); });
      });
}

QString MethodPanel::obstacle() const {
  const Method method = flow_.session().method();
  if (method == Method::Blocks) {
    if (blocks_.size() < 2) return tr("Add the pictures of two blocks or more.");
    return mm_per_px_ || flow_.session().rig().camera.width > 0
               ? QString()
               : tr("Enter the scale, or calibrate the camera.");
  }
  if (method != Method::Direction && pictures_.empty()) return tr("Choose the pictures.");
  return method == Method::Robot && poses_.empty() ? tr("Choose the file of poses.") : QString();
}

QString MethodPanel::summary() const {
  const std::optional<calibration::Report>& report = flow_.session().views().report;
  const Rig& rig = flow_.session().rig();
  if (!report) return obstacle().isEmpty() ? tr("Press Solve.") : obstacle();
  QStringList lines;
  const auto mm = [](double value) { return number_text(value, 3); };
  if (!report->views.empty())
    lines << tr("%1 pictures used, %2 rejected").arg(report->views.size()).arg(report->rejected.size());
  if (report->step) lines << tr("The table turns %1° from one picture to the next").arg(mm(*report->step));
  if (report->rms_mm)
    lines << (!rig.robot           ? tr("Heights scatter by %1 mm")
              : report->rms_px > 0 ? tr("The board scatters by %1 mm")
                                   : tr("The ball scatters by %1 mm"))
                 .arg(mm(*report->rms_mm));
  if (report->held_out_mm)
    lines << tr("A picture that is left out is missed by %1 mm").arg(mm(*report->held_out_mm));
  if (report->uncertainty)
    lines << tr("Points are uncertain by %1 mm (1 σ)").arg(mm(report->uncertainty->rms_mm));
  if (report->views.empty() && rig.motion) {
    const Eigen::Vector3d& way = rig.motion->direction;
    lines << tr("The part travels along (%1, %2, %3)").arg(mm(way.x()), mm(way.y()), mm(way.z()));
  }
  constexpr std::size_t kMostListed = 8;  // a scan of a ball has many pictures without it
  for (const auto& [name, reason] : report->rejected | std::views::take(kMostListed))
    lines << tr("Rejected %1: %2").arg(path_text(Path(name).filename()), to_qt(reason));
  return lines.join('\n');
}

void MethodPanel::refresh() {
  const calibration::Session& session = flow_.session();
  if (!session.step_is_by_method()) return;
  const Method method = session.method();
  for (const auto& [own, section] : sections_) section->setVisible(own == method);
  QStringList blocks;
  for (const auto& [height_mm, path] : blocks_)
    blocks << tr("%1 mm: %2").arg(number_text(height_mm, 3), path_text(path.filename()));
  block_list_->setText(blocks.join('\n'));
  block_list_->setVisible(method == Method::Blocks);
  folder_->setVisible(method == Method::Markers || method == Method::Robot);
  folder_->setText(pictures_.empty() ? tr("Choose the pictures…")
                                     : tr("Pictures: %1").arg(path_text(pictures_.filename())));
  set_unavailable(solve_, obstacle());
  lead_with(*solve_, "check", !session.views().report && obstacle().isEmpty());
  summary_->setText(summary());
  warnings_->setText(session.views().report ? sentences(session.views().report->warnings) : QString());
}

}  // namespace sheetlight::ui
