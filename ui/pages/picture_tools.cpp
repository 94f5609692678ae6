#include "ui/pages/picture_tools.hpp"

#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QPushButton>

#include "acquisition/filters/source_statistics.hpp"
#include "acquisition/sources/open_source.hpp"
#include "core/pictures/picture_pair.hpp"
#include "core/pictures/pictures.hpp"
#include "core/vision/overlay.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

enum PictureTool { kCircles, kMatches, kDifference, kMean, kBadPixels };

bool takes_two(int tool) { return tool == kMatches || tool == kDifference; }
bool takes_folder(int tool) { return tool >= kMean; }

struct ToolResult {
  Image image;
  QString summary;
  std::vector<std::string> warnings;
};

struct ToolJob {
  int tool = kCircles;
  std::array<Path, 2> paths;
  CircleOptions circles;
  FeatureOptions features;

  [[nodiscard]] ToolResult on_folder(Backend& backend, const Progress& progress) const {
    const SourceStatistics sums = gather_statistics(*open_source(paths[0]), backend, {}, progress);
    if (tool == kMean) {
      return {mean_picture(sums.pixels), PictureTools::tr("Pictures averaged: %1").arg(sums.pixels.count),
              sums.warnings};
    }
    DefectMap map = find_defects(sums.pixels);
    map.warnings.insert(map.warnings.end(), sums.warnings.begin(), sums.warnings.end());
    return {
        std::move(map.pixels),
        PictureTools::tr("Hot pixels: %1. Noisy pixels: %2.").arg(count_text(map.hot), count_text(map.noisy)),
        map.warnings};
  }

  [[nodiscard]] ToolResult on_pictures(Vision& vision) const {
    if (tool == kDifference) {
      const PicturePair pair = read_picture_pair(paths[0], paths[1]);
      const PictureChange change =
          vision.change(pair.at_own_depth(pair.first), pair.at_own_depth(pair.second));
      return {vision.difference(pair.first.view(), pair.second.view(), Difference::Absolute),
              PictureTools::tr("They differ by %1 grey levels on average.")
                  .arg(number_text(change.mean_levels, 2)),
              pair.warnings};
    }
    const Image first = read_at_own_depth(paths[0]);
    if (tool == kCircles) {
      const FoundCircles found = vision.find_circles(first.view(), circles);
      const QString summary =
          found.capped ? PictureTools::tr("There are more circles than the best %1, which are shown")
                       : PictureTools::tr("Circles found: %1");
      return {draw_circles(first.view(), found.circles), summary.arg(found.circles.size())};
    }
    const Image second = read_at_own_depth(paths[1]);
    const Features from = vision.find_features(first.view(), features);
    const Features to = vision.find_features(second.view(), features);
    const std::vector<Match> matches = vision.match(from.descriptors, to.descriptors);
    return {draw_matches(first.view(), from, second.view(), to, matches),
            PictureTools::tr("Mutual matches: %1").arg(matches.size())};
  }
};

}  // namespace

PictureTools::PictureTools(std::shared_ptr<Backend> backend, QWidget* parent)
    : QDialog(parent),
      backend_(std::move(backend)),
      form_(new Section(tr("Picture tools"))),
      tool_(named("picture_tool", make_choice({tr("Find circles"), tr("Match features"), tr("Difference"),
                                               tr("Mean picture"), tr("Map of bad pixels")}))),
      radii_{new NumberBox(1, 4096, 0, tr("px")), new NumberBox(1, 4096, 0, tr("px"))},
      radii_row_(row({radii_[0], radii_[1]})),
      features_(new NumberBox(1, FeatureOptions::kMostFeatures, 0)),
      picture_(new PictureView),
      banner_(named("picture_tool_banner", new Banner)),
      save_(named("picture_tool_save", make_button(tr("Save the result…"), "save"))) {
  setWindowTitle(tr("Picture tools"));
  radii_[0]->setValue(CircleOptions().min_radius_px);
  radii_[1]->setValue(CircleOptions().max_radius_px);
  features_->setValue(FeatureOptions().max_features);
  form_->add(tr("Tool"), tool_,
             tr("A mean picture serves as a scan's background, and a map of bad pixels as its bad pixels"));
  form_->add(tr("Input"), make_input(0));
  form_->add(tr("Second"), make_input(1));
  form_->add(tr("Radius"), radii_row_, tr("The least and greatest radius to look for, in pixels"));
  form_->add(tr("Features"), features_, tr("How many to find in each picture"));
  QWidget* side = column({form_, new TaskBar(task_), banner_, nullptr, save_}, kPanelMargin);
  lay_out(this, QBoxLayout::LeftToRight, 0, 0, {picture_, rule(Qt::Vertical), with_width(side, 38)})
      ->setStretch(0, 1);
  for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
  resize(1040, 600);
  tool_->setFocus();

  connect(tool_, &QComboBox::currentIndexChanged, this, &PictureTools::follow_tool);
  for (const NumberBox* box : {radii_[0], radii_[1], features_})
    connect(box, &NumberBox::valueChanged, this, &PictureTools::compute);
  connect(save_, &QPushButton::clicked, this, &PictureTools::save);
  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  follow_tool();
}

QWidget* PictureTools::make_input(std::size_t number) {
  QPushButton* button = inputs_.at(number) =
      named(number == 0 ? "picture_tool_first" : "picture_tool_second", make_button({}));
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(button, &QPushButton::clicked, this, [this, number] {
    const Path path = takes_folder(tool_->currentIndex()) ? ask_folder(this, tr("Pictures of a still scene"))
                                                          : ask_picture(this, tr("Open a picture"));
    if (path.empty()) return;
    paths_.at(number) = path;
    follow_tool();
  });
  return button;
}

void PictureTools::follow_tool() {
  const int tool = tool_->currentIndex();
  if (QFileInfo(path_text(paths_[0])).isDir() != takes_folder(tool)) paths_[0].clear();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const QString none = takes_folder(tool) ? tr("Choose a folder…") : tr("Choose a picture…");
    inputs_[i]->setText(paths_[i].empty() ? none : path_text(paths_[i].filename()).replace("&", "&&"));
  }
  show_form_row(*form_->form(), inputs_[1], takes_two(tool));
  show_form_row(*form_->form(), radii_row_, tool == kCircles);
  show_form_row(*form_->form(), features_, tool == kMatches);
  compute();
}

void PictureTools::compute() {
  task_.cancel();
  banner_->clear();
  picture_->set_picture({});
  picture_->set_placeholder(tr("The result appears here once the input is chosen."));
  set_unavailable(save_, tr("There is no result yet."));
  ToolJob job{tool_->currentIndex(), paths_};
  if (paths_[0].empty() || (takes_two(job.tool) && paths_[1].empty())) return;
  job.circles.min_radius_px = radii_[0]->value();
  job.circles.max_radius_px = radii_[1]->value();
  job.features.max_features = qRound(features_->value());
  const auto work = [job, backend = backend_](const Progress& progress) {
    ToolResult result =
        takes_folder(job.tool) ? job.on_folder(*backend, progress) : job.on_pictures(*backend->make_vision());
    const QImage shown = to_qimage(result.image.view());
    return std::pair(std::move(result), shown);
  };
  task_.run(tr("Working"), work, [this](std::pair<ToolResult, QImage> done) {
    result_ = std::make_shared<const Image>(std::move(done.first.image));
    picture_->set_picture(done.second);
    const std::vector<std::string>& warnings = done.first.warnings;
    banner_->show_message(warnings.empty() ? Banner::Kind::Information : Banner::Kind::Warning,
                          (done.first.summary + '\n' + lines_text(warnings)).trimmed());
    set_unavailable(save_, {});
  });
}

void PictureTools::save() {
  const Path path =
      ask_file_to_save(this, tr("Save the result"), tr("Pictures (*.png)"), tr("Result") + ".png");
  if (path.empty()) return;
  task_.run(
      tr("Saving"), [path, result = result_](const Progress&) { write_png(path, result->view()); },
      [this, path] {
        banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path.filename())));
      });
}

}  // namespace sheetlight::ui
