#!/usr/bin/env bash
# Fetch Asterisk's telephone prompts into DIR/<language>/, about 100 MB in all. Needs no root.
set -euo pipefail

if [ $# -lt 2 ]; then
  echo "Usage: $0 DIR LANGUAGE..." >&2
  exit 1
fi
mkdir -p "$1"
cd "$1"
shift

missing=()
for language in "$@"; do
  [ -d "$language" ] || missing+=("$language")
done
[ ${#missing[@]} -gt 0 ] || exit 0

scratch=$(mktemp -d "$PWD/.download-XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# apt-get with package lists of our own, so that the system's may be absent or out of date.
own_apt() {
  (cd "$scratch" && apt-get -qq -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache" \
    -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@")
}

from_debian() {
  own_apt download "asterisk-core-sounds-$1-wav" &&
    dpkg-deb --extract "$scratch/asterisk-core-sounds-$1-wav"_*.deb "$scratch/package" &&
    mv "$scratch/package/usr/share/asterisk/sounds/$1"_* "$scratch/$1"
}

from_asterisk() {
  mkdir "$scratch/$1" &&
    curl --fail --silent --show-error --location \
      "https://downloads.asterisk.org/pub/telephony/sounds/asterisk-core-sounds-$1-wav-current.tar.gz" |
    tar -xzf - -C "$scratch/$1"
}

apt=false
if command -v apt-get >/dev/null; then
  apt=true
  mkdir -p "$scratch/lists/partial" "$scratch/cache"
  # One source that fails does not matter if another has the packages.
  own_apt update || true
fi

for language in "${missing[@]}"; do
  echo "Fetching the prompts in '$language'" >&2
  if ! { "$apt" && from_debian "$language"; } && ! from_asterisk "$language"; then
    echo "$0: cannot fetch asterisk-core-sounds-$language-wav; unpack it into $PWD/$language yourself" >&2
    exit 1
  fi
  mv "$scratch/$language" "$language"
done
