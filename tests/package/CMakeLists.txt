# A user's project, built against an installed eigen_cl, or one that it fetches from the git repository REPOSITORY.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(eigen_cl GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(eigen_cl)
else()
  find_package(eigen_cl 0.1 REQUIRED)
endif()

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE eigen_cl::eigen_cl)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})

add_executable(transparent plain.cpp)
target_link_libraries(transparent PRIVATE eigen_cl::transparent)

find_package(Eigen3 REQUIRED NO_MODULE)
add_executable(blas plain.cpp)
target_compile_definitions(blas PRIVATE EIGEN_USE_BLAS)
target_link_libraries(blas PRIVATE eigen_cl::blas Eigen3::Eigen)
