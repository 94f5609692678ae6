#pragma once

#include <QAction>
#include <QApplication>
#include <QLabel>
#include <QSettings>

#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/backend.hpp"
#include "tests/support/files.hpp"
#include "tests/support/hands.hpp"
#include "tests/wizard/walk.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::test {

/// A wizard page, and a user's hands and eyes. With SHEETLIGHT_SCREENSHOTS set to a folder, look() leaves
/// pictures there.
class Wizard : public ::testing::Test {
 protected:
  /// What a 1366x768 screen leaves after the desktop's and the window's own bars.
  static constexpr QSize kRoom{1350, 570};

  void SetUp() override {
    static int count = 1;
    static char name[] = "wizard_tests";
    static char* words[] = {name, nullptr};
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("XDG_CONFIG_HOME", folder.path().c_str());
    qputenv("XDG_RUNTIME_DIR", folder.path().c_str());
    application_.emplace(count, words);
    ui::apply_theme(ui::Theme::Dark);
    open_page();
  }

  /// As after a restart of the program.
  void open_page() {
    page.reset();
    page = std::make_unique<ui::WizardPage>(make_cpu_backend(), folder / "session.json");
    page->resize(kRoom);
    page->show();
  }

  template <class Widget = QAbstractButton>
  [[nodiscard]] Widget* find(const QString& name) const {
    auto* widget = page->findChild<Widget*>("wizard_" + name);
    if (!widget) throw Error("the wizard has no " + name.toStdString());
    return widget;
  }

  void until(const std::function<bool()>& done) const {
    if (!wait_in_wizard(*page, done)) throw Error("waited in vain; the hint is: " + text("hint"));
  }

  void until_usable(const QString& name) const {
    until([widget = find<QWidget>(name)] { return widget->isEnabled(); });
  }

  void until_hint(const std::string& part) const {
    until([&] { return text("hint").find(part) != std::string::npos; });
  }

  void click(const QString& name) const {
    until_usable(name);
    find(name)->click();
  }

  void type(const QString& name, const QString& keys) const { type_into(*find<QWidget>(name), keys); }

  /// Clicks a button or menu entry that asks for files or folders, and names `paths` in turn.
  template <class... Paths>
  void choose(const QString& name, const Paths&... paths) const {
    const auto ask = [&] {
      auto* entry = page->findChild<QAction*>("wizard_" + name);
      if (entry == nullptr) return click(name);
      until_idle();
      entry->trigger();
    };
    EXPECT_TRUE(answer_file_dialogs({paths...}, ask)) << name.toStdString();
  }

  void until_idle() const { until_usable("restart"); }

  /// The next entry of a list of choices.
  void step_down(const QString& name) const { QTest::keyClick(find<QWidget>(name), Qt::Key_Down); }

  /// The error that the work under way ends in, which is then dismissed.
  [[nodiscard]] std::string error() const {
    auto* banner = find<ui::Banner>("banner");
    EXPECT_TRUE(QTest::qWaitFor([&] { return find("restart")->isEnabled(); }, 240'000));
    const std::string message = banner->kind() == ui::Banner::Kind::Error ? text("banner") : "";
    banner->clear();
    return message;
  }

  /// In the last step.
  [[nodiscard]] Rig saved_rig() const {
    find<QLineEdit>("path")->setText(ui::path_text(folder / "rig.json"));
    click("save");
    until([&] { return !page->has_unsaved_work(); });
    return read_rig(folder / "rig.json");
  }

  template <class Render>
  Path write_pictures(const std::string& name, int count, const Render& render) const {
    std::filesystem::create_directory(folder / name);
    for (int i = 0; i < count; ++i) write_png(folder / name / (std::to_string(i) + ".png"), render(i).view());
    return folder / name;
  }

  [[nodiscard]] std::string text(const QString& name) const {
    const auto* banner = page->findChild<ui::Banner*>("wizard_" + name);
    return (banner ? banner->text() : find<QLabel>(name)->text()).toStdString();
  }

  /// Checks that the page fits the screen.
  void look(const QString& name) const {
    QTest::qWait(0);
    EXPECT_EQ(page->size(), kRoom) << name.toStdString();
    save_screenshots(*page, name);
  }

 private:
  std::optional<QApplication> application_;

 protected:
  TemporaryFolder folder;
  std::unique_ptr<ui::WizardPage> page;
};

}  // namespace sheetlight::test
