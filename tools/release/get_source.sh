#!/bin/bash
# Gets upstream's archive of a library from this machine's Debian mirror, unless FILE is there already.
# Usage: get_source.sh NAME VERSION SHA256 FILE
set -euo pipefail
name=$1 version=$2 sha256=$3 file=$4
state=$(dirname "$file")/apt

holds() {
    [ -f "$1" ] && [ "$(sha256sum <"$1")" = "$sha256  -" ]
}

give_up() {
    echo "$1. Save upstream's archive, whose SHA-256 is $sha256, as $file; or pin another version." >&2
    exit 1
}

holds "$file" && exit
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p) || true
[ -n "$mirror" ] || give_up "apt knows no Debian mirror to get $name $version from"

# Lists of its own, so that this needs no root and changes no setting.
rm -rf "$state/download"
mkdir -p "$state"/{lists/partial,download}
echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$state/sources.list"
apt=(-qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$state/lists"
    -o Dir::Cache="$state")
apt-get "${apt[@]}" update
revision=$(apt-cache "${apt[@]}" showsrc --only-source "$name" | sed -n 's/^Version: //p' | grep -F "$version-" | sed -n 1p) ||
    give_up "Debian 13 no longer has $name $version"

# Debian's own files come along, but are not used: the digest alone decides.
cd "$state/download"
apt-get "${apt[@]}" source --download-only --only-source "$name=$revision" >log 2>&1 || true
for archive in *.orig.tar.*; do
    holds "$archive" && exec mv "$archive" "$file"
done
cat log >&2
give_up "apt gave no such archive of $name $version"
