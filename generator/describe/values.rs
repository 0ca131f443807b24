//! Values that people write in more than one way.

use std::fmt;
use std::ops::Deref;

use capgen_capabilities::Version;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use toml::Spanned;

use super::schema::Text;

/// A version in quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionText(pub Version);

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

/// A list of strings, or one string alone.
#[derive(Clone, Debug, Default)]
pub struct List(pub Vec<Text>);

impl List {
    pub fn strings(&self) -> Vec<String> {
        self.iter().map(|text| text.get_ref().clone()).collect()
    }
}

impl Deref for List {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.0
    }
}

/// What [`List`] and [`Defines`] are read from.
enum Strings {
    One(String),
    Many(Vec<Text>),
}

struct StringsVisitor {
    /// Whether `{ NAME = "value" }` may stand for `"NAME=value"`.
    table: bool,
}

impl<'de> Visitor<'de> for StringsVisitor {
    type Value = Strings;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of strings")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Strings, E> {
        Ok(Strings::One(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Strings, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Strings::Many)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Strings, A::Error> {
        if !self.table {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        }
        let mut defines = Vec::new();
        while let Some((name, value)) = entries.next_entry::<Text, toml::Value>()? {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            defines.push(Spanned::new(name.span(), format!("{name}={value}")));
        }
        Ok(Strings::Many(defines))
    }
}

/// The parameter lets `Spanned` choose the visitor.
struct Either<const TABLE: bool>(Strings);

impl<'de, const TABLE: bool> Deserialize<'de> for Either<TABLE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StringsVisitor { table: TABLE }).map(Self)
    }
}

fn list<'de, const TABLE: bool, D: Deserializer<'de>>(deserializer: D) -> Result<List, D::Error> {
    let strings = Spanned::<Either<TABLE>>::deserialize(deserializer)?;
    Ok(List(match (strings.span(), strings.into_inner().0) {
        (span, Strings::One(text)) => vec![Spanned::new(span, text)],
        (_, Strings::Many(texts)) => texts,
    }))
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        list::<false, D>(deserializer)
    }
}

/// Preprocessor definitions, each as `NAME` or `NAME=value`.
#[derive(Clone, Debug, Default)]
pub struct Defines(pub List);

impl<'de> Deserialize<'de> for Defines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        list::<true, D>(deserializer).map(Self)
    }
}
