#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

/// STEP files, which a helper program reads with OpenCASCADE. Usable from any thread.
namespace sheetlight {

/// A cylinder or a sphere as it was drawn. The faces that a CAD system cuts it into count as one.
struct DrawnFeature {
  bool is_sphere = false;
  bool is_hollow = false;  ///< A hole, or an inside corner.
  double radius_mm = 0;
  /// The ends of a cylinder's axis. Both are a sphere's centre.
  Eigen::Vector3d from_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d to_mm = Eigen::Vector3d::Zero();
};

/// In mm, whatever the file's unit. An assembly's parts lie where it puts them.
struct CadModel {
  std::vector<Eigen::Vector3d> corners_mm;
  std::vector<Triangle> faces;
  std::vector<DrawnFeature> features;  ///< From the smallest radius to the largest.
  std::size_t lost_faces = 0;          ///< Of the file's own, those that could not be meshed.
};

bool names_step_file(const Path& path);

/// The last one is remembered, since a plan reads its reference for every part. Throws FileError, InputError
/// or Cancelled. `name` starts each message.
std::shared_ptr<const CadModel> parse_cad_model(std::string_view bytes, const Path& name,
                                                const Progress& progress = {});
std::shared_ptr<const CadModel> read_cad_model(const Path& path, const Progress& progress = {});

}  // namespace sheetlight
