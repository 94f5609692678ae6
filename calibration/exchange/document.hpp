#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace sheetlight::calibration {

/// One element of an XML, YAML or JSON file, so that the importers need not know which they read.
struct Field {
  std::string name;  ///< As written; empty for an item of a list.
  std::string text;  ///< A scalar's, or an XML element's.
  std::vector<Field> children;

  /// The name in lower case with only its letters and digits: "Camera_Matrix" is "cameramatrix".
  [[nodiscard]] std::string key() const;
  /// The first child with one of these keys, or null.
  [[nodiscard]] const Field* child(std::initializer_list<std::string_view> keys) const;
  /// This field and every named field below it, the shallowest first.
  [[nodiscard]] std::vector<const Field*> descendants() const;
};

/// Tells the syntax from the content. Throws InputError, whose message starts with `origin`.
Field parse_document(std::string_view text, const std::string& origin);

/// The numbers of a scalar, of nested lists or of a matrix with `rows`, `cols` and `data`, row by row.
/// Throws InputError for anything that is not a finite number, and when the stated shape disagrees.
std::vector<double> numbers_of(const Field& field, const std::string& origin);
double number_of(const Field& field, const std::string& origin);

}  // namespace sheetlight::calibration
