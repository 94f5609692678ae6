#include "core/scan/stages/profile_stage.hpp"

#include "core/scan/stages/exposures.hpp"
#include "core/scan/stages/walls.hpp"

namespace sheetlight {

StageChain::StageChain(const Rig& rig, const ScanOptions& options, BatchSink sink) : sinks_{std::move(sink)} {
  if (options.walls != Walls::Keep) prepend(make_wall_remover(rig, options));
  if (!options.exposures_us.empty()) prepend(make_exposure_merger(options));
}

StageChain::StageChain(const Rig& rig, const ScanOptions& options, ProfileSink sink)
    : StageChain(rig, options, [sink = std::move(sink)](std::span<const Profile> profiles) {
        for (const Profile& profile : profiles) sink(profile);
      }) {}

void StageChain::prepend(std::unique_ptr<ProfileStage> stage) {
  sinks_.insert(sinks_.begin(), [own = stage.get(), next = sinks_.front()](
                                    std::span<const Profile> profiles) { own->add(profiles, next); });
  stages_.insert(stages_.begin(), std::move(stage));
}

void StageChain::flush() {
  for (std::size_t i = 0; i < stages_.size(); ++i) stages_[i]->flush(sinks_[i + 1]);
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
