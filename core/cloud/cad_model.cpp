#include "core/cloud/cad_model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>

#include "core/base/helper_program.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/step_program/exchange.hpp"

namespace sheetlight {
namespace {

/// Faces of one feature agree to the file's precision, which is far finer.
constexpr double kSameFeatureMm = 1e-3;

/// Lengthens `feature` by `other` if they are the same and touch.
bool absorbs(DrawnFeature& feature, const DrawnFeature& other) {
  if (feature.is_sphere != other.is_sphere || feature.is_hollow != other.is_hollow) return false;
  if (feature.is_sphere) return (feature.from_mm - other.from_mm).norm() < kSameFeatureMm;
  const double length_mm = (feature.to_mm - feature.from_mm).norm();
  const Eigen::ParametrizedLine<double, 3> axis(feature.from_mm,
                                                (feature.to_mm - feature.from_mm).normalized());
  if (axis.distance(other.from_mm) > kSameFeatureMm || axis.distance(other.to_mm) > kSameFeatureMm)
    return false;
  const auto [low, high] = std::minmax({axis.direction().dot(other.from_mm - feature.from_mm),
                                        axis.direction().dot(other.to_mm - feature.from_mm)});
  if (low > length_mm + kSameFeatureMm || high < -kSameFeatureMm) return false;
  feature.from_mm = axis.pointAt(std::min(low, 0.0));
  feature.to_mm = axis.pointAt(std::max(high, length_mm));
  return true;
}

std::vector<DrawnFeature> features_of(std::vector<step_program::RoundFace> faces) {
  std::ranges::stable_sort(faces, {}, &step_program::RoundFace::radius);
  std::vector<DrawnFeature> features;
  for (const step_program::RoundFace& face : faces) {
    const DrawnFeature feature{face.is_sphere != 0, face.is_hollow != 0, face.radius,
                               Eigen::Vector3d(face.from.data()), Eigen::Vector3d(face.to.data())};
    bool known = false;
    for (auto each = features.rbegin();
         each != features.rend() && !known && face.radius - each->radius_mm < kSameFeatureMm; ++each)
      known = absorbs(*each, feature);
    if (!known) features.push_back(feature);
  }
  return features;
}

CadModel ask_step_program(std::string_view bytes, const std::string& name, const Progress& progress) {
  constexpr double kBytesPerTick = 20'000;  // as measured on one core
  if (bytes.substr(0, 4096).find("ISO-10303-21") == std::string_view::npos)
    throw InputError(
        phrase("{}: it is no STEP file; export the model as AP203, AP214 or AP242, uncompressed", name));
  if (bytes.rfind("END-ISO-10303-21") == std::string_view::npos)
    throw InputError(phrase("{}: the file is cut short; export or copy it again", name));
  const double usual_ticks = 10 + static_cast<double>(bytes.size()) / kBytesPerTick;
  int tick = 0;
  const std::string reply = ask_helper(step_program::kProgramName, bytes, [&] {
    progress.report(phrase("Reading the model"), 1 - std::exp(-tick++ / usual_ticks));
  });
  std::string_view rest = reply;
  const auto take = [&]<class T>(T* items, std::size_t count) {
    if (rest.size() < count * sizeof(T)) return false;
    if (count > 0) std::memcpy(static_cast<void*>(items), rest.data(), count * sizeof(T));
    rest.remove_prefix(count * sizeof(T));
    return true;
  };
  step_program::Answer answer;
  const bool answered = take(&answer, 1);
  if (answered && answer.status == step_program::Status::NoSurfaces)
    throw InputError(
        phrase("{}: the model has no surfaces; export it as a solid, with its parts in the same file", name));
  CadModel model{.lost_faces = answer.lost_faces};
  std::vector<step_program::RoundFace> round_faces;
  if (answered && answer.status == step_program::Status::Read) {
    model.corners_mm.resize(answer.corners);
    model.faces.resize(answer.triangles);
    round_faces.resize(answer.round_faces);
  }
  if (model.faces.empty() || !take(model.corners_mm.data(), answer.corners) ||
      !take(model.faces.data(), answer.triangles) || !take(round_faces.data(), answer.round_faces))
    throw InputError(phrase("{}: the model is damaged, and cannot be read; export or copy it again", name));
  model.features = features_of(std::move(round_faces));
  return model;
}

}  // namespace

bool names_step_file(const Path& path) {
  return lower_extension(path) == ".step" || lower_extension(path) == ".stp";
}

std::shared_ptr<const CadModel> parse_cad_model(std::string_view bytes, const Path& name,
                                                const Progress& progress) {
  static std::mutex mutex;
  static std::string last_bytes;
  static std::shared_ptr<const CadModel> last_model;
  if (const std::scoped_lock lock(mutex); last_model && last_bytes == bytes) return last_model;
  auto model = std::make_shared<const CadModel>(ask_step_program(bytes, name.string(), progress));
  const std::scoped_lock lock(mutex);
  last_bytes = bytes;
  last_model = model;
  return model;
}

std::shared_ptr<const CadModel> read_cad_model(const Path& path, const Progress& progress) {
  return parse_cad_model(read_text_file(path), path, progress);
}

}  // namespace sheetlight
