#!/usr/bin/env bash
# Usage: guest_test.sh BUILD CASE [MPIEXEC]
# lafem in the surroundings of other people's programs and machines. A run that hangs is ended, and fails.
set -euo pipefail
build=$1 backend=generic mpiexec=${3:-}
source=$(realpath "$(dirname "$0")/../..")
# shellcheck source=test_system/support/fixture.sh
. "$source/test_system/support/fixture.sh"
cd "$work"
export PATH=$build/bin:$PATH LAFEM_BACKEND=generic OMP_NUM_THREADS=2

# Usage: expect STATUS WORDS COMMAND...
# The status "failure" is any but 0 and that of a time-out.
expect() {
  local status=0
  timeout -k 5 60 "${@:3}" >out 2>&1 || status=$?
  [ "$1" = failure ] && [ $status != 0 ] && [ $status != 124 ] && [ $status != 137 ] && status=failure
  [ "$status" = "$1" ] && { [ -z "$2" ] || grep -qF -- "$2" out; } && return
  echo "${*:3}: expected the status $1 and '$2', but got $status and:" && cat out && exit 1
}

case $2 in
  openmp)
    for setting in OMP_DYNAMIC=true OMP_THREAD_LIMIT=1 OMP_MAX_ACTIVE_LEVELS=0; do
      expect 0 "" env OMP_NUM_THREADS=$((2 * $(nproc))) $setting lafem_host all
    done
    ;;
  fork | traps | state) expect 0 "" lafem_host "$2" ;;
  wide_blas)
    library=$(/sbin/ldconfig -p | sed -n 's/.*libopenblas64\.so\.0 .*=> //p')
    [ -n "$library" ] || { echo "skipped: there is no libopenblas64" && exit 77; }
    expect 2 "a BLAS with 64-bit integers" env LD_PRELOAD="$library" lafem_host all
    ;;
  ulimit)
    printf '%%%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 0\n' >rows.mtx
    printf '2000000000 2000000000 1\n' >rows.dat
    ulimit -v 2000000
    expect 3 "under the limit on address space (ulimit -v)" lafem solve --problem q1:300
    expect 2 "(ulimit -v)" lafem convert rows.mtx a.mtx
    expect 2 "(ulimit -v)" lafem convert rows.dat a.mtx
    expect 3 "(ulimit -v)" lafem poisson --refine 7
    ;;
  limits) # each stated limit, which must be seen before any memory is asked for
    banner='%%MatrixMarket matrix coordinate real general'
    printf '%s\n' "$banner" '2147483648 2147483648 0' >rows.mtx
    printf '%s\n' "$banner" '2 2 1000000000000' '1 1 1' >entries.mtx
    { echo "$banner" && head -c 3000000 /dev/zero | tr '\0' 1; } >line.mtx
    echo '2147483648 1 1' >rows.dat
    printf '\x00\x12\x7b\x50\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff' >rows.petsc
    printf '%s\n' "\$MeshFormat" '2.2 0 8' "\$EndMeshFormat" "\$Nodes" 2147483648 >nodes.msh
    ulimit -v 2000000
    expect 2 "2147483648 rows" lafem solve rows.mtx
    expect 2 entries.mtx lafem solve entries.mtx
    expect 2 "line.mtx:2" lafem solve line.mtx
    expect 2 rows.dat lafem solve rows.dat
    expect 2 rows.petsc lafem solve rows.petsc
    expect 2 nodes.msh lafem poisson nodes.msh --dirichlet 0
    expect 3 "--refine 12" lafem poisson --refine 12
    expect 2 "a size from 1 to 1290" lafem solve --problem q1:1291
    expect 2 1000 lafem solve --problem q1:12 --precond amg --coarse-rows 1001
    ;;
  descriptors)
    echo first | tee log >errors
    echo 5 >x.txt
    lafem convert x.txt /dev/fd/1 >>log
    lafem convert x.txt /dev/stderr 2>>errors
    for file in log errors; do [ "$(sed -n '1p;$p' $file | xargs)" = "first 5" ]; done
    ;;
  owner)
    [ "$(id -u)" = 0 ] || { echo "skipped: only root can give a file away" && exit 77; }
    echo 5 | tee x.txt >theirs.txt
    chown 1234:5678 theirs.txt
    lafem convert x.txt theirs.txt
    [ "$(stat -c %u:%g theirs.txt)" = 1234:5678 ]
    ;;
  folder_sync)
    strace -o trace true || { echo "skipped: strace does not work here" && exit 77; }
    echo 5 >x.txt
    strace -y -e trace=fsync,rename,renameat,renameat2 -o trace lafem convert x.txt y.txt
    grep -A 1 '^rename' trace | grep -F "<$(realpath .)>"
    ;;
  toolkit)
    if ldd "$build/bin/lafem" | grep -E 'lib(cu|nv)'; then echo "it needs the toolkit to start" && exit 1; fi
    ;;
  unload) expect 0 "" lafem_unload "$build/lib/liblafem.so" ;;
  cmake)
    printf '#!/bin/sh\nexit 1\n' >nvcc && chmod +x nvcc
    expect 0 "without CUDA: $work/nvcc cannot compile" cmake -S "$source" -B b "-DLAFEM_NVCC=$work/nvcc" -DLAFEM_MPI=OFF \
      -DCMAKE_INSTALL_PREFIX=/opt/lafem -DCMAKE_INSTALL_LIBDIR=/opt/elsewhere/lib64
    [ "$(PKG_CONFIG_PATH=b pkg-config --cflags --libs lafem | xargs)" = "-I/opt/lafem/include -L/opt/elsewhere/lib64 -llafem" ]
    expect 1 "sudo apt-get install libfmt-dev libmuparser-dev" cmake -S "$source" -B c -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,muparser}=ON
    ;;
  other_petsc)
    mkdir -p petsc/{include,lib/pkgconfig}
    echo '#error "built with another MPI"' >petsc/include/petscsys.h
    printf '%s\n' 'Name: PETSc' 'Description: a stand-in' 'Version: 3.99' "Cflags: -I$work/petsc/include" >petsc/lib/pkgconfig/PETSc.pc
    export PETSC_DIR=$work/petsc PETSC_ARCH=
    expect 0 "without the PETSc plug-in: PETSc 3.99 does not compile" cmake -S "$source" -B b -DLAFEM_CUDA=OFF
    grep -F "built with another MPI" out
    expect 1 "the PETSc plug-in was asked for" cmake -S "$source" -B b -DLAFEM_PETSC=ON
    ;;
  other_mumps)
    mkdir -p newer/{include,lib} foreign/lib
    cp "$build/lib/libmumps_stand_in.so" mumps.so
    echo 'int PMPI_Init(void) { return 0; }' | cc -shared -fPIC -x c - -o mumps_with_mpi.so
    for letter in s d c z; do
      printf '%s\n' '#define MUMPS_VERSION "9.9.0"' '#error "the header of another version"' >newer/include/${letter}mumps_c.h
      cp mumps.so newer/lib/lib${letter}mumps.so
      cp mumps_with_mpi.so foreign/lib/lib${letter}mumps.so
    done
    configure=(cmake -S "$source" -DLAFEM_CUDA=OFF -DLAFEM_PETSC=OFF)
    expect 0 "on one rank only: $work/newer/lib/libdmumps.so is of version 9.9" "${configure[@]}" -B b \
      "-DCMAKE_PREFIX_PATH=$work/newer" "-DCMAKE_CXX_FLAGS=-I$work/newer/include"
    expect 0 "" cmake --build b --target lafem_mumps
    expect 0 "on one rank only: $work/foreign/lib/libdmumps.so was built for another MPI" "${configure[@]}" -B c \
      "-DCMAKE_PREFIX_PATH=$work/foreign"

    direct=(lafem solve --problem q1:8 --precond direct --ordering minimum-degree)
    expect 3 "this process has loaded another version" "$mpiexec" -n 2 env LD_PRELOAD="$work/mumps.so" "${direct[@]}"
    expect 0 converged env LD_PRELOAD="$work/mumps.so" "${direct[@]}"
    ;;
  ranks)
    unset OMP_NUM_THREADS
    expect 0 "" "$mpiexec" -n 2 lafem_host state
    expect failure "" "$mpiexec" -n 2 lafem_host leave
    expect 0 "" "$mpiexec" -n 2 lafem_host format
    expect 0 "" "$mpiexec" -n 2 lafem_host finalize
    expect failure "the operator has failed (on rank 1)" env LAFEM_MPI_PATIENCE=1 "$mpiexec" -n 2 lafem_host throw
    expect 0 converged "$mpiexec" -n 2 lafem_host command
    ;;
  launchers)
    foreign=PMI_SIZE
    "$mpiexec" --version | grep -qiE 'open ?(mpi|rte)' || foreign=OMPI_COMM_WORLD_SIZE
    expect 3 "has started 2 processes, but MPI sees one" env $foreign=2 lafem solve --problem q1:4
    expect 3 "srun --mpi=pmix" env SLURM_STEP_NUM_TASKS=2 lafem solve --problem q1:4
    expect 0 converged env SLURM_STEP_NUM_TASKS=2 LAFEM_MPI=off lafem solve --problem q1:4
    ;;
  *) exit 2 ;;
esac
