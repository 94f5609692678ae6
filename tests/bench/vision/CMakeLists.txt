sheetlight_benchmarks(vision sheetlight_vision_scenes opencv_core opencv_imgproc opencv_features2d
                      $<TARGET_NAME_IF_EXISTS:sheetlight_gpu_vision>)
