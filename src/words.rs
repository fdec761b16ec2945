//! Small pieces of English, and the escaping that keeps users' text inert.

use std::time::Duration;

const VOWELS: [char; 5] = ['a', 'e', 'i', 'o', 'u'];

/// Whether it is a control character, or one that hides or reorders text.
pub fn is_unsafe_for_terminal(c: char) -> bool {
    let is_directional =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_invisible = matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    c.is_control() || is_directional || is_invisible || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Spells out the characters that could act.
pub fn printable(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe_for_terminal(c) {
            clean.extend(c.escape_default());
        } else {
            clean.push(c);
        }
    }
    clean
}

pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(VOWELS) => format!("{stem}ies"),
        _ if noun.ends_with(['s', 'x']) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

/// A number with its noun: `1 volume`, `2 volumes`.
pub fn count(n: usize, noun: &str) -> String {
    if n == 1 { format!("1 {noun}") } else { format!("{n} {}", plural(noun)) }
}

/// A noun with its indefinite article.
pub fn a(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(VOWELS) { "an" } else { "a" })
}

/// The same words as they begin a sentence. A name whose second letter is a capital stays as it is.
pub fn capitalised(words: &str) -> String {
    if words.chars().nth(1).is_some_and(char::is_uppercase) {
        return words.to_owned();
    }
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A length of time in its two largest units.
pub fn span(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let (large, small) = match seconds {
        0..60 => return format!("{seconds}s"),
        60..3600 => ((seconds / 60, 'm'), (seconds % 60, 's')),
        3600..172_800 => ((seconds / 3600, 'h'), (seconds % 3600 / 60, 'm')),
        _ => ((seconds / 86_400, 'd'), (seconds % 86_400 / 3600, 'h')),
    };
    [large, small].iter().filter(|(n, _)| *n > 0).map(|(n, unit)| format!("{n}{unit}")).collect()
}

/// The first few of a list, and how many more there are.
pub fn some_of<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let shown = items.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > most { format!("{shown} and {} more", items.len() - most) } else { shown }
}

/// The known words that are close to a misspelt one, closest first.
pub fn near<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let score = |candidate: &str| strsim::jaro_winkler(&word.to_lowercase(), &candidate.to_lowercase());
    let mut scored: Vec<_> = known.into_iter().map(|k| (score(k), k)).filter(|(score, _)| *score > 0.75).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_only_what_could_act() {
        assert_eq!(printable("é\u{1b}[2J\n\u{202e}<b>"), "é\\u{1b}[2J\\n\\u{202e}<b>");
    }

    #[test]
    fn nouns_take_their_plurals() {
        let counted = ["policy", "gateway", "address", "disk"].map(|noun| count(2, noun));
        assert_eq!(counted, ["2 policies", "2 gateways", "2 addresses", "2 disks"]);
    }

    #[test]
    fn spans_have_two_units_at_most() {
        let spans = [0, 66, 7200, 90_061, 200_000].map(|seconds| span(Duration::from_secs(seconds)));
        assert_eq!(spans, ["0s", "1m6s", "2h", "25h1m", "2d7h"]);
    }
}
