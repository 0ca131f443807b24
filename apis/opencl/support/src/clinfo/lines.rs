//! The forms that have a label and a value on each line: the plain one, `--raw`, and AMD's.

use capgen_core::__internals::paste::{
    Ending, Labelled, Line, Mark, Paste, Section, Unread, labelled, value_after,
};

use super::CLINFO;
use super::dump::{self, is_name};
use super::labels::{self, Layout};

/// A line with the property that it gives, or with what `--raw` has for a count.
pub(super) type Entry<'a> = Labelled<'a, (&'a str, &'static Layout)>;

pub(super) fn mark(line: &str, _: &str) -> Option<Mark> {
    let has = |label, key| {
        let raw = || raw_entry(line).filter(|((own, _), _)| *own == key).map(|(_, value)| value);
        value_after(label, Ending::Gap, line).or_else(raw)
    };
    if has("Number of platforms", "#PLATFORMS").is_some_and(is_a_count) {
        return Some(Mark::Once(0));
    }
    let name = has("Platform Name", NAME).or_else(|| has("Device Name", "CL_DEVICE_NAME"));
    name.filter(|name| !name.starts_with(':')).map(|_| Mark::Repeated)
}

pub(super) fn is_a_count(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn read(lines: &[Line]) -> Result<Paste, Unread> {
    let find = |line| raw_entry(line).or_else(|| labels::find(labels::PLAIN, Ending::Gap, line));
    let outline = Outline::new(NAME, "CL_DEVICE_NAME");
    dump::paste(CLINFO.tool, outline.fill(&labelled(lines, find))?)
}

/// As in `[POCL/0]  CL_DEVICE_NAME  cpu`.
fn raw_entry(line: &str) -> Option<((&str, &'static Layout), &str)> {
    let prefixed = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let line = prefixed.map_or(line, |(_, rest)| rest.trim_start());
    let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_key = matches!(key, "#PLATFORMS" | "#DEVICES" | "#OFFDEVICES")
        || (key.starts_with("CL_") && is_name(key));
    is_key.then_some(((key, &Layout::Raw), value.trim_start()))
}

const NAME: &str = "CL_PLATFORM_NAME";

/// Every platform comes first. Then each is named again, above its devices.
#[derive(Default)]
pub(super) struct Outline {
    /// The property that each platform starts with.
    first_of_a_platform: &'static str,
    first_of_a_device: &'static str,
    loader: Section,
    /// The platform whose devices are being listed.
    current: Option<usize>,
    /// The first platform whose devices have not had their turn.
    waiting: usize,
    /// Whether lines were left out, so that what follows may be about another target.
    is_lost: bool,
}

impl Outline {
    pub fn new(first_of_a_platform: &'static str, first_of_a_device: &'static str) -> Self {
        Self { first_of_a_platform, first_of_a_device, ..Self::default() }
    }

    /// Gives the loader.
    pub fn fill(mut self, entries: &[Entry]) -> Result<Section, Unread> {
        for (index, entry) in entries.iter().enumerate() {
            let next = entries.get(index + 1).map(|next| next.kind.0);
            if let Some(section) = self.section_for(entry, next)? {
                add(entry, section);
            }
            self.is_lost |= entry.is_before_an_omission() && !self.has_one_device();
        }
        Ok(self.loader)
    }

    fn has_one_device(&self) -> bool {
        let platform = self.loader.children.first();
        self.loader.count == Some(1)
            && platform.is_none_or(|platform| platform.count.is_none_or(|count| count == 1))
    }

    /// `None` for a line that gives no property of any target. `next` is the next line's key.
    fn section_for(
        &mut self,
        entry: &Entry,
        next: Option<&str>,
    ) -> Result<Option<&mut Section>, Unread> {
        let (key, first) = (entry.kind.0, self.first_of_a_platform);
        let is_of_a_platform = |key: &str| key != first && key.starts_with("CL_PLATFORM_");
        let goes_on = next.is_some_and(|next| is_of_a_platform(next) && next != key);
        self.is_lost &= key != first && (key != NAME || goes_on);
        match key {
            "#PLATFORMS" => self.loader.count = self.loader.count.or(count(entry)),
            _ if key == first && goes_on => return self.loader.add_child().map(Some),
            NAME if !goes_on && next.is_some() => self.turn_to(entry.value)?,
            // What follows is no device of this machine, or is one again.
            "#OFFDEVICES" => self.current = None,
            labels::NULL_PLATFORM => (self.current, self.waiting) = (None, usize::MAX),
            _ if key.starts_with("CL_ICDL_") => return Ok(Some(&mut self.loader)),
            _ if self.is_lost || key == first => {}
            _ if is_of_a_platform(key) => return Ok(self.loader.children.last_mut()),
            _ => match self.current.map(|place| &mut self.loader.children[place]) {
                None => {}
                Some(platform) if key == "#DEVICES" => platform.count = count(entry),
                Some(platform) if key == self.first_of_a_device => {
                    return platform.add_child().map(Some);
                }
                Some(platform) => return Ok(platform.children.last_mut()),
            },
        }
        Ok(None)
    }

    fn turn_to(&mut self, name: &str) -> Result<(), Unread> {
        let is_named = |platform: &Section| platform.get(NAME) == Some(name);
        // A paste may lack the list of platforms. Where that is whole, any other name is a stray line's.
        let has_all = self.loader.count == Some(self.loader.children.len());
        if !has_all && !self.loader.children.iter().any(is_named) && self.waiting != usize::MAX {
            dump::set(self.loader.add_child()?, NAME, name);
        }
        let mut waiting = self.loader.children.iter().enumerate().skip(self.waiting);
        self.current = waiting.find(|(_, platform)| is_named(platform)).map(|(place, _)| place);
        self.waiting = self.current.map_or(self.waiting, |place| place + 1);
        Ok(())
    }
}

pub(super) fn is_list_of_names(property: &str) -> bool {
    matches!(property, "CL_PLATFORM_EXTENSIONS" | "CL_DEVICE_EXTENSIONS")
}

/// The last number of a text may have lost digits, unless it is zero.
fn count(entry: &Entry) -> Option<usize> {
    entry.value.parse().ok().filter(|&count| count == 0 || entry.is_followed)
}

/// Only what follows a value shows that all of it was copied.
fn add(entry: &Entry, section: &mut Section) {
    let (key, layout) = entry.kind;
    let ends_the_output = match layout {
        Layout::LastNames => entry.line.is_ended,
        // Without a loader's version, `--raw` ends in a device and an empty line.
        Layout::Raw if entry.below.first() == Some(&"") => true,
        _ => key == "CL_ICDL_OCL_VERSION" && entry.value.contains('.'),
    };
    let is_whole = entry.is_followed || ends_the_output;
    match layout {
        _ if is_list_of_names(key) => add_names(entry, section, is_whole),
        Layout::Revisions => add_revisions(entry, section, is_whole),
        _ if is_whole => {
            for (property, value) in layout.read(key, entry.value, &entry.below) {
                dump::set(section, &property, &value);
            }
        }
        _ => {}
    }
}

/// The lines of a list that goes on below, and whether nothing else interrupts it.
fn continued<'a>(entry: &Entry<'a>, is_member: impl Fn(&str) -> bool) -> (Vec<&'a str>, bool) {
    // Some pages put an empty line after each line.
    let length = entry.below.iter().take_while(|line| line.is_empty() || is_member(line)).count();
    let (members, others) = entry.below.split_at(length);
    // Anything may follow an output. A line that was broken within a name has underscores.
    let is_after_the_end =
        |other: &&str| matches!(entry.kind.1, Layout::LastNames) && !other.contains('_');
    let is_uninterrupted =
        others.first().is_none_or(is_after_the_end) || members.last() == Some(&"");
    let members = members.iter().copied().filter(|line| !line.is_empty());
    let lines = Vec::from_iter([entry.value].into_iter().chain(members));
    (lines, is_uninterrupted && !entry.is_before_an_omission())
}

fn add_names(entry: &Entry, section: &mut Section, is_whole: bool) {
    // A mail program wraps the line between two names.
    let (lines, is_uninterrupted) =
        continued(entry, |line| line.split_whitespace().all(|word| word.starts_with("cl_")));
    let names = labels::unless_empty(&lines.join(" ")).to_owned();
    let seems_whole = is_whole && is_uninterrupted && names.split_whitespace().all(is_name);
    match (seems_whole, entry.is_followed) {
        (true, true) => dump::set(section, entry.kind.0, &names),
        (true, false) => dump::set_last(section, entry.kind.0, &names),
        (false, _) => dump::set_start(section, entry.kind.0, &names),
    }
}

fn add_revisions(entry: &Entry, section: &mut Section, is_whole: bool) {
    let key = entry.kind.0;
    let (lines, is_uninterrupted) = continued(entry, |line| labels::revision(line).is_some());
    let members = Vec::from_iter(lines.iter().filter_map(|line| labels::revision(line)));
    // A device's last lines are these, so they often end what was copied.
    let extensions = key.strip_suffix("_WITH_VERSION").and_then(|list| section.get(list));
    let has_all = extensions.is_some_and(|names| names.split_whitespace().count() == members.len());
    let is_readable = members.len() == lines.len() || labels::unless_empty(entry.value).is_empty();
    match is_readable && ((is_whole && is_uninterrupted) || has_all) {
        true => dump::set(section, key, &members.join(" ")),
        false => dump::set_start(section, key, &(members.join(" ") + " ")),
    }
}
