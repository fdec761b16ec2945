//! The readers of files, dates and durations: files as people have them, near misses, and seeded fuzzing.

use std::time::Duration;

use clap::Parser;
use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};
use tagsweep::cli::Cli;
use tagsweep::input::config::Config;
use tagsweep::input::metadata::Metadata;
use tagsweep::input::time::{duration, moment};

const METADATA: &str = r#"{
  "clusterName": "demo-test", "infraID": "demo-test-569wj",
  "aws": {"region": "us-east-1", "clusterDomain": "demo-test.example.com",
    "identifier": [{"kubernetes.io/cluster/demo-test-569wj": "owned"}, {"openshiftClusterID": "6f84551a"}]}
}"#;
const CONFIG: &str = include_str!("../deploy/reap.yaml");

fn as_people_save_it(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let wide = [utf16(&windows, u16::to_le_bytes), utf16(&windows, u16::to_be_bytes)];
    [windows, text.replace('\n', "\r"), format!("\n{text}\n\n")]
        .map(String::into_bytes)
        .into_iter()
        .chain(wide)
        .collect()
}

#[test]
fn ordinary_files_read_as_clean_ones() {
    let metadata = |bytes: &[u8]| format!("{:?}", Metadata::parse(bytes).unwrap());
    let other_spellings = [
        METADATA.replace("infraID", "InfraId").replace("\"aws\"", "\"AWS\"").replace("region", "Region"),
        METADATA.replace("\"aws\"", "\"new\": [1, {\"a\": null}], \"gcp\": null, \"aws\""),
        METADATA.replace("example.com", "Example.com."),
    ];
    for bytes in as_people_save_it(METADATA).into_iter().chain(other_spellings.map(String::into_bytes)) {
        assert_eq!(metadata(&bytes), metadata(METADATA.as_bytes()));
    }
    let config = |bytes: &[u8]| format!("{:?}", Config::parse(bytes).unwrap());
    as_people_save_it(CONFIG).iter().for_each(|bytes| assert_eq!(config(bytes), config(CONFIG.as_bytes())));
}

/// As Windows' Latin code page stores it.
fn in_a_code_page(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

#[test]
fn odd_bytes_do_no_harm_in_a_comment_or_an_ignored_field() {
    let config = Config::parse(&in_a_code_page(&format!("# Zo\u{eb}'s nightly run\n{CONFIG}"))).unwrap();
    assert_eq!(format!("{config:?}"), format!("{:?}", Config::parse(CONFIG.as_bytes()).unwrap()));
    let with_note = METADATA.replace("\"aws\"", "\"note\": \"caf\u{e9}\", \"aws\"");
    let metadata = Metadata::parse(&in_a_code_page(&with_note)).unwrap();
    assert_eq!(format!("{metadata:?}"), format!("{:?}", Metadata::parse(METADATA.as_bytes()).unwrap()));
}

#[test]
fn a_value_that_could_only_be_guessed_is_refused_with_its_line() {
    for (third_line, what) in [
        ("rules: {keep-tags: [owner=Zo\u{eb}]}", "\"owner=Zo\u{fffd}\""),
        ("accounts: [{id: '123456789012', external-id: s\u{e9}same}]", "the value"),
    ] {
        let error = Config::parse(&in_a_code_page(&format!("version: 1\n\n{third_line}\n"))).unwrap_err();
        assert_eq!(error, format!("{what}, at line 3, has a character that is not UTF-8; save the file as UTF-8"));
    }
    let error = Metadata::parse(&in_a_code_page(&METADATA.replace("6f84551a", "\u{e9}"))).unwrap_err();
    assert!(error.starts_with("entry 2 of aws.identifier, at line 4, has a character that is not UTF-8"), "{error}");

    let without_a_mark: Vec<_> = CONFIG.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(Config::parse(&without_a_mark).unwrap_err().contains("UTF-16 with a byte-order mark"));
}

#[test]
fn no_secret_of_a_config_or_a_command_line_can_be_printed() {
    let config = Config::parse(b"{version: 1, accounts: [{id: '123456789012', external-id: hunter2}]}").unwrap();
    let arguments = Cli::parse_from(["tagsweep", "reap", "--webhook", "https://example.com/hunter2"]);
    assert_eq!(config.accounts()[0].external_id.as_deref(), Some("hunter2"));
    assert!(!format!("{config:?} {arguments:?}").contains("hunter2"));
}

#[test]
fn a_near_miss_of_metadata_is_told_its_cause_and_place() {
    let edited = |from: &str, to: &str| METADATA.replacen(from, to, 1);
    for (text, cause) in [
        (edited("}]}", "},]}"), "line 4, column 107: a trailing comma"),
        (edited("\"infraID\"", "“infraID”"), "line 2, column 31: a curly quote"),
        (edited("\"us-east-1\"", "$REGION"), "line 3, column 21: a variable"),
        (edited("cluster/demo-test-569wj", "cluster/$INFRA_ID"), "never filled in"),
        (edited("cluster/demo-test-569wj", "cluster/"), "lacks the infra ID"),
        (edited("569wj", "87ndj"), "more than one cluster: demo-test-569wj and demo-test-87ndj"),
        (edited("\"owned\"", "\"shared\""), "borrows"),
        (edited("\"6f84551a\"", "\"\""), "value is empty"),
        (edited("\"region\"", "\"regoin\""), "aws.region is missing"),
        (edited("us-east-1", "us-east-1a"), "aws.region, \"us-east-1a\", is not a region"),
        (edited("\"region\"", "\"REGION\": \"us-west-2\", \"region\""), "aws.region is given twice"),
        (edited("[{", "[{}, {"), "no tag in entry 1"),
        (r#"{"aws": {"region": "us-east-1", "identifier": []}}"#.into(), "aws.identifier is empty"),
        (r#"{"aws": {"region": "us-east-1", "identifier": {"a": "b"}}}"#.into(), "aws.identifier must be a list"),
        (METADATA[..60].into(), "ends too soon"),
        ("apiVersion: v1\nbaseDomain: example.com\npullSecret: hunter2\n".into(), "install-config.yaml"),
        (" \n".into(), "is empty"),
    ] {
        let error = Metadata::parse(text.as_bytes()).unwrap_err();
        assert!(error.contains(cause) && !error.contains("hunter2"), "no \"{cause}\" in: {error}");
    }
}

#[test]
fn a_slip_in_the_config_is_an_error_with_its_line_and_a_suggestion() {
    for (text, cause) in [
        ("rules:\n  keep-tag: [a]", "line 3 column 3; did you mean `keep-tags`?"),
        ("keep-tags: [a]", "line 2 column 1; check its spelling and its indentation"),
        ("rules:\n  keep-tags: a", "line 3 column 14; write a list"),
        ("rules:\n  keep-tags:\n    - owner: qe", "write KEY=VALUE"),
        ("rules:\n  keep-tags: [a]\n  keep-tags: [b]", "duplicate mapping key: keep-tags at line 4"),
        ("rules:\n  keep-names: [“demo*”]", "curly quotes"),
        ("rules:\n  keep-names:\n    - a, b", "comma"),
        ("rules:\n  keep-names: [^demo.*]", "no regular expression"),
        ("rules:\n  keep-names:\n    - *demo", "double quotes"),
        (
            "rules:\n  older-than: 24",
            "is not a duration, such as 90m, 24h or 3d (the units are s, m, h, d and w) at line 3",
        ),
        ("rules:\n  keep-tags:\n    - owner=platform\n     - team=storage", "indent the items of a list alike"),
        ("rules:\n  names:", "must not be empty"),
        ("accounts:", "`accounts` must not be empty"),
        ("accounts: []", "`accounts` must not be empty"),
        ("rules:\n\tolder-than: 1h", "not tabs"),
        ("accounts:\n  - id: 12345678901", "12 digits"),
        ("accounts:\n  - id: 012345678901\n  - id: '012345678901'", "listed twice"),
        ("accounts:\n  - {id: 111111111111, role: 'arn:aws:iam::222222222222:role/x'}", "is not in the account"),
    ] {
        let error = Config::parse(format!("version: 1\n{text}\n").as_bytes()).unwrap_err();
        assert!(error.contains(cause), "no \"{cause}\" in: {error}");
    }
    assert!(Config::parse(b"version: 2").unwrap_err().contains("it reads 1"));
    assert!(Config::parse(b"rules: {}").unwrap_err().contains("`version` is missing"));
}

#[test]
fn a_comment_may_follow_a_bracket_or_a_quote_with_no_space() {
    let config = |gap: &str| {
        let text = format!("version: 1\nrules:\n  keep-tags: [\"é=x]#y\"]{gap}# a\n  older-than: '1h'{gap}# b\n");
        format!("{:?}", Config::parse(text.as_bytes()).unwrap())
    };
    assert_eq!(config(""), config(" "));
}

#[test]
fn a_config_past_the_limits_on_nesting_and_aliases_is_refused() {
    let names = format!("rules: &rules {{keep-names: [{}]}}", "a, ".repeat(2000));
    let accounts: String = (0..2000).map(|n| format!("  - {{id: '{n:012}', rules: *rules}}\n")).collect();
    for text in [format!("regions: {}", "[".repeat(40_000)), format!("{names}\naccounts:\n{accounts}")] {
        let error = Config::parse(format!("version: 1\n{text}").as_bytes()).unwrap_err();
        assert!(error.contains("the limit of 16 levels of nesting, or of 100000 values"), "{error}");
    }
}

#[test]
fn durations_and_dates_are_read_or_refused_but_never_guessed() {
    for (text, hours) in
        [("24h", 24), ("3d", 72), ("1d12h", 36), ("2 weeks", 336), ("120m", 2), (" 24H ", 24), ("0", 0)]
    {
        assert_eq!(duration(text), Ok(Duration::from_secs(hours * 3600)), "{text}");
    }
    for text in ["", "24", "-1h", "1h ago", "3M", "1mo", "1y", "1,5h", "01:30", "99999999d"] {
        assert!(duration(text).is_err(), "{text}");
    }
    for text in ["2026-08-21T14:05+00:00", "2026-08-21T14:05+0000", "2026-08-21T14:05Z", "2026-08-21 16:05:00+02:00"] {
        assert_eq!(moment(text).unwrap().to_string(), "2026-08-21T14:05:00Z", "{text}");
    }
    assert_eq!(moment("2026-08-21").unwrap().to_string(), "2026-08-21T23:59:59Z");
    for text in ["", "never", "2026-02-30", "08/21/2026", "21-08-2026", "2026-08-21T14:05", "1787321100"] {
        assert_eq!(moment(text), None, "{text}");
    }
}

/// A sample with a few stretches replaced by something that matters to a parser.
fn damaged(sample: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let edit = (0..sample.len(), 0..12_usize, "[\\[\\]{}\",: \n\t*&$é“\u{0}\u{feff}a-z0-9-]{0,6}");
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        edits.into_iter().fold(sample.as_bytes().to_vec(), |mut bytes, (at, length, text)| {
            bytes.splice(at.min(bytes.len())..(at + length).min(bytes.len()), text.into_bytes());
            bytes
        })
    })
}

fn has_an_empty_identifier(metadata: &Metadata) -> bool {
    let shown = format!("{metadata:?}");
    let maps = shown.split("infra_id").next().unwrap();
    ["maps: []", "[{}", ", {}", "{\"\":", ": \"\"}"].iter().any(|empty| maps.contains(empty))
}

proptest! {
    #![proptest_config(Cases { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::with_cases(Cases::default().cases * 8) })]

    #[test]
    fn damaged_metadata_is_refused_or_still_has_a_tag_to_match(bytes in damaged(METADATA)) {
        match Metadata::parse(&bytes) {
            Ok(metadata) => prop_assert!(!has_an_empty_identifier(&metadata), "{metadata:?}"),
            Err(error) => prop_assert!(!error.is_empty() && error.len() < 1000),
        }
    }

    #[test]
    fn damaged_or_random_files_get_an_answer(bytes in prop_oneof![damaged(CONFIG), any::<Vec<u8>>()]) {
        prop_assert!(Metadata::parse(&bytes).is_err());
        prop_assert!(Config::parse(&bytes).err().is_none_or(|error| !error.is_empty()));
    }

    #[test]
    fn a_duration_is_the_sum_of_its_parts(days in 0..999_u64, hours in 0..999_u64, minutes in 0..999_u64) {
        let seconds = ((days * 24 + hours) * 60 + minutes) * 60;
        prop_assert_eq!(duration(&format!("{days}d{hours}h{minutes}m")), Ok(Duration::from_secs(seconds)));
    }

    #[test]
    fn what_is_read_as_a_time_reads_the_same_again(bytes in prop_oneof![damaged("2026-08-21T14:05+00:00"), damaged("1w2d 3h")]) {
        let text = String::from_utf8_lossy(&bytes);
        prop_assert_eq!(moment(&text).and_then(|read| moment(&read.to_string())), moment(&text));
        prop_assert!(duration(&text).map_or(true, |read| read.as_secs() <= 100 * 365 * 86_400));
    }
}
