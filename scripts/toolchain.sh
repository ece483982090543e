# Finds, or installs outside the checkout, what is needed to build and run for other platforms.
# Source this file from bash. Each function fails, and says why, if it cannot provide its tools.

# The newest Rust for which conda-forge has the standard libraries of both extra targets.
conda_rust_version=1.94.0

has_rust_targets() {
    local target
    for target in "$@"; do
        [[ -d $(rustc --print target-libdir --target "$target" 2>/dev/null) ]] || return 1
    done
}

# require_rust_targets TARGET...: afterwards, the cargo on PATH can build for these targets.
# It tries the present Rust, then rustup, then conda-forge's Rust in $SAMESTEP_TOOLCHAIN.
require_rust_targets() {
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}
    local prefix=${SAMESTEP_TOOLCHAIN:-$cache/samestep/rust-$conda_rust_version}
    has_rust_targets "$@" && return
    if [[ ! -x $prefix/bin/rustc ]]; then
        RUSTUP_MAX_RETRIES=0 timeout 180 rustup target add "$@" >&2 && has_rust_targets "$@" && return
        echo "rustup cannot add $*; trying conda-forge" >&2
        micromamba create -q -y -p "$prefix" -c conda-forge "rust=$conda_rust_version" \
            "rust-std-wasm32-unknown-unknown=$conda_rust_version" \
            "rust-std-aarch64-unknown-linux-gnu=$conda_rust_version" >&2 || true
    fi
    export PATH=$prefix/bin:$PATH
    hash -r
    has_rust_targets "$@" && return
    echo "error: Rust cannot build for $*; install rustup or micromamba, and run this again" >&2
    return 1
}

# require_program PROGRAM PACKAGE...: installs the Debian packages unless PROGRAM is on PATH.
require_program() {
    local program=$1 as_root=()
    shift
    command -v "$program" >/dev/null && return
    [[ $EUID == 0 ]] || as_root=(sudo)
    if command -v apt-get >/dev/null; then
        "${as_root[@]}" apt-get update -qq >&2 || true
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "$@" >&2 || true
    fi
    command -v "$program" >/dev/null && return
    echo "error: $program is missing; on Debian it comes with: $*" >&2
    return 1
}
