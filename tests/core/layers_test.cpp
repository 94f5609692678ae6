#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

/// What scripts/check-layers says of a checkout that holds one file.
ProgramRun check_layers(const Path& name, std::string_view source) {
  const TemporaryFolder root;
  create_directories((root / name).parent_path());
  write_file(root / name, source);
  return Process(source_path("scripts/check-layers"), {"--root", root.path()}).wait();
}

TEST(Layers, AWrongArrowFailsTheCheck) {
  for (const auto& [name, source, reason] : {
           std::array{"core/base/a.hpp", "\n#include \"jobs/scan/b.hpp\"", "a.hpp:2: core may not use jobs"},
           {"calibration/a.cpp", "#include \"../acquisition/b.hpp\"", "calibration may not use acquisition"},
           {"sdk/a.cpp", "#include <ui/b.hpp>", "sdk may not use ui"},
           {"core/measure/a.cpp", "#include \"core/profile/b.hpp\"", "metrology may not use the scanner"},
           {"jobs/a.cpp", "#include <QString>", "jobs may not use Qt"},
           {"jobs/a.cpp", "#include <CLI/CLI.hpp>", "jobs may not use CLI11"},
           {"ui/a.cpp", "f('\"', \"give --per-count\");", "names --per-count"},
       }) {
    const ProgramRun run = check_layers(name, source);
    EXPECT_EQ(run.status, 1) << source;
    EXPECT_CONTAINS(run.out, reason);
  }
}

TEST(Layers, RightArrowsPass) {
  for (const auto& [name, source] :
       {std::array{"ui/a.cpp", "#include <QString>\n#include \"jobs/b.hpp\""},
        {"core/scan/a.cpp", "#include \"core/cloud/b.hpp\"\n// as \"--step\"\n--count;"},
        {"app/a.cpp", "#include <CLI/CLI.hpp>\nadd(\"--step\");"}}) {
    const ProgramRun run = check_layers(name, source);
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.out, "layers: 0 faults in 1 files\n");
  }
}

}  // namespace
}  // namespace sheetlight::test
