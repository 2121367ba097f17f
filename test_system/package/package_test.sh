#!/usr/bin/env bash
# Usage: package_test.sh BUILD BACKEND PROGRAM [FLAG]...
# Installs the build, compiles a user's program against it in a folder of its own, and runs that.
set -euo pipefail
build=$1 backend=$2 program=$3
shift 3

if [ ! -f "$program" ]; then
  echo "skipped: $program is absent"
  exit 77
fi
# shellcheck source=test_system/support/fixture.sh
. "$(dirname "$0")/../support/fixture.sh"
cmake --install "$build" --prefix "$work/prefix" >/dev/null
cp "$(dirname "$0")/CMakeLists.txt" "$work"
cp "$program" "$work/program.cpp"
cmake -S "$work" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror $*"
cmake --build "$work/build"

if grep -E '/(cuda[^/]*\.h|cublas[^/]*\.h|mpi\.h|omp\.h|c?blas\.h|boost/|fmt/)' "$work"/build/CMakeFiles/program.dir/*.d; then
  echo "the public header brings in a dependency's"
  exit 1
fi
export LAFEM_BACKEND=$backend
"$work/build/program"
"$work/prefix/bin/lafem" solve --problem q1:8
