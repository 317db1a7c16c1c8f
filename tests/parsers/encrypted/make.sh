#!/bin/sh
# Makes this folder's files with qpdf, so that neither host has encrypted its own test data.
# Both hosts' tests read them. Each page shows "Sealed". The empty password opens all but the last.
set -eu
cd "$(dirname "$0")"
trap 'rm -f plain.pdf' EXIT

# seal NAME CONTENT_PADDING FONT_PADDING ENCRYPTION...
seal() {
    name=$1 content=$2 font=$3
    shift 3
    {
        # qpdf keeps the catalog outside the object stream, so the padding is in the font.
        printf '%%PDF-1.7\n1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj\n'
        echo '2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj'
        echo '3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 5 0 R'
        echo '/Resources <</Font <</F1 4 0 R>>>>>> endobj'
        echo '4 0 obj <</Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding'
        printf '/Pad (%*s)>> endobj\n' "$font" ''
        printf '5 0 obj <</Length %d>> stream\nBT /F1 24 Tf (Sealed) Tj ET\n%*s\n' $((28 + content)) "$content" ''
        printf 'endstream endobj\ntrailer <</Root 1 0 R /Size 6>>\n'
    } >plain.pdf
    # qpdf supplies the cross-reference data, with a warning.
    qpdf --no-warn --warning-exit-0 --allow-weak-crypto --static-id --static-aes-iv \
        --object-streams=generate --encrypt "$user" owner "$@" -- plain.pdf "$name.pdf"
}

user=''
seal good-rc4 0 0 40
seal good-aes-128 0 0 128 --use-aes=y
seal good-aes-256 0 0 256
seal bad-expand-content 4194304 0 128 --use-aes=y
seal bad-expand-object-stream 0 4194304 128 --use-aes=y
user=user
seal good-password 0 0 256
