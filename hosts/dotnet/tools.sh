# shellcheck shell=bash
# What `test` and `bench` share: the SDK, and the packages installed as a user would install them.
# It leaves no build server running, and asks no registry for anything.

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
checkout=$(realpath "$here/../..")
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$checkout/target}")
export CARGO_TARGET_DIR

# shellcheck source=/dev/null
source "$checkout/.ci/tools.sh"
if [[ $(dotnet --list-sdks 2>/dev/null) != *'8.0.'* ]]; then
    DOTNET_ROOT=$(conda_env dotnet dotnet-sdk=8)/lib/dotnet
    export DOTNET_ROOT PATH=$DOTNET_ROOT:$PATH
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
# A fault in a limit must fail a test, not exhaust the machine. The runtime cannot start under `ulimit -v`.
export DOTNET_GCHeapHardLimit=0x100000000

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/feed"
export NUGET_PACKAGES=$scratch/packages

msbuild() {
    dotnet "$@" --configuration Release --source "$scratch/feed" --disable-build-servers --verbosity quiet \
        -maxCpuCount:1 -p:NuGetAudit=false >&2
}

# pack [PDFPIG_FOLDER]: builds the packages into the feed. The provider needs PdfPig.
pack() {
    local options=(--output "$scratch/feed" -p:ArtifactsPath="$CARGO_TARGET_DIR/dotnet")
    msbuild pack "$here/Pdfbound" "${options[@]}"
    [ -z "${1:-}" ] || msbuild pack "$here/Pdfbound.PdfPig" "${options[@]}" -p:PdfPigDirectory="$1"
}

# build_outside PROJECT [PDFPIG_FOLDER]: builds a copy of a program against the feed, into $scratch/bin.
build_outside() {
    cp -R "$here/$1" "$here"/{Directory.Build.props,PdfPig.props,.editorconfig} "$scratch"
    msbuild build "$scratch/$1" --output "$scratch/bin" -p:ArtifactsPath="$scratch/artifacts" -p:PdfPigDirectory="${2:-}"
}
