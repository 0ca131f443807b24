//! Doc comments. Text from a description stays one paragraph of prose, whatever it holds.

use super::spelling::MAX_WIDTH;
use crate::model::Condition;
use crate::text::is_unprintable;

/// Paragraphs as the lines of a doc comment, without their `///`.
pub fn comment<S: AsRef<str>>(
    indent: usize,
    paragraphs: impl IntoIterator<Item = S>,
) -> Vec<String> {
    let paragraphs =
        paragraphs.into_iter().map(|text| wrap(&escape(text.as_ref()), MAX_WIDTH - indent - 3));
    paragraphs.filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&String::new())
}

/// Keeps short `code` spans, and takes the meaning out of all other Markdown and HTML.
fn escape(text: &str) -> String {
    let text = text.replace(is_unprintable, " ");
    let has_spans = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let (mut escaped, mut in_span) = (String::new(), false);
    for c in text.chars() {
        match c {
            '`' if has_spans => in_span = !in_span,
            // A span that broke across lines could start a list or a fence.
            _ if in_span && c.is_whitespace() => {
                escaped.push(UNBREAKABLE);
                continue;
            }
            '`' | '\\' | '[' | ']' | '<' | '>' | '~' | '*' | '#' | '|' | '&' if !in_span => {
                escaped.push('\\')
            }
            '/' if !in_span && escaped.ends_with(':') => escaped.push('\\'),
            _ => {}
        }
        escaped.push(c);
    }
    escaped
}

/// Stands for a space until the text is wrapped. The text's own control characters are gone by then.
const UNBREAKABLE: char = '\u{1}';

/// Each line starts with its space.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(|word| word.replace(UNBREAKABLE, " ")) {
        match lines.last_mut().filter(|line| line.len() + word.len() < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!(" {}", not_a_list_marker(&word))),
        }
    }
    lines
}

fn not_a_list_marker(word: &str) -> String {
    let (number, rest) = word.split_at(word.bytes().take_while(u8::is_ascii_digit).count());
    let is_marker = match number {
        "" => rest.bytes().all(|byte| b"-+=_".contains(&byte)),
        _ => rest == "." || rest == ")",
    };
    if is_marker { format!("{number}\\{rest}") } else { word.to_owned() }
}

/// What a condition asks for, as the object of "needs".
pub fn describe(condition: &Condition) -> String {
    let joined = |conditions: &[Condition], word| {
        format!("({})", conditions.iter().map(describe).collect::<Vec<_>>().join(word))
    };
    match condition {
        Condition::Since(version) => format!("version {version}"),
        Condition::Before(version) => format!("a version below {version}"),
        Condition::Advertised(names) => format!("`{}` to be advertised", names.join("` or `")),
        Condition::Revision { min, known, .. } => {
            let min = min.map(|min| format!("revision {min} or later"));
            let known = known.map(|known| format!("no 0.x revision above {known}"));
            min.into_iter().chain(known).collect::<Vec<_>>().join(" and ")
        }
        Condition::EarlierRevision(name, version) => {
            format!("a revision of `{name}` below {version}")
        }
        Condition::Attribute { name, since: None, .. } => format!("`{name}`"),
        Condition::Attribute { name, since: Some(since), .. } => {
            format!("`{name}` (from version {since})")
        }
        Condition::Architecture(version) => format!("compute capability {version}"),
        Condition::Extension(name) => format!("`{name}`"),
        Condition::All(conditions) => joined(conditions, " and "),
        Condition::Any(conditions) => joined(conditions, " or "),
    }
}

/// "It needs a, b, c.", or nothing.
pub fn needs(conditions: &[Condition]) -> String {
    match conditions {
        [] => String::new(),
        _ => {
            format!("It needs {}.", conditions.iter().map(describe).collect::<Vec<_>>().join(", "))
        }
    }
}
