sheetlight_commands(scan_commands sheetlight_setup sheetlight_camera_arguments sheetlight_cloud sheetlight_pictures
                    sheetlight_stage_arguments)
