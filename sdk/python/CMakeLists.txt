# The Python package, left in build/python. It shares arrays through the buffer protocol, so it is tied to a
# version of Python, but to none of NumPy.
set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python for which the package is built")
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
find_package(pybind11 REQUIRED CONFIG)
set(SHEETLIGHT_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where the package is installed, below the prefix")
set(SHEETLIGHT_PYTHON_VERSION ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR} CACHE INTERNAL "")

set(package ${PROJECT_BINARY_DIR}/python/sheetlight)
file(GLOB python_sources CONFIGURE_DEPENDS sheetlight/*.py sheetlight/*.pyi sheetlight/py.typed)
foreach(source IN LISTS python_sources)
  get_filename_component(name ${source} NAME)
  configure_file(${source} ${package}/${name} COPYONLY)
endforeach()

Python_add_library(sheetlight_python MODULE WITH_SOABI)
sheetlight_populate(sheetlight_python GLUE FOLDERS native
  PRIVATE pybind11::headers sheetlight_calibrate_job sheetlight_line)
target_compile_definitions(sheetlight_python PRIVATE SHEETLIGHT_VERSION="${PROJECT_VERSION}")
target_link_options(sheetlight_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(sheetlight_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})

install(TARGETS sheetlight_python LIBRARY DESTINATION ${SHEETLIGHT_PYTHON_FOLDER}/sheetlight)
install(FILES ${python_sources} DESTINATION ${SHEETLIGHT_PYTHON_FOLDER}/sheetlight)
