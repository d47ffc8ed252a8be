//! The macros. Each hands its input, and this crate's path under whatever name, to one procedural macro.

/// Compiles a rubric into a struct of inputs, a typed verdict, a prompt and a JSON Schema.
#[macro_export]
macro_rules! rubric {
    ($($input:tt)*) => {
        $crate::__private::expand! { $crate rubric { $($input)* } }
    };
}

/// Declares a scale that several criteria can share.
#[macro_export]
macro_rules! scale {
    ($($input:tt)*) => {
        $crate::__private::expand! { $crate scale { $($input)* } }
    };
}

/// Declares a prompt of your own, with placeholders that are checked at build time.
#[macro_export]
macro_rules! template {
    ($($input:tt)*) => {
        $crate::__private::expand! { $crate template { $($input)* } }
    };
}

/// Declares a study: one `#[test]`, and a `NAME::study()` for programs.
#[macro_export]
macro_rules! study {
    ($($input:tt)*) => {
        $crate::__private::expand! { $crate study { $($input)* } }
    };
}
