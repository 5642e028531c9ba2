# shellcheck shell=bash
# Installs what the other scripts need, with the machine's package manager. They source this file.

has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    echo "This takes root, and there is no sudo. Have root run: $*" >&2
    return 1
  fi
}

# install_package WHAT APT DNF PACMAN BREW: the last four are each manager's package names.
# shellcheck disable=SC2086 # One name may stand for several packages.
install_package() {
  echo "$1 is missing; installing it." >&2
  if has apt-get; then
    if [ "$(id -u)" = 0 ] || has sudo; then as_root apt-get update -qq || true; fi
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $2
  elif has dnf; then
    as_root dnf install -y $3
  elif has pacman; then
    as_root pacman -S --needed --noconfirm $4
  elif has brew; then
    brew install $5
  else
    echo "No known package manager here. Install $1, then run this again." >&2
    return 1
  fi >&2
}

need_rust() {
  has cargo || PATH="$HOME/.cargo/bin:$PATH"
  if ! has cargo; then
    echo "Rust is missing. Install it from https://rustup.rs, then run this again." >&2
    return 1
  fi
  has cc || install_package "A C compiler" build-essential gcc gcc gcc
}

need_postgres() {
  local initdb
  has initdb && return
  for initdb in /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
    /{opt/homebrew,usr/local}/opt/postgresql*/bin/initdb \
    /Applications/Postgres.app/Contents/Versions/*/bin/initdb; do
    [ -x "$initdb" ] && return
  done
  install_package Postgres postgresql "postgresql-server postgresql-contrib" postgresql postgresql@17
}

need_redis() {
  has redis-server || install_package Redis redis-server redis valkey redis
}

need_dnsmasq() {
  PATH="$PATH:/usr/sbin"
  has dnsmasq || install_package dnsmasq dnsmasq-base dnsmasq dnsmasq dnsmasq
}

need_pgbouncer() {
  has pgbouncer || [ -x /usr/sbin/pgbouncer ] ||
    install_package PgBouncer pgbouncer pgbouncer pgbouncer pgbouncer
  has openssl || install_package OpenSSL openssl openssl openssl openssl
}

need_tmux() {
  has tmux || install_package tmux tmux tmux tmux tmux
}

# need_from_conda NAME HELP: Debian 12 and Fedora lack these, so without one on PATH it goes to tests/.NAME.
need_from_conda() {
  if has "$1" || [ -x "tests/.$1/bin/$1" ]; then
    return
  elif ! has micromamba; then
    echo "$1 is missing. Install it ($2) or micromamba, then run this again." >&2
    return 1
  fi
  echo "$1 is missing; installing it." >&2
  micromamba create --yes --quiet --prefix "$PWD/tests/.$1" --channel conda-forge "$1" >&2
}

need_ntfy() {
  need_from_conda ntfy https://docs.ntfy.sh/install/
}

need_gitea() {
  need_from_conda gitea https://docs.gitea.com/installation/install-from-binary
}

need_git() {
  has git || install_package Git git git git git
}

# The examples in the docs use these.
need_curl_and_jq() {
  has curl || install_package curl curl curl curl curl
  has jq || install_package jq jq jq jq jq
}

need_browser() {
  [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome ||
    install_package Chromium chromium chromium chromium chromium
}

need_firefox() {
  [ -n "${FIREFOX:-}" ] || has firefox-esr || has firefox ||
    install_package Firefox firefox-esr firefox firefox firefox
}

need_node_packages() {
  has npm || install_package Node.js "nodejs npm" "nodejs npm" "nodejs npm" node
  if [ ! tests/node_modules/.package-lock.json -nt tests/package-lock.json ]; then
    echo "Installing the tests' Node packages." >&2
    npm ci --prefix tests --ignore-scripts --no-audit --no-fund >&2
  fi
}

# Makes tests/.venv, with the packages of tests/requirements.txt.
need_python_packages() {
  python3 -c 'import ensurepip' 2>/dev/null ||
    install_package Python "python3 python3-venv" python3 python python
  if ! cmp -s tests/requirements.txt tests/.venv/requirements.txt; then
    echo "Installing the tests' Python packages." >&2
    python3 -m venv tests/.venv
    tests/.venv/bin/pip install --quiet --disable-pip-version-check -r tests/requirements.txt >&2
    cp tests/requirements.txt tests/.venv/
  fi
}
