#!/usr/bin/env bash
# Runs the binaries in folder $1 on emulated older processors: each must pick its own best loops, and meet no
# instruction that it lacks.
set -euo pipefail
if ! command -v qemu-x86_64 >/dev/null; then
  echo "skipped: qemu-x86_64 (package qemu-user) is not installed"
  exit 77
fi
unset LAFEM_SIMD
for pair in Nehalem:baseline Haswell:avx2; do
  emulate=(qemu-x86_64 -cpu "${pair%:*}")
  "${emulate[@]}" "$1/lafem" solve --problem rough:6 --backend generic --json | grep "CPU (${pair#*:},"
  "${emulate[@]}" "$1/lafem_tests" --backend=generic --gtest_filter='VectorByHand*' --gtest_brief=1
done
