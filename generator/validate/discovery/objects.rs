//! The things that a program creates, and how a call reaches each.

use capgen_capabilities::__private::Reach;
use toml::Spanned;

use super::kinds::{is_integer, is_pointer};
use super::planner::{Asker, Planner};
use crate::describe::discovery::{self, Setting, is_set};
use crate::describe::schema::Text;
use crate::error::{Error, Result};
use crate::facts::{Scope, Type, Types};
use crate::leak;
use crate::model::{Level, Object};
use crate::validate::patterns::Names;
use crate::validate::types;

/// The type of a handle. A struct stands for a pointer to it.
pub fn handle_type(written: &Text, types: &Types) -> Result<Type> {
    match types::parse_value(written, types)? {
        ty if is_pointer(&ty, types) || is_integer(&ty, types) => Ok(ty),
        ty if is_struct(&ty, types) => Ok(Type::Ptr(ty.into())),
        _ => Err(Error::at(written.span(), "a handle is a pointer or an integer")),
    }
}

pub fn is_struct(ty: &Type, types: &Types) -> bool {
    types.underlying(ty).name().is_some_and(|name| !Type::is_primitive(name))
}

/// Whether a handle can be passed for this parameter, which may promise not to write through it.
pub fn takes_handle(parameter: &Type, handle: &Type, types: &Types) -> bool {
    match (types.underlying(parameter), types.underlying(handle)) {
        (Type::ConstPtr(parameter), Type::Ptr(handle)) => types.agree(parameter, handle),
        _ => types.agree(parameter, handle),
    }
}

impl Planner<'_> {
    pub fn add_objects(&mut self) -> Result<()> {
        for (name, written) in &self.api.objects {
            let object = self.object(name, written)?;
            if let Some((other, taken)) = (object.extensions.iter())
                .find_map(|own| Some((self.discovery.judge_of(own)?.0, own)))
            {
                let message = format!("`{taken}` is among the `extensions` of `{other}` too");
                return Err(Error::at(name.span(), message));
            }
            self.discovery.objects.insert(name.to_string(), object);
        }
        Ok(())
    }

    fn object(&self, name: &Text, written: &discovery::Object) -> Result<Object> {
        let (of, types) = (*written.of.get_ref(), &self.facts.types);
        let handle =
            written.handle.as_ref().map(|handle| handle_type(handle, types)).transpose()?;
        let reached_by = match (&handle, is_set(&written.current)) {
            (Some(handle), false) => Reach::Handle { is_pointer: is_pointer(handle, types) },
            (None, true) if written.version.is_some() => Reach::Current,
            (None, true) => {
                return Err(Error::at(name.span(), format!("`{name}` has no `version`"))
                    .help("asking for that tells whether one is current"));
            }
            _ => {
                return Err(Error::at(
                    name.span(),
                    format!("a call must reach `{name}` in one way"),
                )
                .help("give the type of its `handle`, or else write `current = true`"));
            }
        };
        let usual = if written.advertised.is_empty() { &[Setting::Names][..] } else { &[] };
        let settings = written.created_with.as_ref().map_or(usual, |list| list.get_ref());
        let described = self.api.extensions.keys().map(Spanned::get_ref);
        let extensions = Names::new("extension", self.facts.extensions.keys().chain(described));
        let extensions = extensions.matching_any(&written.extensions)?;
        Ok(Object {
            doc: written.doc.clone(),
            of,
            handle,
            reached_by,
            identity: written.has_identity().then(|| Level { is_uncapped: true, ..Level::new(of) }),
            takes_version: settings.contains(&Setting::Version),
            takes_names: settings.contains(&Setting::Names),
            extensions: extensions.into_iter().map(str::to_owned).collect(),
        })
    }

    /// Finds the objects that take the library's place, now that the targets have their handles.
    pub fn place_objects(&mut self) -> Result<()> {
        for object in self.api.objects.values() {
            self.require_level(*object.of.get_ref(), object.of.span())?;
        }
        let library = self.discovery.levels[0].handle.clone();
        let has_platforms = self.discovery.level(Scope::Platform).is_some();
        for object in self.discovery.objects.values_mut() {
            let handles = library.as_ref().zip(object.handle.as_ref());
            let is_alike = handles.is_some_and(|(a, b)| self.facts.types.agree(a, b));
            if is_alike
                && object.of == Scope::Library
                && object.identity.is_none()
                && !has_platforms
            {
                object.reached_by = Reach::LibraryHandle;
            }
        }
        Ok(())
    }

    /// The asker of a question that this object is asked.
    pub fn object_asker(&self, name: &str) -> Asker {
        Asker { object: Some(leak::text(name)), ..self.asker(self.discovery.objects[name].of) }
    }
}
