# shellcheck shell=bash
# Runs the targets in fuzz/ under libFuzzer. Corpora and failing inputs stay in the target folder.

# fuzz [TARGET [FLAGS | FILE]]
fuzz() {
    need_rust
    local names=(frames updates front-matter references archives cursors lists) name
    [[ $# -eq 0 ]] || names=("$1")
    shift || true
    # With the whole workspace selected, the dependencies have the features of a test build.
    RUSTC_WORKSPACE_WRAPPER=$PWD/scripts/instrument.sh cargo build --locked --workspace --bin fuzz
    for name in "${names[@]}"; do
        local corpus=${target_dir:?}/fuzz/$name
        local inputs=("$corpus")
        [[ ! -f ${1:-} ]] || inputs=()
        mkdir -p "$corpus"
        say "Fuzzing $name"
        FUZZ_TARGET=$name FUZZ_CORPUS=$corpus "$target_dir/debug/fuzz" -max_total_time=180 \
            -timeout=20 -print_final_stats=1 -artifact_prefix="$corpus-" "$@" "${inputs[@]}"
    done
}
