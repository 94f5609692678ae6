#include <opencv2/core.hpp>

#include "calibration/exchange/export.hpp"
#include "calibration/exchange/import.hpp"
#include "core/geometry/rig_file.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::calibration {
namespace {

const Camera kCamera{640, 480, 500.5, 501.25, 322, 238.5, {-0.25, 0.125, 1e-5, -0.002, 0.5}};

std::string error_importing(std::string_view text, std::optional<PictureSize> size = PictureSize{640, 480}) {
  return test::error_of([&] { import_rig_text(text, "lens.yml", size); });
}

TEST(Import, ReadsTheUsualSpellings) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): each file spans several literals
  const std::vector<std::string_view> texts = {
      "mtx: [[500.5, 0, 322], [0, 501.25, 238.5], [0, 0, 1]]\ndist: [[-0.25, 0.125, 1e-5, -0.002, 0.5]]\n"
      "image_size: [640, 480]",
      "%YAML:1.0\r\nBoard_Width: 9\r\nimage_Width: 640\r\nimage_Height: 480\r\nCamera_Matrix: !!opencv-matrix\r\n"
      "   rows: 3\r\n   cols: 3\r\n   dt: d\r\n   data: [ 500.5, 0., 322., 0.,\r\n       501.25, 238.5, 0., 0., 1. ]\r\n"
      "Distortion_Coefficients: !!opencv-matrix\r\n   rows: 5\r\n   cols: 1\r\n   dt: d\r\n"
      "   data: [ -2.5e-01, 0.125, 1e-5, -0.002, 0.5 ]\r\n",
      "header: {seq: 1}\nheight: 480\nwidth: 640\ndistortion_model: plumb_bob\nD: [-0.25, 0.125, 1e-5, -0.002, 0.5]\n"
      "K: [500.5, 0, 322, 0, 501.25, 238.5, 0, 0, 1]\nroi: {width: 10, height: 10}\n---\n",
      "cam0:\n  intrinsics: [500.5, 501.25, 322, 238.5]\n  distortion_coeffs: [-0.25, 0.125, 1e-5, -0.002, 0.5]\n"
      "  resolution: [640, 480]",
      "Camera.fx: 500.5\nCamera.fy: 501.25\nCamera.cx: 322\nCamera.cy: 238.5\nCamera.k1: -0.25\nCamera.k2: 0.125\n"
      "Camera.p1: 1e-5\nCamera.p2: -0.002\nCamera.k3: 0.5\nCamera.width: 640\nCamera.height: 480",
      "<opencv_storage><cameraResolution>640 480</cameraResolution>"
      "<newCameraMatrix>400 0 300 0 400 200 0 0 1</newCameraMatrix><M1>500.5 0 322 0 501.25 238.5 0 0 1</M1>"
      "<D2>1 1 1 1</D2><D1><_>-0.25</_><_>0.125</_><_>1e-5</_><_>-0.002</_><_>0.5</_></D1></opencv_storage>",
      R"({"board": {"width": 9, "height": 6}, "lens": {"w": 640, "h": 480, "distCoeffs": [-0.25, 0.125, 1e-5,
         -0.002, 0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cameraMatrix": [[500.5, 0, 0], [0, 501.25, 0], [322, 238.5, 1]]}})",
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const std::string_view text : texts)
    EXPECT_EQ(import_rig_text(text, "lens").rig.camera, kCamera) << text;
}

TEST(Import, NamesWhatItCannotUse) {
  const std::string matrix = "K: [500, 0, 320, 0, 500, 240, 0, 0, 1]\n";
  EXPECT_CONTAINS(error_importing(matrix, std::nullopt), "--size");
  EXPECT_CONTAINS(error_importing(matrix + "width: 1280\nheight: 960"), "1280x960 pictures, not 640x480");
  EXPECT_CONTAINS(error_importing(matrix, PictureSize{200, 100}), "outside");
  EXPECT_CONTAINS(error_importing(matrix + "distortion_model: equidistant"), "equidistant");
  EXPECT_CONTAINS(error_importing(matrix + "D: [1, 2, 3]"), "3 numbers");
  EXPECT_CONTAINS(error_importing(matrix + "D: [0, 0, 0, 0, 0, 0, 0, 0, 0.1, 0, 0, 0]"), "thin-prism");
  EXPECT_CONTAINS(error_importing(matrix + "D: [.nan, 0, 0, 0]"), ".nan");
  EXPECT_CONTAINS(error_importing("<a><K>500,5 0 320 0 500 240 0 0 1</K></a>"), "500,5");
  EXPECT_CONTAINS(error_importing("K: {rows: 3, cols: 3, data: [1, 2]}"), "rows and cols say 9");
  EXPECT_CONTAINS(error_importing("K: [0, 0, 0, 0, 0, 0, 0, 0, 1]"), "focal");
  EXPECT_CONTAINS(error_importing("<a>\n<K></a>"), "lens.yml: line 2");
  EXPECT_CONTAINS(error_importing("a: &a [*a]"), "nests");
  EXPECT_CONTAINS(error_importing("hello"), "no camera matrix");
  EXPECT_CONTAINS(error_importing(" \n"), "empty");
}

TEST(Import, SurvivesEveryTruncation) {
  for (const CameraFormat format : {CameraFormat::OpenCvYaml, CameraFormat::OpenCvXml, CameraFormat::Ros}) {
    const std::string text = export_camera(kCamera, format);
    for (std::size_t size = 0; size < text.size(); ++size) {
      test::error_of(
          [&] { EXPECT_EQ(import_rig_text(text.substr(0, size), "cut").rig.camera.fy, kCamera.fy); });
    }
  }
}

TEST(Import, TurnsFabScanBackToTheSensor) {
  const std::string text =
      R"({"calibration": {"dist_camera_matrix": [], "pattern": {"rows": 6, "columns": 10},
    "camera_matrix": [[1290, 0, 600], [0, 1300, 830], [0, 0, 1]], "distortion_vector": [0.2, -0.6, 0.01, -0.02, 0.4],
    "laser_planes": [{"distance": 90, "normal": [0.8, 0, 0.6]}, {"distance": 0, "normal": []}],
    "platform_translation": [-2, 47, 160], "platform_rotation": [[0, 1, 0], [0, 0, -1], [-1, 0, 0]]},
    "camera": {"preview_resolution": {"width": 800, "height": 600}, "resolution": {"width": 1640, "height": 1232},
               "rotate": "True", "hflip": "True", "vflip": "False"}})";
  const Rig upright = import_rig_text(text, "fabscan", PictureSize{1232, 1640}).rig;
  const Rig sensor = import_rig_text(text, "fabscan").rig;
  ASSERT_EQ(sensor.lasers.size(), 1U);
  EXPECT_EQ(upright.camera.cx, 600);
  EXPECT_EQ(sensor.camera.width, 1640);

  // One spot of the scene has the same height and radius through either rig.
  const auto on_table = [](const Rig& rig, const Eigen::Vector2d& pixel) -> Eigen::Vector2d {
    const Eigen::Vector3d point =
        rig.motion->table_from_camera() * *rig.lasers[0].intersect(*rig.camera.unproject(pixel));
    return {point.head<2>().norm(), point.z()};
  };
  EXPECT_LT((on_table(upright, {800, 500}) - on_table(sensor, {500, 1231 - 800})).norm(), 1e-9);
}

TEST(Import, ReadsRealFiles) {
  SKIP_WITHOUT_DATA("camera-files");
  const Path folder = test::data_path("camera-files");
  const Camera left = import_rig(folder / "opencv_left_intrinsics.yml").rig.camera;
  EXPECT_EQ(left.height, 480);
  EXPECT_NEAR(left.fx, 535.9157, 1e-4);
  EXPECT_NEAR(left.distortion[4], 0.2383915, 1e-7);
  EXPECT_EQ(import_rig(folder / "ros_usb_cam.yaml").rig.camera.cx, 305.593336);
  EXPECT_NEAR(import_rig(folder / "opencv_camelcase.xml", {{1920, 1080}}).rig.camera.fy, 1142.4883, 1e-4);
  EXPECT_NEAR(import_rig(folder / "opencv_python_1.xml", {{1280, 960}}).rig.camera.distortion[0], -0.572757,
              1e-6);
  EXPECT_THROW(import_rig(folder / "opencv_python_1.xml"), MissingPictureSize);
  EXPECT_CONTAINS(test::error_of([&] { import_rig(folder / "fabscan_ciclop.json"); }),
                  "camera_matrix is empty");
}

TEST(Export, KeepsEveryDigit) {
  Camera camera = kCamera;
  camera.fx = 1000.0 / 3;
  for (const double k6 : {0.0, 0.1 / 3}) {
    camera.distortion[7] = k6;
    for (const CameraFormat format : {CameraFormat::OpenCvYaml, CameraFormat::OpenCvXml, CameraFormat::Ros}) {
      EXPECT_EQ(import_rig_text(export_camera(camera, format, "a \"b\": c"), "export").rig.camera, camera);
    }
  }
  EXPECT_CONTAINS(export_camera(camera, CameraFormat::Ros), "rational_polynomial");
  EXPECT_CONTAINS(export_camera(camera, CameraFormat::Ros), "1.0e-05");
}

TEST(Export, IsReadByOpenCv) {
  for (const CameraFormat format : {CameraFormat::OpenCvYaml, CameraFormat::OpenCvXml}) {
    const cv::FileStorage file(export_camera(kCamera, format),
                               cv::FileStorage::READ | cv::FileStorage::MEMORY);
    EXPECT_EQ(static_cast<int>(file["image_height"]), 480);
    EXPECT_EQ(file["camera_matrix"].mat().at<double>(1, 2), kCamera.cy);
    EXPECT_EQ(file["distortion_coefficients"].mat().at<double>(2), 1e-5);
  }
}

TEST(ExchangeCommands, GoThereAndBackAndKeepTheOutputOnFailure) {
  const test::TemporaryFolder folder;
  const Path rig = folder / "rig é.json";
  const Path ros = folder / "camera.YAML";
  write_rig(rig, {.camera = kCamera});
  ASSERT_EQ(test::run_sheetlight({"calibrate", "export", "--rig", rig, "-o", ros}).status, 0);
  EXPECT_CONTAINS(read_file(ros), "projection_matrix");
  EXPECT_EQ(test::run_sheetlight({"calibrate", "export", rig, "-o", folder / "camera.txt"}).status, 2);
  EXPECT_EQ(test::run_sheetlight({"calibrate", "import", ros, "--size", "640", "-o", rig}).status, 2);
  EXPECT_EQ(test::run_sheetlight({"calibrate", "import", ros, "--size", "64x48", "-o", rig}).status, 1);
  EXPECT_EQ(read_rig(rig).camera, kCamera);
  ASSERT_EQ(test::run_sheetlight({"calibrate", "import", ros, "-o", ros}).status, 0);
  EXPECT_EQ(read_rig(ros).camera, kCamera);
}

}  // namespace
}  // namespace sheetlight::calibration
