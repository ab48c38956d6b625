cmake_minimum_required(VERSION 3.21)
project(genetile VERSION 0.2.0 LANGUAGES CXX)

if(SKBUILD)  # under pip
    set(GENETILE_PYTHON ON)
    set(GENETILE_INSTALL OFF)
endif()

option(GENETILE_PYTHON "Build the Python extension" OFF)
option(GENETILE_TESTS "Build the C++ tests" OFF)
option(GENETILE_WERROR "Treat warnings as errors" OFF)
option(GENETILE_INSTALL "Install the C++ library and its headers" ${PROJECT_IS_TOP_LEVEL})

if(MSVC)
    message(FATAL_ERROR "genetile's kernels use the vector types of GCC and Clang. On Windows, build with clang++: "
                        "see docs/install.md.")
endif()

# The oldest compilers that .ci/run tries.
set(oldest_GNU 11)
set(oldest_Clang 14)
if(DEFINED oldest_${CMAKE_CXX_COMPILER_ID} AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_${CMAKE_CXX_COMPILER_ID})
    message(FATAL_ERROR "genetile needs GCC ${oldest_GNU} or Clang ${oldest_Clang} or newer, but ${CMAKE_CXX_COMPILER} "
                        "is version ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler: see docs/install.md.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

function(genetile_configure target)
    target_compile_features(${target} PUBLIC cxx_std_17)
    # Fused multiply-adds round differently, so results would depend on the instruction set.
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                                             $<$<BOOL:${GENETILE_WERROR}>:-Werror>)
    # Otherwise GCC inlines no external function in position-independent code.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/src/kernels/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpp/src/kernels/")

add_library(genetile ${core_sources})
add_library(genetile::genetile ALIAS genetile)
genetile_configure(genetile)
target_include_directories(genetile PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> PRIVATE cpp/src)
target_link_libraries(genetile PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads)
set_target_properties(genetile PROPERTIES VERSION ${PROJECT_VERSION} WINDOWS_EXPORT_ALL_SYMBOLS ON
                                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Compiles every kernel source once more, for one instruction set.
function(genetile_add_kernels tag)
    add_library(genetile_kernels_${tag} OBJECT ${kernel_sources})
    genetile_configure(genetile_kernels_${tag})
    target_include_directories(genetile_kernels_${tag} PRIVATE cpp/include cpp/src)
    target_compile_definitions(genetile_kernels_${tag} PRIVATE GENETILE_KERNEL_SET=${tag})
    target_compile_options(genetile_kernels_${tag} PRIVATE ${ARGN})
    target_sources(genetile PRIVATE $<TARGET_OBJECTS:genetile_kernels_${tag}>)
endfunction()

genetile_add_kernels(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
    # cpp/src/instruction_set.cpp asks the processor for each of these features.
    genetile_add_kernels(Avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
    genetile_add_kernels(Avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mbmi -mbmi2 -mpopcnt)
    target_compile_definitions(genetile PRIVATE GENETILE_X86_KERNELS)
endif()

if(GENETILE_PYTHON)
    find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
    find_package(pybind11 3 CONFIG REQUIRED)
    file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
    pybind11_add_module(_core NO_EXTRAS ${binding_sources})
    genetile_configure(_core)
    target_link_libraries(_core PRIVATE genetile)
    install(TARGETS _core DESTINATION genetile)
endif()

if(GENETILE_INSTALL)
    include(cmake/install.cmake)
endif()

if(GENETILE_TESTS)
    enable_testing()
    add_subdirectory(tests/cpp)
endif()
