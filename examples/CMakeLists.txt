add_executable(eigen-cl-demo demo.cpp)
target_link_libraries(eigen-cl-demo PRIVATE eigen_cl::eigen_cl eigen_cl_warnings)
# A fair comparison gives Eigen this machine's vector instructions and threads.
target_compile_options(eigen-cl-demo PRIVATE ${eigen_best_flags})
target_link_options(eigen-cl-demo PRIVATE ${eigen_best_flags})

foreach(example IN ITEMS conjugate_gradients neural_network ridge_regression)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE eigen_cl::eigen_cl eigen_cl_warnings)
endforeach()
