sheetlight_tests(stage_tests FOLDERS .
  PRIVATE sheetlight_cloud sheetlight_loopback_camera sheetlight_pictures sheetlight_stage
  PROPERTIES RESOURCE_LOCK loopback_camera)
add_dependencies(stage_tests sheetlight)
