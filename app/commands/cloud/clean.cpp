#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"

namespace sheetlight::cli {
namespace {

class Clean : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The cloud to clean").required();
    output_.describe(arguments, "The cleaned cloud; it may replace the input").required();
    arguments.add(bind_settings(options_));
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    options_.remove_table = options_.remove_table || options_.table_margin_mm > 0;
    options_.validate();
    require_cloud_output(output_.path, true);
    Workpiece scan = input_.workpiece(path_, context);
    require_cloud_output(output_.path, !scan.cloud.faces.empty());

    const std::size_t before = scan.cloud.size();
    const CleanReport report = clean_scan(scan, options_, context.progress());
    pass_on(scan.warnings, context);
    Outcome outcome{Json::object({{"points_before", before}, {"removed", to_json(report)}}),
                    fmt::format("Of {} points: {}\n", before, removed_text(report))};
    output_.write(scan.cloud, context, outcome);
    return outcome;
  }

 private:
  Path path_;
  CloudInput input_;
  CloudOutput output_;
  CleanOptions options_;
};

const Registration<Clean> kClean("clean",
                                 "Remove strays and add normals; also crop, remove the table and thin");

}  // namespace
}  // namespace sheetlight::cli
