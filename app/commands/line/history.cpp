#include "jobs/line/history/history.hpp"

#include <fmt/core.h>

#include "app/cli/command.hpp"

namespace sheetlight::cli {
namespace {

class ShowHistory final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("history", "FILE", path_, "The history that `sheetlight run` or the window kept")
        .required();
    arguments.add("--csv", "CSV", csv_, "Write every part to this table");
    arguments.add("--last", "N", last_, "How many parts and events to show; 20 unless given");
  }

  Outcome run(Context& context) override {
    if (last_ < 0) throw UsageError("--last must be 0 or more");
    const History history(path_, History::Missing::Refuse);
    Outcome outcome;
    Json parts = Json::array();
    for (const PartResult& part : history.latest(last_)) {
      parts.push(to_json(part).erase("latency_ms"));
      outcome.text +=
          fmt::format("{:>6}  {}  {:<7}  {}  {}{}{}\n", part.number, part.trace.date,
                      verdict_text(part.verdict), part.job, part.trace.serial, part.replay ? " (replay)" : "",
                      part.grounds.empty() ? "" : ": " + part.grounds);
    }
    Json events = Json::array();
    for (const LineEvent& event : history.events(last_)) {
      events.push(Json::object({{"date", event.date}, {"by", event.by}, {"what", event.what}}));
      outcome.text += fmt::format("{:>6}  {}  {}: {}\n", "", event.date, event.by, event.what);
    }
    outcome.json.set("parts", parts).set("events", events);
    if (csv_) {
      const std::int64_t rows = history.export_csv(*csv_, context.progress());
      outcome.json.set("rows", rows);
      outcome.text = fmt::format("{}: {} parts", csv_->string(), rows);
    }
    if (outcome.text.ends_with('\n')) outcome.text.pop_back();
    if (outcome.text.empty()) outcome.text = "No parts";
    return outcome;
  }

 private:
  Path path_;
  std::optional<Path> csv_;
  std::int64_t last_ = 20;
};

const Registration<ShowHistory> kShowHistory("history",
                                             "Show a line's last parts and changes, or export them all");

}  // namespace
}  // namespace sheetlight::cli
