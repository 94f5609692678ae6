#include <QPainter>
#include <QRandomGenerator>

#include "core/pictures/pictures.hpp"
#include "tests/gui/operator.hpp"

namespace sheetlight::test {
namespace {

class PictureToolsGui : public Operator {
 protected:
  void SetUp() override {
    open_window();
    press(QKeySequence("Ctrl+T"));
  }

  Path saved(const QImage& picture, const Path& name) const {
    EXPECT_TRUE(picture.save(ui::path_text(folder / name)));
    return folder / name;
  }

  [[nodiscard]] std::string finding() const {
    wait_until("the finding", [&] { return !text_of("picture_tool_banner").empty(); });
    return text_of("picture_tool_banner");
  }

  static QImage grey(int level) {
    QImage picture(240, 160, QImage::Format_Grayscale8);
    picture.fill(level);
    return picture;
  }
};

TEST_F(PictureToolsGui, FindsCirclesAndSavesTheirPicture) {
  QImage dots = grey(255);
  {
    QPainter painter(&dots);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::black);
    for (const int x : {40, 100, 160}) painter.drawEllipse(QPoint(x, 50), 15, 15);
  }
  pick_file(saved(dots, "dots.png"), [&] { click("picture_tool_first"); });
  EXPECT_EQ(finding(), "Circles found: 3");
  pick_file(folder / "found", [&] { click("picture_tool_save"); });
  wait_until("the file", [&] { return std::filesystem::exists(folder / "found.png"); });
  EXPECT_EQ(read_picture(folder / "found.png").width(), dots.width());
  review("picture-tools");
}

TEST_F(PictureToolsGui, SubtractsAndMatchesTwoPictures) {
  choose("picture_tool", "Difference");
  pick_file(saved(grey(40), "dark.png"), [&] { click("picture_tool_first"); });
  pick_file(saved(grey(47), "light.png"), [&] { click("picture_tool_second"); });
  EXPECT_CONTAINS(finding(), "7.00 grey levels");

  QImage tiles = grey(0);
  QRandomGenerator chance(1);
  for (int i = 0; i < 300; ++i) {
    QPainter(&tiles).fillRect(chance.bounded(240), chance.bounded(160), 9, 7,
                              QColor::fromHsv(0, 0, chance.bounded(256)));
  }
  choose("picture_tool", "Match features");
  pick_file(saved(tiles, "tiles.png"), [&] { click("picture_tool_first"); });
  pick_file(saved(tiles.copy(5, 3, 230, 150), "moved.png"), [&] { click("picture_tool_second"); });
  EXPECT_GT(ui::to_qt(finding()).section(": ", 1).toInt(), 50) << finding();
  review("picture-tools-matches");
}

TEST_F(PictureToolsGui, AveragesAFolderAndFindsItsHotPixel) {
  std::filesystem::create_directory(folder / "dark");
  for (int i = 0; i < 8; ++i) {
    QImage picture = grey(10 + i % 2);
    picture.setPixelColor(30, 20, Qt::lightGray);
    saved(picture, "dark/" + std::to_string(i) + ".png");
  }
  choose("picture_tool", "Mean picture");
  pick_file(folder / "dark", [&] { click("picture_tool_first"); });
  EXPECT_EQ(finding(), "Pictures averaged: 8");
  choose("picture_tool", "Map of bad pixels");
  EXPECT_CONTAINS(finding(), "Hot pixels: 1.");
}

}  // namespace
}  // namespace sheetlight::test
