#!/bin/sh
# Wraps rustc to add libFuzzer's coverage counters, which needs no nightly toolchain.
# Cargo wraps only the workspace's crates, so the dependencies of a test build are reused.

case ${CARGO_CRATE_NAME:-} in
knotwork_*) ;;
*) exec "$@" ;;
esac
exec "$@" -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares
