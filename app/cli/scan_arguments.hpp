#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/arguments.hpp"
#include "jobs/scan/prepare_scan.hpp"

namespace sheetlight::cli {

struct OpenedScan {
  ScanDevices devices;
  ScanSettings settings;
};

/// The flags of a command that scans. Those that the user gives go over the settings from a file, or else
/// over the source's own.
class ScanArguments {
 public:
  /// The source, the rig and every setting.
  void describe(Arguments& arguments, const std::string& source_help = {});

  /// For a command that takes only some of them: the flags of bindings into variables(), and these two.
  void describe(Arguments& arguments, const Bindings& bindings, const std::string& heading = {});
  Option describe_rig(Arguments& arguments);
  Option describe_sources(Arguments& arguments, const std::string& help);
  [[nodiscard]] ScanSettings& variables() { return variables_; }

  /// `defaults` with what was given. Throws Error.
  [[nodiscard]] ScanSettings applied_to(ScanSettings defaults) const;
  /// Reads the rig, and opens the source and the stage.
  [[nodiscard]] OpenedScan open() const;

  /// For a command that opens the source itself. The name throws UsageError as open() does.
  [[nodiscard]] bool names_source() const { return !source_.empty() || !sources_.empty(); }
  [[nodiscard]] std::string source_name() const;
  [[nodiscard]] const std::optional<Path>& rig_file() const { return rig_; }

 private:
  void require_sense() const;

  ScanSettings variables_;
  Json given_ = Json::object();
  std::string source_;
  std::vector<FurtherSource> sources_;
  std::vector<double> start_at_;
  std::optional<Path> rig_;
  std::optional<Path> settings_file_;
};

}  // namespace sheetlight::cli
