#!/usr/bin/env bash
# Usage: ranks_test.sh BUILD BACKEND RANKS MPIEXEC
# The tests of this folder, and then the lafem command, on so many ranks.
set -euo pipefail
build=$1 backend=$2 ranks=$3 mpiexec=$4
# shellcheck source=test_system/support/fixture.sh
source "$(dirname "$0")/../support/fixture.sh"
cd "$work"
export ASAN_OPTIONS=detect_leaks=0 # Open MPI does not free all that it takes

"$mpiexec" -n "$ranks" "$build/bin/lafem_mpi_tests" "--backend=$backend" --gtest_brief=1

alone() { "$build/bin/lafem" solve --backend "$backend" "$@"; }
together() { "$mpiexec" -n "$ranks" "$build/bin/lafem" solve --backend "$backend" "$@"; }

# Usage: expect_stop STATUS WORDS ARGUMENTS...
expect_stop() {
  local status=0
  together "${@:3}" >out 2>err || status=$?
  if [ "$status" != "$1" ] || [ "$(grep -c '^lafem: ' err)" != 1 ] || ! grep -q "$2" err; then
    echo "expected status $1 and one message with '$2', but got $status and:" && cat err && exit 1
  fi
}

# Usage: expect_same ARGUMENTS...
expect_same() {
  alone "$@" --tol 1e-12 --out alone.txt
  together "$@" --tol 1e-12 --out together.txt --json >report
  grep -c "\"ranks\": *$ranks," report | grep -qx 1
  paste alone.txt together.txt | awk 'NF != 2 || ($1 - $2) ^ 2 > 1e-16 { print "line " NR " differs: " $0; exit 1 }'
}

banner='%%MatrixMarket matrix coordinate real symmetric'
printf '%s\n' "$banner" '2 2 3' '1 1 2' '2 1 -1' '2 2 2' >two.mtx
printf '%s\n' "$banner" '2 2 3' '1 1 2' '2 1 -1' >short.mtx
ring() { # whose rows are shuffled
  awk -v banner="$banner" -v last="$1" 'BEGIN { print banner; print "500 500 1000"
    for (i = 0; i < 500; ++i) {
      j = (i + 37) % 500; print i + 1, i + 1, i == 499 ? last : 3 + i % 7; print (i > j ? i : j) + 1, (i > j ? j : i) + 1, -1 } }'
}
ring 3 >ring.mtx
ring nan >nan.mtx
seq 500 >b.txt

# Usage: expect_same_figure NAME ARGUMENTS...
expect_same_figure() {
  figure() { "$@" --backend "$backend" --tol 1e-10 --json | grep -o "\"$name\":[^,]*" | cut -d: -f2; }
  local name=$1
  paste <(figure "$build/bin/lafem" "${@:2}") <(figure "$mpiexec" -n "$ranks" "$build/bin/lafem" "${@:2}" --out u.vtu) |
    awk 'NF == 2 && ($1 - $2) ^ 2 < 1e-12 * $1 ^ 2 { same = 1 } END { if (!same) { print "they differ: " $0; exit 1 } }'
}

expect_same_figure l2_error poisson --refine 1 --dirichlet left=0 --neumann right=y --source 'z' --exact x
expect_same_figure l2_error poisson --order 2 --source 'cos(pi*x)' --exact 0
expect_same_figure max_von_mises elasticity --refine 1 --slip left --slip front --slip bottom --gravity 1,2,3
expect_same_figure max_displacement elasticity --order 2 --slip bottom --gravity 0,0,-1
expect_same two.mtx
expect_same ring.mtx --rhs b.txt
"$build/bin/lafem" convert ring.mtx ring.lafem
"$build/bin/lafem" convert b.txt b.lafem
expect_same ring.lafem --rhs b.lafem
together ring.lafem --rhs b.lafem --tol 1e-12 --out x.lafem
"$build/bin/lafem" convert x.lafem x.txt
cmp x.txt together.txt
expect_same --problem tets:12 --rhs random
expect_stop 2 short.mtx short.mtx
expect_stop 2 'none of' two.mtx --solver none
expect_stop 1 'row 499 ' nan.mtx --rhs random
expect_stop 3 'out of memory' --problem rough:1290
