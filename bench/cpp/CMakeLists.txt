cmake_minimum_required(VERSION 3.21)
project(genetile_bench LANGUAGES CXX)

add_subdirectory(../.. genetile)

add_executable(time_feature time_feature.cpp)
target_link_libraries(time_feature PRIVATE genetile::genetile)

foreach(program msbe_kernels bicluster_kernels)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE genetile::genetile)
    target_include_directories(${program} PRIVATE ../../cpp/src)
    target_compile_options(${program} PRIVATE -march=native)
    # Without the library's definitions, `kernels::select` would know the baseline kernels only.
    target_compile_definitions(${program} PRIVATE $<TARGET_PROPERTY:genetile,COMPILE_DEFINITIONS>)
endforeach()
