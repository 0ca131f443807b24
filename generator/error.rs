//! The generator's one error type.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a description could not be read, or its output not written.
///
/// Where the cause is in a description or a header, it prints the file, the line and a pointer at
/// the spot.
#[derive(Clone)]
pub struct Error(Box<Diagnostic>);

#[derive(Clone)]
struct Diagnostic {
    message: String,
    is_warning: bool,
    help: Option<String>,
    /// Where it is among a description's sources, until that is turned into an excerpt.
    span: Option<Range<usize>>,
    excerpt: Option<Excerpt>,
}

/// The lines that a diagnostic points into.
#[derive(Clone)]
pub(crate) struct Excerpt {
    pub path: String,
    pub first_line: usize,
    pub text: String,
    pub span: Range<usize>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Diagnostic {
            message,
            is_warning: false,
            help: None,
            span: None,
            excerpt: None,
        }))
    }

    pub(crate) fn at(span: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(message).pointing_at(span)
    }

    pub(crate) fn pointing_at(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    /// Points here, unless it already shows a place in another file.
    pub(crate) fn unless_located(self, span: Range<usize>) -> Self {
        if self.0.excerpt.is_some() { self } else { self.pointing_at(span) }
    }

    /// For `map_err`, as in `Error::io("read", path)`.
    pub(crate) fn io(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::new(format!("can't {verb} {}: {error}", path.display()))
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds "did you mean", or the other help if no known name is close.
    pub(crate) fn suggest<S: AsRef<str>>(
        self,
        name: &str,
        known: impl IntoIterator<Item = S>,
        otherwise: impl Into<String>,
    ) -> Self {
        match closest(name, known) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self.help(otherwise),
        }
    }

    /// Names the file that the cause is in.
    pub(crate) fn within(mut self, path: &Path) -> Self {
        self.0.message = format!("{}: {}", path.display(), self.0.message);
        self
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    pub(crate) fn locate(mut self, excerpt: impl FnOnce(Range<usize>) -> Option<Excerpt>) -> Self {
        if let Some(span) = self.0.span.take() {
            self.0.excerpt = excerpt(span);
        }
        self
    }

    /// The cause alone, without the excerpt and the help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let Diagnostic { message, is_warning, help, excerpt, .. } = &*self.0;
        let level = if *is_warning { Level::WARNING } else { Level::ERROR };
        let snippet = excerpt.iter().map(|excerpt| {
            Snippet::source(&excerpt.text)
                .path(&excerpt.path)
                .line_start(excerpt.first_line)
                .annotation(AnnotationKind::Primary.span(excerpt.span.clone()))
        });
        // Unlike titles, messages reach the terminal as they are.
        let help = help.iter().map(|help| Level::HELP.message(crate::printable::printable(help)));
        let group = annotate_snippets::Group::with_title(level.primary_title(message));
        renderer.render(&[group.elements(snippet).elements(help)])
    }
}

/// The known name that `name` is most likely a misspelling of.
pub(crate) fn closest<S: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> Option<String> {
    let name = name.to_lowercase();
    let likeness = |known: S| {
        let lower = Some(known.as_ref())
            .filter(|known| known.len() <= 2 * name.len() && name.len() <= 2 * known.len())?
            .to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&name, &lower);
        // Of two that are as near, the one that starts alike is the likelier.
        (edits >= 0.6).then(|| (edits + strsim::jaro_winkler(&name, &lower), known))
    };
    let best = known
        .into_iter()
        .filter_map(likeness)
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, known)| known.as_ref().to_owned())
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for Error {
    /// A build script's `main` prints its error this way, so it is the message too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
