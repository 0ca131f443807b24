//! The roles of what a call gives back.

use super::roles::{Reader, Supply};
use crate::describe::schema::Text;
use crate::error::{Error, Result};
use crate::facts::Type;
use crate::model::calls::{Answer, Extent, Length, Output, Release, Role};

/// The room for a text whose length can't be asked for, as in discovery.
const TEXT_ROOM: u64 = 1024;

impl Reader<'_> {
    pub fn result(&mut self, word: &str) -> Result<Role> {
        let (shaper, ty) = (self.shaper, self.ty());
        let integer =
            |role| self.require(shaper.is_integer(ty), "is not an integer").map(|()| role);
        match word {
            "raw" | "borrowed" => Ok(Role::Value),
            "status" if self.keys.also.is_empty() => integer(Role::Status),
            "status" => {
                let also = std::mem::take(&mut self.keys.also);
                let others = also.iter().map(|status| self.number(status, ty));
                others.collect::<Result<_>>().map(Role::Outcome)
            }
            "bool" => integer(Role::Bool),
            "text_out" => {
                self.require(shaper.is_text(ty), "is not a pointer to characters")?;
                Ok(Role::Out(Output::Text(ty.clone())))
            }
            "out" => {
                self.require(shaper.handle(ty).is_some(), "is not a described handle")?;
                self.owned_or_plain(ty.clone()).map(Role::Out)
            }
            _ => {
                Err(self
                    .misfit("can only be \"status\", \"out\", \"text_out\", \"bool\" or \"raw\""))
            }
        }
    }

    pub fn output(&mut self, word: &str) -> Result<Role> {
        let (shaper, (to, is_mutable)) = (self.shaper, self.pointee()?);
        self.require(is_mutable, "is `const`, so the call can't write there")?;
        let is_text = word == "text_out";
        if word == "status" {
            return self
                .require(shaper.is_integer(&to), "does not point at an integer")
                .map(|()| Role::Status);
        }
        if is_text && shaper.is_text(&to) {
            return Ok(Role::Out(Output::Text(to)));
        }
        let is_list = is_text || self.keys.count.is_some() || self.keys.length.is_some();
        let is_bytes = is_list && (shaper.is_byte(&to) || shaper.is_named(&to, &["c_void"]));
        self.require(is_bytes || !is_text, "is not a pointer to characters")?;
        let to = match to {
            _ if is_bytes => Type::named("u8"),
            _ if is_list => self
                .require(shaper.is_value(&to), "points at something of no known size")
                .map(|()| to)?,
            _ => self.repeated(to)?,
        };
        let output = match word {
            "out" if self.keys.fields.is_some() && !is_list => {
                self.presets(&to).map(|presets| Output::Prepared(to, presets))?
            }
            "out" if shaper.is_bool(&to) && !is_list => Output::Bool(to),
            "out" => self.owned_or_plain(to)?,
            _ => Output::Plain(to),
        };
        if is_list { self.filled(output, is_text) } else { Ok(Role::Out(output)) }
    }

    fn owned_or_plain(&mut self, ty: Type) -> Result<Output> {
        let shaper = self.shaper;
        let Some(handle) = shaper.handle(&ty) else { return Ok(Output::Plain(ty)) };
        let raw = &shaper.calls.handles[handle].raw;
        self.require(
            shaper.context.facts.types.agree(raw, &ty),
            "gives a `const` handle, which can't be owned",
        )?;
        let (kept, release) = match (self.keys.part_of.take(), self.keys.release.take()) {
            (Some(_), Some(release)) => {
                return Err(Error::at(release.span(), "a part is never released"));
            }
            // Every handle keeps its target alive.
            (Some(whole), None) if shaper.target(self.parameter(&whole)?.1).is_some() => {
                (None, Release::Never)
            }
            (Some(whole), None) => (Some(whole), Release::Never),
            (None, Some(function)) => {
                (self.keys.keeps.take(), self.released_by(&function, handle)?)
            }
            (None, None) => {
                let has_release = shaper.calls.handles[handle].release.is_some();
                self.require(has_release, "gives a handle without a `release`, so it is `part_of` another or \"borrowed\"")?;
                (self.keys.keeps.take(), Release::Usual)
            }
        };
        let keeps = kept.map(|name| {
            let (place, ty) = self.parameter(&name)?;
            let kept = shaper.pointer_handle(ty);
            let kept = kept.ok_or_else(|| {
                Error::at(name.span(), format!("`{name}` is not a described handle"))
            })?;
            shaper.check_threads(handle, kept, &name).map(|()| place)
        });
        Ok(Output::Handle { ty: handle.to_owned(), keeps: keeps.transpose()?, release })
    }

    fn released_by(&self, written: &Text, handle: &str) -> Result<Release> {
        let (shaper, (function, signature)) = (self.shaper, self.shaper.function(written)?);
        let argument = match &signature.parameters[..] {
            [(_, ty)] if shaper.passes_handle(ty, handle) => Some(None),
            // It is kept until then, so it must not be something that can be released sooner.
            [(_, ty)]
                if shaper.handle(ty).is_none()
                    && (shaper.is_number(ty) || shaper.target(ty).is_some()) =>
            {
                self.only_parameter_of(ty).map(Some)
            }
            _ => None,
        };
        let message = || {
            format!(
                "`{function}` takes neither the handle nor one number or device of `{}`",
                self.function
            )
        };
        Ok(Release::By(
            function.to_owned(),
            argument.ok_or_else(|| Error::at(written.span(), message()))?,
        ))
    }

    fn only_parameter_of(&self, ty: &Type) -> Option<usize> {
        let parameters = self.signature.parameters.iter().enumerate();
        let mut places = parameters.filter(|(_, (_, own))| own == ty).map(|(place, _)| place);
        places.next().filter(|_| places.next().is_none())
    }

    fn is_count(&self, ty: &Type) -> bool {
        matches!(self.shaper.pointee(ty), Some((to, true)) if self.shaper.is_number(to))
    }

    fn filled(&mut self, item: Output, is_text: bool) -> Result<Role> {
        let shaper = self.shaper;
        let room =
            self.keys.room.take().map(|room| {
                self.supply(&room, Supply::Count, "an integer", |ty| shaper.is_number(ty))
            });
        let room = room.transpose()?;
        let extent = if let Some(count) = self.keys.count.take() {
            let fits = self.is_count(self.parameter(&count)?.1);
            Extent::Counted(self.supply(
                &count,
                Supply::Count,
                "a pointer to an integer",
                |_| fits,
            )?)
        } else if let Some(function) = self.keys.length.take() {
            self.asked(&function)?
        } else if let Type::Array(_, count) = self.repeated(Type::named("u8"))? {
            Extent::Fixed(count)
        } else {
            self.require(room.is_some(), "needs `room`, `count`, `length` or a number of `items`")?;
            Extent::Fixed(TEXT_ROOM)
        };
        Ok(Role::Filled { item, is_text, room, extent })
    }

    fn asked(&self, written: &Text) -> Result<Extent> {
        let (function, signature) = self.shaper.function(written)?;
        let arguments = signature.parameters.iter().map(|(_, ty)| match self.is_count(ty) {
            true => Some(None),
            false => self.only_parameter_of(ty).map(Some),
        });
        let arguments = arguments.collect::<Option<Vec<_>>>().filter(|arguments| {
            let counts = arguments.iter().filter(|argument| argument.is_none()).count();
            counts == 1 && signature.returns == self.signature.returns && !signature.variadic
        });
        let error = || {
            Error::at(written.span(), format!("`{function}` can't give the length for `{}`", self.function))
                .help("it must write one integer and return the same type, and each of its other parameters must have the type of exactly one of this function's")
        };
        Ok(Extent::Asked(function.to_owned(), arguments.ok_or_else(error)?))
    }

    pub fn query(&mut self, sets: bool) -> Result<Role> {
        let (shaper, (to, is_mutable)) = (self.shaper, self.pointee()?);
        self.require(
            shaper.is_named(&to, &["c_void"]) && (is_mutable || sets),
            "is not a `void *`",
        )?;
        let is_size = |ty: &Type| shaper.is_named(ty, &["usize"]);
        let Some(id_name) = self.keys.id.take() else { return Err(self.misfit("needs an `id`")) };
        let id = self.supply(&id_name, Supply::Alone, "an integer", |ty| shaper.is_integer(ty))?;
        let room = self
            .keys
            .room
            .take()
            .map(|room| self.supply(&room, Supply::Alone, "a `size_t`", is_size));
        let count = self.keys.count.take().map(|count| {
            let is_count =
                |ty: &Type| matches!(shaper.pointee(ty), Some((to, true)) if is_size(to));
            self.supply(&count, Supply::Alone, "a `size_t *`", is_count)
        });
        let (room, count) = (room.transpose()?, count.transpose()?);

        let id_type = &self.signature.parameters[id].1;
        let mut keys = shaper.keys_of(id_type);
        if shaper.keys_of(id_type).next().is_none() {
            let message = format!("no constant in [info] is a `{}`", shaper.spell(id_type));
            return Err(Error::at(id_name.span(), message));
        }
        let has_any_length =
            |answer: &Answer| !matches!(answer, Answer::Plain(_) | Answer::Bool(_));
        let (size, needed) = if sets { (room.or(count), "room") } else { (count, "count") };
        match keys.find(|(_, answer)| has_any_length(answer) && size.is_none()) {
            Some((constant, _)) => {
                Err(self.misfit(&format!("needs a `{needed}`, for `{constant}`")))
            }
            None => Ok(Role::Query { id, room, count, sets }),
        }
    }

    /// What can't be seen in one role alone.
    pub fn check_together(&self, roles: &[Role]) -> Result<()> {
        let refuse =
            |why: &str| Err(Error::at(self.span.clone(), format!("`{}` {why}", self.function)));
        let mut extents = roles.iter().filter_map(|role| match role {
            Role::Filled { extent, .. } => Some(extent),
            _ => None,
        });
        let extent = extents.next();
        if extents.any(|other| Some(other) != extent) {
            return refuse("fills lists of different lengths");
        }
        let queries = roles.iter().filter(|role| matches!(role, Role::Query { .. })).count();
        let writes_length = |length: &Length| {
            length
                .parameter()
                .is_some_and(|place| self.is_count(&self.signature.parameters[place].1))
        };
        for (place, role) in roles.iter().enumerate() {
            let is_repeatable = match role {
                Role::Out(Output::Handle { .. }) | Role::Consumed(_) => false,
                Role::Slice { length, .. } => !writes_length(length),
                _ => true,
            };
            let is_result = place == self.signature.parameters.len();
            let gives_something = role.output().is_some() || is_result && *role != Role::Status;
            if queries > 1 || queries == 1 && (gives_something || !is_repeatable) {
                return refuse("is an info query, so it can give nothing else");
            }
            if matches!(extent, Some(Extent::Counted(_))) && !is_repeatable {
                return refuse(
                    "is called twice for its list, so it can't also make or use up anything",
                );
            }
            let is_passed = |place: &usize| {
                matches!(roles[*place], Role::Value | Role::Handle { .. } | Role::Target { .. })
            };
            let (keeps, mut reused) = match role.output() {
                Some(Output::Handle { keeps, release: Release::By(_, argument), .. }) => {
                    (*keeps, Vec::from_iter(*argument))
                }
                Some(Output::Handle { keeps, .. }) => (*keeps, Vec::new()),
                _ => (None, Vec::new()),
            };
            if let Role::Filled { extent: Extent::Asked(_, arguments), .. } = role {
                reused.extend(arguments.iter().flatten());
            }
            if !reused.iter().all(is_passed) {
                return refuse(
                    "hands on an argument that is not a plain value, a handle or a device",
                );
            }
            if keeps.is_some_and(|place| {
                !matches!(roles[place], Role::Handle { is_optional: false, .. })
            }) {
                return refuse("can't keep a handle that is optional, raw or used up");
            }
        }
        Ok(())
    }
}
