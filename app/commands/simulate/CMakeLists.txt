sheetlight_commands(simulate_commands sheetlight_boards sheetlight_loopback_camera sheetlight_pictures
                    sheetlight_simulator sheetlight_stage)
