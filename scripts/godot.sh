# Finds, or installs outside the checkout, what the Godot add-on's tests need. Source this file from bash,
# after toolchain.sh, at the root of the checkout.

# require_godot: afterwards $GODOT runs Godot 4.6 or later.
require_godot() {
    local fallback=$samestep_cache/godot
    GODOT=${GODOT:-$(command -v godot || echo "$fallback/bin/godot")}
    [[ $GODOT != "$fallback/bin/godot" || -x $GODOT ]] || unpack_godot "$fallback" >&2
    export GODOT
}

# unpack_godot FOLDER: takes Debian forky's packages from this system's mirror, and installs none of them.
unpack_godot() (
    local apt=$1/apt root=$1/root lib mirror deb
    lib=$root/usr/lib/x86_64-linux-gnu
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') || {
        echo "error: Godot is missing; put it on the PATH or name it in \$GODOT"
        return 1
    }
    mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$root" "$1/bin"
    : >"$apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$apt/sources.list"
    get() {
        apt-get -qq -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=- \
            -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt" "$@"
    }
    get update --error-on=any
    get install -y --download-only --no-install-recommends godot godot-template-release patchelf libgl1
    for deb in "$apt"/archives/*.deb; do dpkg-deb -x "$deb" "$root"; done

    # Started through its loader, Godot would take that for itself. LD_LIBRARY_PATH would break child shells.
    patchelf() { "$lib/ld-linux-x86-64.so.2" --library-path "$lib" "$root/usr/bin/patchelf" "$@"; }
    patchelf --remove-rpath "$lib/libpulse.so.0" "$lib"/libLLVM.so.*
    patchelf --set-interpreter "$lib/ld-linux-x86-64.so.2" --force-rpath \
        --set-rpath "$lib:$lib/pulseaudio" "$root"/usr/bin/godot*
    cat >"$1/bin/godot" <<END
#!/bin/sh
export XDG_DATA_HOME="$1/xdg/data" XDG_CONFIG_HOME="$1/xdg/config" XDG_CACHE_HOME="$1/xdg/cache"
GODOT_SILENCE_ROOT_WARNING=1 exec "$root/usr/bin/godot" "\$@"
END
    chmod +x "$1/bin/godot"
)

# require_gdlint: afterwards `gdlint` is on the PATH.
require_gdlint() {
    local venv=$samestep_cache/gdtoolkit
    command -v gdlint >/dev/null && return
    if [[ ! -x $venv/bin/gdlint ]]; then
        python3 -m venv "$venv" && "$venv/bin/pip" install --quiet gdtoolkit==4.5.0 >&2
    fi
    export PATH=$PATH:$venv/bin
}

# import_project FOLDER: gives a Godot project the add-on as it was last built, and imports it.
import_project() {
    local log=$1/.godot/import.log
    mkdir -p "$1/addons" "$1/.godot"
    rm -rf "$1/addons/samestep"
    cp -R godot/addons/samestep "$1/addons"
    # A headless import that first comes upon an extension aborts as it ends.
    echo res://addons/samestep/samestep.gdextension >"$1/.godot/extension_list.cfg"
    "$GODOT" --headless --path "$1" --import >"$log" 2>&1 || { cat "$log" >&2 && return 1; }
}
