//! Writes an output down in a form that is the same on any machine and any day, and compares it with its snapshot.

use jiff::Timestamp;
use serde_json::Value;

use crate::support::Output;

/// A date that tests write for "never". Dates in other years are counted from the present.
pub const FAR_FUTURE: &str = "2999-01-01T00:00:00Z";

/// Patterns for what differs between runs, and what stands in their place.
const FILTERS: [(&str, &str); 4] = [
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (error|warning|info|debug) .*\n", ""),
    (r"2[0-8]\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", "[date]"),
    (r#"[^\s"]*\.tmp[[:alnum:]]{6}"#, "[temp]"),
    (r"(?m)^(tagsweep_reap_start_time_seconds) \d+$", "$1 [now]"),
];

/// Compares a text with the snapshot of this name.
pub fn pin(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_filters(FILTERS.to_vec());
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// The exit code and both streams.
pub fn transcript(code: i32, out: &str, err: &str) -> String {
    format!("exit {code}\n--- stdout\n{out}--- stderr\n{err}")
}

/// Makes the provider's random pauses the same in each run.
pub fn seed() {
    crate::properties::seeds::seed_pauses(1);
}

/// Runs a scene, and compares its output with the snapshot `name`.
pub async fn pin_text(name: &str, scene: impl Future<Output = Output>) {
    seed();
    let output = scene.await;
    pin(name, &transcript(output.code, &output.out, &output.err));
}

/// Runs a scene twice, giving it the flag for each format, for the snapshots `name_json` and `name`. Gives the JSON.
pub async fn pin_both(name: &str, scene: impl AsyncFn(&str) -> Output) -> Value {
    seed();
    let output = scene("--output json").await;
    let document = output.json();
    assert_eq!(output.out, format!("{document:#}\n"), "the JSON is indented, and nothing else is printed");
    let shortened = lay_out(&without_wall_clock("", &document), 0) + "\n";
    pin(&format!("{name}_json"), &transcript(output.code, &shortened, &output.err));
    pin_text(name, scene("")).await;
    document
}

/// Gives dates and ages in whole hours from now. `key` is the field that holds the value.
fn without_wall_clock(key: &str, value: &Value) -> Value {
    let hours = |seconds: f64| (seconds / 3600.0).round() as i64;
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), without_wall_clock(key, field))).collect()
        }
        Value::Array(elements) => elements.iter().map(|element| without_wall_clock(key, element)).collect(),
        Value::Number(age) if key == "age_seconds" => format!("[{}h]", hours(age.as_u64().unwrap() as f64)).into(),
        Value::String(text) if !text.starts_with(&FAR_FUTURE[..5]) => match text.parse::<Timestamp>() {
            Ok(date) => format!("[now{:+}h]", hours(date.duration_since(Timestamp::now()).as_secs_f64())).into(),
            Err(_) => value.clone(),
        },
        _ => value.clone(),
    }
}

/// Indents JSON, but gives each resource, and each cluster that has no destroy in it, a single line.
fn lay_out(value: &Value, depth: usize) -> String {
    let is_row = value.get("verdict").or(value.get("made_by")).is_some() && value["destroy"].is_null();
    let (open, lines, close): (_, Vec<_>, _) = match value {
        Value::Object(fields) if !is_row => {
            ('{', fields.iter().map(|(key, field)| format!("{key:?}: {}", lay_out(field, depth + 1))).collect(), '}')
        }
        Value::Array(elements) if !elements.iter().all(is_word) => {
            ('[', elements.iter().map(|element| lay_out(element, depth + 1)).collect(), ']')
        }
        _ => return value.to_string(),
    };
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", lines.join(&format!(",\n{indent}  ")))
}

fn is_word(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.contains(' '))
}
