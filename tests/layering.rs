//! Checks the engine's source: it knows nothing of any one platform, and its modules depend on each other one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Parts of AWS's tag keys, ARNs, host names and regions.
const AWS_SPELLINGS: [&str; 12] = [
    "kubernetes.io/",
    "k8s.io/",
    "openshift.io/",
    "openshiftclusterid",
    "expirationdate",
    "tagsweep/",
    "red-hat-",
    "arn:",
    "amazon",
    "us-east",
    "route 53",
    "auto scaling",
];
/// The names of AWS and its services, and its words for things.
const AWS_WORDS: &str = "aws arn ec2 ebs vpc iam sts s3 efs elb route53 autoscaling cloudfront cloudformation eks rosa";

/// For each module, the modules that it uses.
type Uses = BTreeMap<String, BTreeSet<String>>;

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The file itself, or every Rust file under the folder.
fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|entry| files(entry)).collect();
    }
    Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then(|| path.to_owned()))
}

fn speaks_of_aws(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_awss = |word: &str| AWS_WORDS.split(' ').any(|own| word == own || word.strip_suffix('s') == Some(own));
    AWS_SPELLINGS.iter().any(|spelling| line.contains(spelling))
        || line.split(|c: char| !c.is_alphanumeric()).any(is_awss)
}

/// A flag's description, its value's name, or an example.
fn is_help(line: &str) -> bool {
    line.trim_start().starts_with("///") || line.contains("value_name") || line.starts_with("  tagsweep ")
}

#[test]
fn only_the_list_of_platforms_and_the_flags_help_speak_of_aws() {
    let mut found = Vec::new();
    for file in files(&source_folder()).iter().filter(|file| !file.ends_with("src/platforms.rs")) {
        let has_help = file.ends_with("cli/args.rs");
        for (number, line) in (1..).zip(fs::read_to_string(file).unwrap().lines()) {
            if speaks_of_aws(line) && !(has_help && is_help(line)) {
                found.push(format!("{}:{number}: {line}", file.display()));
            }
        }
    }
    assert!(found.is_empty(), "these belong in the platform's conventions: {found:#?}");
}

#[test]
fn the_check_knows_aws_when_it_sees_it() {
    for line in
        ["use tagsweep_aws::Aws;", "// two VPCs", "\"kubernetes.io/cluster/\"", "\"arn:x\"", "\"ec2:DeleteVpc\""]
    {
        assert!(speaks_of_aws(line), "{line}");
    }
    assert!(!speaks_of_aws("/// It warns of what the laws forbid."));
}

/// The names that follow `prefix` in some code: `b` and `d` in `a::b::c` and `a::{b::c, d}`, for the prefix `a::`.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let first_name = |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(group) => names.extend(group.split(';').next().unwrap().split(',').map(first_name)),
            None => drop(names.insert(first_name(rest))),
        }
    }
    names
}

/// A module's code, less its comments and its tests.
fn code_of(module: &Path) -> String {
    let mut code = String::new();
    for file in files(module).iter().filter(|file| !file.iter().any(|part| part == "tests" || part == "tests.rs")) {
        let text = fs::read_to_string(file).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        code.extend(before_tests.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")));
    }
    code
}

/// How the modules of one folder use each other. They name each other after one of `prefixes`.
fn uses_within(folder: &Path, prefixes: &[&str]) -> Uses {
    let mut uses = Uses::new();
    for module in entries(folder) {
        let (name, code) = (module.file_stem().unwrap().to_str().unwrap(), code_of(&module));
        let used = prefixes.iter().flat_map(|prefix| names_after(prefix, &code));
        uses.insert(name.to_owned(), used.filter(|used| used != name).collect());
    }
    uses
}

/// Takes away the modules that use none of the others, or that none uses, for as long as there are any.
fn cycles(mut uses: Uses) -> Vec<String> {
    loop {
        let before = uses.clone();
        let is_used = |name: &String| before.values().any(|used| used.contains(name));
        uses.retain(|name, used| is_used(name) && used.iter().any(|other| before.contains_key(other)));
        if uses.len() == before.len() {
            return uses.into_keys().collect();
        }
    }
}

#[test]
fn no_modules_depend_on_each_other_in_a_cycle() {
    assert_eq!(cycles(uses_within(&source_folder(), &["crate::"])), [""; 0]);
    for stage in entries(&source_folder()).iter().filter(|entry| entry.is_dir()) {
        let own_path = format!("crate::{}::", stage.file_name().unwrap().display());
        assert_eq!(cycles(uses_within(stage, &["super::", &own_path])), [""; 0], "in {}", stage.display());
    }
}

#[test]
fn the_check_finds_a_cycle() {
    let modules = [("a", "use super::{b::B, d};"), ("b", "super::c::f()"), ("c", "use super::a;"), ("d", "")];
    let uses = modules.map(|(name, code)| (name.to_owned(), names_after("super::", code)));
    assert_eq!(cycles(uses.into()), ["a", "b", "c"]);
}
