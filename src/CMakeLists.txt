find_package(Boost 1.74 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenCL REQUIRED)

file(GLOB kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*.cl" "${PROJECT_SOURCE_DIR}/kernels/*.json")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/generated/launch/embedded.hpp")
add_custom_command(OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${kernel_files}" "-DOUTPUT=${embedded}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${kernel_files} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  VERBATIM)

# The library's insides. The command, the benchmark and the unit tests link them directly.
add_library(eigen_cl_core STATIC
  base/files.cpp base/lifetime.cpp base/platform.cpp base/ranks.cpp base/text.cpp
  reference/errors.cpp reference/host_array.cpp
  plan/cost.cpp plan/device_choice.cpp plan/tiling.cpp
  device/buffer_pool.cpp device/context.cpp device/discovery.cpp device/program_cache.cpp
  launch/choice.cpp launch/kernel_cache.cpp launch/kernel_config.cpp launch/launch.cpp launch/launcher.cpp
  launch/request.cpp launch/structured_launch.cpp launch/trial.cpp launch/tuning.cpp launch/tuning_file.cpp "${embedded}"
  exec/cpu_product.cpp exec/crew.cpp exec/engine.cpp exec/execution.cpp exec/host_copy.cpp exec/lanes.cpp exec/mapped.cpp
  exec/pipeline.cpp exec/staged.cpp
  route/measure.cpp route/profile.cpp route/profile_store.cpp route/router.cpp
  resident/device_store.cpp resident/evaluation.cpp resident/host_store.cpp resident/kept.cpp
  runtime/dispatch.cpp runtime/session.cpp runtime/settings.cpp runtime/startup.cpp)
target_include_directories(eigen_cl_core PUBLIC "${PROJECT_SOURCE_DIR}/include" .)
target_include_directories(eigen_cl_core SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
# Boost.Compute's destructors assert that releasing succeeds, which it need not after a device failure.
target_compile_definitions(eigen_cl_core PUBLIC CL_TARGET_OPENCL_VERSION=120 PRIVATE BOOST_DISABLE_ASSERTS)
target_link_libraries(eigen_cl_core
  PUBLIC Eigen3::Eigen Threads::Threads
  PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenCL::OpenCL ${CMAKE_DL_LIBS} eigen_cl_warnings)

add_library(eigen_cl runtime/api.cpp runtime/halving.cpp runtime/process.cpp runtime/resident_api.cpp)
add_library(eigen_cl::eigen_cl ALIAS eigen_cl)
target_compile_features(eigen_cl PUBLIC cxx_std_17)
target_include_directories(eigen_cl PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(eigen_cl PUBLIC Eigen3::Eigen)
if(BUILD_SHARED_LIBS)
  target_link_libraries(eigen_cl PRIVATE eigen_cl_core eigen_cl_warnings)
else()
  target_sources(eigen_cl PRIVATE $<TARGET_OBJECTS:eigen_cl_core>)
  target_include_directories(eigen_cl PRIVATE .)
  target_link_libraries(eigen_cl INTERFACE ${eigen_cl_static_needs})
endif()

# Always shared, so that it can be preloaded.
add_library(eigen_cl_blas SHARED blas/cblas.cpp blas/fortran.cpp blas/next_blas.cpp blas/routines.cpp blas/scalapack.cpp)
add_library(eigen_cl::blas ALIAS eigen_cl_blas)
target_link_libraries(eigen_cl_blas PRIVATE eigen_cl eigen_cl_core eigen_cl_warnings)
# A program may call it only through another library, and must keep its own BLAS for refused products.
target_link_options(eigen_cl_blas INTERFACE LINKER:--no-as-needed)
set_target_properties(eigen_cl_blas PROPERTIES EXPORT_NAME blas INSTALL_RPATH $ORIGIN)

foreach(library IN ITEMS eigen_cl eigen_cl_blas)
  set(exports "${PROJECT_SOURCE_DIR}/cmake/${library}.map")
  target_link_options(${library} PRIVATE LINKER:-z,nodelete "LINKER:--version-script,${exports}")
  set_target_properties(${library} PROPERTIES LINK_DEPENDS "${exports}"
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endforeach()
set_target_properties(eigen_cl eigen_cl_blas eigen_cl_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# A project that sets no build type would get unoptimised transfers.
target_compile_options(eigen_cl_core PRIVATE $<$<CONFIG:>:-O2>)

add_library(eigen_cl_transparent INTERFACE)
add_library(eigen_cl::transparent ALIAS eigen_cl_transparent)
set_target_properties(eigen_cl_transparent PROPERTIES EXPORT_NAME transparent)
target_compile_options(eigen_cl_transparent INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include eigen_cl/transparent.hpp>")
target_link_libraries(eigen_cl_transparent INTERFACE eigen_cl)

if(NOT EIGEN_CL_INSTALL AND NOT EIGEN_CL_BUILD_TESTS)
  return()
endif()

find_package(CLI11 REQUIRED)
add_library(eigen_cl_tools STATIC check/cases.cpp check/check.cpp tune/search_space.cpp tune/tuner.cpp cli/info.cpp)
target_link_libraries(eigen_cl_tools PUBLIC eigen_cl_core PRIVATE eigen_cl_warnings)

add_executable(eigen-cl cli/main.cpp)
target_compile_definitions(eigen-cl PRIVATE EIGEN_CL_VERSION="${PROJECT_VERSION}")
target_link_libraries(eigen-cl PRIVATE eigen_cl_tools CLI11::CLI11 eigen_cl_warnings)
