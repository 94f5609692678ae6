// Scans pictures of a stripe and prints the points, in millimetres:
//   scan_pictures rig.json -3.6 pictures/*.png > part.xyz
#include <cstdio>
#include <exception>
#include <string>

#include <sheetlight/line_scanner.hpp>
#include <sheetlight/picture_file.hpp>

int main(int argc, char** argv) {
  if (argc < 4) {
    std::fputs("usage: scan_pictures RIG STEP PICTURE...\n", stderr);
    return 2;
  }
  try {
    sheetlight::LineScanner scanner(argv[1]);
    const double step = std::stod(argv[2]);
    for (int i = 0; i < argc - 3; ++i) {
      // A camera's buffer serves as well: sheetlight::FrameView{pixels, width, height}.
      const sheetlight::PictureFile picture(argv[3 + i]);
      for (const sheetlight::SurfacePoint& point : scanner.scan(picture.frame(i * step))) {
        std::printf("%.4f %.4f %.4f\n", point.x_mm, point.y_mm, point.z_mm);
      }
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "scan_pictures: %s\n", error.what());
    return 1;
  }
  return 0;
}
