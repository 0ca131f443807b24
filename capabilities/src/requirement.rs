//! Requirement expressions: names and versions with `and`, `or` and parentheses.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::{Unsupported, Version};

const MAX_NESTING: usize = 32;

/// What a program needs of a device, such as
/// `cl_khr_fp64 and (cl_khr_command_buffer or CL_VERSION_2_0)`.
///
/// A word is an extension, a function or a lowest version. `and` binds tighter than `or`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement(pub(crate) Expression);

/// A parsed requirement. Words keep their byte offset in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Expression {
    Name(String, usize),
    Version(Version),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

/// The devices that meet a [`Requirement`], and why each of the others does not.
#[derive(Debug)]
#[non_exhaustive]
pub struct Selection<'a, D> {
    /// The devices that meet it, in the driver's order.
    pub accepted: Vec<&'a D>,
    /// The others, each with the reason.
    pub rejected: Vec<(&'a D, Unsupported)>,
}

/// Text that is not a [`Requirement`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseRequirementError {
    message: String,
    span: Range<usize>,
}

impl ParseRequirementError {
    /// The bytes of the text that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for ParseRequirementError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseRequirementError {}

impl FromStr for Requirement {
    type Err = ParseRequirementError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Expression {
    type Err = ParseRequirementError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parser = Parser { text, token: 0..0 };
        parser.advance();
        let expression = parser.any(0)?;
        match parser.peek() {
            "" => Ok(expression),
            _ => Err(parser.expected("`and` or `or`")),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operator, terms) = match self {
            Self::Name(name, _) => return f.write_str(name),
            Self::Version(version) => return version.fmt(f),
            Self::All(terms) => (" and ", terms),
            Self::Any(terms) => (" or ", terms),
        };
        for (index, term) in terms.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { operator })?;
            match term {
                Self::All(_) | Self::Any(_) => write!(f, "({term})")?,
                _ => term.fmt(f)?,
            }
        }
        Ok(())
    }
}

struct Parser<'a> {
    text: &'a str,
    /// Empty at the end of the text.
    token: Range<usize>,
}

type Parsed = Result<Expression, ParseRequirementError>;

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    fn advance(&mut self) {
        let rest = self.text[self.token.end..].trim_start();
        let start = self.text.len() - rest.len();
        let len = match rest.chars().next() {
            Some(first) if !is_word(first) => first.len_utf8(),
            _ => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
        };
        self.token = start..start + len;
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(token);
        if found {
            self.advance();
        }
        found
    }

    fn error(&self, message: String) -> ParseRequirementError {
        ParseRequirementError { message, span: self.token.clone() }
    }

    fn expected(&self, what: &str) -> ParseRequirementError {
        self.error(match self.peek() {
            "" => format!("expected {what}, found the end"),
            token => format!("expected {what}, found `{token}`"),
        })
    }

    fn any(&mut self, depth: usize) -> Parsed {
        self.list("or", Expression::Any, &|parser| {
            parser.list("and", Expression::All, &|parser| parser.term(depth))
        })
    }

    fn list(
        &mut self,
        operator: &str,
        join: fn(Vec<Expression>) -> Expression,
        term: &dyn Fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut terms = vec![term(self)?];
        while self.eat(operator) {
            terms.push(term(self)?);
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { join(terms) })
    }

    fn term(&mut self, depth: usize) -> Parsed {
        if self.eat("(") {
            if depth == MAX_NESTING {
                return Err(self.error(format!("parentheses nest more than {MAX_NESTING} deep")));
            }
            let inner = self.any(depth + 1)?;
            return if self.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        let word = self.peek();
        let is_operator = word.eq_ignore_ascii_case("and") || word.eq_ignore_ascii_case("or");
        if is_operator || !word.starts_with(is_word) {
            return Err(self.expected("a name, a version or `(`"));
        }
        let term = if word.starts_with(|c: char| c.is_ascii_digit()) {
            let version = word.parse::<Version>();
            Expression::Version(version.map_err(|error| self.error(error.to_string()))?)
        } else {
            Expression::Name(word.to_owned(), self.token.start)
        };
        self.advance();
        Ok(term)
    }
}
