//! The command line as it is typed, with its help. Values whose form depends on the platform are checked by `values`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use jiff::Timestamp;
use secrecy::SecretString;

use super::values::{Shard, Suggested, domain, duration, key, moment, pattern, rate_share, shard, tag, timeout};
use crate::model::{TagPattern, UsageQuery};
use crate::platforms::{HIVE_COMMAND, HIVE_REGION, POLICY_COMMAND, flag_help};
use crate::report::list::SortKey;
use crate::terminal::Level;

/// Destroys a Kubernetes or OpenShift cluster's cloud resources by their tags, and nothing else
#[derive(Debug, Parser)]
#[command(
    name = "tagsweep",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  tagsweep destroy --metadata metadata.json --dry-run
  tagsweep destroy cluster --dir my-install
  tagsweep destroy --cluster demo-test
  tagsweep reap --older-than 24h
  tagsweep list --platform gcp --project my-project

Exit codes:
  0 done, or nothing found   2 bad input    4   refused
  1 could not list           3 incomplete   130 interrupted"
)]
pub struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) common: Common,
}

// The flags that every command has. (Clap would show a doc comment on any of these types as help.)
#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    #[arg(long, global = true, value_name = "NAME", value_parser = Suggested::platforms(), help = flag_help())]
    pub platform: Option<String>,
    /// Take credentials and settings from this AWS profile
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
    /// The form of the result; dot and mermaid draw the graph of a destroy, and csv is for list
    #[arg(long, short, global = true, value_enum, default_value = "text", value_name = "FORMAT")]
    pub output: Format,
    /// Stop after this long, finished or not
    #[arg(long, global = true, default_value = "1h", value_name = "DURATION", value_parser = timeout)]
    pub timeout: Duration,
    /// How much to log
    #[arg(
        long,
        global = true,
        alias = "loglevel",
        value_enum,
        ignore_case = true,
        default_value = "info",
        value_name = "LEVEL"
    )]
    pub log_level: Level,
    /// Log every call, as --log-level debug does
    #[arg(long, short, global = true)]
    pub verbose: bool,
    /// The install directory, for `destroy cluster` and `destroy bootstrap` [default: .]
    #[arg(long, global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// Add a line of JSON to this file before and after each change, and stop if that fails
    #[arg(long, global = true, value_name = "FILE")]
    pub audit: Option<PathBuf>,
}

// The form of a result on standard output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Dot,
    Mermaid,
    Csv,
}

// The commands.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Delete everything that a cluster owns
    #[command(after_help = "\
Examples:
  tagsweep destroy --metadata metadata.json --dry-run
  tagsweep destroy --metadata my-install --keep volume --keep bucket
  tagsweep destroy --cluster demo-test --yes
  tagsweep destroy --cluster demo-test --dry-run --out plan.json
  tagsweep destroy --plan plan.json --audit audit.jsonl
  tagsweep destroy --tag kubernetes.io/cluster/demo-test-569wj=owned --region us-east-1
  tagsweep destroy cluster --dir my-install --log-level debug")]
    Destroy(Box<DestroyArgs>),
    /// As `hiveutil aws-tag-deprovision`: delete a cluster by its tags, and never ask
    #[command(name = HIVE_COMMAND, after_help = "\
Examples:
  tagsweep aws-tag-deprovision kubernetes.io/cluster/demo-test-569wj=owned --region us-east-1 --loglevel debug")]
    Hive(HiveArgs),
    /// Show every cluster that has a trace in the account
    #[command(after_help = "\
Examples:
  tagsweep list
  tagsweep list 'ci-*' --sort age
  tagsweep list --config reap.yaml --cost --who --output csv")]
    List(ListArgs),
    /// Keep a whole cluster from the reaper, and from unattended destroys, until some time
    #[command(after_help = "\
Examples:
  tagsweep keep demo-test --for 3d --reason 'customer demo'
  tagsweep keep demo-test --until 2027-03-31
  tagsweep keep demo-test --clear")]
    Keep(KeepArgs),
    /// Say whose a resource is, by what proof, and what a destroy would do with it
    #[command(after_help = "\
Examples:
  tagsweep explain subnet-0a1b2c3d4e5f67890 --region us-east-1")]
    Explain(ExplainArgs),
    /// Show what clusters that no longer run have left; it changes nothing
    #[command(after_help = "\
Examples:
  tagsweep orphans
  tagsweep orphans --check")]
    Orphans(OrphansArgs),
    /// Rebuild a lost metadata.json from tags
    #[command(after_help = "\
Examples:
  tagsweep recover demo-test --out metadata.json
  tagsweep recover https://api.demo-test.example.com:6443")]
    Recover(RecoverArgs),
    /// Destroy the clusters that are too old or have expired; without --yes, only report
    #[command(after_help = "\
Examples:
  tagsweep reap --older-than 24h
  tagsweep reap --older-than 24h --notice 24h --account 123456789012 --yes
  tagsweep reap --config reap.yaml --out plan.json
  tagsweep reap --config reap.yaml --plan plan.json --yes --junit junit.xml")]
    Reap(Box<ReapArgs>),
    /// Check what these credentials can reach, list and delete; it changes nothing
    #[command(after_help = "\
Examples:
  tagsweep doctor --region us-east-1
  tagsweep doctor --metadata metadata.json
  tagsweep doctor --platform gcp --project my-project --read-only

Exit codes:
  0 nothing that a destroy needs is known to be missing
  1 a destroy would stop before it deletes anything
  3 a destroy would be incomplete")]
    Doctor(DoctorArgs),
    /// Print the IAM policy or, for the other platforms, the role that tagsweep needs
    #[command(name = POLICY_COMMAND)]
    Policy {
        /// Only what list, recover, a dry run and a reaper's report need
        #[arg(long)]
        read_only: bool,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a directory
    Man { directory: PathBuf },
}

// The flags that say what to keep and what to include. They are not global: of a global flag given both before and
// after a subcommand, clap would drop one.
#[derive(Debug, Default, Args)]
pub struct KindFlags {
    /// Keep this kind, such as volume, snapshot or bucket; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = Suggested::kinds(), hide_possible_values = true)]
    pub keep: Vec<String>,
    /// Keep what has this tag; may be repeated
    #[arg(long, value_name = "KEY[=VALUE]", value_parser = tag)]
    pub keep_tag: Vec<TagPattern>,
    /// Also delete this kind, which otherwise stays; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = Suggested::include_values())]
    pub include: Vec<String>,
}

// The subcommands by which `destroy` stands in for the installer's.
#[derive(Debug, Subcommand)]
pub enum InstallerCommand {
    /// As `openshift-install destroy cluster`: never asks, and clears the install directory afterwards
    Cluster(KindFlags),
    /// Remove only a leftover bootstrap node and what came with it, such as its ignition bucket and its SSH rule
    Bootstrap(KindFlags),
}

// The flags of `destroy`. At most one of the group "choice" says which cluster is meant.
#[derive(Debug, Default, Args)]
pub struct DestroyArgs {
    #[command(subcommand)]
    pub installer: Option<InstallerCommand>,
    /// The installer's metadata.json, its directory, or - for standard input
    #[arg(long, value_name = "FILE", group = "choice")]
    pub metadata: Option<PathBuf>,
    /// Find the cluster by its name, infra ID, domain or URL, or by the ID of its instance or VPC
    #[arg(long, value_name = "NAME", group = "choice", value_parser = key)]
    pub cluster: Option<String>,
    /// Find the cluster by the server of this file's current context
    #[arg(long, value_name = "FILE", group = "choice")]
    pub kubeconfig: Option<PathBuf>,
    /// Carry out a plan that --out has saved
    #[arg(long, value_name = "FILE", group = "choice")]
    #[arg(conflicts_with_all = ["region", "cluster_domain", "hosted_zone_role"])]
    #[arg(conflicts_with_all = ["include", "disable_protection", "allow_managed"])]
    pub plan: Option<PathBuf>,
    /// Delete what has any of these tags; needs --region
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., group = "choice", requires = "region")]
    pub tag: Vec<String>,
    /// The region, for --tag; where to search, for --cluster
    #[arg(long)]
    pub region: Option<String>,
    /// The cluster's domain, in place of the file's or of what tagsweep works out
    #[arg(long, global = true, value_name = "DOMAIN", value_parser = domain)]
    pub cluster_domain: Option<String>,
    /// The role to assume for a private zone in another account
    #[arg(long, global = true, value_name = "ARN")]
    pub hosted_zone_role: Option<String>,
    /// Show the plan and change nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// With --dry-run, save the plan for --plan
    #[arg(long, global = true, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// List every resource in the plan, as is done anyway when the output is not a terminal
    #[arg(long, global = true)]
    pub all: bool,
    /// Do not ask. With no terminal, a metadata.json that names one cluster is not asked about either
    #[arg(long, short, global = true)]
    pub yes: bool,
    /// The AWS account, GCP project, Azure subscription or vCenter; refuse if the credentials or the file are for another
    #[arg(long, global = true, visible_aliases = ["project", "subscription", "vcenter"], value_name = "ID")]
    pub account: Option<String>,
    #[command(flatten)]
    pub kind_flags: KindFlags,
    /// Turn off termination, stop, deletion and deregistration protection
    #[arg(long, global = true)]
    pub disable_protection: bool,
    /// Go on although ROSA, OSD or EKS manages the cluster
    #[arg(long, global = true)]
    pub allow_managed: bool,
    /// Go on although `tagsweep keep` has given the cluster more time
    #[arg(long, global = true)]
    pub ignore_keep: bool,
    /// Also write the result as a self-contained page
    #[arg(long, global = true, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub usage: UsageFlags,
}

// Hive passes every flag, and an empty value for what it does not know.
#[derive(Debug, Args)]
pub struct HiveArgs {
    /// Delete what has any of these tags
    #[arg(value_name = "KEY=VALUE", required = true)]
    pub tags: Vec<String>,
    /// The cluster's region
    #[arg(long, default_value = HIVE_REGION)]
    pub region: String,
    /// The cluster's domain, or its base domain; may be empty
    #[arg(long, value_name = "DOMAIN", default_value = "", hide_default_value = true)]
    pub cluster_domain: String,
    /// The role to assume for a private zone in another account; may be empty
    #[arg(long, value_name = "ARN", default_value = "", hide_default_value = true)]
    pub hosted_zone_role: String,
    /// Ignored: Hive only watches this directory, to restart when its credentials change
    #[arg(long, value_name = "DIR")]
    creds_dir: Option<String>,
    /// Go on although `tagsweep keep` has given the cluster more time
    #[arg(long)]
    pub ignore_keep: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

// The flags that say what to find out about a cluster's owner and cost.
#[derive(Debug, Default, Args)]
pub struct UsageFlags {
    /// Read the owner from this tag, before owner, user and created-by; may be repeated
    #[arg(long, global = true, value_name = "KEY", value_parser = key)]
    pub owner_tag: Vec<String>,
    /// Ask CloudTrail who created a cluster whose tags name no owner (AWS only)
    #[arg(long, global = true)]
    pub who: bool,
    /// Estimate the cost a day from the price list (AWS only)
    #[arg(long, global = true)]
    pub cost: bool,
}

impl UsageFlags {
    pub fn query(&self) -> UsageQuery {
        UsageQuery { owner_keys: self.owner_tag.clone(), who: self.who, cost: self.cost }
    }
}

// The flags that say where to search.
#[derive(Debug, Args)]
pub struct PlaceFlags {
    /// Search only this region; may be repeated [default: every enabled region]
    #[arg(long, value_delimiter = ',')]
    pub region: Vec<String>,
    /// The AWS account or vCenter, which the credentials must be for, the GCP project or the Azure subscription
    #[arg(long, visible_aliases = ["project", "subscription", "vcenter"], value_name = "ID")]
    pub account: Option<String>,
}

// The arguments of `list`.
#[derive(Debug, Args)]
pub struct ListArgs {
    /// Show only clusters whose name or infra ID has this text, or matches this pattern with * and ?
    #[arg(value_parser = pattern)]
    pub pattern: Option<String>,
    #[command(flatten)]
    pub place: PlaceFlags,
    /// List the accounts and regions of this reaper's config; --account then picks one
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Order the clusters by this; the oldest, largest or most expensive come first
    #[arg(long, value_enum, value_name = "KEY")]
    pub sort: Option<SortKey>,
    #[command(flatten)]
    pub usage: UsageFlags,
    /// Also write the result as a self-contained page
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

// The arguments of `keep`.
#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("change").required(true))]
pub struct KeepArgs {
    /// The cluster's name, infra ID, domain or URL, or the ID of its instance or VPC
    #[arg(value_parser = key)]
    pub name: String,
    /// Keep it until this time, or to the end of this day in UTC
    #[arg(long, value_name = "DATE", group = "change", value_parser = moment)]
    pub until: Option<Timestamp>,
    /// Keep it for this long from now, such as 12h or 3d
    #[arg(long = "for", value_name = "DURATION", group = "change", value_parser = duration)]
    pub length: Option<Duration>,
    /// End its reprieve now
    #[arg(long, group = "change")]
    pub clear: bool,
    /// Why it is kept, for whoever wants to destroy it
    #[arg(long, value_name = "TEXT", conflicts_with = "clear")]
    pub reason: Option<String>,
    #[command(flatten)]
    pub place: PlaceFlags,
}

// The arguments of `explain`.
#[derive(Debug, Args)]
pub struct ExplainArgs {
    /// The resource's ID, ARN or name
    #[arg(value_parser = key)]
    pub id: String,
    #[command(flatten)]
    pub place: PlaceFlags,
}

// The flags of `orphans`.
#[derive(Debug, Args)]
pub struct OrphansArgs {
    #[command(flatten)]
    pub place: PlaceFlags,
    /// Exit with 3 if there are any
    #[arg(long)]
    pub check: bool,
}

// The arguments of `doctor`.
#[derive(Debug, Args)]
pub struct DoctorArgs {
    /// Check for the cluster of this metadata.json, or its directory; - is standard input
    #[arg(long, value_name = "FILE")]
    pub metadata: Option<PathBuf>,
    /// The region to check [default: the file's, or else the configured one]
    #[arg(long)]
    pub region: Option<String>,
    /// The AWS account or vCenter, which the credentials must be for, the GCP project or the Azure subscription
    #[arg(long, visible_aliases = ["project", "subscription", "vcenter"], value_name = "ID")]
    pub account: Option<String>,
    /// Check only what list, recover, a dry run and a reaper's report need
    #[arg(long)]
    pub read_only: bool,
}

// The arguments of `recover`.
#[derive(Debug, Args)]
pub struct RecoverArgs {
    /// An infra ID, a cluster's name or a prefix, its domain or URL, or the ID of its instance or VPC
    #[arg(value_parser = key, required_unless_present = "kubeconfig")]
    pub name: Option<String>,
    /// Find the cluster by the server of this file's current context
    #[arg(long, value_name = "FILE", conflicts_with = "name")]
    pub kubeconfig: Option<PathBuf>,
    #[command(flatten)]
    pub place: PlaceFlags,
    /// Write the file here, and not to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    pub force: bool,
}

// The flags of `reap`. One that is absent leaves the config's value, or the saved plan's, in force.
#[derive(Debug, Args)]
pub struct ReapArgs {
    /// A cluster with no expiry tag is due at this age, such as 24h or 3d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub older_than: Option<Duration>,
    /// Wait this long past the date in an expiry tag
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub grace: Option<Duration>,
    /// Announce a cluster that is due, and destroy it only in a run at least this much later
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub notice: Option<Duration>,
    /// Read this tag as an expiry date, beside expirationDate; may be repeated
    #[arg(long, value_name = "KEY", value_parser = key)]
    pub expiry_tag: Vec<String>,
    /// Keep a cluster that has this tag on any of its resources; may be repeated
    #[arg(long, value_name = "KEY[=VALUE]", value_parser = tag)]
    pub keep_tag: Vec<TagPattern>,
    /// Keep a cluster whose name matches, beside *preserve*; may be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', value_parser = pattern)]
    pub keep_name: Vec<String>,
    /// Reap only clusters and ccoctl sets whose name matches; may be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', value_parser = pattern)]
    pub name: Vec<String>,
    /// Also reap this maker's clusters. A cluster that a service still manages is never reaped
    #[arg(long, value_name = "MAKER", value_delimiter = ',', value_parser = Suggested::makers())]
    pub made_by: Vec<String>,
    /// Also delete this kind, which otherwise keeps its whole cluster; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = Suggested::include_values())]
    pub include: Vec<String>,
    /// Remove the shared tags of clusters that no longer exist
    #[arg(long)]
    pub stale_tags: bool,
    /// Reap although this is denied or unreachable, and may hide a keep tag: a rare kind, a region, tag-index or
    /// regions (the list of them); may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub accept_gap: Vec<String>,
    /// Search only this region; may be repeated [default: every enabled region]
    #[arg(long, value_delimiter = ',')]
    pub region: Vec<String>,
    /// The AWS account, GCP project, Azure subscription or vCenter to reap; with --config, only this one of its accounts
    #[arg(long, visible_aliases = ["project", "subscription", "vcenter"], value_name = "ID")]
    pub account: Option<String>,
    /// A YAML file of accounts and rules; flags win over it, except that what keeps a cluster adds up
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Take only the I-th of N shares of the accounts, counting from 0
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "config")]
    pub shard: Option<Shard>,
    /// Destroy what is due
    #[arg(long, short)]
    pub yes: bool,
    /// Only report, even with --yes
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub usage: UsageFlags,
    /// Refuse the run if more clusters than this are due
    #[arg(long, value_name = "N")]
    pub max_clusters: Option<usize>,
    /// Remove only clusters that this saved report lists as due, and that still are
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// The fraction of the cloud's rate limits to use [default: 0.5]
    #[arg(long, value_name = "FRACTION", value_parser = rate_share)]
    pub rate_share: Option<f64>,
    /// Save the report as JSON, for --plan
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Write a JUnit file with a case for each cluster
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write metrics in Prometheus' text format
    #[arg(long, value_name = "FILE")]
    pub metrics: Option<PathBuf>,
    /// Write the result as a self-contained page
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Post a summary to this Slack-compatible URL; TAGSWEEP_WEBHOOK keeps it off the command line
    #[arg(long, value_name = "URL")]
    pub webhook: Option<SecretString>,
}
