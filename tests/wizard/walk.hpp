#pragma once

#include <QAbstractButton>
#include <QLineEdit>
#include <QTest>
#include <functional>

#include "ui/widgets/banner.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/wizard_page.hpp"

namespace sheetlight::test {

/// Runs the event loop until `done`. False, after printing it, when the wizard under `root` shows an error
/// first, or when far more time passes than a loaded machine needs.
inline bool wait_in_wizard(const QWidget& root, const std::function<bool()>& done) {
  const auto* banner = root.findChild<ui::Banner*>("wizard_banner");
  const auto failed = [banner] { return banner->kind() == ui::Banner::Kind::Error; };
  if (QTest::qWaitFor([&] { return done() || failed(); }, 240'000) && done()) return true;
  qWarning("the wizard is stuck: %s", qUtf8Printable(banner->text()));
  return false;
}

/// Clicks through the wizard under `root`, which is active, on the demo rig and at its first step, and saves
/// the rig as the new file `rig_file`. `at_step` is called with "board", "camera", "laser", "motion",
/// "verify" and "save" as each step has finished its work.
inline bool walk_wizard(QWidget& root, const Path& rig_file,
                        const std::function<void(const QString& step)>& at_step = {}) {
  for (const QString& step : QStringList{"board", "camera", "laser", "motion", "verify", "save"}) {
    auto* button = root.findChild<QAbstractButton*>(step == "save" ? "wizard_save" : "wizard_next");
    const auto usable = [button] { return button->isVisible() && button->isEnabled(); };
    if (!wait_in_wizard(root, usable)) return false;
    if (at_step) at_step(step);
    if (!wait_in_wizard(root, usable)) return false;
    if (step == "save") root.findChild<QLineEdit*>("wizard_path")->setText(ui::path_text(rig_file));
    QTest::mouseClick(button, Qt::LeftButton);
  }
  const auto* page = qobject_cast<ui::WizardPage*>(&root);
  if (page == nullptr) page = root.findChild<ui::WizardPage*>();
  return wait_in_wizard(root, [page] { return !page->has_unsaved_work(); });
}

}  // namespace sheetlight::test
