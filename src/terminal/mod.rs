//! Standard output for results, standard error for logs and questions.

mod backlog;
mod page;
mod progress;

use std::io::{BufRead, BufReader, IsTerminal, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use indicatif::{MultiProgress, ProgressDrawTarget};
use jiff::Timestamp;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use backlog::Backlog;
pub(crate) use page::{Page, Tone};
pub(crate) use progress::Progress;

use crate::words::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Level {
    #[value(alias = "fatal", alias = "panic")]
    Error,
    #[value(alias = "warning")]
    Warn,
    Info,
    #[value(alias = "trace")]
    Debug,
}

impl Level {
    fn name(self) -> &'static str {
        ["error", "warning", "info", "debug"][self as usize]
    }
}

struct Streams {
    out: Box<dyn Write + Send>,
    err: Box<dyn Write + Send>,
    level: Level,
    /// The installer's log file, which gets every level.
    log: Option<std::fs::File>,
    /// Why a result could not be written, unless its reader had merely left.
    lost: Option<std::io::ErrorKind>,
}

#[derive(Clone)]
pub struct Terminal {
    streams: Arc<Mutex<Streams>>,
    /// Present when standard error can be drawn on.
    bars: Option<MultiProgress>,
    /// Whether standard output and standard error take colour.
    colour: (bool, bool),
    /// Whether standard input and standard error are terminals.
    attended: (bool, bool),
    /// Stands in for the person at the terminal.
    answers: Option<Arc<Answers>>,
}

type Answers = dyn Fn(&str) -> String + Send + Sync;

impl Terminal {
    pub fn standard() -> Terminal {
        let can_draw = std::io::stderr().is_terminal() && std::env::var("TERM").is_ok_and(|name| name != "dumb");
        let allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let colour = (allowed && console::colors_enabled(), allowed && console::colors_enabled_stderr());
        console::set_colors_enabled_stderr(colour.1);
        // Bars are drawn around each line, so those go out in step. A person can be relied on to read.
        let err: Box<dyn Write + Send> =
            if can_draw { Box::new(std::io::stderr()) } else { Box::new(Backlog::new(std::io::stderr())) };
        Terminal {
            bars: can_draw.then(|| MultiProgress::with_draw_target(ProgressDrawTarget::stderr())),
            colour,
            attended: (std::io::stdin().is_terminal(), std::io::stderr().is_terminal()),
            ..Terminal::plain(std::io::stdout(), err)
        }
    }

    /// No colour, no bars and nobody to ask.
    pub fn plain(out: impl Write + Send + 'static, err: impl Write + Send + 'static) -> Terminal {
        let streams = Streams { out: Box::new(out), err: Box::new(err), level: Level::Info, log: None, lost: None };
        Terminal {
            streams: Arc::new(Mutex::new(streams)),
            bars: None,
            colour: (false, false),
            attended: (false, false),
            answers: None,
        }
    }

    /// The same terminal with somebody at it, who is given each question and returns the answer.
    pub fn answered_by(self, answers: impl Fn(&str) -> String + Send + Sync + 'static) -> Terminal {
        Terminal { attended: (true, true), answers: Some(Arc::new(answers)), ..self }
    }

    /// Makes this terminal the place for the process's own traces. The SDK's are dropped, since they can hold secrets.
    pub fn receive_traces(&self) {
        let own = tracing_subscriber::filter::filter_fn(|metadata| metadata.target().starts_with("tagsweep"));
        let subscriber = tracing_subscriber::registry().with(Traces(self.clone()).with_filter(own));
        tracing::subscriber::set_global_default(subscriber).expect("it is set only here");
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock().expect("no holder panics")
    }

    /// Whether somebody can be asked. Piping the output through `tee`, or the file in, does not make a person a script.
    pub(crate) fn is_interactive(&self, input_is_data: bool) -> bool {
        self.attended.0 || (input_is_data && self.attended.1)
    }

    pub(crate) fn set_level(&self, level: Level) {
        self.streams().level = level;
    }

    pub(crate) fn also_log_to(&self, file: std::fs::File) {
        self.streams().log = Some(file);
    }

    pub(crate) fn lost_output(&self) -> Option<std::io::ErrorKind> {
        self.streams().lost
    }

    /// Writes a result as it is.
    pub(crate) fn print(&self, text: &str) {
        self.flush_log();
        let mut streams = self.streams();
        let written = streams.out.write_all(text.as_bytes()).and_then(|()| streams.out.flush());
        streams.lost = streams
            .lost
            .or(written.err().map(|error| error.kind()).filter(|kind| *kind != std::io::ErrorKind::BrokenPipe));
    }

    /// Waits until what was written to standard error has gone out, unless nobody reads it.
    pub(crate) fn flush_log(&self) {
        // With standard error closed there is nobody to complain to.
        let _ = self.streams().err.flush();
    }

    pub(crate) fn print_page(&self, page: &Page) {
        self.print(&page.render(self.colour.0));
    }

    /// Writes to standard error, whatever the level.
    pub(crate) fn tell(&self, page: &Page) {
        self.write_err(&page.render(self.colour.1));
    }

    fn write_err(&self, text: &str) {
        // With standard error closed there is nobody to complain to, and the run must go on.
        let write = || drop(self.streams().err.write_all(text.as_bytes()));
        self.bars.as_ref().map_or_else(write, |bars| bars.suspend(write));
    }

    /// Writes a timestamped line.
    pub(crate) fn log(&self, level: Level, message: &str) {
        self.record(level, message);
        if level <= self.streams().level {
            self.write_err(&format!("{:.0} {:<7} {}\n", Timestamp::now(), level.name(), printable(message)));
        }
    }

    /// Writes to the log file alone, in the installer's format.
    pub(crate) fn record(&self, level: Level, message: &str) {
        if let Some(file) = &mut self.streams().log {
            let line = format!("time=\"{:.0}\" level={} msg={message:?}\n", Timestamp::now(), level.name());
            // A full disk is no reason to leave a cluster half destroyed.
            let _ = file.write_all(line.as_bytes());
        }
    }

    /// `None` at the end of the input.
    pub(crate) async fn ask(&self, background: &Page, question: &str) -> Option<String> {
        let text = background.render(self.colour.1) + &printable(question);
        let tty = || std::fs::OpenOptions::new().read(true).write(true).open("/dev/tty").ok();
        if self.attended.1 || tty().is_none_or(|mut tty| tty.write_all(text.as_bytes()).is_err()) {
            self.write_err(&text);
        }
        self.flush_log();
        if let Some(answers) = &self.answers {
            return Some(answers(question));
        }
        let input: Box<dyn Read + Send> = if self.attended.0 { Box::new(std::io::stdin()) } else { Box::new(tty()?) };
        let read = tokio::task::spawn_blocking(|| BufReader::new(input).lines().next()?.ok());
        read.await.ok().flatten().map(|answer| answer.trim().to_owned())
    }
}

struct Traces(Terminal);

impl<S: tracing::Subscriber> Layer<S> for Traces {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            self.0.log(Level::Debug, &format!("{value:?}"))
        });
    }
}
