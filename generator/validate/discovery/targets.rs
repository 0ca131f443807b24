//! How each kind of target is listed, and what identifies it.

use capgen_capabilities::__private::{Form, Gives, Listing, Manner, Read, Resolver};
use toml::Spanned;

use super::forms::is_named_version;
use super::kinds::{is_character, is_integer, is_pointer};
use super::objects::handle_type;
use super::planner::{Asker, Planner};
use super::replies::Reply;
use crate::describe::NOWHERE;
use crate::describe::discovery::{Question, Reading, Source, Target, is_set};
use crate::describe::schema::{Text, VersionQuery};
use crate::describe::values::{Literal, TextOr};
use crate::error::{Error, Result};
use crate::facts::{Scope, Type, Value};
use crate::leak;
use crate::model::{Case, Level, Model, Origin, Part, Property};
use crate::validate::patterns::{Names, is_pattern};

impl Planner<'_> {
    /// Takes the discovery and the properties of a built-in API. Their keys' types may not be here.
    pub fn borrow(&mut self, lender: Model) -> Result<()> {
        if let Some(query) = &self.api.version {
            return Err(Error::at(query.span(), "this API's back end reads the version itself"));
        }
        let objects = std::mem::take(&mut self.discovery.objects);
        (self.discovery, self.properties) = (lender.discovery, lender.properties);
        self.discovery.objects = objects;
        self.discovery.levels.iter_mut().for_each(|level| level.handle = None);
        let extensions = &self.api.extensions;
        self.properties.retain(|name, own| !own.is_portable || !extensions.contains_key(&**name));
        for property in self.properties.values_mut() {
            property.key.take_if(|(_, ty)| ty.newtype().is_some());
        }
        self.name_handles()
    }

    pub fn add_levels(&mut self) -> Result<()> {
        let (api, none) = (self.api, Target::default());
        let library = api.targets.get(&Scope::Library).unwrap_or(&none);
        self.discovery.survives_fork = api
            .targets
            .values()
            .flat_map(|target| &target.survives_fork)
            .all(|survives| *survives.get_ref());
        self.discovery.needs_version = is_set(&library.needs_version);
        let only_a_loader = is_set(&library.loader_only);
        let judges_alone = only_a_loader || is_set(&library.judges_alone);
        let root = Level { only_a_loader, judges_alone, ..Level::new(Scope::Library) };
        self.discovery.levels.push(root);
        api.targets
            .values()
            .flat_map(|target| &target.init)
            .try_for_each(|init| self.add_init(init))?;
        for scope in [Scope::Platform, Scope::Device] {
            let Some((key, written)) = api.targets.get_key_value(&scope) else { continue };
            let level = self.listed(key, written)?;
            self.discovery.levels.push(level);
        }
        if self.discovery.narrowest() == Scope::Platform {
            let span =
                api.targets.get_key_value(&Scope::Platform).map_or(NOWHERE, |(key, _)| key.span());
            return Err(Error::at(span, "a platform lists devices").help("add [targets.device]"));
        }
        for function in library.required.iter() {
            let entry_point =
                self.entry_point(self.functions.exactly(function)?, function.span(), None)?;
            self.discovery.required.push(entry_point);
        }
        self.name_handles()
    }

    fn name_handles(&mut self) -> Result<()> {
        let handles = &self.api.handles;
        for (scope, name) in
            [(Scope::Platform, &handles.platform), (Scope::Device, &handles.device)]
        {
            let Some(name) = name else { continue };
            self.require_level(scope, name.span())?;
            let (named, all) = (handle_type(name, &self.facts.types)?, &self.facts.types);
            let listed = self.level(scope).handle.replace(named.clone());
            if listed.is_some_and(|listed| !all.agree(&listed, &named)) {
                return Err(Error::at(name.span(), format!("the listing gives no `{name}`")));
            }
        }
        Ok(())
    }

    fn level(&mut self, scope: Scope) -> &mut Level {
        self.discovery.levels.iter_mut().find(|level| level.scope == scope).expect("it is listed")
    }

    /// The level of whoever is asked.
    fn identity(&mut self, asker: Asker) -> &mut Level {
        let Some(object) = asker.object else { return self.level(asker.scope()) };
        self.discovery.objects[object].identity.as_mut().expect("it has keys of its own")
    }

    fn add_init(&mut self, init: &Spanned<Question>) -> Result<()> {
        if self.discovery.init.is_some() {
            return Err(Error::at(init.span(), "an API is started once, so it has one `init`"));
        }
        let types = &self.facts.types;
        let returns_handle = match self.returned_by(init.get_ref()).map(|ty| types.underlying(ty)) {
            Some(Type::Ptr(to) | Type::ConstPtr(to)) => !is_character(to, types),
            _ => false,
        };
        let creates = init.get_ref().passes("out") || returns_handle;
        let mut reply = self.ask(init, Asker { wants_success: !creates, ..Asker::default() })?;
        if creates {
            reply.read.form = self.handle_form(&reply.ty, init)?;
            self.level(Scope::Library).handle = Some(reply.ty);
        }
        self.discovery.init = Some(leak::one(reply.read));
        Ok(())
    }

    fn handle_form(&mut self, ty: &Type, question: &Spanned<Question>) -> Result<&'static Form> {
        let is_pointer = is_pointer(ty, &self.facts.types);
        if !is_pointer && !is_integer(ty, &self.facts.types) {
            return Err(Error::at(
                question.span(),
                "this must give a handle: a pointer or an integer",
            ));
        }
        Ok(self.share(Form::Handle { is_pointer }))
    }

    fn listed(&mut self, key: &Spanned<Scope>, written: &Target) -> Result<Level> {
        let scope = *key.get_ref();
        let asker = Asker { own: None, ..self.asker(scope) };
        let (listing, handle) = match (&written.count, &written.at, &written.list) {
            (Some(count), at, None) => self.indexed(count, at.as_ref(), asker)?,
            (count, None, Some(list)) => {
                let mut list = list.clone();
                if let Some(count) = count {
                    let call = TextOr::Table(count.get_ref().clone().into());
                    list.get_mut().length = Some(Spanned::new(count.span(), call));
                }
                let (mut lists, mut handle) = (Vec::new(), Type::named("c_int"));
                for list in [&list].into_iter().chain(&written.also_list) {
                    let Reply { read, ty, .. } = self.ask(list, asker)?;
                    let is_gathered = matches!(
                        read.call.manner,
                        Some(Manner { gives: Gives::Names | Gives::EachItem(_), .. })
                    );
                    let is_counted =
                        read.call.counted.is_some() || read.length.is_some() || is_gathered;
                    let (&Form::List { stride, .. }, Type::Array(item, _), true) =
                        (read.form, ty, is_counted)
                    else {
                        return Err(Error::at(list.span(), "this must give a list of handles")
                            .help("mark the array as `out`, and one parameter as `count` or add a `count` call"));
                    };
                    let item_form = self.handle_form(&item, list)?;
                    let form = self.share(Form::List { stride, item: item_form });
                    lists.push(leak::one(Read { form, ..read }));
                    if lists.len() > 1 && !self.facts.types.agree(&handle, &item) {
                        return Err(Error::at(list.span(), "this lists another type than `list`"));
                    }
                    handle = *item;
                }
                (Listing::Filled(leak::all(lists)), handle)
            }
            _ => {
                return Err(Error::at(key.span(), format!("nothing says how each {scope} is listed"))
                    .help("give a `list`, or else a `count` and the call that gives the handle `at` an index"));
            }
        };
        Ok(Level { listing, handle: Some(handle), ..Level::new(scope) })
    }

    fn indexed(
        &mut self,
        count: &Spanned<Question>,
        at: Option<&Spanned<Question>>,
        asker: Asker,
    ) -> Result<(Listing, Type)> {
        let counted = self.count(count, asker)?;
        let count = leak::one(counted.read);
        let Some(at) = at else { return Ok((Listing::Indexed { count, at: None }, counted.ty)) };
        let Reply { read, ty, .. } = self.ask(at, Asker { subject: Some("index"), ..asker })?;
        if !at.get_ref().passes("index") {
            return Err(Error::at(at.span(), "no argument of this call is `index`"));
        }
        let form = self.handle_form(&ty, at)?;
        Ok((Listing::Indexed { count, at: Some(leak::one(Read { form, ..read })) }, ty))
    }

    /// Adds what each target is known by, now that the properties are there to name.
    pub fn add_identities(&mut self) -> Result<()> {
        let api = self.api;
        if let Some(query) = &api.version {
            let question = self.question_of(query.get_ref())?;
            let source = Spanned::new(query.span(), TextOr::Table(question.into()));
            self.level(Scope::Library).version =
                self.version(&source, self.asker(Scope::Library))?;
        }
        for (scope, written) in &api.targets {
            self.add_identity(self.asker(*scope.get_ref()), written)?;
        }
        for (name, written) in api.objects.iter().filter(|(_, object)| object.has_identity()) {
            self.add_identity(self.object_asker(name.get_ref()), &written.as_target())?;
        }
        let named = self.properties.get("name").map(|name| self.asker_of(name.scope, name.object));
        if let Some(asker) = named
            && asker.object.is_none_or(|object| api.objects[object].has_identity())
            && let Level { name: None, named_by: None, .. } = self.identity(asker)
        {
            self.add_name(&Spanned::new(NOWHERE, TextOr::Text("name".to_owned())), asker)?;
        }
        Ok(())
    }

    fn add_name(&mut self, source: &Source, asker: Asker) -> Result<()> {
        let mut source = source.clone();
        let text = Spanned::new(source.span(), Reading::Text);
        if let TextOr::Table(question) = source.get_mut() {
            question.reading.get_or_insert(text);
        }
        match source.get_ref() {
            TextOr::Text(name) if self.plain_read(name).is_none() => {
                let property = Spanned::new(source.span(), name.clone());
                self.require_property(&property, asker, "text", Form::is_text)?;
                self.identity(asker).named_by = Some(name.clone());
            }
            _ => {
                self.identity(asker).name =
                    Some(self.source(&source, asker, "text", Form::is_text)?)
            }
        }
        Ok(())
    }

    /// A property's call, unless it is derived or may not be asked everywhere.
    fn plain_read(&self, property: &str) -> Option<Read> {
        let Origin::Read(read) = self.properties.get(property)?.origin else { return None };
        (!self.conditional.contains(property)).then_some(read)
    }

    fn add_identity(&mut self, asker: Asker, written: &Target) -> Result<()> {
        if let Some(source) = &written.version {
            if !self.identity(asker).version.is_empty() {
                return Err(Error::at(source.span(), "`version` at the top already says this"));
            }
            self.identity(asker).version = self.version(source, asker)?;
        }
        if let Some(source) = &written.name {
            self.add_name(source, asker)?;
        }
        if let Some(source) = &written.parent {
            let is_handle = |form: &Form| matches!(form, Form::Handle { .. });
            self.identity(asker).parent = Some(self.source(source, asker, "a handle", is_handle)?);
        }
        let has_names = |form: &Form| match form {
            Form::List { item, .. } => item.label().is_text(),
            _ => form.is_text(),
        };
        let has_revisions = |form: &Form| matches!(form, Form::List { item: Form::Record(fields), .. } if is_named_version(fields));
        for name in written.advertised.iter() {
            self.require_property(name, asker, "text or a list of names", has_names)?;
        }
        for name in written.revisions.iter() {
            self.require_property(name, asker, "a list of names with versions", has_revisions)?;
        }
        for name in written.known_names.iter() {
            let names = self.known_names(name)?;
            self.discovery.known_names.extend(names);
        }
        let is_malformed = |name: &str| name.is_empty() || name.contains(['=', '\0']);
        if let Some(name) = written.hidden_by.iter().find(|name| is_malformed(name.get_ref())) {
            return Err(Error::at(name.span(), "this is not the name of a variable"));
        }
        let level = self.identity(asker);
        level.hidden_by = written.hidden_by.strings();
        level.monitors_only = is_set(&written.monitors_only);
        level.is_uncapped |= is_set(&written.uncapped);
        level.any_case = is_set(&written.any_case);
        level.version_prefix = written.version_prefix.as_ref().map(Text::to_string);
        level.separators = written.separators.as_ref().map(Text::to_string).unwrap_or_default();
        (level.advertised, level.revisions) =
            (written.advertised.strings(), written.revisions.strings());
        Ok(())
    }

    /// A name as it stands, or the values of the string constants that a pattern matches.
    fn known_names(&self, name: &Text) -> Result<Vec<String>> {
        if !is_pattern(name.get_ref()) {
            return Ok(vec![name.to_string()]);
        }
        let value = |constant: &str| match &self.facts.constants[constant].value {
            Value::Text { text } => Some(text.clone()),
            _ => None,
        };
        Ok(self.constants.matching(name)?.into_iter().filter_map(value).collect())
    }

    /// The short form, `version = { function = "..." }`, whose every parameter is an `out`.
    fn question_of(&self, VersionQuery { function, scale }: &VersionQuery) -> Result<Question> {
        let types = &self.facts.types;
        let signature = &self.facts.functions[self.functions.exactly(function)?].signature;
        let fills = |(_, ty): &(_, Type)| matches!(types.underlying(ty), Type::Ptr(to) if is_integer(to, types));
        let gives = signature.returns.is_some() || !signature.parameters.is_empty();
        if !gives || signature.parameters.len() > 3 || !signature.parameters.iter().all(fills) {
            return Err(Error::at(function.span(), format!("a version can't be read from `{function}`"))
                .help("it must take nothing and return a string or an integer, or fill one to three `int *`"));
        }
        let out = Spanned::new(function.span(), Literal::Word("out".to_owned()));
        let args = Spanned::new(function.span(), vec![out; signature.parameters.len()]);
        let (call, scale) = (Some(function.clone()), scale.clone());
        Ok(Question { call, args: Some(args), scale, ..Question::default() })
    }

    fn version(&mut self, source: &Source, asker: Asker) -> Result<&'static [&'static Read]> {
        let mut source = source.clone();
        if let TextOr::Table(question) = source.get_mut() {
            let span = question.call.as_ref().map_or(NOWHERE, Spanned::span);
            question.reading.get_or_insert(Spanned::new(span, Reading::Version));
            // Loading asks for a library's version, and must not start it.
            question
                .after_init
                .get_or_insert(asker.scope() != Scope::Library || asker.object.is_some());
        }
        let is_version = |form: &Form| {
            form.is_text() || matches!(form, Form::PackedVersion { .. } | Form::Version(_))
        };
        let reads = match self.numbers_of(&source, asker) {
            Some(numbers) => numbers,
            None => vec![self.source(&source, asker, "a version", is_version)?],
        };
        let mut resolvers = reads.iter().filter_map(|read| read.call.function.resolver);
        if resolvers.any(depends_on_a_version) {
            return Err(Error::at(source.span(), "this call's resolver depends on the version"));
        }
        Ok(leak::all(reads))
    }

    /// The reads of a version that is made `from` numbers, each of which has a call of its own.
    fn numbers_of(&self, source: &Source, asker: Asker) -> Option<Vec<&'static Read>> {
        let TextOr::Text(name) = source.get_ref() else { return None };
        let property = self.properties.get(name).filter(|property| is_of(property, asker))?;
        let Origin::Derived(Form::Version(_), cases) = &property.origin else { return None };
        let ([Case { parts, .. }], false) = (&cases[..], self.conditional.contains(name)) else {
            return None;
        };
        let read = |part: &Part| {
            let Part::Value(name) = part else { return None };
            self.plain_read(name)
                .filter(|_| self.properties[name].scope <= asker.scope())
                .map(leak::one)
        };
        parts.iter().map(read).collect::<Option<Vec<_>>>().filter(|reads| reads.len() > 1)
    }

    fn source(
        &mut self,
        source: &Source,
        asker: Asker,
        what: &str,
        fits: fn(&Form) -> bool,
    ) -> Result<&'static Read> {
        let read = match source.get_ref() {
            TextOr::Table(question) => {
                self.ask(&Spanned::new(source.span(), (**question).clone()), asker)?.read
            }
            TextOr::Text(name) => {
                self.require_property(
                    &Spanned::new(source.span(), name.clone()),
                    asker,
                    what,
                    fits,
                )?;
                self.plain_read(name).ok_or_else(|| {
                    let why = "name a property that has a call of its own, and no condition";
                    Error::at(source.span(), why)
                })?
            }
        };
        let misfit = || Error::at(source.span(), format!("this must give {what}"));
        fits(read.form).then(|| leak::one(read)).ok_or_else(misfit)
    }

    fn require_property(
        &self,
        name: &Text,
        asker: Asker,
        what: &str,
        fits: impl Fn(&Form) -> bool,
    ) -> Result<()> {
        let property =
            &self.properties[Names::new("property", self.properties.keys()).exactly(name)?];
        let owner = asker.object.unwrap_or(asker.scope().runtime().as_str());
        match is_of(property, asker) && fits(property.form()) {
            true => Ok(()),
            false => Err(Error::at(
                name.span(),
                format!("this must be a property of the {owner} that is {what}"),
            )),
        }
    }
}

fn is_of(property: &Property, asker: Asker) -> bool {
    property.scope == asker.scope() && property.object == asker.object
}

fn depends_on_a_version(resolver: &Resolver) -> bool {
    let mut others = resolver.otherwise.into_iter().chain(resolver.address.call.function.resolver);
    let is_versioned = match resolver.address.call.manner {
        Some(Manner { gives: Gives::Member(members), .. }) => {
            members.iter().any(|member| member.since.is_some())
        }
        _ => false,
    };
    is_versioned || resolver.since.is_some() || others.any(depends_on_a_version)
}
