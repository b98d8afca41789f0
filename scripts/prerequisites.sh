# Sourced by the other scripts: checks for Rust, and installs the system packages that are missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
missing_packages=()

say() {
    printf '%s\n' "$*" >&2
}

require_rust() {
    # rustup changes the PATH only for shells that start after it.
    command -v cargo >/dev/null || PATH="${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH"
    if ! command -v cargo >/dev/null; then
        say "Kumiki needs Rust, and cargo was not found. Install it from https://rustup.rs, for instance with:"
        say "  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh"
        exit 1
    fi
}

# require_rust_target TRIPLE
require_rust_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1" || {
        say "This needs Rust's standard library for $1. Add it with: rustup target add $1"
        exit 1
    }
}

# want_program PROGRAM PACKAGE
want_program() {
    command -v "$1" >/dev/null || missing_packages+=("$2")
}

# want_library FILE_NAME PACKAGE
want_library() {
    local known
    # Without the loader's list there is no telling, and the engine names a library that it cannot find.
    known=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null) || return 0
    [[ $known == *"$1 "* ]] || missing_packages+=("$2")
}

want_linker() {
    want_program cc build-essential
}

# What the engine links for sound and gamepads.
want_device_libraries() {
    [[ $(uname) == Linux ]] || return 0
    want_program pkg-config pkg-config
    pkg-config --exists alsa 2>/dev/null || missing_packages+=(libasound2-dev)
    pkg-config --exists libudev 2>/dev/null || missing_packages+=(libudev-dev)
}

# A system font with Japanese in it, for the tests of font fallback.
want_japanese_font() {
    compgen -G "/usr/share/fonts/*/*/NotoSansCJK*" >/dev/null || missing_packages+=(fonts-noto-cjk)
}

want_vulkan() {
    want_library libvulkan.so.1 libvulkan1
    local folder
    for folder in /etc /usr/share /usr/local/share /run/opengl-driver/share; do
        compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null && return
    done
    missing_packages+=(mesa-vulkan-drivers)
}

want_x11_libraries() {
    want_library libX11-xcb.so.1 libx11-xcb1
    want_library libXcursor.so.1 libxcursor1
    want_library libXi.so.6 libxi6
    want_library libxkbcommon-x11.so.0 libxkbcommon-x11-0
}

install_wanted() {
    [[ $(uname) == Linux && ${#missing_packages[@]} -gt 0 ]] || return 0
    if ! command -v apt-get >/dev/null; then
        say "Some system packages are missing. Install your system's equivalents of these Debian ones:"
        say "  ${missing_packages[*]}"
        exit 1
    fi
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if [[ $(id -u) != 0 ]]; then
        if ! sudo -n true 2>/dev/null; then
            say "Some system packages are missing. Install them with:"
            say "  sudo apt-get update && sudo apt-get install -y ${missing_packages[*]}"
            exit 1
        fi
        as_root=(sudo -n "${as_root[@]}")
    fi
    say "Installing ${missing_packages[*]}"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -q </dev/null >&2 || true
    # Standard input and output may belong to a game script.
    "${as_root[@]}" apt-get install -q -y --no-install-recommends "${missing_packages[@]}" </dev/null >&2
}
