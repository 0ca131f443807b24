//! Recognising one device in two pastes.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::saved::TargetReport;
use crate::vocabulary::Value;

/// The portable properties that are the same under every API of a device's own driver.
pub(super) const SHARED: [&str; 8] = [
    "vendor",
    "name",
    "uuid",
    "pci_address",
    "memory",
    "compute_capability",
    "compute_units",
    "driver_release",
];

/// What stands between a GPU's name and a size in the name of one of its slices.
/// `inventory::submit!` makes it known.
pub struct SliceMark(pub &'static str);

inventory::collect!(SliceMark);

/// What a paste shows of a device's `SHARED` properties, spelled as in a report. An address may
/// lack its domain, and a name its end.
#[derive(Clone, Default)]
pub struct Identity {
    facts: BTreeMap<&'static str, String>,
    /// Whether it is a part of a GPU, which has the GPU's address and its own UUID and size.
    is_a_slice: bool,
}

impl Identity {
    /// The end of a name that was cut short.
    pub const CUT: &str = "...";

    /// Asks for each property by its portable name.
    pub fn new(mut value_of: impl FnMut(&str) -> Option<String>) -> Self {
        // Drivers give zeros for what they don't know, and people for what they hide.
        let is_real = |value: &String| value.contains(|c| !"0-:.".contains(c));
        let known = |property| Some((property, value_of(property).filter(is_real)?));
        let mut facts = BTreeMap::from_iter(SHARED.into_iter().filter_map(known));
        let mark_in =
            |name: &str| inventory::iter::<SliceMark>().find_map(|mark| name.find(mark.0));
        let slice =
            facts.get_mut("name").and_then(|name| mark_in(name).map(|end| name.truncate(end)));
        let identity = Self { facts, is_a_slice: false };
        if slice.is_some() { identity.sliced() } else { identity }
    }

    /// A slice of this GPU.
    #[must_use]
    pub fn sliced(mut self) -> Self {
        self.facts.retain(|property, _| !Self::is_of_a_slice(property));
        Self { is_a_slice: true, ..self }
    }

    /// A driver that reaches the device through another API has figures of its own.
    pub(super) fn of(device: &TargetReport) -> Self {
        let is_layered = device.properties.get("layered") == Some(&Json::Bool(true));
        Self::new(|property| match (property, device.properties.get(property)) {
            ("name", _) => Some(device.name.clone()),
            _ if is_layered => None,
            (_, Some(Json::String(text))) => Some(text.clone()),
            (_, value) => value.map(Json::to_string),
        })
    }

    fn is_of_a_slice(property: &str) -> bool {
        matches!(property, "uuid" | "memory" | "compute_units")
    }

    pub(super) fn get(&self, property: &str) -> Option<&str> {
        self.facts.get(property).map(String::as_str)
    }

    /// A value for people.
    pub(super) fn show(&self, property: &str) -> String {
        let value = self.get(property).unwrap_or_default();
        let size = value.parse().ok().filter(|_| property == "memory").map(Value::Size);
        size.map_or_else(|| value.to_owned(), |size| size.to_string())
    }

    /// `None` unless both show the property.
    pub(super) fn agrees(&self, other: &Self, property: &str) -> Option<bool> {
        let (ours, theirs) = (self.get(property)?, other.get(property)?);
        let either = |holds: fn(&str, &str) -> bool| holds(ours, theirs) || holds(theirs, ours);
        Some(match property {
            _ if ours == theirs => true,
            "name" => either(|cut, whole| {
                cut.strip_suffix(Self::CUT).is_some_and(|start| whole.starts_with(start))
            }),
            "pci_address" => either(|whole, part| whole.ends_with(part)),
            // Each API leaves out another share, which the driver keeps for itself.
            "memory" => {
                let [ours, theirs] = [ours, theirs].map(|bytes| bytes.parse::<u64>().unwrap_or(0));
                ours.abs_diff(theirs) <= ours.max(theirs) / 8
            }
            _ => false,
        })
    }

    /// What the other knows of this device, and this does not.
    pub(super) fn news<'a>(&self, other: &'a Self) -> Vec<(&'static str, &'a str)> {
        let is_whole = |property: &str, value: &str| match property {
            "name" => !value.ends_with(Self::CUT),
            "pci_address" => value.matches(':').count() == 2,
            _ => true,
        };
        let is_news = |&(property, value): &(&str, &str)| {
            property != "memory"
                && !(self.is_a_slice && Self::is_of_a_slice(property))
                && is_whole(property, value)
                && !self.get(property).is_some_and(|own| is_whole(property, own))
        };
        other
            .facts
            .iter()
            .map(|(property, value)| (*property, value.as_str()))
            .filter(is_news)
            .collect()
    }
}

/// A device's counterpart in another list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Match {
    None,
    /// One of several that nothing tells apart.
    Unsure,
    At(usize),
}

/// Finds each of our devices among theirs: by its UUID, or else its address, or else its name.
pub(super) fn matches(ours: &[&Identity], theirs: &[&Identity]) -> Vec<Match> {
    let (mut found, mut is_taken) = (vec![Match::None; ours.len()], vec![false; theirs.len()]);
    for property in ["uuid", "pci_address", "name"] {
        let is_alike = |one: &Identity, other: &Identity| {
            let differs = |property| one.agrees(other, property) == Some(false);
            match property {
                // A paste that shows no name may be of any device.
                "name" => !["vendor", "name", "uuid", "pci_address"].into_iter().any(differs),
                _ => one.agrees(other, property) == Some(true),
            }
        };
        for (place, one) in ours.iter().enumerate() {
            if matches!(found[place], Match::At(_)) {
                continue;
            }
            let mut alike =
                (0..theirs.len()).filter(|&at| !is_taken[at] && is_alike(one, theirs[at]));
            let Some(first) = alike.next() else { continue };
            let is_a_rival = |at: usize| {
                at != place
                    && !matches!(found[at], Match::At(_))
                    && is_alike(ours[at], theirs[first])
            };
            let is_sure = alike.next().is_none() && !(0..ours.len()).any(is_a_rival);
            (found[place], is_taken[first]) =
                if is_sure { (Match::At(first), true) } else { (Match::Unsure, false) };
        }
    }
    found
}
