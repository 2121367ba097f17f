#!/usr/bin/env bash
# Usage: fetch_test.sh REPOSITORY [CMAKE OPTION]...
# Builds a user's program that takes the repository's last commit by FetchContent, and runs it.
set -euo pipefail
repository=$(realpath "$1") backend=generic
shift
# shellcheck source=test_system/support/fixture.sh
. "$(dirname "$0")/../support/fixture.sh"
cp "$(dirname "$0")/CMakeLists.txt" "$work"
cp "$(dirname "$0")/user.cpp" "$work/program.cpp"
cmake -S "$work" -B "$work/build" -DREPOSITORY="file://$repository" -DCOMMIT="$(git -C "$repository" rev-parse HEAD)" "$@"
cmake --build "$work/build" --parallel "$(nproc)"
"$work/build/program"
