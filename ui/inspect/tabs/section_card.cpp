#include "ui/inspect/tabs/section_card.hpp"

#include <QLabel>

#include "core/cloud/profile_csv.hpp"
#include "core/measure/section.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

SectionCard::SectionCard(const Workbench& bench)
    : bench_(bench), plot_(named("section_plot", new Plot)), size_(make_label({}, Role::Muted)) {
  plot_->set_axis_titles(tr("Across, mm"), tr("Up, mm"));
  plot_->set_placeholder(tr("The plane misses the part"));
  plot_->setFixedHeight(150);
  QToolButton* save = make_tool("save", {}, tr("Save the profile as CSV, in mm"));
  QToolButton* close = make_tool("close", {}, tr("Remove the section"));
  save_ = save;
  QWidget* heading = row({size_, save, close});
  lay_out(this, QBoxLayout::TopToBottom, 0, 2, {heading, plot_});

  connect(save, &QToolButton::clicked, this, &SectionCard::save);
  connect(close, &QToolButton::clicked, this, [this] { bench_.view.set_section({}); });
  connect(&task_, &Task::failed, &bench_.banner, &Banner::show_error);
  connect(&bench_.view, &CloudView::section_changed, this, &SectionCard::follow_plane);
  connect(&bench_.document, &Document::selection_changed, this, &SectionCard::follow_plane);
  hide();
}

void SectionCard::set_thickness(double thickness_mm) {
  if (std::exchange(thickness_mm_, thickness_mm) != thickness_mm) follow_plane();
}

void SectionCard::follow_plane() {
  const std::optional<SectionPlane> plane = bench_.view.section();
  const Scan* scan = bench_.document.selected();
  setVisible(plane && scan != nullptr);
  set_unavailable(save_, tr("There is no profile yet."));
  if (!plane || scan == nullptr) {
    task_.cancel();
    return;
  }
  task_.run(
      {},
      [cloud = scan->cloud, options = SectionOptions{plane->point_mm, plane->normal, thickness_mm_}](
          const Progress&) { return cut_section(*cloud, options); },
      [this](CrossSection section) {
        constexpr std::size_t kMostDots = 3000;
        Series dots{.style = Series::Style::Dots};
        const std::size_t count = section.profile_mm.size();
        for (std::size_t i = 0; i < count; i += count / kMostDots + 1) {
          dots.points.emplace_back(section.profile_mm[i].x(), section.profile_mm[i].y());
        }
        plot_->set_series({dots});
        size_->setText(tr("Section: %1 × %2 mm")
                           .arg(number_text(section.size_mm.x(), 2), number_text(section.size_mm.y(), 2)));
        points_mm_ = std::move(section.points_mm);
        if (count > 0) set_unavailable(save_, {});
      });
}

void SectionCard::save() {
  PointCloud profile{.points_mm = points_mm_};
  const Path path = ask_file_to_save(this, tr("Save the profile"), tr("Table (*.csv)"), tr("section.csv"));
  if (path.empty()) return;
  task_.run(
      {}, [path, profile = std::move(profile)](const Progress&) { write_profile_csv(path, profile); },
      [this, path] {
        bench_.banner.show_message(Banner::Kind::Success, tr("Saved %1.").arg(path_text(path.filename())));
      });
}

}  // namespace sheetlight::ui
