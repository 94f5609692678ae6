cam0:
  camera_model: pinhole
  intrinsics: &a [2500.0, 2500.0, 643.2, 509.4]
  distortion_model: radtan
  distortion_coeffs: [-0.12, 0.08, 0.0, 0.0]
  resolution: [1280, 1024]
copy: *a
