//! Uses the released public items of `tagsweep`, `tagsweep-api` and `tagsweep-aws` as another program may.
//!
//! If this file stops compiling or passing, such a program breaks too: change the crates, and never this file.
//! Structs are built and taken apart with every field, and enums are matched in full, on purpose.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::error::Error;
use std::fmt::Debug;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use clap::{CommandFactory, Parser, ValueEnum};
use jiff::Timestamp;
use serde_json::{Value, json};
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::input::config::{self, AccountEntry, Check, Checked, Config, RulesEntry};
use tagsweep::input::metadata::{self, Metadata};
use tagsweep::input::{self, time};
use tagsweep::terminal::{Level, Terminal};
use tagsweep::{Exit, Failure};
use tagsweep_api::{
    Access, Batch, Cause, Class, Cloud, Detail, Endpoint, Gap, Handle, Host, Id, Kind, Link, Listing, Operation,
    Outcome, Problem, Provider, Relation, Resource, Scope, Search, State, Tags, is_under,
};
use tagsweep_aws::Aws;
use tagsweep_mocks::{ClusterSpec, Sim};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

/// Nothing connects to it: the simulator's client answers in this process.
const SIMULATOR_URL: &str = "http://127.0.0.1:9";
const ROLE: &str = "arn:aws:iam::123456789012:role/reaper";

static DISK: Kind = Kind {
    name: "disk",
    service: "Storage",
    class: Class::Data,
    batch: 1,
    usual_wait: Duration::ZERO,
    taggable: true,
    lingers: false,
    remade: false,
    detached_first: false,
    separable: false,
};
static RULE: Kind = Kind::new("rule", "Network", Class::Plumbing).in_batches_of(20).taking_seconds(3).untaggable();

fn tags(pairs: &[(&str, &str)]) -> Tags {
    pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

fn denied() -> Problem {
    Problem { cause: Cause::Denied, message: "no".to_owned(), remedy: None }
}

fn disk(id: &str) -> Arc<Resource> {
    Arc::new(Resource::new(&DISK, id))
}

fn folder_with(name: &str, contents: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    folder
}

#[test]
fn types_keep_their_traits() {
    fn shared<T: Send + Sync + Unpin + 'static>() {}
    fn data<T: Clone + Debug + Send + Sync + Unpin + 'static>() {}
    fn comparable<T: Clone + Debug + Eq + Send + Sync + Unpin + 'static>() {}
    fn copied<T: Copy + Debug + Eq + Send + Sync + Unpin + 'static>() {}
    fn error<T: Error + Clone + Send + Sync + 'static>() {}

    let _ = [shared::<Aws>, shared::<Terminal>, shared::<Surroundings>, shared::<Cli>, shared::<Metadata>];
    let _ = [shared::<Arc<dyn Provider>>, shared::<Arc<dyn Cloud>>, shared::<Kind>];
    let _ = [data::<Access>, data::<Batch>, data::<Gap>, data::<Listing>, data::<Operation>, data::<Search>];
    let _ = [data::<Resource>, data::<Config>, data::<RulesEntry>, data::<AccountEntry>, data::<Checked<config::Tag>>];
    let _ = [comparable::<Detail>, comparable::<Endpoint>, comparable::<Host>, comparable::<Link>];
    let _ = [comparable::<Outcome>, comparable::<Problem>, comparable::<Scope>, comparable::<Tags>];
    let _ = [copied::<Cause>, copied::<Class>, copied::<Relation>, copied::<State>, copied::<Exit>, copied::<Level>];
    let _ = [copied::<&'static Kind>, error::<Problem>, error::<Failure>];
}

#[test]
fn plain_enums_keep_their_variants() {
    let class = |class| match class {
        Class::Machine | Class::Workload | Class::Data => "used",
        Class::Network | Class::Plumbing | Class::Dns => "network",
        Class::Identity | Class::Profile | Class::Other => "other",
    };
    let may_pass = |cause| match cause {
        Cause::InUse | Cause::Unavailable => true,
        Cause::Denied | Cause::Protected | Cause::Credentials | Cause::Unsupported | Cause::Other => false,
    };
    let is_there = |state| match state {
        State::Live | State::Stopped => true,
        State::Going => false,
    };
    let is_a_part = |relation| match relation {
        Relation::In | Relation::Uses | Relation::Needs | Relation::Controls => false,
        Relation::PartOf | Relation::GoesWith | Relation::BuiltInto | Relation::Inside => true,
    };
    assert_eq!(class(DISK.class), "used");
    assert!(!may_pass(denied().cause) && is_there(disk("a").state) && is_a_part(Relation::Inside));
}

#[test]
fn exit_codes_and_levels() {
    let code = |exit| match exit {
        Exit::Done => 0,
        Exit::CouldNotLook => 1,
        Exit::BadInput => 2,
        Exit::Incomplete => 3,
        Exit::Refused => 4,
        Exit::Interrupted => 130,
    };
    for exit in [Exit::Done, Exit::CouldNotLook, Exit::BadInput, Exit::Incomplete, Exit::Refused, Exit::Interrupted] {
        assert_eq!(exit as u8, code(exit));
    }

    let name = |level| match level {
        Level::Error => "error",
        Level::Warn => "warn",
        Level::Info => "info",
        Level::Debug => "debug",
    };
    for level in Level::value_variants() {
        assert_eq!(Level::from_str(name(*level), false), Ok(*level));
    }
    assert!(Level::Error.max(Level::Warn) < Level::Info && Level::Info < Level::Debug);
}

#[test]
fn kinds() {
    let Kind { name, service, class, batch, usual_wait, taggable, lingers, remade, detached_first, separable } = RULE;
    assert_eq!(
        (name, service, class, batch, usual_wait),
        ("rule", "Network", Class::Plumbing, 20, Duration::from_secs(3))
    );
    assert_eq!([taggable, lingers, remade, detached_first, separable], [false; 5]);
    assert_eq!(DISK, Kind::new("disk", "Another service", Class::Other));
    assert_ne!(DISK, RULE);
}

#[test]
fn tags_and_searches() {
    let owned = tags(&[("team", "qe"), ("cluster/a", "owned")]);
    assert_eq!(owned.iter().collect::<Vec<(&str, &str)>>(), [("cluster/a", "owned"), ("team", "qe")]);
    assert_eq!(owned.keys().collect::<Vec<&str>>(), ["cluster/a", "team"]);
    assert_eq!((owned.get("team"), owned.get("Team")), (Some("qe"), None));
    assert!(Tags::default().is_empty() && !owned.is_empty());

    let any = Search { marks: Vec::new(), key_prefixes: vec!["cluster/".to_owned()], names: vec!["a".to_owned()] };
    let another = Search { marks: vec![("cluster/b".to_owned(), "owned".to_owned())], ..any.clone() };
    assert_eq!([any, another, Search::default()].map(|search| search.wants(&owned)), [true, false, false]);
}

#[test]
fn a_resource_is_the_same_from_its_fields_and_from_its_builders() {
    let (created, id): (Timestamp, Id) = (Timestamp::UNIX_EPOCH, Arc::<str>::from("d-1"));
    let literal = Resource {
        id: id.clone(),
        kind: &DISK,
        class: Class::Data,
        name: "orders".to_owned(),
        region: None::<Arc<str>>,
        tags: Some(tags(&[("Name", "orders")])),
        created: Some(created),
        state: State::Going,
        links: vec![
            Link { relation: Relation::In, to: "net".into() },
            Link { relation: Relation::Uses, to: "key".into() },
        ],
        detail: Detail::default(),
        custodian: None::<&'static str>,
        obstacle: Some(Box::new(denied())),
        batch_key: None::<Id>,
        handle: Some(Arc::new(7_u32)),
    };
    let mut built = Resource::new(&DISK, id)
        .tagged(tags(&[("Name", "orders")]))
        .created(Some(created))
        .going_if(true)
        .obstructed(denied())
        .with_handle(7_u32)
        .link(Relation::In, Some("net"));
    built.add_link(Relation::Uses, "key");
    assert_eq!(built, literal);

    assert_eq!(built.linked(Relation::In).collect::<Vec<&Id>>(), [&Id::from("net")]);
    assert_eq!((built.tag("Name"), built.tag_pairs().collect::<Vec<_>>()), (Some("orders"), vec![("Name", "orders")]));
    assert_eq!((built.handle::<u32>(), built.handle::<u8>()), (Some(&7), None));
    assert_eq!(
        [built.label(), built.to_string(), format!("{built:?}")],
        ["d-1 (orders)", "disk d-1 (orders)", "disk d-1"]
    );

    let unread = Resource::new(&DISK, "d-2").named("logs").unreadable(denied());
    assert_eq!((&*unread.name, unread.tags, unread.obstacle), ("logs", None, Some(Box::new(denied()))));
}

#[test]
fn a_handle_of_ones_own() {
    struct Token;
    impl Handle for Token {
        fn equals(&self, other: &dyn std::any::Any) -> bool {
            other.is::<Token>()
        }
    }
    let (token, number): (&dyn Handle, &dyn Handle) = (&Token, &7_u32);
    assert!(*token == *(&Token as &dyn Handle) && *token != *number && number.equals(&7_u32));
}

#[test]
fn details_and_domains() {
    let describe = |detail: Detail| match detail {
        Detail::None | Detail::BootstrapAccess => String::new(),
        Detail::Balancer { host } => host,
        Detail::Zone { private, reference } => format!("{reference} {private}"),
        Detail::Record { record_type, targets } => {
            let Host { name, balancer } = &targets[0];
            format!("{record_type} {name} {balancer:?}")
        }
    };
    let target = Host { name: "lb.example.com".to_owned(), balancer: Some(("lb".to_owned(), "here".to_owned())) };
    let details = [
        Detail::Balancer { host: "lb.example.com".to_owned() },
        Detail::Zone { private: true, reference: "token".to_owned() },
        Detail::Record { record_type: "A".to_owned(), targets: vec![target] },
    ];
    assert_eq!(details.map(describe), ["lb.example.com", "token true", r#"A lb.example.com Some(("lb", "here"))"#]);
    assert!(is_under("api.example.com", "example.com") && !is_under("myexample.com", "example.com"));
}

#[test]
fn batches() {
    assert!(Batch::new(Vec::new()).is_none());
    let batch = Batch::new(vec![disk("a"), disk("b"), disk("c")]).unwrap();
    let slice: &[Arc<Resource>] = &batch;
    assert_eq!((slice.len(), batch.head()), (3, &disk("a")));
    assert_eq!(batch.split(2).iter().map(Batch::ids).collect::<Vec<Vec<String>>>(), [vec!["a", "b"], vec!["c"]]);
    assert_eq!(Batch::of(disk("a")).ids(), ["a"]);
}

#[test]
fn problems_gaps_and_failures() {
    let problem = Problem::new(Cause::Denied, "no").with_remedy("Ask.");
    assert_eq!(problem, Problem { remedy: Some("Ask.".to_owned()), ..denied() });
    assert_eq!(problem.to_string(), "no");

    let Gap { what, essential, problem: why } = Gap::of(&DISK, true, denied());
    assert_eq!((what, essential, why), ("disk", true, denied()));
    let index = Gap { what: Gap::TAG_INDEX, essential: false, problem: denied() };
    let noun: String = index.noun();
    assert!(noun.contains("tag index") && Gap::of(&DISK, true, denied()).noun().contains("disk"));

    let literal = Failure {
        exit: Exit::Refused,
        message: "it stays".to_owned(),
        details: vec!["it is in use".to_owned()],
        remedy: Some("Wait.".to_owned()),
    };
    assert_eq!([literal.to_string(), literal.sentence()], ["it stays", "it stays; it is in use. Wait."]);
    assert_eq!(json!(literal), json!({"message": "it stays", "details": ["it is in use"], "remedy": "Wait."}));
    for (failure, exit, sentence) in [
        (Failure::refused("it stays").because(["it is in use"]).remedy("Wait."), Exit::Refused, &*literal.sentence()),
        (Failure::new(Exit::Incomplete, "left"), Exit::Incomplete, "left"),
        (Failure::bad_input(String::from("odd")), Exit::BadInput, "odd"),
        (Failure::could_not_look("unread", &problem), Exit::CouldNotLook, "unread; no. Ask."),
        (Failure::from(problem.clone()), Exit::CouldNotLook, "no. Ask."),
    ] {
        assert_eq!((failure.exit, &*failure.sentence()), (exit, sentence));
    }
}

/// A cloud with one disk, which implements only what it must.
struct Toy;

#[async_trait]
impl Cloud for Toy {
    fn default_region(&self) -> String {
        "here".to_owned()
    }

    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        if access.region == "here" { Ok(Arc::new(Toy)) } else { Err(denied()) }
    }
}

#[async_trait]
impl Provider for Toy {
    fn account(&self) -> &str {
        "toy"
    }

    async fn regions(&self) -> Result<Vec<Arc<str>>, Problem> {
        Ok(vec!["here".into()])
    }

    async fn list(&self, scope: &Scope, _: &Search) -> Listing {
        match scope {
            Scope::Region(region) | Scope::Presence(region) => {
                let disk = Resource::new(&DISK, "d-1").tagged(tags(&[("team", "qe")]));
                Listing { resources: vec![Resource { region: Some(region.clone()), ..disk }], gaps: Vec::new() }
            }
            Scope::Zones | Scope::Identity => Listing::default(),
        }
    }

    async fn records(&self, _: &Resource, _: Option<&str>) -> Result<Vec<Resource>, Problem> {
        Ok(Vec::new())
    }

    fn forget(&self, _: &Resource) {}

    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome> {
        let outcome = match operation {
            Operation::Delete { lift_protection: true } => Outcome::Pending,
            Operation::Delete { lift_protection: false } => Outcome::Final(denied()),
            Operation::Empty | Operation::Separate => Outcome::Done,
            Operation::Tag { key, value } | Operation::Untag { key, value } => {
                Outcome::Again(Problem::new(Cause::Other, format!("{key}={value}")))
            }
        };
        vec![outcome; batch.len()]
    }

    async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        vec![Outcome::Present; batch.len()]
    }
}

fn problem_of(outcome: Outcome) -> Option<Problem> {
    match outcome {
        Outcome::Done | Outcome::Pending | Outcome::Present => None,
        Outcome::InUse(problem) | Outcome::Again(problem) | Outcome::Final(problem) | Outcome::Fatal(problem) => {
            Some(problem)
        }
    }
}

#[tokio::test]
async fn a_provider_of_ones_own() {
    let cloud: &dyn Cloud = &Toy;
    let provider = cloud.connect(&Access::in_region(cloud.default_region())).await.unwrap();
    let scope = Scope::Region(provider.regions().await.unwrap().remove(0));
    assert_eq!(HashSet::from([scope.clone(), scope.clone()]).len(), 1);
    assert_eq!(BTreeSet::from([Scope::Identity, Scope::Zones, scope.clone()]).first(), Some(&scope));

    let Listing { mut resources, gaps } = provider.list(&scope, &Search::default()).await;
    let batch = Batch::of(Arc::new(resources.remove(0)));
    assert_eq!((provider.account(), gaps.len()), ("toy", 0));
    let outcomes = provider.apply(&Operation::Delete { lift_protection: false }, &batch).await;
    assert_eq!(outcomes.into_iter().map(problem_of).collect::<Vec<_>>(), [Some(denied())]);

    let current: HashMap<Id, Tags> = provider.current_tags(&batch).await.unwrap();
    assert_eq!(current, HashMap::from([("d-1".into(), tags(&[("team", "qe")]))]));
    assert_eq!(provider.protection(batch.head()).await, Ok(None::<&'static str>));
    assert!(!provider.index_covers(&Gap::of(&DISK, false, denied())));
}

#[tokio::test(start_paused = true)]
async fn the_aws_provider() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { zones: 1, ..ClusterSpec::default() });
    let aws = Aws::simulated(sim.http_client(), SIMULATOR_URL);
    let access = Access {
        region: aws.default_region(),
        role: Some(ROLE.to_owned()),
        external_id: Some("nightly".to_owned()),
        zone_role: None::<String>,
        endpoints: vec![Endpoint { service: "ec2".to_owned(), url: SIMULATOR_URL.to_owned() }],
        rate_share: 0.5_f64,
    };
    assert_eq!(aws.sign_in(&access).await, Ok(()));
    let provider = aws.connect(&access).await.unwrap();
    assert_eq!(provider.account(), "123456789012");

    let search = Search { marks: vec![(cluster.tag_key(), "owned".to_owned())], ..Search::default() };
    let zones = provider.list(&Scope::Zones, &search).await.resources;
    let zone = zones.iter().find(|zone| *zone.id == cluster.private_zone).unwrap();
    let records = provider.records(zone, Some("api.demo-test.example.com")).await.unwrap();
    assert_eq!(records[0].name, "api.demo-test.example.com");

    let listed = provider.list(&Scope::Presence("us-east-1".into()), &search).await.resources;
    let master = Batch::of(Arc::new(listed.into_iter().find(|it| *it.id == cluster.masters[0]).unwrap()));
    provider.forget(master.head());
    assert_eq!(provider.apply(&Operation::Delete { lift_protection: false }, &master).await, [Outcome::Pending]);
    tokio::time::sleep(Duration::from_secs(600)).await;
    assert_eq!(provider.poll(&master).await, [Outcome::Done]);

    let kinds: Vec<&'static Kind> = tagsweep_aws::kinds();
    assert!(kinds.contains(&master.head().kind));
    let [read_only, full]: [Value; 2] = [true, false].map(tagsweep_aws::policy);
    assert_eq!([read_only, full].map(|policy| policy.to_string().contains("ec2:TerminateInstances")), [false, true]);
}

/// A stream that can be read while a terminal holds it.
#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        Write::write(&mut *self.0.lock().unwrap(), bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn a_command_in_ones_own_surroundings() {
    let (sim, out) = (Sim::default(), Buffer::default());
    let cluster = sim.add_cluster(&ClusterSpec { zones: 1, ..ClusterSpec::default() });
    let terminal = Terminal::plain(out.clone(), std::io::sink()).answered_by(|_question: &str| "yes".to_owned());
    let surroundings = Surroundings {
        terminal: terminal.clone(),
        cancel: CancellationToken::new(),
        simulated: Some(Arc::new(Aws::simulated(sim.http_client(), SIMULATOR_URL))),
    };
    let arguments = Cli::parse_from(["tagsweep", "destroy", "--cluster", "demo-test", "--output", "json"]);
    assert!(format!("{arguments:?}").contains("demo-test") && Cli::command().get_name() == "tagsweep");
    assert_eq!(cli::run(arguments, &surroundings).await, Exit::Done);
    assert_eq!(serde_json::from_slice::<Value>(&out.0.lock().unwrap()).unwrap()["outcome"], "destroyed");
    assert!(!sim.is_alive(&cluster.network.vpc));
}

/// Answers one request with 200, and gives it. Its body must end in a brace.
async fn receive(listener: &TcpListener) -> String {
    let (mut stream, mut request) = (listener.accept().await.unwrap().0, Vec::new());
    while !request.ends_with(b"}") {
        assert_ne!(stream.read_buf(&mut request).await.unwrap(), 0);
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").await.unwrap();
    String::from_utf8(request).unwrap()
}

/// It runs itself again in a process of its own, whose environment leads only to a simulator.
#[tokio::test]
async fn what_reads_the_environment() {
    const IS_CHILD: &str = "TAGSWEEP_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        return use_the_environment().await;
    }
    let sim = Sim::new(tagsweep_mocks::Config::scaled(0.0));
    let server = sim.serve(0).await.unwrap();
    let profile = "[profile toy]\nregion = us-west-2\naws_access_key_id = test\naws_secret_access_key = test\n";
    let home = folder_with("config", profile);
    let mut child = tokio::process::Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "what_reads_the_environment"]).env_clear().env(IS_CHILD, "1");
    child.env("HOME", home.path()).env("AWS_CONFIG_FILE", home.path().join("config"));
    child.env("AWS_ENDPOINT_URL", server.url()).env("AWS_EC2_METADATA_DISABLED", "true");
    let output = child.stdin(std::process::Stdio::null()).output().await.unwrap();
    assert!(output.status.success() && sim.stats().calls > 0, "{output:?}");
}

async fn use_the_environment() {
    let aws = Aws::from_environment(Some("toy".to_owned())).await.unwrap();
    assert_eq!(aws.default_region(), "us-west-2");
    assert_eq!(Aws::from_environment(Some("other".to_owned())).await.err().unwrap().cause, Cause::Credentials);

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    let configured = tokio::join!(aws.post_json(&url, "{}".to_owned()), receive(&listener));
    let unconfigured = tokio::join!(Aws::post_json_unconfigured(&url, "{}".to_owned()), receive(&listener));
    for (posted, request) in [configured, unconfigured] {
        assert_eq!(posted, Ok::<(), String>(()));
        assert!(request.starts_with("POST /hook ") && request.contains("application/json"), "{request}");
    }

    let terminal = Terminal::standard();
    terminal.receive_traces();
    let surroundings = Surroundings { terminal, cancel: CancellationToken::new(), simulated: None };
    let arguments = Cli::parse_from(["tagsweep", "list", "--profile", "toy", "--region", "us-west-2"]);
    assert_eq!(cli::run(arguments, &surroundings).await, Exit::Done);
}

#[test]
fn readers_of_single_values() {
    type Reader = fn(&str) -> Result<String, String>;
    let readers: [(Reader, &str, &str, &str); 7] = [
        (input::region, " us-east-1", "us-east-1", "Virginia"),
        (input::account, "1234-5678-9012", "123456789012", "1234"),
        (input::role, ROLE, ROLE, "reaper"),
        (input::domain, "Demo.Example.com.", "demo.example.com", "demo"),
        (config::key, " expires ", "expires", "$KEY"),
        (config::pattern, "ci-*", "ci-*", "ci-.*"),
        (config::gap, "Key-Pair", "key-pair", "nothing"),
    ];
    for (read, text, value, wrong) in readers {
        assert_eq!((read(text), read(wrong).ok()), (Ok(value.to_owned()), None));
    }
    assert_eq!((input::rate_share("0.5"), input::rate_share("2").ok()), (Ok::<f64, String>(0.5), None));
    assert_eq!(time::duration("1d12h"), Ok::<_, String>(Duration::from_secs(36 * 3600)));
    assert_eq!((time::moment("1970-01-01"), time::moment("soon")), (Timestamp::from_second(86_399).ok(), None));

    let tag = config::tag("owner=qe").unwrap();
    assert_eq!((&tag.key, &tag.value), (&"owner".to_owned(), &Some("qe".to_owned())));
    assert_eq!((tag.to_string(), config::tag("owner=*").ok()), ("owner=qe".to_owned(), None));
}

#[test]
fn checks_and_one_of_ones_own() {
    fn passes<C: Check>(_: C, text: &str) -> C::Value {
        assert!(!C::EXPECTED.is_empty() && C::check("").is_err());
        C::check(text).unwrap()
    }
    let () = passes(config::Version, "1");
    let texts: [String; 6] = [
        passes(config::AccountId, "123456789012"),
        passes(config::Role, ROLE),
        passes(config::Region, "us-east-1"),
        passes(config::Key, "expires"),
        passes(config::Pattern, "ci-*"),
        passes(config::AcceptedGap, "tag-index"),
    ];
    assert_eq!(texts, ["123456789012", ROLE, "us-east-1", "expires", "ci-*", "tag-index"]);
    assert_eq!((passes(config::Share, "1"), passes(config::Count, "7")), (1.0_f64, 7_usize));
    assert_eq!((passes(config::Length, "90s"), passes(config::Switch, "on")), (Duration::from_secs(90), true));
    assert_eq!(passes(config::Tag, "owner"), config::tag("owner").unwrap());
    assert_eq!(json!(passes(config::MadeBy, "cluster-api")), "cluster-api");

    #[derive(Clone, Debug)]
    struct Even;
    impl Check for Even {
        type Value = u8;
        const EXPECTED: &'static str = "an even number";

        fn check(text: &str) -> Result<u8, String> {
            text.parse::<u8>().ok().filter(|number| number.is_multiple_of(2)).ok_or("is not even".to_owned())
        }
    }
    let Checked(number) = serde_json::from_str::<Checked<Even>>("\"4\"").unwrap();
    assert_eq!((number, Checked::<Even>(passes(Even, "6")).0), (4, 6));
    assert!(serde_json::from_str::<Checked<Even>>("\"5\"").unwrap_err().to_string().contains("is not even"));
}

fn values<C: Check>(list: &[Checked<C>]) -> Vec<C::Value> {
    list.iter().map(|checked| checked.0.clone()).collect()
}

#[test]
fn a_config() {
    let text = "{version: 1, regions: [us-east-1], max-clusters: 5, rate-share: 0.25, accept-gaps: [tag-index], \
        rules: {older-than: 90s, grace: 1s, expiry-tags: [expires], keep-tags: [owner=qe], keep-names: ['demo-*'], \
            names: ['ci-*'], made-by: [kops], stale-tags: true}, \
        accounts: [{id: '123456789012', role: 'arn:aws:iam::123456789012:role/reaper', external-id: nightly, \
            regions: [us-west-2], rules: {grace: 2s}}]}";
    let folder = folder_with("reap.yaml", text);
    let read: Result<Config, Failure> = Config::read(&folder.path().join("reap.yaml"));
    let parsed: Result<Config, String> = Config::parse(text.as_bytes());
    for config in [read.unwrap(), parsed.unwrap()] {
        let AccountEntry { id, role, external_id, regions, rules } = config.accounts()[0].clone();
        assert_eq!((&*id.0, &*role.unwrap().0, external_id), ("123456789012", ROLE, Some("nightly".to_owned())));
        assert_eq!(values::<config::Region>(&regions.unwrap()), ["us-west-2"]);
        assert_eq!(rules.grace.unwrap().0, Duration::from_secs(2));

        assert_eq!(values::<config::Region>(&config.regions.unwrap()), ["us-east-1"]);
        assert_eq!((config.max_clusters.unwrap().0, config.rate_share.unwrap().0), (5_usize, 0.25_f64));
        assert_eq!(values::<config::AcceptedGap>(&config.accept_gaps), ["tag-index"]);

        let RulesEntry { older_than, grace, expiry_tags, keep_tags, keep_names, names, made_by, stale_tags } =
            config.rules;
        assert_eq!([older_than, grace].map(|length| length.unwrap().0.as_secs()), [90, 1]);
        assert_eq!(values::<config::Key>(&expiry_tags), ["expires"]);
        assert_eq!(values::<config::Tag>(&keep_tags), [config::tag("owner=qe").unwrap()]);
        assert_eq!([values::<config::Pattern>(&keep_names), values(&names.unwrap())], [["demo-*"], ["ci-*"]]);
        assert_eq!(json!(values::<config::MadeBy>(&made_by.unwrap())), json!(["kops"]));
        assert!(stale_tags.unwrap().0);
    }
    assert_eq!(Config::read(&folder.path().join("missing.yaml")).unwrap_err().exit, Exit::BadInput);
    assert!(Config::parse(b"version: 2").is_err() && Config::default().accounts().is_empty());
}

#[test]
fn a_configs_parts_are_built_by_hand_or_by_serde() {
    let rules = RulesEntry {
        older_than: Some(Checked::<config::Length>(Duration::from_secs(90))),
        grace: None,
        expiry_tags: Vec::new(),
        keep_tags: Vec::new(),
        keep_names: Vec::new(),
        names: None,
        made_by: None,
        stale_tags: None::<Checked<config::Switch>>,
    };
    let id = Checked::<config::AccountId>("123456789012".to_owned());
    let built = AccountEntry { id, role: None::<Checked<config::Role>>, external_id: None, regions: None, rules };
    let entry = json!({"id": "123456789012", "rules": {"older-than": "90s"}});
    let read: AccountEntry = serde_json::from_value(entry.clone()).unwrap();
    let config: Config = serde_json::from_value(json!({"version": "1", "accounts": [entry]})).unwrap();
    for other in [&read, &config.accounts()[0]] {
        assert_eq!(format!("{other:?}"), format!("{built:?}"));
    }
    let empty: RulesEntry = serde_json::from_str("{}").unwrap();
    assert_eq!(format!("{empty:?}"), format!("{:?}", RulesEntry::default()));
}

#[test]
fn a_metadata_file() {
    let text = r#"{"aws": {"region": "us-east-1", "identifier": [{"kubernetes.io/cluster/demo-569wj": "owned"}]}}"#;
    assert_eq!(metadata::FILE_NAME, "metadata.json");
    let read: Result<Metadata, Failure> = Metadata::read(folder_with(metadata::FILE_NAME, text).path());
    let parsed: Result<Metadata, String> = Metadata::parse(text.as_bytes());
    for metadata in [read.unwrap(), parsed.unwrap()] {
        assert!(format!("{metadata:?}").contains("demo-569wj"));
    }
    assert_eq!(Metadata::read(Path::new("no-such-file.json")).unwrap_err().exit, Exit::BadInput);
    assert!(Metadata::parse(b"{}").is_err());
}
