//! The other APIs that a description `uses` or `needs`.

use indexmap::IndexMap;

use super::Description;
use super::schema::Text;
use crate::error::{Error, Result};

impl Description {
    /// Each of them, under the name or the path that this description has for it.
    pub(crate) fn others(&self) -> Result<IndexMap<Text, Self>> {
        let mut others = IndexMap::<Text, Self>::new();
        let needed = self.api.extensions.values().flat_map(|extension| extension.needs.keys());
        for written in self.api.uses.iter().chain(needed) {
            let is_known = |other: &Self| other.name() == written.get_ref();
            if !others.contains_key(written) && !others.values().any(is_known) {
                others.insert(written.clone(), self.other(written)?);
            }
        }
        Ok(others)
    }

    fn other(&self, written: &Text) -> Result<Self> {
        let is_a_path = written.get_ref().contains(['/', '\\', '.']);
        let other = match self.file(written).into_path().filter(|_| is_a_path) {
            Some(folder) if folder.is_dir() => Self::open(folder.join("api.toml")),
            Some(file) => Self::open(file),
            None => Self::built_in(written.get_ref()),
        };
        let mut other = other.map_err(|error| error.unless_located(written.span()))?;
        other.users = [&self.users[..], &[self.name().to_owned()]].concat();
        if other.users.iter().any(|user| user == other.name()) {
            let circle = format!("{} uses {}", other.users.join(" uses "), other.name());
            return Err(Error::at(written.span(), format!("an API can't use itself: {circle}")));
        }
        Ok(other)
    }
}
