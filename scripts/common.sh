# Shared by the other scripts. They run from the project's root.

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. If the build fails, install the equivalents of: $*" >&2
    return
  fi
  local missing=() as_root=()
  for package in "$@"; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

build_packages=(ninja-build libeigen3-dev libboost-dev libcli11-dev nlohmann-json3-dev ocl-icd-opencl-dev pocl-opencl-icd)

test_packages=(libgtest-dev libgmock-dev libspectra-dev libblas-dev libblas-test libscalapack-openmpi-dev openmpi-bin)

# Clang would take the distribution's libstdc++, which may be older than that of g++.
clang_flag_for_libstdcxx() { echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"; }

# configure FOLDER [CMAKE OPTIONS]
configure() {
  local generator=()
  [[ -f $1/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S . -B "$1" "${generator[@]}" --log-level=WARNING "${@:2}"
}
