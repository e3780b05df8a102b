#!/bin/sh
# Removes what install.sh listed under $DESTDIR$PREFIX. A folder stays if anything else is in it.
set -eu

root=$DESTDIR$PREFIX
list=./share/stenjit/installed-files
if [ ! -f "$root/$list" ]; then
    echo "make uninstall: stenjit is not installed in $root; give the PREFIX that install had" >&2
    exit 1
fi
paths=$(cat "$root/$list")

# The list goes last, so that a failure can be followed by another try.
printf '%s\n' "$paths" | while IFS= read -r path; do
    if [ "$path" != "$list" ] && { [ -L "$root/$path" ] || [ -f "$root/$path" ]; }; then
        printf '%s\0' "$root/$path"
    fi
done | xargs -0 rm -f --
rm -f -- "$root/$list"

printf '%s\n' "$paths" | while IFS= read -r path; do
    [ ! -d "$root/$path" ] || printf '%s\0' "$root${path#.}"
done | xargs -0 -r rmdir --ignore-fail-on-non-empty --
echo "Removed stenjit from $root"
