#!/bin/sh
# Checks Python's version and, on Debian and Ubuntu, installs what Qt and venv are missing.
set -eu

"$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
    echo "CNeural needs Python 3.11 or newer. Name one like this: make run PYTHON=python3.11" >&2
    exit 1
}
command -v apt-get >/dev/null || exit 0

installed() { dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'; }

missing=""
for package in $(cat resources/debian-packages.txt); do
    # Newer releases have renamed some libraries with the ending t64.
    installed "$package" || installed "${package}t64" || missing="$missing $package"
done
"$PYTHON" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$PYTHON" -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')"
[ -n "$missing" ] || exit 0

sudo=""
[ "$(id -u)" -eq 0 ] || sudo=sudo
echo "Installing missing system libraries with ${sudo:+sudo }apt-get:$missing"
$sudo apt-get update -qq || echo "Some package lists could not be updated; trying with the rest."
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
