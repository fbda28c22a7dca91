# shellcheck shell=bash
# For the steps that drive a page: installs npm's packages of tests/view, and Debian's browsers.

# Usage: install_browsers PACKAGE...
install_browsers() {
    local name missing=()
    for name in npm "$@"; do
        command -v "$name" >/dev/null || missing+=("$name")
    done
    if ((${#missing[@]})); then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
    fi
    npm ci --prefix tests/view --ignore-scripts --no-audit --no-fund --loglevel=error
    PATH=$PWD/tests/view/node_modules/.bin:$PATH
}
