cmake_minimum_required(VERSION 3.16)
project(ScanPictures LANGUAGES CXX)

find_package(Sheetlight REQUIRED)

add_executable(scan_pictures main.cpp)
target_link_libraries(scan_pictures PRIVATE Sheetlight::Sheetlight)
