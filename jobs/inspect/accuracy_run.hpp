#pragma once

#include <vector>

#include "core/inspect/accuracy.hpp"
#include "jobs/project/project.hpp"

/// The accuracy test on a set of scans. Usable from any thread.
namespace sheetlight {

struct AccuracyRequest {
  std::vector<Scan> balls;
  std::vector<Scan> flats;
  AccuracyOptions options;
};

struct AccuracyRun {
  AccuracyTest test;
  Scan pictured;                        ///< The one that a report shows.
  std::vector<std::string> rig_hashes;  ///< One for each scan, and empty where it is not known.

  /// Whether every scan is known to come from this rig.
  [[nodiscard]] bool made_by(const Rig& rig) const;
  /// Writes the rig, stamped as verified, and returns it so. Throws InputError unless balls were measured and
  /// all passed.
  Rig write_verified(Rig rig, const Path& path) const;
};

/// Throws Cancelled, UsageError, also when there are no scans, or InputError for a scan without its artefact.
AccuracyRun run_accuracy_test(const AccuracyRequest& request, const Progress& progress = {});

}  // namespace sheetlight
