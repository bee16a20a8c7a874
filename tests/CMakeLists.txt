find_package(Boost REQUIRED)
find_package(GTest 1.12 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED)
find_program(OCLGRIND oclgrind)
find_program(NETLIB_TESTER xblat3d PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)

function(add_test_settings name optimisation)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE .)
  target_link_libraries(${name} INTERFACE GTest::gmock_main eigen_cl_warnings)
  # Eigen's assertions are part of what is tested, and less optimisation compiles sooner.
  target_compile_options(${name} INTERFACE $<$<CONFIG:Release>:${optimisation}> -UNDEBUG)
endfunction()

add_test_settings(test_settings -O1)
add_test_settings(template_test_settings -O0)  # for many of Eigen's templates and little data

add_executable(internal_tests
  cli/cli_test.cpp launch/choice_test.cpp launch/kernels_test.cpp launch/launcher_test.cpp launch/tuning_test.cpp
  plan/plan_test.cpp route/router_test.cpp runtime/settings_test.cpp)
target_link_libraries(internal_tests PRIVATE eigen_cl_tools test_settings)

add_library(shim OBJECT support/shim.cpp)
target_compile_definitions(shim PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(shim PUBLIC eigen_cl::eigen_cl test_settings Boost::headers OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_executable(interface_tests
  faults/failure_test.cpp faults/process_test.cpp
  offload/assignment_test.cpp offload/expressions_test.cpp offload/structure_test.cpp offload/transfer_test.cpp
  resident/chain_test.cpp resident/device_matrix_test.cpp)
target_compile_definitions(interface_tests PRIVATE EIGEN_RUNTIME_NO_MALLOC)
target_link_libraries(interface_tests PRIVATE shim)

add_executable(thread_tests faults/threads_test.cpp)
target_link_libraries(thread_tests PRIVATE shim)

add_executable(openmp_tests offload/openmp_test.cpp)
target_link_libraries(openmp_tests PRIVATE shim OpenMP::OpenMP_CXX)

add_executable(views_tests offload/views_test.cpp)
target_link_libraries(views_tests PRIVATE eigen_cl::eigen_cl template_test_settings)

# add_transparent_tests(NAME EIGEN_INCLUDE_FOLDER [MORE SOURCES])
function(add_transparent_tests name eigen)
  # A library comes last on the link line, so the hooked copies of Eigen's templates win.
  add_library(${name}_unhooked STATIC transparent/unhooked.cpp)
  target_include_directories(${name}_unhooked SYSTEM BEFORE PUBLIC ${eigen})
  target_compile_definitions(${name}_unhooked PUBLIC EIGEN_RUNTIME_NO_MALLOC)
  target_link_libraries(${name}_unhooked PUBLIC template_test_settings OpenMP::OpenMP_CXX)
  add_executable(${name} transparent/algorithms_test.cpp transparent/hooks_test.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE ${name}_unhooked eigen_cl::transparent)
endfunction()

add_transparent_tests(transparent_tests "$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
set(EIGEN_CL_SECOND_EIGEN "" CACHE PATH "The include folder of another version of Eigen, to test the front ends with")
if(EIGEN_CL_SECOND_EIGEN)
  add_transparent_tests(second_eigen_tests "${EIGEN_CL_SECOND_EIGEN}" offload/views_test.cpp)
  set_target_properties(second_eigen_tests second_eigen_tests_unhooked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

add_executable(blas_tests blas/blas_test.cpp)
target_link_libraries(blas_tests PRIVATE shim template_test_settings eigen_cl::blas eigen_cl::transparent)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(blas_plugin MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(blas_plugin PRIVATE eigen_cl::blas blas)
add_executable(unload_blas blas/unload.cpp)
target_link_libraries(unload_blas PRIVATE ${CMAKE_DL_LIBS} eigen_cl_warnings)

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
add_custom_command(OUTPUT samples.cpp
  COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${pages}" -DOUTPUT=samples.cpp -P "${CMAKE_CURRENT_SOURCE_DIR}/docs/samples.cmake"
  DEPENDS ${pages} docs/samples.cmake
  VERBATIM)
add_library(samples OBJECT samples.cpp)
target_include_directories(samples PRIVATE .)
target_compile_options(samples PRIVATE -O0)
target_compile_definitions(samples PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(samples PRIVATE eigen_cl::eigen_cl Boost::headers OpenCL::OpenCL)

# These hold the public headers to the oldest standard that users may have.
set_target_properties(samples views_tests PROPERTIES CXX_STANDARD 17)

# PoCL takes seconds to build a kernel, so this tuning gives all shapes the same one. The kernel tests ignore it.
set(cache "${CMAKE_CURRENT_BINARY_DIR}/cache")
configure_file(support/tuning.json "${cache}/tuning.json" COPYONLY)

function(add_eigen_cl_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "EIGEN_CL_CACHE_DIR=${cache};POCL_CACHE_DIR=${cache}/pocl"
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:eigen-cl>")
endfunction()

# The longest come first.
add_eigen_cl_test(kernels internal_tests --gtest_filter=Kernels.*)
add_eigen_cl_test(command internal_tests --gtest_filter=Command.*)
add_eigen_cl_test(interface interface_tests)
add_eigen_cl_test(internals internal_tests --gtest_filter=-Kernels.*:Command.*)
# With more threads than cores, PoCL overlaps kernels as it does on a large machine.
add_eigen_cl_test(threads "${CMAKE_COMMAND}" -E env POCL_MAX_PTHREAD_COUNT=8 $<TARGET_FILE:thread_tests>)
add_eigen_cl_test(views views_tests)
add_eigen_cl_test(transparent transparent_tests)
if(EIGEN_CL_SECOND_EIGEN)
  add_eigen_cl_test(second_eigen second_eigen_tests)
endif()
add_eigen_cl_test(openmp openmp_tests)
add_eigen_cl_test(blas blas_tests)
add_eigen_cl_test(unload_blas unload_blas $<TARGET_FILE:blas_plugin>)
if(NETLIB_TESTER)
  cmake_path(GET NETLIB_TESTER PARENT_PATH testers)
  foreach(type IN ITEMS z c d s)
    add_eigen_cl_test(netlib_${type} "${CMAKE_CURRENT_SOURCE_DIR}/blas/netlib.sh" "${testers}" $<TARGET_FILE:eigen_cl_blas> ${type})
  endforeach()
endif()
if(TARGET scalapack)
  add_executable(tall_pdgemm blas/tall_pdgemm.cpp)
  target_link_libraries(tall_pdgemm PRIVATE eigen_cl::blas ${SCALAPACK_LIBRARY} eigen_cl_warnings)
  add_eigen_cl_test(scalapack "${CMAKE_CURRENT_SOURCE_DIR}/blas/ranks.sh" $<TARGET_FILE:scalapack> $<TARGET_FILE:tall_pdgemm>)
endif()
foreach(way IN ITEMS fetched installed debian)
  add_eigen_cl_test(package_${way} "${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh" ${way} "${PROJECT_BINARY_DIR}")
endforeach()
if(EIGEN_CL_BUILD_EXAMPLES)
  foreach(example IN ITEMS conjugate_gradients neural_network ridge_regression)
    add_eigen_cl_test(${example} "${CMAKE_CURRENT_SOURCE_DIR}/support/run_example.sh" $<TARGET_FILE:${example}>)
  endforeach()
  add_eigen_cl_test(unchanged "${CMAKE_COMMAND}" -E env EIGEN_CL_MODE=device EIGEN_CL_LOG=1 $<TARGET_FILE:unchanged_transparent> 100)
  set_tests_properties(unchanged PROPERTIES PASS_REGULAR_EXPRESSION "eigen_cl: device.*residual [0-9.]+e-1[0-9]")
endif()
if(OCLGRIND)
  add_eigen_cl_test(oclgrind "${CMAKE_COMMAND}" -E env EIGEN_CL_TEST_VARIANTS=few
    "${CMAKE_CURRENT_SOURCE_DIR}/support/under_oclgrind.sh" $<TARGET_FILE:internal_tests> --gtest_filter=Kernels.*:*Switches*)
endif()
