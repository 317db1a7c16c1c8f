# shellcheck shell=bash
# Installs what the checks need, when it is missing. Scripts source this file.

TOOLS=${PDFBOUND_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/pdfbound-tools}
mkdir -p "$TOOLS/bin"
PATH=$PATH:$TOOLS/bin

# need_debian COMMAND PACKAGE...
need_debian() {
    command -v "$1" >/dev/null && return
    shift
    local as_root=(env)
    [ "$(id -u)" = 0 ] || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@" >&2
}

# need_crate COMMAND VERSION: a program from the crate of the same name. None of them is
# worth the minutes that optimising it would take.
need_crate() {
    command -v "$1" >/dev/null || cargo install --quiet --locked --debug --root "$TOOLS" "$1@$2"
}

# conda_env NAME PACKAGE...: prints the folder of an environment with these conda-forge packages.
conda_env() {
    local folder=$TOOLS/$1
    shift
    if [ ! -e "$folder/.complete" ]; then
        command -v micromamba >/dev/null || { echo "install micromamba, to get: $*" >&2; return 1; }
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >&2 || return
        touch "$folder/.complete"
    fi
    echo "$folder"
}

# need_conda COMMAND PACKAGE
need_conda() {
    command -v "$1" >/dev/null && return
    local folder
    folder=$(conda_env "$1" "$2") || return
    ln -sf "$folder/bin/$1" "$TOOLS/bin/$1"
}

# need_python COMMAND_OR_NAME REQUIREMENT: installs into one virtual environment, $TOOLS/python.
need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || need_debian ensurepip python3 python3-venv
    [ -e "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"
    [ -e "$TOOLS/python/.has-$2" ] && return
    "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check "$2" && touch "$TOOLS/python/.has-$2"
}

# released_manual: prints a folder with the pages of the last release. It needs the git history.
released_manual() {
    local release=a61eb27 root folder=$TOOLS/manual
    root=$(git rev-parse --show-toplevel) || return
    git cat-file -e "$release^{commit}" || { echo "run 'git fetch --unshallow' first" >&2; return 1; }
    mkdir -p "$folder/$release"
    git -C "$root" archive $release '*.md' hosts/c/include | tar -x -C "$folder/$release"
    echo "$folder/$release"
}

# cross_cargo TARGET SUBCOMMAND ARGUMENT...: cargo for another target. Where rustup cannot add the
# target, conda-forge's toolchain builds the standard library from source.
cross_cargo() {
    local target=$1 subcommand=$2 folder
    shift 2
    if [ -z "${PDFBOUND_NO_RUSTUP:-}" ] && {
        [ -d "$(rustc --print target-libdir --target "$target")" ] || timeout 300 rustup target add "$target" >&2
    }; then
        cargo "$subcommand" --target "$target" "$@"
        return
    fi
    folder=$(conda_env cross rust=1.96 rust-src=1.96 rust-std-wasm32-unknown-unknown=1.96) || return
    if [ "$target" = wasm32-unknown-unknown ]; then
        PATH=$folder/bin:$PATH cargo "$subcommand" --target "$target" "$@"
    elif [ "$target" = wasm32-wasip1 ]; then
        [ -d /usr/lib/wasm32-wasi ] || need_debian wasi-libc wasi-libc
        # Debian's libc lacks the thread calls, which these tests never make.
        local libc=(-Clink-self-contained=no -L/usr/lib/wasm32-wasi -Clink-arg=/usr/lib/wasm32-wasi/crt1-command.o)
        RUSTFLAGS="${libc[*]} -Clink-arg=--unresolved-symbols=ignore-all" \
            PATH=$folder/bin:$PATH RUSTC_BOOTSTRAP=1 cargo "$subcommand" -Zbuild-std=std,panic_abort --target "$target" "$@"
    else
        PATH=$folder/bin:$PATH RUSTC_BOOTSTRAP=1 cargo "$subcommand" -Zbuild-std=core,alloc --target "$target" "$@"
    fi
}
