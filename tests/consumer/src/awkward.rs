//! Names, places and doc comments that generated code could trip over.

/// Raw identifiers.
pub mod raw {
    evals::scale! { pub r#Kind: nominal { r#static, r#dyn } }

    evals::rubric! {
        #[prompt("{type} {r#match} {criteria} {format}")]
        pub r#Raw(r#type, #[graded] r#match) {
            /// Does it repeat itself?
            r#loop: ordinal { r#Never, Often },
            /// Of what kind is it?
            #[pass(r#dyn)]
            r#fn: r#Kind,
        }
    }

    evals::template! { pub r#Text(r#type) { r#Old = "{type}" } }

    evals::study! {
        #[ignore = "only compiled"]
        r#try {
            cases: String = "cases.jsonl",
            factors: { r#use: Text = [r#Old] },
            system: async |case, config| Ok(config.r#use.render(TextInputs { r#type: case })),
            grade: |case, r#yield| Raw { r#type: case, r#match: r#yield },
            require: [share(r#fn == r#dyn) >= 0.5 where r#use == Old],
        }
    }
}

/// Items that are named like generated ones, or like the prelude's.
#[allow(dead_code, non_upper_case_globals)]
pub mod shadowed {
    struct Config(usize);
    struct Result;
    struct Option;
    struct Ok;
    struct Some;
    struct None;
    struct String;
    struct Vec;
    trait Send {}
    mod core {}
    mod std {}
    mod gradus {}
    const study: usize = 1;
    const levels: usize = 2;
    const value: usize = 3;
    const top_k: usize = 4;

    evals::template! { pub Text(inputs) = "{inputs}"; }

    evals::rubric! {
        pub Shadowed(#[optional] #[list] rubric, #[graded] read) {
            /// Is it right?
            #[not_applicable("it is empty")]
            verdict: ordinal { None, Some },
            /// Is it raw?
            raw: binary,
        }
    }

    evals::study! {
        #[ignore = "run by the suite"]
        pub constants {
            cases: (u8,) = vec![(0,)],
            factors: { top_k: usize = [study, levels], own: Config = [Only = Config(value)] },
            system: async |_, config| {
                let Config(own) = config.own;
                ::core::result::Result::Ok(format!("{} {own} {top_k}", config.top_k))
            },
            grade: |_, output| Shadowed { rubric: ::core::option::Option::Some(&[1]), read: output },
        }
    }
}

/// Text that rustdoc would run, link or lint.
pub mod markup {
    evals::scale! {
        /// See [nowhere] and <b>this.
        pub Marked: ordinal { Low => "[1] <i>", High => "```\npanic!()\n```" }
    }

    evals::rubric! {
        /// ```
        /// panic!("this is for the judge");
        /// ```
        /// Cite as [source], never http://example.com or <cite>. CamelCase is fine.
        pub Markup(
            /// Such as `[a]` or <a>.
            #[graded] answer
        ) {
            /// Is it like this?
            ///
            ///     not rust at all
            ///
            /// ````rust
            /// nor this
            /// ````
            /// ~~~
            alike: Marked,
        }
    }

    evals::template! {
        /// [missing] <p>
        pub Fenced(code) = "```\n{code}\n```";
    }

    evals::study! {
        /// ```
        /// panic!("this is not a doctest");
        /// ```
        /// [missing] <p>
        #[ignore = "only compiled"]
        pub marked_up {
            cases: String = "cases.jsonl",
            grade: |case| Markup { answer: case },
        }
    }
}

macro_rules! suite {
    ($visibility:vis $rubric:ident, $study:ident, $asks:literal, $scale:path, $cases:expr, $floor:literal) => {
        evals::rubric! {
            $visibility $rubric(#[graded] answer) {
                #[doc = $asks]
                #[pass(Fair)]
                merit: $scale,
            }
        }
        evals::study! {
            #[ignore = "only compiled"]
            $visibility $study {
                cases: String = $cases,
                grade: |case| $crate::awkward::$rubric { answer: case },
                require: [share(merit) >= $floor],
            }
        }
    };
}

suite!(pub Made, made, "Is it good?", crate::rubrics::scales::Quality, "cases.jsonl", 0.5);
suite!(Hidden, hidden, "Is it fair?", crate::rubrics::scales::Quality, concat!("cases", ".jsonl"), 0.9);

/// Uses all four macros inside a function.
#[must_use]
#[allow(unnameable_test_items)]
pub fn local() -> String {
    evals::scale! { Local: ordinal { Low, High } }
    evals::template! { Text(name) = "I am {name}."; }
    evals::rubric! {
        pub Inner(#[graded] answer) {
            /// How good is it?
            merit: Local,
        }
    }
    evals::study! {
        inner {
            cases: String = "cases.jsonl",
            grade: |case| Inner { answer: case },
        }
    }
    let _ = inner::study();
    Inner { answer: &Text { name: "local" }.render() }.prompts().remove(0).user
}
