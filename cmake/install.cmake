# The installed tree, which may be moved, and the Debian package.
include(CheckTypeSize)
include(CMakePackageConfigHelpers)

install(TARGETS eigen_cl eigen_cl_transparent eigen_cl_blas EXPORT eigen_cl-targets)
install(TARGETS eigen-cl)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/eigen_cl")
write_basic_package_version_file(eigen_cl-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT eigen_cl-targets NAMESPACE eigen_cl:: DESTINATION "${package_folder}")
install(FILES cmake/eigen_cl-config.cmake "${PROJECT_BINARY_DIR}/eigen_cl-config-version.cmake"
        DESTINATION "${package_folder}")

# install_pkg_config(NAME DESCRIPTION REQUIRES CFLAGS LIBS)
function(install_pkg_config name description requires cflags libs)
  file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/package.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

set(libs [[-L${libdir} -leigen_cl]])
if(NOT BUILD_SHARED_LIBS)
  list(JOIN eigen_cl_static_needs " " needs)
  string(APPEND libs " ${needs}")
endif()
install_pkg_config(eigen_cl "${PROJECT_DESCRIPTION}" eigen3 [[-I${includedir}]] "${libs}")
install_pkg_config(eigen_cl-transparent "Offloads the large products of unchanged Eigen code" eigen_cl
                   "-include eigen_cl/transparent.hpp" "")
install_pkg_config(eigen_cl-blas "Offloads large BLAS products" "" ""
                   [[-L${libdir} -Wl,--no-as-needed -leigen_cl_blas]])

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME libeigen-cl-dev)
  set(CPACK_PACKAGE_CONTACT "The eigen_cl project")
  set(CPACK_PACKAGE_DESCRIPTION "Headers, libraries, a BLAS to preload, and the eigen-cl command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
  # dpkg-shlibdeps knows only the distribution's own GCC, which may be older than the runtime that this build uses.
  set(CMAKE_EXTRA_INCLUDE_FILES version)
  check_type_size("char[_GLIBCXX_RELEASE]" GCC_RUNTIME LANGUAGE CXX)
  if(GCC_RUNTIME)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libstdc++6 (>= ${GCC_RUNTIME}), libgcc-s1 (>= ${GCC_RUNTIME})")
  endif()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "opencl-icd, libblas3 | libblas.so.3")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
