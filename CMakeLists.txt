cmake_minimum_required(VERSION 4.4)
project(eigen_cl VERSION 0.1.0 DESCRIPTION "Runs Eigen's large matrix products on a GPU" LANGUAGES CXX)

option(EIGEN_CL_BUILD_TESTS "Build the tests" OFF)
option(EIGEN_CL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(EIGEN_CL_BUILD_BENCHMARKS "Build the benchmark" OFF)
option(EIGEN_CL_INSTALL "Build the eigen-cl command, and install everything" ${PROJECT_IS_TOP_LEVEL})
option(EIGEN_CL_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT DEFINED BUILD_SHARED_LIBS)
  set(BUILD_SHARED_LIBS ON)
endif()

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "Building eigen_cl needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, but ${CMAKE_CXX_COMPILER} "
                      "is version ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to another, and use a new build folder.")
endif()
# For what is compiled here. The public headers become part of users' programs, and need only C++17.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

include(GNUInstallDirs)
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()
find_package(Threads REQUIRED)

add_library(eigen_cl_warnings INTERFACE)
target_compile_options(eigen_cl_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor
  $<$<BOOL:${EIGEN_CL_WARNINGS_AS_ERRORS}>:-Werror>)

set(EIGEN_CL_HOST_ARCH native CACHE STRING "-march for the demo and the benchmark")
set(eigen_best_flags -march=${EIGEN_CL_HOST_ARCH} -fopenmp -Wno-maybe-uninitialized)

# What the static library needs. Its threads and exit handlers outlive dlclose(), and the loader needs no headers.
set(eigen_cl_static_needs -Wl,-z,nodelete -l:libOpenCL.so.1 -pthread -ldl)

add_subdirectory(src)
if(EIGEN_CL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(EIGEN_CL_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(EIGEN_CL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(EIGEN_CL_INSTALL)
  include(cmake/install.cmake)
endif()
