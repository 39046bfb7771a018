# Set-up shared by demo, test and lint. Source it; it moves to the top of the checkout.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
unset OPENSSL_CONF

BUILD=$PWD/build
JOBS=$(getconf _NPROCESSORS_ONLN)
BUILD_PACKAGES=(gcc:cc libc6-dev make:make cmake:cmake python3:python3 libssl-dev libjansson-dev
    openssl:openssl)
[[ $(uname -m) != x86_64 ]] || BUILD_PACKAGES+=(nasm:nasm)

heading() { printf '\n== %s\n' "$*"; }

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        fail "failed: $*"
    }
}

# require PACKAGE[:COMMAND]... installs the Debian packages that are missing. One whose command is
# on the PATH counts as present. Without apt, it names what to install.
require() {
    local entry missing=() unknown=() as_root=()
    for entry; do
        if [[ $entry == *:* ]]; then
            PATH=$PATH:/usr/sbin command -v "${entry#*:}" >/dev/null || missing+=("${entry%:*}")
        elif ! command -v apt-get >/dev/null; then
            unknown+=("$entry")
        elif [[ $(dpkg-query -Wf '${db:Status-Status}' "$entry" 2>&1) != installed* ]]; then
            missing+=("$entry")
        fi
    done
    ((${#unknown[@]} == 0)) || echo "This needs your system's form of Debian's ${unknown[*]}."
    ((${#missing[@]} > 0)) || return 0
    command -v apt-get >/dev/null || fail "install your system's form of Debian's ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    heading "Installing ${missing[*]}"
    # One broken source fails the update, though the others may have all that we need.
    "${as_root[@]}" apt-get -qq update || true
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# unpack PACKAGE... puts Debian's servers under build/servers, with the libraries that the system
# lacks. Installing one would start it. Without apt, the tests look on the PATH instead.
unpack() {
    local root=$BUILD/servers known libraries package
    command -v apt-get >/dev/null && [[ $(cat "$root/packages" 2>/dev/null) != "$*" ]] || return 0
    heading "Unpacking $* in ${root#"$PWD"/}"
    ((EUID != 0)) || apt-get -qq update || true
    # A release that lacks one, such as postgresql-15, only skips its tests.
    mapfile -t known < <(apt-cache show "$@" | awk '$1 == "Package:" { print $2 }' | sort -u)
    mapfile -t libraries < <(apt-get --simulate install --no-install-recommends "${known[@]}" |
        awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }') # "[" marks an upgrade
    rm -rf "$root" && mkdir -p "$root"
    quietly env -C "$root" apt-get download "${known[@]}" "${libraries[@]}"
    for package in "$root"/*.deb; do
        dpkg-deb --extract "$package" "$root"
        rm "$package"
    done
    echo "$*" >"$root/packages"
}

# Puts the Python tools of test/requirements.txt on the PATH, from an environment of our own.
use_python_tools() {
    local venv=$BUILD/venv
    if ! cmp -s test/requirements.txt "$venv/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || require python3-venv
        heading "Installing Python tools in ${venv#"$PWD"/}"
        quietly python3 -m venv "$venv"
        quietly "$venv/bin/python" -m pip install -r test/requirements.txt
        cp test/requirements.txt "$venv"
    fi
    PATH=$venv/bin:$PATH
}

# build DIRECTORY [CMAKE OPTION]...
build() {
    heading "Building in ${1#"$PWD"/}"
    quietly cmake -S . -B "$@"
    quietly cmake --build "$1" --parallel "$JOBS"
}
