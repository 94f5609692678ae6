#include <fmt/core.h>

#include "tests/bench/bench.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::bench {
namespace {

/// What a user would write: it neither undistorts, triangulates nor writes a file.
constexpr const char* kPlainScript = R"(
import glob, os, sys, cv2, numpy
cv2.setNumThreads(1)
found = 0
for name in sorted(glob.glob(os.path.join(glob.escape(sys.argv[1]), "*.jpg"))):
    red = cv2.imread(name)[:, :, 2].astype(numpy.float32)
    weights = numpy.maximum(red - 40, 0)
    mass = weights.sum(axis=0)
    moment = (weights * numpy.arange(len(red), dtype=numpy.float32)[:, None]).sum(axis=0)
    found += len(moment[mass > 0] / mass[mass > 0])
print(found)
)";

const Registration kProcess("scan-process", [](Session& session) {
  const Path pictures = test::data_path("bust/laser0");
  const Path python = "/usr/bin/python3";
  if (!std::filesystem::exists(pictures)) return session.skip("SHEETLIGHT_TEST_DATA holds no bust");
  if (!std::filesystem::exists(python) || test::Process(python, {"-c", "import cv2"}).wait().status != 0)
    return session.skip("the baseline needs python3-opencv");
  const double script_s = median_seconds(3, [&] {
    const test::ProgramRun run =
        test::Process(python, {"-c", kPlainScript, pictures}, {"OPENBLAS_NUM_THREADS=1"}).wait();
    require(run.status == 0 && run.json().integer() > 80'000, "the script: " + run.err);
  });
  const test::TemporaryFolder folder;
  const double own_s = median_seconds(7, [&] {
    const test::ProgramRun run =
        test::run_sheetlight({"scan", pictures, "--rig", test::data_path("bust/rig.json"), "--step=-3.6",
                              "-o", folder / "bust.ply", "--json"});
    require(run.status == 0 && run.json()["points"].integer() > 80'000, "the scan: " + run.err);
  });
  session.add({"sheetlight scan of 100 JPEGs, whole process", own_s, "s",
               fmt::format("an OpenCV script, {:.2f} s", script_s), script_s / own_s, ">= 3x",
               script_s >= 3 * own_s});
});

}  // namespace
}  // namespace sheetlight::bench
