#!/usr/bin/env bash
# Usage: wheel_test.sh REPOSITORY [PIP OPTION]...
# Installs the package into fresh environments outside the checkout: from the folder, from a wheel, and from the last
# commit by its git address. Each builds the library, so only ccache makes it quick.
set -euo pipefail
repository=$(realpath "$1") backend=generic
shift
# shellcheck source=test_system/support/fixture.sh
. "$(dirname "$0")/../support/fixture.sh"
cd "$work"

try() {
  python3 -m venv --clear environment
  environment/bin/pip install --quiet "$@"
  environment/bin/python -c "
import lafem, numpy, scipy.sparse
assert abs(lafem.spsolve(4 * scipy.sparse.eye(9), numpy.ones(9), precond='direct') - 0.25).max() < 1e-15"
  environment/bin/lafem info
  environment/bin/lafem poisson
  test -s environment/lib/python*/site-packages/lafem/_core.pyi
}

try "$repository" "$@"
environment/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$repository" "$@"
try wheels/lafem-*.whl
try "git+file://$repository" "$@"
