//! Durations from flags and configs, and dates from tags.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};

const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);

/// `90m`, `24h`, `3d`, `1d12h`, `2 weeks`. A day is 24 hours.
pub fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    // `3M` may mean months or minutes, and the difference deletes clusters.
    let ends_in_capital_m = text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M");
    let span = text.to_lowercase().parse::<Span>().ok().filter(|_| !ends_in_capital_m);
    let exact = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    match exact.and_then(|exact| Duration::try_from(exact).ok()) {
        _ if text == "0" => Ok(Duration::ZERO),
        Some(duration) if duration <= LONGEST && !text.contains([':', ',']) => Ok(duration),
        _ => Err("is not a duration, such as 90m, 24h or 3d (the units are s, m, h, d and w)".into()),
    }
}

/// A time with its offset, or a bare date, which means the end of that day in UTC.
pub fn moment(text: &str) -> Option<Timestamp> {
    tagsweep_api::text::moment(text)
}
