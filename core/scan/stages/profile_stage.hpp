#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/profile.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// A step between the kernels and the sinks, which may change a profile, leave points out or hold profiles
/// back. One thread uses it, and it allocates nothing for a profile once it is warm.
class ProfileStage {
 public:
  virtual ~ProfileStage() = default;

  virtual void add(std::span<const Profile> profiles, const BatchSink& next) = 0;
  /// Passes on what it holds back.
  virtual void flush(const BatchSink& /*next*/) {}
  /// The options that the user changed during the scan.
  virtual void set_profile_options(const ProfileOptions& /*options*/) {}
  /// Adds what the user should know of its work so far, such as how many points it left out.
  virtual void add_warnings(std::vector<std::string>& /*warnings*/) const {}
};

/// The stages that a rig and its options call for, one after another. A scan, its preview and the library all
/// go through one, so that they show the same points.
class StageChain {
 public:
  StageChain(const Rig& rig, const ScanOptions& options, BatchSink sink);
  StageChain(const Rig& rig, const ScanOptions& options, ProfileSink sink);

  void add_all(std::span<const Profile> profiles) const { sinks_.front()(profiles); }
  void add(const Profile& profile) const { add_all({&profile, 1}); }
  void flush();
  void set_profile_options(const ProfileOptions& options);
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  void prepend(std::unique_ptr<ProfileStage> stage);

  std::vector<std::unique_ptr<ProfileStage>> stages_;
  std::vector<BatchSink> sinks_;  // into each stage, and then out of the last
};

}  // namespace sheetlight
