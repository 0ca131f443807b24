//! The values of properties on real drivers, against `clinfo`.

use std::collections::HashMap;

use capgen_tests::installed::{self, Icd, Vendors};
use capgen_tests::process::Run;
use capgen_tests::{facts, need};
use serde_json::{Value, json};

use crate::{capgen, entries, items};

/// The registry's constants, through which names and numbers can be compared.
struct Constants(HashMap<String, u64>);

impl Constants {
    fn new() -> Self {
        let facts = facts("opencl");
        let numbers = entries(&facts["constants"]);
        Self(
            numbers
                .filter_map(|(name, constant)| Some((name.clone(), constant["value"].as_u64()?)))
                .collect(),
        )
    }

    /// Our value or `clinfo`'s, with each constant as its number.
    fn numbered(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => {
                self.0.get(text).map_or_else(|| text.trim().into(), |&number| number.into())
            }
            Value::Array(items) => items.iter().map(|item| self.numbered(item)).collect(),
            _ => value.clone(),
        }
    }

    /// A query can have several names, of which a device answers to those of its version.
    fn answer<'a>(&self, properties: &'a Value, name: &str) -> Option<&'a Value> {
        let id = self.0.get(name);
        let mut answers =
            entries(properties).filter(|(other, _)| id.is_some() && self.0.get(*other) == id);
        properties.get(name).or_else(|| Some(answers.next()?.1))
    }

    /// Our value and `clinfo`'s in one spelling. `raw` is the line of `--raw`.
    fn comparable(&self, name: &str, ours: &Value, theirs: &Value, raw: &str) -> [Value; 2] {
        match (ours, theirs.get("version"), theirs.get("raw")) {
            (_, Some(version), _) => [ours.clone(), version.clone()],
            (Value::Array(flags), _, Some(bits)) => {
                let own = flags.iter().map(|flag| self.numbered(flag).as_u64().unwrap());
                [own.fold(0, |all, flag| all | flag).into(), bits.clone()]
            }
            // The JSON has a list of names and versions as an object, which loses a repeated name.
            (Value::Array(members), ..) if theirs.is_object() => {
                let spelt = members.iter().map(|member| {
                    let numbers = member["version"].as_str().unwrap().split('.');
                    let shifted = numbers
                        .zip([22, 12, 0])
                        .map(|(part, by)| part.parse::<u32>().unwrap() << by);
                    format!("{}:{:#x}", member["name"].as_str().unwrap(), shifted.sum::<u32>())
                });
                [Vec::from_iter(spelt).join(" ").replace(":0x0", ":0").into(), raw.into()]
            }
            _ if name.ends_with("LUID_KHR") => [ours.clone(), json!(raw.replace('-', ""))],
            _ => [self.numbered(ours), self.numbered(theirs)],
        }
    }
}

#[test]
fn every_value_is_clinfos_and_few_of_its_values_are_missing() {
    let constants = Constants::new();
    for icd in Icd::WITH_A_DEVICE {
        let vendors = need!(Vendors::of(&[icd]), continue);
        let printed = vendors
            .select(need!(installed::tool("clinfo"), continue).arg("--json"))
            .exits(0)
            .json();
        let raw = vendors.select(need!(installed::tool("clinfo"), continue).arg("--raw")).out();
        let raw =
            |name| raw.split_once(&format!(" {name} ")).unwrap().1.lines().next().unwrap().trim();
        let report = vendors.select(&mut capgen("probe opencl --json")).exits(0).json();
        let report = &report["apis"]["opencl"];

        let theirs = [&printed["platforms"][0], &printed["devices"][0]["online"][0]];
        let (mut count, mut missing) = (0, Vec::new());
        for (target, theirs) in items(&report["targets"]).iter().zip(theirs) {
            let has_failed =
                |value: &Value| value.as_str().is_some_and(|text| text.starts_with('<'));
            for (name, theirs) in entries(theirs).filter(|(_, value)| !has_failed(value)) {
                count += 1;
                match constants.answer(&target["properties"], name) {
                    Some(_) if items(&report["varying"]).contains(&json!(name)) => {}
                    Some(ours) => {
                        let [ours, theirs] = constants.comparable(name, ours, theirs, raw(name));
                        assert_eq!(ours, theirs, "{icd:?} {name}");
                    }
                    None => missing.push(name),
                }
            }
        }
        let summary = format!("{icd:?}: {} of {count}, without {missing:?}", count - missing.len());
        println!("{summary}");
        assert!(count > 50 && missing.len() * 20 <= count, "{summary}");
    }
}
