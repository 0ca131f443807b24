//! One API across machines: a column for each kind of device, and a row for each name.

use std::collections::BTreeMap;

use capgen_capabilities::report::{ApiReport, TargetReport};
use indexmap::{IndexMap, IndexSet};

use crate::cli::reports;
use crate::model::is_hidden;

/// Beyond this many, a device joins a column that has its verdicts, or is only counted.
const MAX_COLUMNS: usize = 128;
const MAX_NOTES: usize = 32;
/// Of a driver's text in one cell.
const MAX_CHARACTERS: usize = 240;

#[derive(Default)]
pub struct Matrix {
    pub rows: IndexSet<(Table, String)>,
    pub cells: IndexSet<Cell>,
    pub columns: Vec<Column>,
    /// What is missing from the answer, with the machines that it is missing on.
    pub notes: IndexMap<String, Vec<usize>>,
    /// The machines whose reports have this API.
    pub machines: Vec<usize>,
    /// How many devices got no column.
    pub left_out: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Table {
    Extensions,
    Properties,
    Functions,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Its class in the page.
    pub kind: &'static str,
    pub word: String,
    pub detail: String,
}

pub struct Column {
    pub heading: Heading,
    /// Whether devices of other names have joined it.
    pub is_mixed: bool,
    /// The machine of each device that it stands for.
    pub machines: Vec<usize>,
    /// Cells by row.
    pub verdicts: BTreeMap<usize, usize>,
    /// The first device's values by row, each with whether another's differs.
    pub values: BTreeMap<usize, (String, bool)>,
}

#[derive(PartialEq)]
pub struct Heading {
    pub name: String,
    /// Its platform's name, or else its scope.
    pub place: String,
    pub version: Option<String>,
    pub error: Option<String>,
}

type Show<'a> = &'a dyn Fn(&str, &serde_json::Value) -> String;

impl Matrix {
    pub fn add(&mut self, machine: usize, api: &ApiReport, show: Show<'_>) {
        self.machines.push(machine);
        if api.targets.is_empty() || api.error.is_some() {
            let mut note = reports::absence(Some(api));
            if self.notes.len() >= MAX_NOTES && !self.notes.contains_key(&note) {
                note = api.error_kind.clone().unwrap_or_default() + ", in other words";
            }
            self.notes.entry(note).or_default().push(machine);
        }
        if let Some(note) = reports::assumption(api) {
            self.notes.entry(note.to_owned()).or_default().push(machine);
        }
        // A target that has devices or objects gets no column, since each of those is shown.
        let all = || api.targets.iter().chain(reports::witnesses(api));
        let is_parent =
            |target: &TargetReport| all().any(|other| other.parent.as_ref() == Some(&target.id));
        for target in all().filter(|target| !is_parent(target)) {
            let parent = api.targets.iter().find(|other| Some(&other.id) == target.parent.as_ref());
            self.add_target(machine, target, parent, show);
        }
    }

    fn add_target(
        &mut self,
        machine: usize,
        target: &TargetReport,
        parent: Option<&TargetReport>,
        show: Show<'_>,
    ) {
        let platform = parent.filter(|parent| parent.scope == "platform");
        let heading = Heading {
            name: shortened(&target.name),
            place: shortened(platform.map_or(reports::kind(target), |platform| &platform.name)),
            version: target.version.clone(),
            error: target.error.as_deref().map(shortened),
        };
        let extensions = target.extensions.keys().map(|name| (Table::Extensions, name));
        let functions = target.functions.keys().map(|name| (Table::Functions, name));
        let verdicts = extensions.chain(functions).map(|(table, name)| {
            (
                self.rows.insert_full((table, name.clone())).0,
                self.cells.insert_full(cell(target, name)).0,
            )
        });
        let verdicts = BTreeMap::from_iter(verdicts);
        let properties = parent.into_iter().chain([target]).flat_map(|target| &target.properties);
        let values = properties.filter(|(name, _)| !is_hidden(name)).map(|(name, value)| {
            let row = self.rows.insert_full((Table::Properties, name.clone())).0;
            (row, (shortened(&show(name, value)), false))
        });
        let values = BTreeMap::from_iter(values);

        let is_full = self.columns.len() >= MAX_COLUMNS;
        let find = |is_wanted: &dyn Fn(&Column) -> bool| {
            self.columns.iter().position(|column| is_wanted(column) && column.verdicts == verdicts)
        };
        match find(&|column| column.heading == heading).or_else(|| find(&|_| is_full)) {
            Some(index) => self.columns[index].join(machine, &heading, &values),
            None if is_full => self.left_out += 1,
            None => self.columns.push(Column {
                heading,
                is_mixed: false,
                machines: vec![machine],
                verdicts,
                values,
            }),
        }
    }
}

impl Column {
    fn join(
        &mut self,
        machine: usize,
        heading: &Heading,
        values: &BTreeMap<usize, (String, bool)>,
    ) {
        self.machines.push(machine);
        self.is_mixed |= self.heading != *heading;
        for (row, (value, differs)) in &mut self.values {
            *differs |= values.get(row).is_none_or(|(other, _)| other != value);
        }
        for (row, (value, _)) in values {
            self.values.entry(*row).or_insert_with(|| (value.clone(), true));
        }
    }
}

fn cell(target: &TargetReport, name: &str) -> Cell {
    let verdict = reports::verdict(target, name);
    let is_unknown = verdict.is_unknown();
    let reports::Verdict { word, reason, detail, supported, per_device } = verdict;
    let (kind, word, detail) = match (word.as_str(), reason) {
        // Where support is decided for each device, the driver's yes does not show that any has it.
        _ if supported && per_device => {
            ("other", "the driver has it".into(), "each device has the last word".into())
        }
        ("no", Some(reason)) if reason == "not-advertised" => return Cell::unlisted(),
        ("no", _) if is_unknown => ("unknown", "unknown".into(), detail),
        ("no", Some(reason)) => ("no", format!("no: {reason}"), detail),
        ("no", None) => ("no", word, detail),
        ("yes", _) => ("yes", word, detail),
        _ => ("other", word, detail),
    };
    Cell { kind, word, detail }
}

impl Cell {
    pub fn unlisted() -> Self {
        Self { kind: "unlisted", word: "no".to_owned(), detail: String::new() }
    }
}

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
