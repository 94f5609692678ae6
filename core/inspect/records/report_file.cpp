#include "core/inspect/records/report_file.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/helper_program.hpp"
#include "core/base/phrase.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight {

std::string_view report_style() {
  return R"(
body{font-family:"DejaVu Sans",sans-serif;font-size:14px;color:#1c2430}
body{max-width:960px;margin-inline:auto;margin-block:32px;padding-inline:16px;background:#fff}
*{print-color-adjust:exact;-webkit-print-color-adjust:exact}
h1{font-size:26px;margin:0;overflow-wrap:anywhere}
h2{font-size:18px;margin:20px 0 6px 0}
table{border-collapse:collapse;width:100%}
th,td{text-align:left;padding:4px 9px;border-bottom:1px solid #dde2e8}
th{font-weight:normal}
.muted,th{color:#5a6675}
.number{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}
tr.fail{background-color:#fdecec}
tr.invalid{background-color:#fff4e0}
td.pass{color:#1a7f45}
td.fail{color:#c62828;font-weight:bold}
td.invalid{color:#a05a00;font-weight:bold}
td.head{border-bottom:none;padding:0 18px 0 0;vertical-align:middle}
td.verdict{border-bottom:none;font-size:30px;font-weight:bold;color:#fff;text-align:center;vertical-align:middle;padding:14px 8px}
td.figure{border-bottom:none;padding:4px;vertical-align:top;font-size:12px;color:#5a6675;break-inside:avoid}
td.blank{padding:40px 9px 4px 9px;border-bottom:1px solid #1c2430}
td.signed{border-bottom:none;font-size:12px;color:#5a6675}
svg{font-family:inherit;max-width:100%;height:auto}
@page{margin:15mm}
)";
}

std::string logo_html(const Path& picture) {
  constexpr std::size_t kLargestLogoBytes = std::size_t{8} << 20;  // every report carries a copy
  constexpr double kWidestPx = 200;
  constexpr double kTallestPx = 64;
  std::string bytes = read_file(picture, kLargestLogoBytes);
  const Image image = decode_picture(bytes, picture.string());
  const bool jpeg = bytes.starts_with("\xFF\xD8");
  // A PNG stays as it is, which keeps its transparency.
  if (!jpeg && !bytes.starts_with("\x89PNG")) bytes = encode_png(image.view());
  const double scale = std::min(kWidestPx / image.width(), kTallestPx / image.height());
  return fmt::format(R"(<img alt="Logo" width="{:.0f}" height="{:.0f}" src="data:image/{};base64,{}">)",
                     scale * image.width(), scale * image.height(), jpeg ? "jpeg" : "png", to_base64(bytes));
}

void write_report(const Path& path, std::string_view html) {
  if (lower_extension(path) != ".pdf") return write_file(path, html);
  const std::string pdf = ask_helper("sheetlight-pdf", html);
  if (pdf.empty()) {
    throw FileError(phrase(
        "{} could not be set as PDF; check that Qt's offscreen platform is installed, or save it as .html",
        path.string()));
  }
  write_file(path, pdf);
}

}  // namespace sheetlight
