#include "tests/fuzz/parsers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "acquisition/recording/record_format.hpp"
#include "acquisition/recording/recording.hpp"
#include "acquisition/stage/controller/replies.hpp"
#include "calibration/exchange/import.hpp"
#include "core/base/text.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/observations.hpp"
#include "core/geometry/pose_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/plan.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/scan_output.hpp"
#include "core/statistics/study_table.hpp"
#include "jobs/line/job.hpp"
#include "jobs/line/plc/text_request.hpp"
#include "jobs/project/project.hpp"
#include "jobs/project/scan_journal.hpp"
#include "jobs/scan/recorded_options.hpp"

namespace sheetlight::fuzz {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(fmt::format("broken promise: {}", promise));
}

/// For the parsers that read only files.
Path as_file(std::string_view bytes) {
  static const int file = ::memfd_create("input", MFD_CLOEXEC);
  require(::ftruncate(file, 0) == 0 && ::pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input can be stored");
  return fmt::format("/proc/self/fd/{}", file);
}

Json json_of(std::string_view bytes) { return Json::parse(decode_text(bytes), "input"); }

/// What `read` makes of `written` once that has been through a file.
template <class Read>
auto read_back(const Json& written, const Read& read) {
  try {
    return read(Json::parse(written.pretty(), "rewritten"));
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("what was accepted does not open once saved: {}", error.what()));
  }
}

void check_rig(const Rig& rig) {
  const Rig again = read_back(to_json(rig), rig_from_json);
  require(again.lasers.size() == rig.lasers.size(), "a saved rig keeps its lasers");
  for (const Laser& laser : again.lasers) {
    require(std::abs(laser.normal.norm() - 1) < 1e-9 && laser.distance_mm > 0,
            "a laser has a unit normal and a positive distance");
  }
}

void check_cloud(const PointCloud& cloud) {
  for (const std::size_t size :
       {cloud.normals.size(), cloud.colours.size(), cloud.intensity.size(), cloud.confidence.size(),
        cloud.deviation_mm.size(), cloud.grid.size(), cloud.viewpoints_mm.size()}) {
    require(size == 0 || size == cloud.size(), "an attribute is empty or has an entry for each point");
  }
  for (const Eigen::Vector3f& point : cloud.points_mm) require(point.allFinite(), "points are finite");
  for (const Triangle& face : cloud.faces) require(std::ranges::max(face) < cloud.size(), "corners exist");
}

void read_cloud_as(std::string_view bytes, const char* name) { check_cloud(parse_cloud(bytes, name).cloud); }

/// Without this, no mutated head would get past its checksum.
std::string with_mended_checksums(std::string bytes) {
  constexpr std::size_t kHead = recording::RecordHead::kBytes;
  for (std::size_t at = bytes.find(recording::kMarker); at < bytes.size() && at + kHead <= bytes.size();
       at = bytes.find(recording::kMarker, at + 1)) {
    const auto sum =
        static_cast<std::uint32_t>(::crc32(0, reinterpret_cast<Bytef*>(&bytes[at + 8]), kHead - 8));
    std::memcpy(&bytes[at + 4], &sum, sizeof sum);
  }
  return bytes;
}

void replay(std::string_view bytes) {
  const auto source = open_recording(as_file(with_mended_checksums(std::string(bytes))));
  source->start(make_heap_allocator());
  std::int64_t offered = 0;
  std::int64_t index = 0;
  for (bool ended = false; !ended;) {
    const Delivery delivery = source->next(std::chrono::seconds(1));
    ended = delivery.ended;
    const FrameLosses& lost = delivery.lost;
    require(std::min({lost.damaged, lost.dropped, lost.missing}) >= 0, "losses are not negative");
    offered += lost.total();
    if (!delivery.frame) continue;
    const Frame& frame = *delivery.frame;
    require(std::exchange(index, frame.info.index) <= frame.info.index, "indices never fall");
    require(convert(frame.image, PixelFormat::Mono8).width() == frame.image.width, "each pixel can be read");
    if (frame.info.lighting != Lighting::Texture) ++offered;
  }
  require(offered == source->info().frame_count, "every frame is accounted for");
}

void read_settings(std::string_view bytes) {
  const Json written = to_json(recorded_options(json_of(bytes)));
  require(to_json(read_back(written, recorded_options)) == written, "saved settings stay the same");
}

void read_netpbm(std::string_view bytes) {
  if (!bytes.starts_with('P') || bytes.find_first_of("2356") != 1)
    throw InputError("another kind of picture");
  require(decode_picture(bytes, "input").bytes().size() <= 2 * bytes.size(), "it holds what it claims");
}

void read_replies(std::string_view bytes) {
  for (const std::string_view line : split(bytes, '\n')) {
    std::vector<double> numbers{stage::parse_marlin_position(line, 'X').value_or(0),
                                stage::parse_marlin_position(line, 'Z').value_or(0),
                                stage::parse_grbl_setting(line).value_or(std::pair(0, 0.0)).second};
    if (const auto status = stage::parse_grbl_status(line)) {
      for (const auto& list : {status->machine_position, status->work_position, status->work_offset}) {
        numbers.insert(numbers.end(), list.begin(), list.end());
      }
    }
    require(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }), "numbers are finite");
    if (stage::kind_of(line) == stage::ReplyKind::Other) continue;
    require(std::ranges::all_of(stage::explain(line), [](char c) { return c >= ' ' && c <= '~'; }),
            "a message is plain text");
  }
}

void read_board(std::string_view bytes) {
  const auto board = calibration::Board::parse(bytes);
  const auto parse = [](const Json& spec) { return calibration::Board::parse(spec.text()); };
  require(read_back(board.spec(), parse) == board, "a board's spec gives the same board");
  require(board.point_count() > 0 && board.extent_mm().minCoeff() > 0, "a board has an area");
}

void read_observations(std::string_view bytes) {
  const auto observations = calibration::observations_from_json(json_of(bytes));
  require(read_back(to_json(observations), calibration::observations_from_json) == observations,
          "saved observations stay the same");
}

void read_plan_text(std::string_view bytes) {
  const Plan plan = plan_from_json(json_of(bytes), "/plans");
  const Plan again =
      read_back(to_json(plan, "/plans"), [](const Json& json) { return plan_from_json(json, "/plans"); });
  require(again.items.size() == plan.items.size(), "a saved plan keeps its measurements");
}

void read_project_file(std::string_view bytes) {
  const Project project = read_project(as_file(bytes));
  for (const Scan& scan : project.scans) check_cloud(*scan.cloud);
  if (project.rig) check_rig(*project.rig);
}

void read_requests(std::string_view bytes) {
  plc::RequestLines lines;
  lines.add(bytes);
  while (const std::optional<std::string> line = lines.next()) {
    const std::string argument = plc::parse_request(*line).argument;
    require(argument.size() < plc::kLongestRequestBytes, "a request is short");
    require(std::ranges::none_of(argument, [](unsigned char c) { return c < ' '; }), "a request is one line");
  }
}

/// Some format must fit.
void read_pose_table(std::string_view bytes) {
  bool fitted = false;
  for (const PoseFormat format : {PoseFormat::XyzRpy, PoseFormat::Kuka, PoseFormat::Abb, PoseFormat::Ur,
                                  PoseFormat::Tum, PoseFormat::Matrix}) {
    try {
      const PoseFile file = parse_poses(bytes, "input", format);
      require(file.times_s.empty() || file.times_s.size() == file.base_from_flange.size(),
              "each pose has its time");
      for (const Eigen::Isometry3d& pose : file.base_from_flange)
        require(pose.matrix().allFinite() && pose.linear().isUnitary(1e-6), "a pose is rigid");
      fitted = true;
    } catch (const InputError&) {
      continue;
    }
  }
  if (!fitted) throw InputError("no format fits");
}

void read_study(std::string_view bytes) {
  const std::vector<GaugeReading> readings = read_readings(as_file(bytes));
  for (const GaugeReading& reading : readings) require(std::isfinite(reading.value), "readings are finite");
  study_gauge(readings);
}

void read_job_file(std::string_view bytes) {
  const Job job = read_job(as_file(bytes));
  require(read_job(as_file(to_json(job).pretty())).plan.items.size() == job.plan.items.size(),
          "a saved job keeps its plan");
}

constexpr Parser kParsers[] = {
    {"rig", [](std::string_view bytes) { check_rig(rig_from_json(json_of(bytes))); }},
    {"ply", [](std::string_view bytes) { read_cloud_as(bytes, "input.ply"); }},
    {"pcd", [](std::string_view bytes) { read_cloud_as(bytes, "input.pcd"); }},
    {"table", [](std::string_view bytes) { read_cloud_as(bytes, "input.csv"); }},
    {"heights",
     [](std::string_view bytes) {
       check_cloud(parse_cloud(bytes, "input.csv", {.grid_mm = {{0.1, 0.2}}}).cloud);
     }},
    {"poses", read_pose_table},
    {"study", read_study},
    {"job", read_job_file},
    {"stl", [](std::string_view bytes) { read_cloud_as(bytes, "input.stl"); }},
    {"obj", [](std::string_view bytes) { read_cloud_as(bytes, "input.obj"); }},
    {"recording", replay},
    {"settings", read_settings},
    {"import",
     [](std::string_view bytes) {
       check_rig(calibration::import_rig_text(decode_text(bytes), "input").rig);
     }},
    {"observations", read_observations},
    {"plan", read_plan_text},
    {"board", read_board},
    {"netpbm", read_netpbm},
    {"replies", read_replies},
    {"requests", read_requests},
    {"project", read_project_file},
    {"journal", [](std::string_view bytes) { check_cloud(to_point_cloud(*read_journal(as_file(bytes)))); }},
};

}  // namespace

bool Parser::accepts(std::string_view bytes) const {
  try {
    parse_and_check(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Parser> parsers() { return kParsers; }

}  // namespace sheetlight::fuzz
