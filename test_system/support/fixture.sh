# shellcheck shell=bash
# For shell tests to source, with $build and $backend set: skips if the backend is missing, and makes the
# folder $work, which is removed at the end.
if [ "${backend:?}" = cuda ] && ! "${build:?}/bin/lafem" info | grep '^cuda: *GPU'; then
  echo "skipped: there is no GPU"
  exit 77
fi

# Ranks may well outnumber the cores, and containers run as root. Open MPI has to be told both.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export MPIR_CVAR_ENABLE_HEAVY_YIELD=1 # else a waiting rank of MPICH keeps its core

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
