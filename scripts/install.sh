# shellcheck shell=bash
# Finds or installs the tools that ./dev needs, and says so when it installs one.

readonly rust_version=1.100.1
readonly node_version=26
readonly tools=${XDG_CACHE_HOME:-$HOME/.cache}/knotwork

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

fail() {
    say "$*"
    exit 1
}

# conda_install FOLDER PACKAGE...
conda_install() {
    local folder=$tools/$1 client
    shift
    client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    say "Installing $* from conda-forge into $folder"
    "$client" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
}

apt_install() {
    has apt-get || return 1
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
    say "Installing $* with apt"
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qq --yes "$@" >/dev/null
}

# need_program PROGRAM APT_PACKAGE CONDA_PACKAGE
need_program() {
    PATH=$PATH:$tools/$3/bin
    has "$1" || apt_install "$2" || conda_install "$3" "$3" || fail "Install $1, then run this again."
}

# need_service PROGRAM CONDA_PACKAGE [APT_PACKAGE]
# Like need_program, but apt comes last, since its packages start services for the whole machine.
need_service() {
    PATH=$PATH:/usr/sbin:$tools/$2/bin
    has "$1" || conda_install "$2" "$2" || { [[ -n ${3:-} ]] && apt_install "$3"; } ||
        fail "Install $2 or micromamba, then run this again."
}

need_rust() {
    has cc || apt_install build-essential || fail "Install a C compiler, then run this again."
    local from_conda=$tools/rust-$rust_version
    if [[ ! -x $from_conda/bin/cargo ]]; then
        rust_by_rustup && return
        conda_install "rust-$rust_version" "rust=$rust_version" \
            "rust-std-wasm32-unknown-unknown=$rust_version" ||
            fail "Install rustup (https://rustup.rs) or micromamba, then run this again."
    fi
    export PATH=$from_conda/bin:$PATH
}

rust_by_rustup() {
    PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    if ! has rustup; then
        say "Installing rustup"
        curl --proto '=https' --fail --silent --max-time 60 https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain none || return 1
    fi
    if ! rustup target list --installed --toolchain "$rust_version" 2>/dev/null | grep -q wasm32-unknown-unknown; then
        say "Installing Rust $rust_version and its WASM target with rustup"
        rustup toolchain install "$rust_version" --no-self-update --profile minimal \
            --component clippy,rustfmt --target wasm32-unknown-unknown || return 1
    fi
    export RUSTUP_TOOLCHAIN=$rust_version
}

need_node_packages() {
    if ! node --eval "process.exit(parseInt(process.versions.node) < $node_version ? 1 : 0)" 2>/dev/null; then
        local folder=nodejs-$node_version
        [[ -x $tools/$folder/bin/node ]] || conda_install "$folder" "nodejs=$node_version" ||
            fail "Install Node.js $node_version or later, then run this again."
        export PATH=$tools/$folder/bin:$PATH
    fi
    if [[ ! end2end/node_modules/.package-lock.json -nt end2end/package-lock.json ]]; then
        say "Installing the browser tests' packages with npm"
        (cd end2end && npm ci --silent)
    fi
}

need_chromium() {
    [[ -n ${CHROMIUM:-} ]] || has chromium || apt_install chromium fonts-noto-cjk fonts-noto-color-emoji ||
        fail "Install Chromium, or set CHROMIUM to its path, then run this again."
}

need_schemathesis() {
    local version=4.32.5
    local folder=$tools/schemathesis-$version python=python3
    if [[ ! -x $folder/bin/schemathesis ]]; then
        if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            if conda_install python python=3.12; then
                python=$tools/python/bin/python
            else
                apt_install python3-venv || fail "Install Python 3.10 or later, then run this again."
            fi
        fi
        say "Installing Schemathesis with pip into $folder"
        "$python" -m venv "$folder"
        "$folder/bin/pip" install --quiet "schemathesis==$version"
    fi
    export SCHEMATHESIS=$folder/bin/schemathesis
}
