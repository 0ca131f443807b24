//! The words that facts and descriptions share.

use std::borrow::Borrow;
use std::fmt;

use capgen_capabilities::Version;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Library,
    Platform,
    Device,
}

impl Scope {
    pub fn runtime(self) -> capgen_capabilities::Scope {
        match self {
            Self::Library => capgen_capabilities::Scope::Library,
            Self::Platform => capgen_capabilities::Scope::Platform,
            Self::Device => capgen_capabilities::Scope::Device,
        }
    }
}

/// Lets a table whose keys have spans be asked by scope.
impl Borrow<Scope> for toml::Spanned<Scope> {
    fn borrow(&self) -> &Scope {
        self.get_ref()
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.runtime().fmt(f)
    }
}

/// A version in quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionText(pub Version);

/// A look-up by version writes 12.9 as 12090.
pub fn unpack_version(version: u32) -> Version {
    Version::new(version / 1000, version % 1000 / 10)
}

impl<'de> Deserialize<'de> for VersionText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Quoted;

        impl Visitor<'_> for Quoted {
            type Value = VersionText;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a version in quotes, such as \"1.2\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<VersionText, E> {
                text.parse().map(VersionText).map_err(E::custom)
            }

            fn visit_f64<E: de::Error>(self, _: f64) -> Result<VersionText, E> {
                Err(E::custom(
                    "write the version in quotes: as a number, it loses its trailing zeros",
                ))
            }
        }

        deserializer.deserialize_any(Quoted)
    }
}

impl Serialize for VersionText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// The `_13_5` of `__foo_open_13_5`, if the export is this name with a release's number.
pub fn release_suffix<'a>(export: &'a str, name: &str) -> Option<&'a str> {
    let suffix = export.trim_start_matches('_').strip_prefix(name)?;
    let is_a_number =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    suffix.strip_prefix('_')?.split('_').all(is_a_number).then_some(suffix)
}
