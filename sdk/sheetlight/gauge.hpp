#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sheetlight/line_scanner.hpp"

/// Measuring and inspecting, exactly as `sheetlight measure` and `sheetlight inspect` do. Any thread may use
/// these objects, and copies share their data. Every failure is a std::runtime_error with one line that names
/// the cause.
namespace sheetlight {

/// The scan of a part.
class __attribute__((visibility("default"))) GaugeCloud {
 public:
  /// `up` points from the part toward the side that it was seen from: +z in a table's frame, and -z in the
  /// camera's.
  GaugeCloud(const std::vector<SurfacePoint>& points, const std::array<double, 3>& up);
  /// Any cloud or mesh that the commands read.
  explicit GaugeCloud(const std::filesystem::path& file);

  [[nodiscard]] std::size_t size() const;
  /// What was left out or inferred, a line each.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// In the format that the name's ending stands for.
  void write(const std::filesystem::path& file) const;

 private:
  friend class GaugePlan;
  friend struct GaugeValues;
  struct Data;
  std::shared_ptr<const Data> data_;
};

/// What one measurement found.
struct __attribute__((visibility("default"))) GaugeValues {
  /// `kind` is a word of `sheetlight measure`, such as "sphere". `where` has the other keys of a plan's
  /// entry, such as R"({"at_mm": [10, 0, 5]})". A shape that is not there is an error.
  static GaugeValues measure(const GaugeCloud& cloud, const std::string& kind,
                             const std::string& where = "{}");

  std::map<std::string, double> numbers;  ///< Under the command's JSON keys, such as "diameter_mm".
  std::vector<std::string> warnings;
  std::string json;  ///< All that the command prints, places and lists included.
};

struct GaugeVerdict {
  /// The values are those of the PLC's register.
  enum class Outcome { Fail = 0, Pass = 1, Invalid = 2 };

  struct Check {
    std::string name;      ///< Of its measurement.
    std::string quantity;  ///< Such as "diameter_mm".
    std::optional<double> value;
    bool passed = false;
  };

  Outcome outcome = Outcome::Invalid;  ///< Of the worst part in the scan, as are the next two.
  std::string reasons;                 ///< Empty when it passed.
  std::vector<Check> checks;
  std::string json;  ///< All that the command prints, with each part.
};

class __attribute__((visibility("default"))) GaugePlan {
 public:
  /// A plan without tolerances is an error, since no part could fail.
  explicit GaugePlan(const std::filesystem::path& plan_file);

  [[nodiscard]] GaugeVerdict inspect(const GaugeCloud& cloud) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace sheetlight
