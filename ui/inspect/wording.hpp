#pragma once

#include <QCoreApplication>
#include <QString>

#include "core/inspect/inspection.hpp"
#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// Measurements in the user's language and locale.
class Wording {
  Q_DECLARE_TR_FUNCTIONS(Wording)

 public:
  static QString quantity(const PlanItem& item, std::string_view key);
  /// As it was judged, with its unit; or that there is none.
  static QString value(const ItemResult& result, std::string_view key);
  static QString limits(const Tolerance& check);
  /// " ±0.004", expanded; empty for a value that has none.
  static QString uncertainty(const ItemResult& result, std::string_view key);
  /// A check's nominal, limits and deviation.
  static QString against_drawing(const CheckResult& judged);

  /// The quantity that matters most: the first that fails, else the first with limits, else the main one.
  static std::string leading_quantity(const ItemResult& result);
  /// Its value, in a form that needs no heading: "Ø 8.002 mm".
  static QString headline(const ItemResult& result);
  /// Of one of the part's measurements. None passes or fails while the whole scan is in doubt.
  static PartVerdict verdict(const Inspection& part, const ItemResult& result);
  /// The verdict's, or the accent for a value without limits.
  static Colour tint(const Inspection& part, const ItemResult& result);
  /// One line about the whole part.
  static QString summary(const Inspection& inspection);
};

}  // namespace sheetlight::ui
