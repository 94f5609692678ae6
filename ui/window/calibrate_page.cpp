#include "ui/window/calibrate_page.hpp"

#include "core/base/binding.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/wizard_page.hpp"

namespace sheetlight::ui {
namespace {

/// The files that the Scan page would scan.
RefineChoices scans_at_hand(const Session& session) {
  const ScanSettings& settings = session.settings();
  RefineChoices choices;
  std::error_code absent;
  if (const Path source = to_path(session.connection().name);
      session.source() && std::filesystem::exists(source, absent))
    choices.scans[0] = {source, settings.options.laser};
  const auto other = std::ranges::find_if(settings.further_sources, [&](const FurtherSource& further) {
    return further.laser != settings.options.laser;
  });
  if (other != settings.further_sources.end()) choices.scans[1] = {other->name, other->laser};
  if (settings.travel_by == TravelBy::Frame) choices.step_deg = settings.options.positioning.travel;
  return choices;
}

/// The angle holds only for those two runs, so it is kept when the first of them is the open source.
void keep_start_angle(Session& session, const RefineChoices& refined, double angle_deg) {
  std::error_code absent;
  if (!std::filesystem::equivalent(refined.scans[0].source, scans_at_hand(session).scans[0].source, absent))
    return;
  ScanSettings settings = session.settings();
  const auto& [source, laser] = refined.scans[1];
  std::erase_if(settings.further_sources,
                [laser = laser](const FurtherSource& further) { return further.laser == laser; });
  settings.further_sources.push_back(
      {source.string(), laser, settings.options.positioning.start_at + angle_deg});
  session.set_settings(settings);
}

}  // namespace

CalibratePage::CalibratePage(const Document& document, Session& session, Path session_file)
    : document_(document), session_(session), session_file_(std::move(session_file)) {
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {});
  connect(&session_, &Session::source_changed, this, [this] {
    source_is_stale_ = true;
    if (wizard_ != nullptr) {
      // A camera can be opened again only once everyone has let go of it.
      wizard_->set_active(false);
      wizard_->set_source(nullptr);
    }
    if (active_) set_active(true);
  });
  connect(&session_, &Session::stage_changed, this, [this] {
    if (wizard_ != nullptr) wizard_->set_stage(session_.stage());
  });
  connect(&document_, &Document::rig_changed, this, [this] { rig_is_stale_ = true; });
}

void CalibratePage::set_active(bool active) {
  active_ = active;
  if (active) {
    session_.lend_source([this] { hand_over(); });
    return;
  }
  if (wizard_ != nullptr) wizard_->set_active(false);
  session_.take_back_source();
}

void CalibratePage::hand_over() {
  if (wizard_ == nullptr) {
    wizard_ = new WizardPage(session_.backend() ? session_.backend() : make_cpu_backend(), session_file_);
    wizard_->set_stage(session_.stage());
    layout()->addWidget(wizard_);
    connect(wizard_, &WizardPage::rig_saved, &session_, &Session::use_rig);
    connect(wizard_, &WizardPage::start_angle_found, this,
            [this](const RefineChoices& scans, double angle_deg) {
              keep_start_angle(session_, scans, angle_deg);
            });
    connect(wizard_, &WizardPage::finished, this, &CalibratePage::finished);
    connect(wizard_, &WizardPage::unsaved_work_changed, this, &CalibratePage::unsaved_work_changed);
  }
  if (std::exchange(rig_is_stale_, false)) wizard_->set_rig(document_.rig(), session_.rig_path());
  if (std::exchange(source_is_stale_, false)) {
    if (session_.source() && names_demo(session_.connection().name.toStdString())) {
      wizard_->use_demo();
    } else {
      wizard_->set_source(session_.source_info().live ? session_.source() : nullptr);
    }
  }
  ProfileOptions stripe = session_.settings().options.profile;
  ProfileOptions usual;
  const bool untouched = save_settings(bind_settings(stripe)) == save_settings(bind_settings(usual));
  wizard_->set_stripe_options(untouched ? std::nullopt : std::optional(stripe));
  wizard_->offer_scans(scans_at_hand(session_));
  wizard_->set_active(true);
}

bool CalibratePage::has_unsaved_work() const { return wizard_ != nullptr && wizard_->has_unsaved_work(); }

}  // namespace sheetlight::ui
