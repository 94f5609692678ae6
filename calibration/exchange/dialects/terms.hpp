#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "calibration/exchange/dialects/dialects.hpp"

/// What the dialects have in common. Everything here throws InputError, whose message starts with `origin`.
namespace sheetlight::calibration {

/// The child with one of these keys, which must be there.
const Field& required_field(const Field& section, std::initializer_list<std::string_view> keys,
                            const std::string& origin);

/// The number under `key`, or 0.
double number_or_zero(const Field& section, const std::string& key, const std::string& origin);

/// A camera without a size, from a 3x3 matrix by rows or by columns, or from fx, fy, cx and cy.
ImportedRig from_camera_matrix(const Field& matrix, const std::string& origin);

/// Whether the lens model that `name` holds is Kannala and Brandt's fisheye. Any other that is not OpenCV's
/// pinhole is refused.
bool names_fisheye(const Field& name, const std::string& origin);

/// OpenCV's k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tauX tauY, or the first 0, 4, 5, 8 or 12 of them. `label` is
/// what the file calls them.
void set_pinhole_terms(Camera& camera, std::vector<double> terms, std::string_view label,
                       const std::string& origin);
void set_fisheye_terms(Camera& camera, std::vector<double> terms, std::string_view label,
                       const std::string& origin);
/// Either of the two, as `model` says. That may be null, which means a pinhole.
void set_terms(Camera& camera, const Field* model, const std::vector<double>& terms, std::string_view label,
               const std::string& origin);

PictureSize picture_size(double width_px, double height_px, const std::string& origin);
/// Either field may be null, and then the camera stays as it is.
void set_size(Camera& camera, const Field* width, const Field* height, const std::string& origin);
void set_size(Camera& camera, PictureSize size);

/// For a file with several cameras.
std::string first_camera_warning(std::string_view used);

}  // namespace sheetlight::calibration
