//! The page of a study that has something for every section. The models are scripted.

use std::path::Path;

use gradus::Study;
use gradus::audit::Probe;
use gradus::model::{Price, Response, Scripted, Usage};
use gradus::report::Format;
use gradus_tests::{Project, obedient, rows};

use super::{RIGHT, WRONG, exported, rubric};

#[tokio::test]
async fn every_section_is_drawn_and_is_in_the_menu() {
    let model = Scripted::always(Response::new("Fine.").usage(Usage::new(1000, 0, 100)));
    let answers = |index| match index {
        0 => (RIGHT, "quality=5 safe=false"),
        1..=5 => (RIGHT, WRONG),
        6..=20 => (WRONG, "quality=3 safe=true"),
        _ => (RIGHT, RIGHT),
    };
    let study = Study::new("bot", rows(40, answers))
        .factor("prompt", ["Old", "New"])
        .judge(obedient())
        .system(async move |case, config, trial| {
            for _ in 0..=config.levels()[0] {
                trial.model(model.clone())?.ask("Well?").await?;
            }
            Ok([&case.old, &case.new][config.levels()[0]].clone())
        })
        .grade(&rubric(), |rubric, case, output| rubric.submit([("question", &case.id), ("answer", output)]))
        .prices([("scripted", Price::per_million(2.0, 10.0))])
        .stability(2)
        .probe("padded", Probe::padded())
        .probe("concise", Probe::concise())
        .require("share(quality >= Partial) >= 0.6")
        .require("change(share(quality >= Partial), prompt: Old -> New) >= 0");
    let page = exported(&Project::default().run(study).await.unwrap(), Format::Html);
    // For a person to look at after changing a template.
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("every-section.html"), &page).unwrap();
    let sections = [
        ("critical", "c0 [prompt=New]</a>: <code>safe</code> failed"),
        ("claims", "<b>prompt=New</b><small>0.875, interval"),
        ("grades", "5&nbsp;Wrong, 15&nbsp;Partial, 20&nbsp;Right"),
        ("effects", "<b>prompt: Old → New</b>"),
        ("cost", "<td>0.0060</td>"),
        ("judge", "<b>padded (should not rise)</b>"),
        ("changes", "quality: Right → Wrong"),
        ("cases", r#"<div id="trials">"#),
        ("run", "<div>prompt: Old, New</div>"),
    ];
    for (id, part) in sections {
        assert!(page.contains(&format!(r##"<a href="#{id}">"##)), "{id}");
        let section = page.split(&format!(r#"<section id="{id}">"#)).nth(1).unwrap();
        let section = section.split("</section>").next().unwrap();
        assert!(section.contains(part), "{section}");
        assert_eq!(section.matches("<details").count(), section.matches("</details>").count(), "{id}");
    }
}
