pkg_check_modules(Aravis REQUIRED IMPORTED_TARGET aravis-0.8 gio-2.0)

sheetlight_tests(camera_tests FOLDERS .
  PRIVATE sheetlight_scan_job sheetlight_loopback_camera sheetlight_cloud sheetlight_measure PkgConfig::Aravis
  PROPERTIES RESOURCE_LOCK loopback_camera)
add_dependencies(camera_tests sheetlight)
