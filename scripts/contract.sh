# shellcheck shell=bash
# Checks that the API tests saw each route of the contract succeed and, if it can, refuse.

# check_contract LOG
check_contract() {
    local method path remark outcome missing=0
    while read -r method path remark; do
        for outcome in succeeds refuses; do
            [[ $remark != "never-$outcome" ]] || continue
            grep --quiet --fixed-strings --line-regexp "$method $path $outcome" "$1" && continue
            say "There is no test in which $method $path $outcome"
            missing=$((missing + 1))
        done
    done <server/api/tests/api/contract.txt
    [[ $missing -eq 0 ]] || fail "The API tests do not cover the contract"
    say "The API tests cover every route of the contract"
}
