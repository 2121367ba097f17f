#!/usr/bin/env bash
# Usage: python_test.sh BUILD BACKEND PYTHON [PYTEST OPTION]...
set -euo pipefail
build=$1 backend=$2 python=$3
shift 3
# shellcheck source=test_system/support/fixture.sh
. "$(dirname "$0")/../support/fixture.sh"
export LAFEM_BACKEND=$backend PYTHONPATH=$build/python PYTHONDONTWRITEBYTECODE=1
"$python" -m pytest -p no:cacheprovider -q -rs --basetemp "$work/files" "$(dirname "$0")" "$@"
