#include "ui/pages/scan/live_tools_button.hpp"

#include "core/scan/placing/trajectory.hpp"
#include "jobs/profile/live_tools.hpp"
#include "ui/profile/profile_dialog.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

void feed_live_profile(const Session& session, ProfileDialog& dialog) {
  const std::shared_ptr<const ScanPreview>& found = session.latest().found;
  const std::optional<Rig>& rig = session.rig();
  if (!dialog.isVisible() || !found || !rig || found->info.laser.value_or(0) >= std::ssize(rig->lasers))
    return;
  const auto frame = static_cast<std::uint64_t>(found->info.index);
  if (rig->motion && rig->motion->type == MotionType::Linear) {
    // As the plan will see it in the finished scan.
    ProfileFlattener flatten(*rig, session.settings().options.still);
    dialog.show_live(flatten({.pose = pose_at(*rig, found->position),
                              .laser = static_cast<std::uint8_t>(found->info.laser.value_or(0)),
                              .origin_mm = found->origin_mm,
                              .points = found->points}),
                     frame);
    return;
  }
  std::vector<ProfilePoint> points;
  for (std::size_t i = 0; i < found->profile_mm.size(); ++i)
    points.push_back(
        {found->profile_mm[i].x(), found->profile_mm[i].y(), static_cast<float>(found->points[i].intensity)});
  dialog.show_live(points, frame);
}

}  // namespace

QWidget* make_live_tools_button(Document& document, Session& session) {
  QToolButton* button =
      named("live_tools",
            make_tool("profile-groove", ProfileDialog::tr("Profile tools"),
                      ProfileDialog::tr("Measure steps, grooves, gaps and beads on the live profile")));
  QObject::connect(button, &QToolButton::clicked, button, [button, &document, &session] {
    auto* dialog = button->findChild<ProfileDialog*>();
    if (dialog == nullptr) {
      dialog = new ProfileDialog(document, button);
      QObject::connect(&session, &Session::picture_changed, dialog,
                       [&session, dialog] { feed_live_profile(session, *dialog); });
      QObject::connect(&session, &Session::source_changed, dialog, &ProfileDialog::clear_live);
    }
    dialog->show();
    dialog->raise();
    feed_live_profile(session, *dialog);
  });
  return row({nullptr, button});
}

}  // namespace sheetlight::ui
