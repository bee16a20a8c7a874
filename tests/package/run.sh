#!/usr/bin/env bash
# Uses eigen_cl from another project, in the way that $1 names. $2 is a build folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/../../scripts/common.sh"
build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here" "$work/consumer"
cd "$work"
export EIGEN_CL_MODE=device

expect_device() {
  EIGEN_CL_LOG=1 "$@" 2>log
  grep '^eigen_cl: device float 64x64x64' log
}

# with_cmake FOLDER [CMAKE OPTIONS]
with_cmake() {
  cmake -G Ninja -S consumer -B "$@"
  cmake --build "$1"
  "$1/host" "$1/libplugin.so"
  expect_device "$1/transparent"
  expect_device "$1/blas"
}

# with_pkg_config PREFIX COMPILER [FLAGS]
with_pkg_config() {
  PKG_CONFIG_PATH=$(find "$1" -name pkgconfig)
  export PKG_CONFIG_PATH
  read -ra flags < <(pkg-config --cflags --libs eigen_cl-transparent)
  "${@:2}" consumer/plain.cpp "${flags[@]}" -o from-pkg-config
  LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. expect_device ./from-pkg-config
}

# install_and_move BUILD_FOLDER
install_and_move() {
  cmake --install "$1" --prefix "$work/installed"
  mv installed moved
  moved/bin/eigen-cl info
}

case $1 in
  installed)
    install_and_move "$build"
    with_cmake build -DCMAKE_PREFIX_PATH="$work/moved"
    exported=$(find moved -name 'libeigen_cl*.so' -exec nm --dynamic --defined-only --demangle {} +)
    if grep -E '^[0-9a-f]+ ' <<<"$exported" | grep -Ev ' (typeinfo |vtable )?(name )?(for )?eigen_cl::| cblas_| p?[sdcz][a-z2]{4,5}_$| pilaenv_$'; then exit 1; fi
    ;;
  debian)
    cpack --config "$build/CPackConfig.cmake" -B packages
    dpkg-deb --field packages/*.deb Depends | grep "libeigen3-dev.*libstdc++6 (>= $(g++ -dumpversion | cut -d. -f1))"
    dpkg-deb --extract packages/*.deb root
    with_pkg_config "$work/root" g++ -std=c++20
    read -ra flags < <(pkg-config --cflags --libs eigen3 eigen_cl-blas)
    g++ -DEIGEN_USE_BLAS consumer/plain.cpp "${flags[@]}" -o blas
    LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. expect_device ./blas
    ;;
  fetched) # with Clang, as C++20 and static
    mkdir repository
    cp -r "$here"/../../{CMakeLists.txt,README.md,CHANGELOG.md,cmake,docs,include,kernels,src} repository
    git -C repository init --quiet --initial-branch=main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Test
    CXXFLAGS=$(clang_flag_for_libstdcxx)
    export CXX=clang++-22 CXXFLAGS
    with_cmake build -DREPOSITORY="file://$work/repository" -DCMAKE_CXX_STANDARD=20 -DBUILD_SHARED_LIBS=OFF \
      -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= -DEIGEN_CL_INSTALL=ON
    install_and_move build
    with_cmake from-static -DCMAKE_PREFIX_PATH="$work/moved"
    with_pkg_config "$work/moved" "$CXX" "$CXXFLAGS" -std=c++17
    ;;
esac
