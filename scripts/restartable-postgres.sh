#!/usr/bin/env bash
# A PostgreSQL for one test. It prints its URL once it is up, and again after each restart.
# Each line of input is the mode of a restart, and the end of input removes it.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/install.sh
. scripts/install.sh
# shellcheck source=scripts/postgres.sh
. scripts/postgres.sh

unset TEST_POSTGRES_URL
start_postgres
while echo "$TEST_POSTGRES_URL" && read -r mode; do
    restart_postgres "$mode"
done
