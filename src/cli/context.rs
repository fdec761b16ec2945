//! What every command has at hand: the common flags, the terminal, and the platforms.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::join_all;
use serde::Serialize;
use tagsweep_api::json::Object;
use tagsweep_api::{Access, Cloud, Conventions, Platform, Settings};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::args::{Common, Format};
use crate::failure::{Failure, Result};
use crate::files;
use crate::input::platform_checks::Platforms;
use crate::input::reaper_config::ReaperConfig;
use crate::limits::Limits;
use crate::model::{Abort, Audit};
use crate::platforms;
use crate::report::{Page, Tone, Words, json};
use crate::terminal::{Level, Terminal};

/// It fits, with the end of a run, in the time that a signal leaves.
const LONGEST_CLOSING: Duration = Duration::from_secs(3);

/// One command's surroundings, and the platform that it works on.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub common: &'a Common,
    pub terminal: &'a Terminal,
    pub cancel: &'a CancellationToken,
    pub platform: &'a dyn Platform,
    /// All that a file may choose among.
    pub platforms: &'a [Arc<dyn Platform>],
    pub audit: Option<&'a Arc<dyn Audit>>,
    pub opened: &'a OpenedClouds,
}

/// The clouds that a command has opened, and whose sessions it must end.
#[derive(Default)]
pub struct OpenedClouds(Mutex<Vec<Arc<dyn Cloud>>>);

impl OpenedClouds {
    pub async fn close(self) {
        let clouds = self.0.into_inner().expect("no holder panics");
        // A cloud that does not answer ends its idle sessions by itself.
        let _ = timeout(LONGEST_CLOSING, join_all(clouds.iter().map(|cloud| cloud.close()))).await;
    }
}

impl<'a> Context<'a> {
    /// The same, on the platform that has these conventions.
    pub fn on(&self, conventions: &dyn Conventions) -> Context<'a> {
        let mut platforms = self.platforms.iter();
        let platform = platforms.find(|platform| platform.conventions().name() == conventions.name());
        Context { platform: &**platform.expect("the conventions came from one of them"), ..*self }
    }

    pub fn conventions(&self) -> &'static dyn Conventions {
        self.platform.conventions()
    }

    /// The platforms that a config or a saved plan may name.
    pub fn choices(&self) -> Platforms {
        let all = self.platforms.iter().map(|platform| platform.conventions()).collect();
        let has_default = self.common.platform.is_some() || platforms::has_default();
        Platforms { default: self.conventions(), all, has_default }
    }

    pub fn words(&self) -> Words {
        Words::new(self.conventions())
    }

    /// Puts a stage's refusal, or its failed read, into the platform's words.
    pub fn worded<T>(&self, result: std::result::Result<T, Abort>) -> Result<T> {
        result.map_err(|abort| self.words().failure(&abort))
    }

    pub fn settings(&self, section: Option<Object>) -> Settings {
        let mut settings = Settings::default();
        settings.profile = self.common.profile.clone();
        settings.section = section;
        settings
    }

    /// Reads the user's configuration. `section` is the platform's part of `metadata.json`, if there is one.
    pub async fn open_cloud(&self, section: Option<Object>) -> Result<Arc<dyn Cloud>> {
        let cloud = self.platform.open(&self.settings(section)).await?;
        self.opened.0.lock().expect("no holder panics").push(cloud.clone());
        Ok(cloud)
    }

    /// Loads the credentials before any progress is drawn, since their source may ask a question.
    pub async fn load_credentials(&self, cloud: &dyn Cloud, access: &Access) -> Result {
        Ok(self.in_time(cloud.load_credentials(access)).await??)
    }

    /// The clock starts when this is called, so that a person's time to think does not count.
    pub fn limits(&self) -> Limits {
        Limits { deadline: Instant::now() + self.common.timeout, cancel: self.cancel.clone() }
    }

    /// Runs something that deletes nothing, until a signal or the deadline.
    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.worded(self.limits().within(work).await)
    }

    /// Reads input, which may be a pipe that stays silent.
    pub async fn read<T: Send + 'static>(&self, read: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        self.in_time(async { tokio::task::spawn_blocking(read).await.expect("no reader panics") }).await?
    }

    /// The reaper's config or, with no path, an empty one.
    pub async fn read_config(&self, path: Option<&Path>) -> Result<ReaperConfig> {
        let Some(path) = path.map(Path::to_owned) else { return Ok(ReaperConfig::default()) };
        let choices = self.choices();
        self.read(move || ReaperConfig::read(&choices, &path)).await
    }

    /// Shows a text result. It yields standard output to a file that was asked for there.
    pub fn show<'p>(&self, page: &Page, outputs: impl IntoIterator<Item = &'p Path>) {
        if outputs.into_iter().any(files::is_standard_output) {
            self.terminal.tell(page);
        } else {
            self.terminal.print_page(page);
        }
    }

    /// Prints a result as JSON or as text, whichever was asked for.
    pub fn print(&self, document: &impl Serialize, page: &Page) {
        match self.common.output {
            Format::Json => self.terminal.print(&json::text(document)),
            _ => self.terminal.print_page(page),
        }
    }

    pub fn complain(&self, failure: &Failure) {
        self.terminal.record(Level::Error, &failure.sentence());
        self.terminal.tell(&Page::of_failure(failure));
    }

    /// An interrupt or the end of the input is no answer, and ends the command.
    pub async fn ask(&self, background: &Page, question: &str) -> Result<String> {
        let answer = self.cancel.run_until_cancelled(self.terminal.ask(background, question)).await.flatten();
        answer.ok_or_else(|| {
            // The question's line was never ended.
            self.terminal.tell(Page::default().line(Tone::Plain, ""));
            self.words().failure(&Abort::Interrupted)
        })
    }

    pub async fn confirm(&self, background: &Page, question: &str) -> Result {
        match self.ask(background, &format!("{question} [y/N] ")).await?.to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Failure::refused("not confirmed; nothing was deleted")),
        }
    }
}

/// The first call goes to a region that was named, since that may also tell which of a vendor's clouds is meant.
pub fn access_for(cloud: &dyn Cloud, regions: &[String]) -> Access {
    Access::in_region(regions.first().cloned().unwrap_or_else(|| cloud.default_region()))
}
