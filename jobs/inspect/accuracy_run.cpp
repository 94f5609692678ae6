#include "jobs/inspect/accuracy_run.hpp"

#include <algorithm>

#include "core/geometry/rig_file.hpp"
#include "jobs/inspect/record.hpp"

namespace sheetlight {

bool AccuracyRun::made_by(const Rig& rig) const {
  return std::ranges::count(rig_hashes, rig_hash(rig)) == std::ssize(rig_hashes);
}

Rig AccuracyRun::write_verified(Rig rig, const Path& path) const {
  test.stamp(rig);
  write_rig(path, rig);
  return rig;
}

AccuracyRun run_accuracy_test(const AccuracyRequest& request, const Progress& progress) {
  if (request.balls.empty() && request.flats.empty())
    throw UsageError(phrase("no scans were given; say which show balls, and which a flat"));
  AccuracyRun run{AccuracyTest(request.options),
                  request.balls.empty() ? request.flats.back() : request.balls.back()};
  for (const auto& [scans, add] :
       {std::pair(&request.flats, &AccuracyTest::add_flat), {&request.balls, &AccuracyTest::add_balls}}) {
    for (const Scan& scan : *scans) {
      progress.throw_if_cancelled();
      (run.test.*add)(scan.name, *scan.cloud);
      run.rig_hashes.push_back(rig_hash_of(scan));
    }
  }
  return run;
}

}  // namespace sheetlight
