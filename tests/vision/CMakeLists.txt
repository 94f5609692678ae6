# Pictures with known content, for the benchmarks too.
sheetlight_library(sheetlight_vision_scenes FOLDERS scenes PUBLIC sheetlight_vision)

sheetlight_tests(vision_tests FOLDERS . commands filters
  PRIVATE sheetlight_vision_scenes sheetlight_cloud sheetlight_filters sheetlight_pictures sheetlight_simulator
          sheetlight_backends opencv_core opencv_features2d $<TARGET_NAME_IF_EXISTS:sheetlight_gpu_vision>)
