//! Standard output for results, standard error for logs and questions.

mod backlog;
mod progress;

use std::io::{BufRead, BufReader, IsTerminal, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use indicatif::{MultiProgress, ProgressDrawTarget};
use jiff::Timestamp;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use backlog::Backlog;
pub(crate) use progress::{Progress, Scale};

use crate::report::Page;
use crate::words::printable;

/// How much to log. Each level includes those before it.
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
        match self {
            Level::Error => "error",
            Level::Warn => "warning",
            Level::Info => "info",
            Level::Debug => "debug",
        }
    }
}

/// What standard input is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// It is free for a person's answers.
    Answers,
    /// A file is piped in, so answers have to come from the terminal itself.
    File,
}

/// What is at the other end of an output stream.
#[derive(Clone, Copy, Default)]
struct Reader {
    is_terminal: bool,
    takes_colour: bool,
}

/// Where text goes. One lock covers it all, so that no two lines are mixed.
struct Streams {
    out: Box<dyn Write + Send>,
    err: Box<dyn Write + Send>,
    level: Level,
    /// The installer's log file, which gets every level.
    log: Option<std::fs::File>,
    /// Why a result could not be written, unless its reader had merely left.
    lost: Option<std::io::ErrorKind>,
}

/// The process's streams, and the person at them, if any. Its clones share them.
#[derive(Clone)]
pub struct Terminal {
    streams: Arc<Mutex<Streams>>,
    /// Present when standard error can be drawn on.
    bars: Option<MultiProgress>,
    out: Reader,
    err: Reader,
    is_input_a_terminal: bool,
    /// Stands in for the person at the terminal.
    answers: Option<Arc<Answers>>,
}

/// Given a question, returns its answer.
type Answers = dyn Fn(&str) -> String + Send + Sync;

impl Terminal {
    pub fn standard() -> Terminal {
        let can_draw = std::io::stderr().is_terminal() && std::env::var("TERM").is_ok_and(|name| name != "dumb");
        let allows_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let reader = |is_terminal, has_colour| Reader { is_terminal, takes_colour: allows_colour && has_colour };
        let err_reader = reader(std::io::stderr().is_terminal(), console::colors_enabled_stderr());
        console::set_colors_enabled_stderr(err_reader.takes_colour);
        // Bars are drawn around each line, so those go out in step. A person can be relied on to read.
        let err: Box<dyn Write + Send> =
            if can_draw { Box::new(std::io::stderr()) } else { Box::new(Backlog::new(std::io::stderr())) };
        Terminal {
            bars: can_draw.then(|| MultiProgress::with_draw_target(ProgressDrawTarget::stderr())),
            out: reader(std::io::stdout().is_terminal(), console::colors_enabled()),
            err: err_reader,
            is_input_a_terminal: std::io::stdin().is_terminal(),
            ..Terminal::plain(std::io::stdout(), err)
        }
    }

    /// No colour, no bars and nobody to ask.
    pub fn plain(out: impl Write + Send + 'static, err: impl Write + Send + 'static) -> Terminal {
        let streams = Streams { out: Box::new(out), err: Box::new(err), level: Level::Info, log: None, lost: None };
        Terminal {
            streams: Arc::new(Mutex::new(streams)),
            bars: None,
            out: Reader::default(),
            err: Reader::default(),
            is_input_a_terminal: false,
            answers: None,
        }
    }

    /// The same terminal with somebody at it, who is given each question and returns the answer.
    pub fn answered_by(self, answers: impl Fn(&str) -> String + Send + Sync + 'static) -> Terminal {
        let (out, err) = (Reader { is_terminal: true, ..self.out }, Reader { is_terminal: true, ..self.err });
        Terminal { out, err, is_input_a_terminal: true, answers: Some(Arc::new(answers)), ..self }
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
    pub(crate) fn is_interactive(&self, input: Input) -> bool {
        self.is_input_a_terminal || (input == Input::File && self.err.is_terminal)
    }

    /// Whether results go to a screen, and not to a file or a pipe.
    pub(crate) fn prints_to_screen(&self) -> bool {
        self.out.is_terminal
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
        if let Err(error) = written
            && error.kind() != std::io::ErrorKind::BrokenPipe
        {
            streams.lost.get_or_insert(error.kind());
        }
    }

    /// Waits until what was written to standard error has gone out, unless nobody reads it.
    pub(crate) fn flush_log(&self) {
        // With standard error closed there is nobody to complain to.
        let _ = self.streams().err.flush();
    }

    pub(crate) fn print_page(&self, page: &Page) {
        self.print(&page.render(self.out.takes_colour));
    }

    /// Writes to standard error, whatever the level.
    pub(crate) fn tell(&self, page: &Page) {
        self.write_err(&page.render(self.err.takes_colour));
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
        let text = background.render(self.err.takes_colour) + &printable(question);
        let tty = || std::fs::OpenOptions::new().read(true).write(true).open("/dev/tty").ok();
        if self.err.is_terminal || tty().is_none_or(|mut tty| tty.write_all(text.as_bytes()).is_err()) {
            self.write_err(&text);
        }
        self.flush_log();
        if let Some(answers) = &self.answers {
            return Some(answers(question));
        }
        let input: Box<dyn Read + Send> =
            if self.is_input_a_terminal { Box::new(std::io::stdin()) } else { Box::new(tty()?) };
        let read = tokio::task::spawn_blocking(|| BufReader::new(input).lines().next()?.ok());
        read.await.ok().flatten().map(|answer| answer.trim().to_owned())
    }
}

/// Logs the process's own traces at the debug level.
struct Traces(Terminal);

impl<S: tracing::Subscriber> Layer<S> for Traces {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            self.0.log(Level::Debug, &format!("{value:?}"))
        });
    }
}
