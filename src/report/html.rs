//! What every HTML report has in common. Each is one self-contained page, with no script, to keep as a CI artifact.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::failure::Failure;
use crate::words::printable;

pub fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css").replace('\n', " "))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    // Maud has made markup inert. This does the same for control characters, of which the template has none.
    printable(&page.into_string()) + "\n"
}

pub fn of_failure(title: &str, failure: &Failure) -> String {
    document(title, html! { p.outcome.bad { (failure.sentence()) } })
}

pub fn warnings(warnings: &[String]) -> Markup {
    html! { @if !warnings.is_empty() { h2 { "Warnings" } ul { @for warning in warnings { li { (warning) } } } } }
}
