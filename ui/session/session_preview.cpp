// The part of Session that shows a source between scans.

#include <algorithm>

#include "jobs/scan/stills.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/picture_view.hpp"

namespace sheetlight::ui {

std::optional<Rig> Session::rig_for_previews() const {
  const std::optional<Rig>& rig = document_.rig();
  return rig && settings_.options.laser < std::ssize(rig->lasers) ? rig : std::nullopt;
}

void Session::watch(Corrections corrections) {
  if (!source_ || lent_ || !backend_) return;
  if (!info_.live) {
    refresh_still();
    return;
  }
  retire_scanner();
  ScanSettings settings = settings_;
  if (corrections == Corrections::None) settings.background = settings.ignored_pixels = Path();
  const bool corrected = !settings.background.empty() || !settings.ignored_pixels.empty();
  watching_with_ = corrected ? Corrections::Chosen : Corrections::None;
  const auto wanted = [this, number = ++watch_number_] {
    return number == watch_number_ && state_ == State::Ready && !lent_ && !scanner_ && info_.live;
  };
  devices_.post([source = source_, settings] { return preview_options({source}, settings); },
                [this, wanted, corrections](ScanOptions options) {
                  if (!wanted()) return;
                  if (devices_.busy())
                    return watch(corrections);  // an earlier scanner may still hold the source
                  options.profile = settings_.options.profile;

                  options.crop.box_mm.reset();  // where the part stands is not known before a scan
                  scanner_ = std::make_shared<Scanner>(ScanSetup{
                      .backend = backend_, .passes = {{source_, options}}, .rig = rig_for_previews()});
                  warnings_told_ = 0;
                  timer_.start();
                },
                [this, wanted](const QString& message) {
                  if (!wanted()) return;
                  if (watching_with_ == Corrections::Chosen) watch(Corrections::None);
                  emit warned(message);
                });
}

void Session::end_watch(const ScanStatus& status) {
  try {
    if (status.failure) std::rethrow_exception(status.failure);
  } catch (const std::exception& error) {
    // A background that does not fit the frames must not cost the picture with which a new one is made.
    if (watching_with_ == Corrections::Chosen && dynamic_cast<const InputError*>(&error) != nullptr) {
      watch(Corrections::None);
      emit warned(to_qt(status.error));
      return;
    }
  }
  close();
  emit failed(status.failure ? to_qt(status.error)
                             : tr("%1 has stopped sending pictures.").arg(connection_.name));
}

void Session::show_still(std::int64_t number) {
  still_number_ = std::clamp<std::int64_t>(number, 0, std::max<std::int64_t>(still_count_ - 1, 0));
  refresh_still();
}

void Session::refresh_still() {
  still_is_stale_ = stills_ && state_ == State::Ready;
  if (!still_is_stale_ || pictures_.busy()) return;
  still_is_stale_ = false;
  present([stills = stills_, number = still_number_, rig = rig_for_previews(), settings = settings_] {
    return stills->preview(number, rig, settings);
  });
}

void Session::present(std::function<std::shared_ptr<const ScanPreview>()> find) {
  const auto work = [find = std::move(find)] {
    std::shared_ptr<const ScanPreview> found = find();
    return LatestPicture{found, found ? to_qimage(found->image.view()) : QImage()};
  };
  pictures_.post(
      work,
      [this, number = connection_number_](LatestPicture latest) {
        if (number == connection_number_) latest_ = std::move(latest);
        emit picture_changed();
        if (still_is_stale_) refresh_still();
      },
      [this](const QString& message) {
        emit warned(message);
        if (still_is_stale_) refresh_still();
      });
}

}  // namespace sheetlight::ui
