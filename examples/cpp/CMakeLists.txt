cmake_minimum_required(VERSION 3.21)
project(genetile_example LANGUAGES CXX)

find_package(genetile 0.2 REQUIRED)

add_executable(analyze analyze.cpp)
target_link_libraries(analyze PRIVATE genetile::genetile)
