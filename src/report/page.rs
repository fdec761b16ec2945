//! Text for a terminal. Everything that goes in is escaped, so no name or tag can act on the screen.

use console::{Style, measure_text_width};

use crate::failure::Failure;
use crate::words::printable;

/// The width of an ordinary terminal.
pub const COLUMNS: usize = 80;

/// How a piece of text is set off, where the terminal has colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warn,
    Bad,
}

/// Lines of text, each made of pieces with a tone. They hold no control character.
#[derive(Default)]
pub struct Page(Vec<Vec<(Tone, String)>>);

impl Page {
    pub fn of_failure(failure: &Failure) -> Page {
        let mut page = Page::default();
        page.spans([(Tone::Bad, "error: "), (Tone::Plain, &failure.message)]);
        for line in failure.details.iter().chain(&failure.remedy) {
            page.line(Tone::Plain, format!("  {line}"));
        }
        page
    }

    /// Adds one line, made of these pieces.
    pub fn spans<S: AsRef<str>>(&mut self, spans: impl IntoIterator<Item = (Tone, S)>) -> &mut Page {
        self.0.push(spans.into_iter().map(|(tone, text)| (tone, printable(text.as_ref()))).collect());
        self
    }

    pub fn line(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Page {
        self.spans([(tone, text)])
    }

    /// An empty line, unless at the top.
    pub fn gap(&mut self) -> &mut Page {
        if self.0.last().is_some_and(|line| !line.is_empty()) {
            self.0.push(Vec::new());
        }
        self
    }

    /// A column in which every cell is empty is left out.
    pub fn table<const N: usize>(&mut self, head: [&str; N], rows: Vec<(Tone, [String; N])>) -> &mut Page {
        let used: Vec<_> = (0..N).filter(|column| rows.iter().any(|(_, cells)| !cells[*column].is_empty())).collect();
        let rows: Vec<_> = [(Tone::Strong, head.map(str::to_owned))].into_iter().chain(rows).collect();
        let width =
            |column: &usize| rows.iter().map(|(_, cells)| measure_text_width(&printable(&cells[*column]))).max();
        let widths: Vec<_> = used.iter().map(|column| width(column).unwrap_or(0) + 2).collect();
        for (tone, cells) in &rows {
            self.cells(*tone, used.iter().map(|column| cells[*column].clone()), &widths);
        }
        self
    }

    /// One row of a table. Each width includes the gap after its column.
    pub fn cells(&mut self, tone: Tone, cells: impl Iterator<Item = String>, widths: &[usize]) -> &mut Page {
        let padded = |(cell, width): (String, &usize)| {
            console::pad_str(&printable(&cell), *width, console::Alignment::Left, None).into_owned()
        };
        self.line(tone, cells.zip(widths).map(padded).collect::<String>().trim_end())
    }

    pub fn warnings(&mut self, warnings: &[String]) -> &mut Page {
        if !warnings.is_empty() {
            self.gap();
        }
        for warning in warnings {
            self.spans([(Tone::Warn, "warning: "), (Tone::Plain, warning)]);
        }
        self
    }

    pub fn render(&self, colour: bool) -> String {
        let paint = |(tone, text): &(Tone, String)| {
            let style = match tone {
                Tone::Plain => Style::new(),
                Tone::Strong => Style::new().bold(),
                Tone::Faint => Style::new().dim(),
                Tone::Good => Style::new().green(),
                Tone::Warn => Style::new().yellow(),
                Tone::Bad => Style::new().red().bold(),
            };
            style.force_styling(colour).apply_to(text).to_string()
        };
        self.0.iter().map(|line| line.iter().map(paint).collect::<String>() + "\n").collect()
    }
}
