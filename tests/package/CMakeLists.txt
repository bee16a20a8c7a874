# A user's project, built against an installed eigen_cl.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(eigen_cl REQUIRED)
add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE eigen_cl::eigen_cl)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})
