#!/usr/bin/env bash
# Usage: petsc_test.sh BUILD BACKEND RANKS MPIEXEC
# Runs a C program with the plug-in; then its tests and the tutorial, with the first Python that has petsc4py. The
# command must read what PETSc writes.
set -euo pipefail
build=$1 backend=$2 ranks=$3 mpiexec=$4
here=$(realpath "$(dirname "$0")")
# shellcheck source=test_system/support/fixture.sh
. "$here/../support/fixture.sh"
cd "$work"
export LAFEM_BACKEND=$backend PYTHONDONTWRITEBYTECODE=1
plug_in=(-dll_append "$build/lib/liblafem_petsc.so")
for outer in cg preonly; do
  "$mpiexec" -n "$ranks" "$build/bin/petsc_plain" "${plug_in[@]}" -pc_type lafem -pc_lafem_precond amg -ksp_type $outer -ksp_view >view
  grep "set-ups: 1; refreshes on the same pattern: 1" view
done

for python in python3 /usr/bin/python3 none; do
  [ $python != none ] || { echo "skipped: no Python has petsc4py, mpi4py and SciPy" && exit 77; }
  $python -c 'import petsc4py, mpi4py, scipy' 2>/dev/null && break
done
run() { "$mpiexec" -n "$ranks" "$python" "$@"; }

run "$here/test_plugin.py" "${plug_in[@]}"

tutorial=$here/../../applications/examples/with_petsc4py.py
run "$tutorial" -pc_type gamg -ksp_view_mat binary:system -ksp_view_rhs binary:system::append | grep answer >expected
run "$tutorial" "${plug_in[@]}" -pc_type lafem | grep answer | diff expected -
run "$tutorial" "${plug_in[@]}" -pc_type lafem -ksp_type preonly | grep answer | diff expected -
"$build/bin/lafem" solve system --tol 1e-11 --out x.txt
grep -F "largest temperature is $(printf %.6f "$(sort -g x.txt | tail -n 1)")" expected
