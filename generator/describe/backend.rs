//! The keys by which a description names its run-time support.

use capgen_capabilities::__backends::{BACKENDS, PLAIN};
pub use capgen_capabilities::__backends::{Backend, TOOLKITS, WHEELS};
use serde::de::{Deserialize, Deserializer, Error};

use crate::leak;

pub fn plain() -> &'static Backend {
    &PLAIN
}

pub fn named<'de, D: Deserializer<'de>>(value: D) -> Result<&'static Backend, D::Error> {
    one_of(BACKENDS, &String::deserialize(value)?)
}

pub fn toolkit<'de, D: Deserializer<'de>>(value: D) -> Result<Option<&'static Backend>, D::Error> {
    one_of(TOOLKITS, &String::deserialize(value)?).map(Some)
}

fn one_of<E: Error>(choices: &'static [Backend], name: &str) -> Result<&'static Backend, E> {
    let names = || leak::all(choices.iter().map(|choice| choice.name));
    choices
        .iter()
        .find(|choice| choice.name == name)
        .ok_or_else(|| E::unknown_variant(name, names()))
}
