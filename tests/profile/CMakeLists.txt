sheetlight_tests(profile_tests FOLDERS . PRIVATE sheetlight_synthetic_stripes sheetlight_backends sheetlight_simulator
                 sheetlight_measure sheetlight_cloud hwy::hwy)
