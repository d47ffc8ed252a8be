//! Links OpenBLAS under the `lapack` feature. ndarray-linalg's own switch for it would compile a downloader too.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_LAPACK").is_some() {
        println!("cargo::rustc-link-lib=openblas");
    }
}
