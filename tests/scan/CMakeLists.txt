sheetlight_tests(scan_command_tests FOLDERS . PRIVATE sheetlight_synthetic_stripes sheetlight_cloud sheetlight_pictures sheetlight_project
                 sheetlight_scan_job)
add_dependencies(scan_command_tests sheetlight)
