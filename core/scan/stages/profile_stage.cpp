#include "core/scan/stages/profile_stage.hpp"

#include "core/scan/stages/walls.hpp"

namespace sheetlight {

StageChain::StageChain(const Rig& rig, const ScanOptions& options, ProfileSink sink)
    : first_(std::move(sink)) {
  if (options.walls != Walls::Keep) prepend(make_wall_remover(rig, options));
}

void StageChain::prepend(std::unique_ptr<ProfileStage> stage) {
  first_ = [own = stage.get(), next = std::move(first_)](const Profile& profile) { own->add(profile, next); };
  stages_.insert(stages_.begin(), std::move(stage));
}

void StageChain::set_profile_options(const ProfileOptions& options) {
  for (const auto& stage : stages_) stage->set_profile_options(options);
}

std::vector<std::string> StageChain::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& stage : stages_) stage->add_warnings(warnings);
  return warnings;
}

}  // namespace sheetlight
