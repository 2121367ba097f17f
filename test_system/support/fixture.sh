# shellcheck shell=bash
# For shell tests to source, with $build and $backend set: skips if the backend is missing, and makes the
# folder $work, which is removed at the end.
if [ "${backend:?}" = cuda ] && ! "${build:?}/bin/lafem" info | grep '^cuda: *GPU'; then
  echo "skipped: there is no GPU"
  exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
