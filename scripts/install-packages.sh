#!/bin/sh
# install-packages.sh GROUP... installs the missing Debian packages of each
# group: build, test, lint, bench or package. Elsewhere it names them.
set -eu

packages=
for group in "$@"; do
  case $group in
  build)
    packages="$packages ccache clang-22 cmake g++ libgtest-dev libisl-dev lld-22 ninja-build python3"
    [ -n "${MLIR_DIR:-}" ] ||
      packages="$packages libmlir-22-dev llvm-22-dev llvm-22-tools mlir-22-tools"
    ;;
  test) packages="$packages chromium libclang-rt-22-dev pkgconf python3-numpy valgrind" ;;
  lint) packages="$packages clang-format-22 clang-tidy-22 flake8 git mypy" ;;
  bench) packages="$packages libomp-22-dev libtbb-dev" ;;
  package) packages="$packages dpkg-dev file" ;;
  *)
    echo "$0: unknown group '$group'" >&2
    exit 2
    ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian. If the build fails, install your system's versions of:$packages" >&2
  exit 0
fi

missing=
for package in $packages; do
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
# The list of packages is split into words on purpose.
if ! { $as_root apt-get update -qq &&
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing; }; then
  echo "Install these packages as root, and try again:$missing" >&2
  exit 1
fi
