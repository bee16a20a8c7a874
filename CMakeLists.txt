cmake_minimum_required(VERSION 3.21)
project(eigen_cl VERSION 0.1.0 LANGUAGES CXX)

option(EIGEN_CL_BUILD_TESTS "Build the tests" OFF)
option(EIGEN_CL_BUILD_EXAMPLES "Build the demo" ${PROJECT_IS_TOP_LEVEL})
option(EIGEN_CL_BUILD_BENCHMARKS "Build the benchmark" OFF)
option(EIGEN_CL_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

include(GNUInstallDirs)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

add_library(eigen_cl_warnings INTERFACE)
target_compile_options(eigen_cl_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor
  $<$<BOOL:${EIGEN_CL_WARNINGS_AS_ERRORS}>:-Werror>)

set(EIGEN_CL_HOST_ARCH native CACHE STRING "-march for the demo and the benchmark")
set(eigen_best_flags -march=${EIGEN_CL_HOST_ARCH} -fopenmp -Wno-maybe-uninitialized)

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

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/eigen_cl")
write_basic_package_version_file(eigen_cl-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS eigen_cl EXPORT eigen_cl-targets)
install(TARGETS eigen-cl)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT eigen_cl-targets NAMESPACE eigen_cl:: DESTINATION "${package_folder}")
install(FILES cmake/eigen_cl-config.cmake "${PROJECT_BINARY_DIR}/eigen_cl-config-version.cmake"
        DESTINATION "${package_folder}")
