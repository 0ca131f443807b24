//! Values that people write in more than one way.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

pub type Text = Spanned<String>;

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
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Strings::Many)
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

/// The names under which an extension is listed: `true` for its own, or else these.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(untagged, expecting = "`true`, a name or a list of names")]
pub enum Advertised {
    Itself(bool),
    One(String),
    Many(Vec<String>),
}

/// A table, or one string that stands for it.
#[derive(Clone, Debug)]
pub enum TextOr<T> {
    Text(String),
    Table(Box<T>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Shapes<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Shapes<T> {
            type Value = TextOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a table")
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOr::Text(text.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(table)).map(TextOr::Table)
            }
        }

        deserializer.deserialize_any(Shapes(PhantomData))
    }
}

/// An argument of a described call, a field of a struct that it passes, or a property's value.
#[derive(Clone, Debug)]
pub enum Literal {
    Word(String),
    Number(i64),
    Truth(bool),
    Table(IndexMap<Text, Spanned<Literal>>),
    Texts(Vec<Text>),
}

impl Literal {
    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    /// Whether it is this role, or a struct with a field that is.
    pub fn passes(&self, role: &str) -> bool {
        match self {
            Self::Table(fields) => fields
                .iter()
                .any(|(key, argument)| key.get_ref() != "text" && argument.get_ref().passes(role)),
            _ => self.word() == Some(role),
        }
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Shapes;

        impl<'de> Visitor<'de> for Shapes {
            type Value = Literal;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string, a whole number, a boolean, a table or a list of strings")
            }

            fn visit_str<E>(self, word: &str) -> Result<Literal, E> {
                Ok(Literal::Word(word.to_owned()))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Literal, E> {
                Ok(Literal::Number(number))
            }

            fn visit_bool<E>(self, truth: bool) -> Result<Literal, E> {
                Ok(Literal::Truth(truth))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Literal, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(Literal::Texts)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Literal, A::Error> {
                IndexMap::deserialize(MapAccessDeserializer::new(table)).map(Literal::Table)
            }
        }

        deserializer.deserialize_any(Shapes)
    }
}

/// What an extension needs of another API: any device, or one that meets a requirement.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(untagged, expecting = "expected `true`, or a requirement in quotes")]
pub enum Needed {
    Any(bool),
    Meeting(String),
}
