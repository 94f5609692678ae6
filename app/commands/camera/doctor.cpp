#include "acquisition/camera/doctor.hpp"

#include <fmt/core.h>

#include "acquisition/sources/open_source.hpp"
#include "app/cli/command.hpp"
#include "core/base/text.hpp"
#include "jobs/backends/gpu_facts.hpp"

namespace sheetlight::cli {
namespace {

class Doctor final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("SOURCE", "", source_, "gige:ADDRESS, to try the path to that camera too");
    arguments.add("--packet-size", "BYTES", link_.packet_bytes, "The packet size that the MTU must carry");
  }

  Outcome run(Context& /*context*/) override {
    if (link_.packet_bytes && (*link_.packet_bytes < 576 || *link_.packet_bytes > 65535)) {
      throw UsageError(
          fmt::format("--packet-size is {}, but must be from 576 to 65535", *link_.packet_bytes));
    }
    if (!source_.empty()) {
      if (!source_.starts_with("gige:"))
        throw UsageError(fmt::format("doctor cannot try {}; give gige:ADDRESS, or no source", source_));
      const std::shared_ptr<FrameSource> source = open_source(source_);
      link_.camera_address = source->camera()->identity().address;
      link_.passing_bytes =
          static_cast<int>(parse_integer(source->camera()->feature("GevSCPSPacketSize").value).value_or(0));
    }

    Json list = Json::array();
    std::string text;
    for (const Check& check : run_checks(find_gpu_facts(), link_)) {
      list.push(Json::object({{"name", check.name},
                              {"verdict", name_of(check.verdict)},
                              {"finding", check.finding},
                              {"fix", check.fix.empty() ? Json() : Json(check.fix)}}));
      text += fmt::format("{}{:8} {:14} {}", text.empty() ? "" : "\n", name_of(check.verdict), check.name,
                          check.finding);
      if (!check.fix.empty()) text += fmt::format("\n{:23} fix: {}", "", check.fix);
    }
    return {.json = Json::object({{"checks", list}}), .text = text};
  }

 private:
  std::string source_;
  CameraLink link_;
};

const Registration<Doctor> kDoctor("doctor",
                                   "Check the GPU, OpenGL, network and USB, and print what fixes each");

}  // namespace
}  // namespace sheetlight::cli
