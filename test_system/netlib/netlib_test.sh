#!/usr/bin/env bash
# Usage: netlib_test.sh BUILD BACKEND s|d|c|z
# Runs Netlib's level-3 tester on lafem, with the automatic choice of kernels and with our own. The testers exit
# with 0 whatever happens, so their report is parsed, and their counts of calls compared with the shim's.
set -euo pipefail
build=$1 backend=$2 letter=$3

tester=${NETLIB_TESTERS:-/usr/lib/$(uname -m)-linux-gnu/blas}/xblat3$letter
if [ ! -x "$tester" ]; then
  echo "skipped: $tester (package libblas-test) is not installed"
  exit 77
fi
# shellcheck source=test_system/support/fixture.sh
. "$(dirname "$0")/../support/fixture.sh"
cd "$work"

alphas='0.0 1.0 0.7' betas='0.0 1.0 1.3'
if [[ $letter == [cz] ]]; then
  alphas='(0.0,0.0) (1.0,0.0) (0.7,-0.9)' betas='(0.0,0.0) (1.0,0.0) (1.3,-1.1)'
fi
# OpenBLAS is loaded ahead of the testers' own BLAS, whose C interface would call back into the shim.
openblas=$(ldd "$build/lib/libnetlib_shim.so" | awk '/libopenblas/ { print $3 }')

check() { # the routines, then any settings
  local routines=$1
  shift
  {
    printf '%s\n' "'report'" 6 "'snapshot'" -1 F F F 16.0 6 '0 1 2 7 33 65' 3 "$alphas" 3 "$betas"
    for routine in $routines; do echo "${letter^}$routine  T"; done
  } >input
  env "$@" LAFEM_BACKEND="$backend" LD_PRELOAD="$build/lib/libnetlib_shim.so $openblas" "$tester" <input 2>tally
  grep -v '^ *$' report tally
  for routine in $routines; do
    calls=$(awk -v name="$routine" '$2 == name { print $3 }' tally)
    grep -qE "^ ${letter^}$routine +PASSED THE COMPUTATIONAL TESTS \( *${calls:-none} CALLS\)" report
  done
}
check 'GEMM TRMM TRSM'
check 'TRMM TRSM' SHIM_OWN_KERNELS=1
