#pragma once

#include <optional>
#include <string>
#include <vector>

#include "acquisition/sources/open_source.hpp"
#include "acquisition/stage/drive_stage.hpp"
#include "app/commands/scan/profile_arguments.hpp"
#include "jobs/scan/scan_request.hpp"

namespace sheetlight::cli {

/// What `scan` is told to scan, and how.
class ScanArguments {
 public:
  void describe(Arguments& arguments);

  [[nodiscard]] const std::optional<Path>& record() const { return request_.record; }
  /// Reads the rig, and opens the sources and the stage.
  [[nodiscard]] ScanRequest open() const;

 private:
  struct NamedInput {
    std::string source;
    std::optional<int> laser;
  };

  void describe_motion(Arguments& arguments);
  void describe_corrections(Arguments& arguments);
  [[nodiscard]] std::vector<NamedInput> named_inputs() const;
  [[nodiscard]] StageOptions stage_options() const;
  /// The source, with its stage if there is one.
  [[nodiscard]] std::shared_ptr<FrameSource> open_driven(const std::string& name,
                                                         const ScanRequest& request) const;

  std::string source_;
  std::optional<int> laser_;
  std::vector<NamedInput> scans_;
  std::vector<double> start_at_;
  std::optional<Path> rig_;
  std::optional<std::array<int, 2>> roi_px_;
  std::string texture_;
  ScanRequest request_;
  ScanCrop crop_;
  ProfileArguments profile_;
  SourceOptions source_options_;
  StageOptions stage_;
};

}  // namespace sheetlight::cli
