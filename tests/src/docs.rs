//! Compiles and runs the Rust code in the README and the manual.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    claims: "docs/claims.md",
    judges: "docs/judges.md",
    recordings: "docs/recordings.md",
}
