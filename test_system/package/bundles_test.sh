#!/usr/bin/env bash
# Usage: bundles_test.sh BUILD
# Unpacks what CPack makes. Its command solves, and the C and Fortran examples build against it with pkg-config.
set -euo pipefail
build=$1 backend=generic
examples=$(realpath "$(dirname "$0")/../../applications/examples")
# shellcheck source=test_system/support/fixture.sh
. "$(dirname "$0")/../support/fixture.sh"
cd "$work"
for tool in pkg-config gfortran dpkg-shlibdeps; do
  command -v $tool >/dev/null || { echo "skipped: there is no $tool" && exit 77; }
done

cpack --config "$build/CPackConfig.cmake" -B bundles
mkdir tarball
tar -xf bundles/lafem-*.tar.gz -C tarball --strip-components=1
dpkg-deb --extract bundles/lafem_*.deb deb

# The .deb depends on OpenBLAS if a package brought the one that lafem links.
blas=$(realpath -e "$(ldd deb/usr/bin/lafem | awk '/libopenblas/ { print $3 }')")
if dpkg-query --search "$blas"; then
  dpkg-deb --field bundles/lafem_*.deb Depends | grep libopenblas
fi

for prefix in "$work/tarball" "$work/deb/usr"; do
  ldd "$prefix/bin/lafem" | grep "liblafem.* => $prefix/"
  "$prefix/bin/lafem" poisson --out u.vtu
  PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig) && export PKG_CONFIG_PATH
  read -ra flags <<<"$(pkg-config --cflags --libs lafem) -Wl,-rpath,$(pkg-config --variable=libdir lafem)"
  cc "$examples/solve.c" "${flags[@]}" -o in_c && ./in_c || exit 1
  gfortran "$(pkg-config --variable=fortran_module lafem)" "$examples/solve.f90" "${flags[@]}" -o in_fortran && ./in_fortran || exit 1
done
