# shellcheck shell=bash
# A throwaway PostgreSQL on a free port, for as long as the calling script runs.

# Sets TEST_POSTGRES_URL, unless it is set already.
start_postgres() {
    [[ -z ${TEST_POSTGRES_URL:-} ]] || return 0
    find_postgres || apt_install postgresql || conda_install postgresql postgresql || true
    find_postgres || fail "Install PostgreSQL, or set TEST_POSTGRES_URL, then run this again."

    postgres_dir=$(mktemp -d)
    # shellcheck disable=SC2016
    as_postgres=(sh -c 'cd "$0" && exec "$@"' "$postgres_dir")
    # PostgreSQL refuses to run as root.
    if [[ $EUID -eq 0 ]]; then
        chown nobody "$postgres_dir"
        as_postgres=(runuser -u nobody -- "${as_postgres[@]}")
    fi
    trap stop_postgres EXIT

    local port password
    port=$(node --eval 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })')
    password=$(node --print 'crypto.randomUUID()')
    "${as_postgres[@]}" tee password <<<"$password" >/dev/null
    "${as_postgres[@]}" "$postgres_bin/initdb" --pgdata data --username postgres --pwfile password \
        --auth password --encoding UTF8 --no-locale --no-sync >/dev/null
    "${as_postgres[@]}" "$postgres_bin/pg_ctl" start --pgdata data --log log --silent --wait \
        --options "-h 127.0.0.1 -p $port -k $postgres_dir -N 200"
    export TEST_POSTGRES_URL=postgres://postgres:$password@127.0.0.1:$port/postgres
}

# restart_postgres MODE, where `fast` is an orderly stop and `immediate` a crash.
restart_postgres() {
    "${as_postgres[@]}" "$postgres_bin/pg_ctl" restart --pgdata data --log log --silent --wait --mode "$1"
}

stop_postgres() {
    "${as_postgres[@]}" "$postgres_bin/pg_ctl" stop --pgdata data --mode immediate --silent || true
    rm -rf "$postgres_dir"
}

find_postgres() {
    local initdb
    for initdb in /usr/lib/postgresql/*/bin/initdb "${tools:?}/postgresql/bin/initdb" "$(command -v initdb)"; do
        if [[ -x $initdb ]]; then
            postgres_bin=$(dirname "$initdb")
            return 0
        fi
    done
    return 1
}
