#!/usr/bin/env bash
# Exports the tests as a Linux game, and runs some of them in it. The release template is $GODOT_TEMPLATE,
# or Debian's.
set -euo pipefail
cd "$(dirname "$0")"
unpacked=$(dirname "$GODOT")/../root/usr/bin/godot-template-release
template=${GODOT_TEMPLATE:-$(command -v godot-template-release || echo "$unpacked")}
if [[ ! -x $template ]]; then
    echo "skipped the export: name a Linux release template in \$GODOT_TEMPLATE"
    exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R . "$work/project"
cat >"$work/project/export_presets.cfg" <<END
[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
script_export_mode=0

[preset.0.options]
custom_template/release="$template"
END
"$GODOT" --headless --path "$work/project" --export-release Linux "$work/game" >"$work/log" 2>&1 ||
    { cat "$work/log" && exit 1; }
rm -rf "$work/project"
XDG_DATA_HOME=$work timeout 600 "$work/game" --headless --fixed-fps 60 -- joints.
