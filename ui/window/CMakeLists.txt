# The manual is built in, since small systems strip share/doc.
set(docs_folder ${PROJECT_SOURCE_DIR}/docs)
file(GLOB_RECURSE manual_files CONFIGURE_DEPENDS RELATIVE ${docs_folder} ${docs_folder}/*.md ${docs_folder}/*.png)
list(TRANSFORM manual_files REPLACE ".+" "<file alias=\"\\0\">${docs_folder}/\\0</file>")
list(JOIN manual_files "\n" manual_files)
file(CONFIGURE OUTPUT manual.qrc CONTENT "<RCC><qresource prefix=\"/manual\">\n${manual_files}\n</qresource></RCC>\n")
qt6_add_resources(built_in_manual ${CMAKE_CURRENT_BINARY_DIR}/manual.qrc)
set_source_files_properties(${built_in_manual} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

sheetlight_library(sheetlight_ui_window GLUE FOLDERS . SOURCES ${built_in_manual}
  PUBLIC sheetlight_ui_pages sheetlight_ui_inspect
  PRIVATE sheetlight_prepare sheetlight_ui_run sheetlight_ui_wizard)
