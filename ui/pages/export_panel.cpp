#include "ui/pages/export_panel.hpp"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/cloud/height_map.hpp"
#include "core/cloud/profile_csv.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

enum ExportFormat { kPly, kPcd, kXyz, kCsv, kStl, kObj, kHeightMap, kFloatMap, kProfile };

struct FormatWords {
  const char* extension;
  QString name;
  QString about;
};

/// In the order of ExportFormat.
std::vector<FormatWords> format_words() {
  return {
      {"ply", ExportPanel::tr("PLY cloud or mesh"),
       ExportPanel::tr("Keeps all that was measured. CloudCompare, MeshLab and Open3D open it.")},
      {"pcd", ExportPanel::tr("PCD cloud"), ExportPanel::tr("For the Point Cloud Library and ROS.")},
      {"xyz", ExportPanel::tr("XYZ text"),
       ExportPanel::tr("A line of text for each point, which almost any program reads.")},
      {"csv", ExportPanel::tr("CSV table"),
       ExportPanel::tr("A row for each point, for a spreadsheet or a script.")},
      {"stl", ExportPanel::tr("STL mesh"), ExportPanel::tr("Triangles for CAD and 3D printing.")},
      {"obj", ExportPanel::tr("OBJ mesh"), ExportPanel::tr("For modelling programs such as Blender.")},
      {"png", ExportPanel::tr("Height map"),
       ExportPanel::tr("A 16-bit PNG seen from above, with its scale in a JSON file beside it.")},
      {"tif", ExportPanel::tr("Height map, float TIFF"),
       ExportPanel::tr(
           "The heights in mm, and NaN where nothing was seen. The scale goes in a JSON file beside it.")},
      {"csv", ExportPanel::tr("One profile"),
       ExportPanel::tr("The points of one frame, in order along the stripe, as a CSV table.")},
  };
}

}  // namespace

struct ExportPanel::Job {
  Path path;
  std::vector<std::shared_ptr<const PointCloud>> clouds;
  WriteOptions options;
  double cell_mm = 0;
  std::optional<std::uint64_t> frame;
  std::optional<int> laser;

  /// Returns the number of points.
  std::size_t operator()(const Progress& progress) const {
    PointCloud joined;
    if (clouds.size() > 1) joined = *clouds.front();
    for (std::size_t i = 1; i < clouds.size(); ++i) append(joined, *clouds[i]);
    const PointCloud& cloud = clouds.size() > 1 ? joined : *clouds.front();
    if (names_height_picture(path)) {
      write_height_map(path, make_height_map(cloud, {.cell_mm = cell_mm}));
    } else if (frame) {
      const PointCloud profile = profile_of(cloud, *frame, laser);
      write_profile_csv(path, profile);
      return profile.size();
    } else {
      write_cloud(path, cloud, options, progress);
    }
    return cloud.size();
  }
};

ExportPanel::ExportPanel(const Document& document)
    : document_(document),
      settings_(new Section(tr("Cloud or mesh"))),
      scope_(named("export_scope", make_choice({tr("The selected scan"), tr("All that are shown")}))),
      format_(named("export_format", make_choice({}))),
      about_(make_label({}, Role::Muted)),
      ascii_(named("export_ascii", new QCheckBox(tr("ASCII (text)")))),
      cell_(new NumberBox(0, 1000, 3, tr("mm"))),
      frame_(named("export_frame", new NumberBox(0, 1e12, 0))),
      laser_(new NumberBox(-1, 255, 0)),
      reason_(make_label({}, Role::Warning)),
      extras_(column({make_label(tr("Other files"), Role::Heading)})),
      banner_(named("export_banner", new Banner)) {
  for (const FormatWords& words : format_words()) format_->addItem(words.name);
  ascii_->setToolTip(tr("Larger and slower, but readable in an editor"));
  laser_->setSpecialValueText(tr("Automatic"));
  laser_->setValue(laser_->minimum());
  cell_->setSpecialValueText(tr("Automatic"));
  settings_->add(tr("Scans"), scope_, tr("Several scans are joined into one file as they lie"));
  settings_->add(tr("Format"), format_);
  settings_->add(tr("Pixel"), cell_, tr("The side of one pixel of the height map, in mm"));
  settings_->add(tr("Frame"), frame_, tr("Counted from 0"));
  settings_->add(tr("Laser"), laser_, tr("Whose profile it is, counted from 0"));
  QPushButton* button = named("export_cloud", make_button(tr("Export…"), "export", Role::Primary));
  button->setToolTip(tr("Choose the file and write it (Ctrl+E)"));
  button->setFixedHeight(fontMetrics().height() + 22);
  button_ = button;
  extras_->layout()->setContentsMargins(0, 0, 0, 0);
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8,
          {settings_, about_, ascii_, button_, reason_, keeping_room(new TaskBar(task_)), extras_, nullptr});
  banner_->float_over(*this);

  connect(button, &QPushButton::clicked, this, &ExportPanel::ask_and_export);
  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  connect(&task_, &Task::failed, this, &ExportPanel::failed);
  connect(&task_, &Task::busy_changed, this, &ExportPanel::follow);
  for (const QComboBox* box : {scope_, format_})
    connect(box, &QComboBox::currentIndexChanged, this, &ExportPanel::follow);
  connect(&document_, &Document::scans_changed, this, &ExportPanel::follow);
  connect(&document_, &Document::selection_changed, this, &ExportPanel::follow);
  connect(&document_, &Document::selection_changed, banner_, &Banner::clear);
  follow();
}

void ExportPanel::add_extra(QAction* action) {
  QPushButton* button = make_button(action->text());
  button->setIcon(action->icon());
  const auto follow_action = [button, action] {
    button->setEnabled(action->isEnabled());
    button->setToolTip(action->toolTip());
  };
  connect(action, &QAction::changed, button, follow_action);
  connect(button, &QPushButton::clicked, action, &QAction::trigger);
  follow_action();
  extras_->layout()->addWidget(button);
}

std::vector<std::shared_ptr<const PointCloud>> ExportPanel::chosen_clouds() const {
  std::vector<std::shared_ptr<const PointCloud>> clouds;
  for (const Scan& scan : document_.scans()) {
    if (scope_->currentIndex() == 0 ? &scan == document_.selected() : scan.visible)
      clouds.push_back(scan.cloud);
  }
  return clouds;
}

QString ExportPanel::why_not() const {
  const auto clouds = chosen_clouds();
  if (document_.scans().empty()) return tr("There is nothing to export yet. Scan a part, or open a cloud.");
  if (clouds.empty()) return tr("Every scan is hidden.");
  const auto all_lack = [&](auto member) {
    return std::ranges::all_of(clouds, [&](const auto& cloud) { return ((*cloud).*member).empty(); });
  };
  if (format_->currentIndex() == kStl && all_lack(&PointCloud::faces))
    return tr("STL holds only triangles. Mesh the scan on the Inspect page first.");
  if (format_->currentIndex() == kProfile && all_lack(&PointCloud::grid))
    return tr("These points do not know their frames.");
  return {};
}

void ExportPanel::ask_and_export() {
  if (const QString reason = busy() ? tr("Wait for the export that is being written.") : why_not();
      !reason.isEmpty()) {
    emit failed(reason);
    return;
  }
  const FormatWords words = format_words().at(format_->currentIndex());
  const Path path =
      ask_file_to_save(this, tr("Export"), QString("%1 (*.%2)").arg(words.name, words.extension),
                       to_qt(document_.selected()->name).replace('/', '-') + "." + words.extension);
  if (!path.empty()) export_to(path);
}

void ExportPanel::export_to(const Path& path) {
  Job job{path, chosen_clouds(), {.ascii = ascii_->isChecked()}, cell_->value()};
  if (format_->currentIndex() == kProfile && lower_extension(path) == ".csv")
    job.frame = static_cast<std::uint64_t>(frame_->value());
  if (laser_->value() >= 0) job.laser = qRound(laser_->value());
  start(std::move(job));
}

void ExportPanel::export_selected(const Path& path) {
  Job job{path};
  if (const Scan* scan = document_.selected()) job.clouds = {scan->cloud};
  start(std::move(job));
}

void ExportPanel::start(Job job) {
  if (job.clouds.empty()) {
    emit failed(why_not());
    return;
  }
  const Path path = job.path;
  banner_->clear();
  task_.run(tr("Exporting"), std::move(job), [this, path](std::size_t points) {
    const QString message =
        tr("Wrote %1 points to %2")
            .arg(count_text(static_cast<std::int64_t>(points)), path_text(path.filename()));
    banner_->show_message(Banner::Kind::Success, message);
    emit exported(message);
  });
}

void ExportPanel::follow() {
  const int format = format_->currentIndex();
  about_->setText(format_words().at(format).about);
  ascii_->setVisible(format == kPly || format == kPcd || format == kStl);
  show_form_row(*settings_->form(), cell_, format == kHeightMap || format == kFloatMap);
  for (NumberBox* box : {frame_, laser_}) show_form_row(*settings_->form(), box, format == kProfile);
  const QString reason = why_not();
  reason_->setText(reason);
  reason_->setVisible(!reason.isEmpty());
  set_unavailable(button_, busy() ? tr("Wait for the export that is being written.") : reason);
}

}  // namespace sheetlight::ui
