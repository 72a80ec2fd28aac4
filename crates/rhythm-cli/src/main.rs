//! The `rhythm` command line.

fn main() {}
