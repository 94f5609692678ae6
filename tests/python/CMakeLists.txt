# A sanitized module cannot be loaded into an ordinary Python.
if(NOT SHEETLIGHT_SANITIZE)
  file(GLOB python_tests CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS python_tests)
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties(Python.${name} PROPERTIES LABELS python TIMEOUT 600
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;SHEETLIGHT_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sheetlight")
  endforeach()
endif()
