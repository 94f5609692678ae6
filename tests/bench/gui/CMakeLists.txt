# A program of its own, so that sheetlight-bench needs neither Qt nor a display.
sheetlight_program(sheetlight-gui-bench GLUE FOLDERS .
  PRIVATE sheetlight_bench_main sheetlight_simulator sheetlight_ui_window)
