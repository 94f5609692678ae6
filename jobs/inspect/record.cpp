#include "jobs/inspect/record.hpp"

#include <algorithm>
#include <cctype>
#include <exception>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/inspect/records/report_file.hpp"

namespace sheetlight {
namespace {

/// Leaves room for the date within a file name's 255 bytes.
constexpr std::size_t kMostSerialBytes = 180;

Path new_report_in(const Path& folder, const Traceability& trace, const char* extension) {
  std::string stem;
  for (const char c : trace.serial) {
    const auto byte = static_cast<unsigned char>(c);
    const bool within_letter = (byte & 0xC0) == 0x80;
    if (stem.size() >= kMostSerialBytes && !within_letter) break;
    stem += byte >= 0x80 || std::isalnum(byte) != 0 || c == '-' ? c : '_';
  }
  std::string time = trace.date.substr(0, std::string_view("2000-01-01T00:00:00").size());
  std::ranges::replace(time, ':', '-');
  std::ranges::replace(time, 'T', ' ');
  stem.append(stem.empty() ? "" : " ").append(time);
  Path path = folder / (stem + extension);
  std::error_code unreadable;  // then writing the report says so
  for (int number = 2; std::filesystem::exists(path, unreadable); ++number)
    path = folder / fmt::format("{} ({}){}", stem, number, extension);
  return path;
}

}  // namespace

std::string rig_hash_of(const Scan& scan) {
  const bool noted = scan.origin.has("rig_hash") && scan.origin["rig_hash"].is_text();
  return noted ? scan.origin["rig_hash"].text() : scan.cloud->facts.rig_hash;
}

void make_report_folder(const Path& folder) {
  std::error_code refusal;
  std::filesystem::create_directories(folder, refusal);
  if (refusal) {
    throw FileError(
        phrase("cannot make the reports' folder {}: {}; choose another", folder.string(), refusal.message()));
  }
}

Traceability record_verdict(const Inspection& inspection, const Scan& scan, const RecordRequest& request) {
  if (!request.report_folder.empty()) {
    std::error_code refused;  // then writing the report says so
    std::filesystem::create_directories(request.report_folder, refused);
  }
  Traceability trace = trace_now(request.rig ? &*request.rig : nullptr);
  if (request.rig) trace.rig_name = request.rig_name;
  if (const std::string made_by = rig_hash_of(scan); !made_by.empty() && made_by != trace.rig_hash) {
    trace = trace_now(nullptr);
    trace.rig_hash = made_by;
  }
  trace.serial = request.serial;
  trace.operator_name = request.operator_name;
  trace.source = scan.name;
  const Path report = request.report_folder.empty()
                          ? request.report
                          : new_report_in(request.report_folder, trace, request.pdf ? ".pdf" : ".html");
  std::exception_ptr logo_failure;
  try {
    if (!request.logo.empty() && !report.empty()) trace.logo_html = logo_html(request.logo);
  } catch (const Error&) {
    logo_failure = std::current_exception();
  }
  keep_records(inspection, trace, *scan.cloud, request.log, report);
  if (logo_failure) std::rethrow_exception(logo_failure);
  return trace;
}

std::string next_serial(std::string serial) {
  std::size_t at = serial.size();
  while (at > 0 && serial[at - 1] == '9') serial[--at] = '0';
  if (at > 0 && serial[at - 1] >= '0' && serial[at - 1] < '9') {
    ++serial[at - 1];
  } else if (at < serial.size()) {
    serial.insert(at, 1, '1');
  }
  return serial;
}

}  // namespace sheetlight
