#!/bin/sh
# Builds the Rust library, and leaves it in src/, which is where make runs this.
set -eu
PATH="$PATH:$HOME/.cargo/bin"
if ! command -v cargo >/dev/null; then
    echo "rhythm needs Rust to be built: see https://rustup.rs" >&2
    exit 1
fi

if [ -f ../../rhythm-commands/Cargo.toml ]; then
    workspace=../../..
else
    # In a clone, tools/workspace holds links to the other crates. R CMD build has copied what
    # they point to, and this crate now takes its place among those copies.
    workspace=../tools/workspace
    mkdir -p "$workspace/crates/rhythm-r/src"
    cp ../Cargo.toml "$workspace/crates/rhythm-r"
    cp -R rust "$workspace/crates/rhythm-r/src"
fi

target=${CARGO_TARGET_DIR:-$workspace/target}
cargo build --release --manifest-path "$workspace/Cargo.toml" --target-dir "$target" \
    --package rhythm-r --features r
cp "$target/release/librhythm_r.a" .
