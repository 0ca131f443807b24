//! Turning the names in a model into the places of rows.

use capgen_capabilities::__private::{self as rt, Address, ExtensionId, PropertyId};

use super::{Builder, other_api};
use crate::facts::Lookup;
use crate::facts::unpack_version;
use crate::leak;
use crate::model::{Case, Condition, Extension, Fallback, Lister, Member, Origin, Part};

impl Builder<'_> {
    pub fn extension_id(&self, name: &str) -> ExtensionId {
        ExtensionId(self.model.extensions.get_index_of(name).expect("names are validated") as u16)
    }

    pub fn extension(&mut self, name: &str, extension: &Extension) -> rt::ExtensionRow {
        let mut functions =
            Vec::from_iter(extension.members.iter().map(|member| self.member(member)));
        if let Some(object) = &extension.enabled_on {
            functions.iter_mut().zip(&extension.members).for_each(|(row, member)| {
                self.leave_to(object, &member.function, row);
            });
        }
        rt::ExtensionRow {
            name: self.arrays.text(name),
            scope: extension.scope.runtime(),
            conditions: self.conditions(&extension.conditions),
            base: extension.base.as_ref().map(|base| self.extension_id(base)),
            functions: self.arrays.functions.add_run(&functions, rt::Functions),
        }
    }

    /// Keeps a function's resolver from being asked with any handle of the library but the object's.
    fn leave_to(&mut self, object: &str, function: &str, row: &mut rt::FunctionRow) {
        let Lookup::Resolver(name) = &self.model.functions[function].lookup else { return };
        let shared = self.model.discovery.resolvers[name];
        if shared.object.is_none() {
            let own = leak::one(rt::Resolver { object: Some(leak::text(object)), ..*shared });
            let place = self.arrays.resolvers.add_as(format!("{name} of {object}"), &[own]);
            row.lookup = rt::Lookup::Resolver(rt::ResolverId(place));
        }
    }

    fn member(&mut self, member: &Member) -> rt::FunctionRow {
        let functions = &self.model.functions;
        let aliases = Vec::from_iter(functions[&member.function].aliases.iter().map(|alias| {
            let conditions = [&functions[&alias.function].conditions[..], &alias.conditions];
            rt::Alias {
                function: self.function(&alias.function, &conditions.concat()),
                extension: alias.extension.as_ref().map(|name| self.extension_id(name)),
            }
        }));
        let mut function = self.function(&member.function, &member.conditions);
        if self.model.gaps.functions.contains_key(&member.function) {
            // The command has no fallback's code, and calls nothing through a table.
            static NEVER_CALLED: u8 = 0;
            let filler = [Address::of((&raw const NEVER_CALLED).cast())];
            let filler = self.arrays.gap_fillers.add_as(member.function.clone(), &filler);
            function.lookup = rt::Lookup::ExportOr(rt::FillerId(filler));
        }
        rt::FunctionRow {
            is_optional: member.optional.is_some(),
            is_proven: member.is_proven,
            aliases: self.arrays.aliases.add_run(&aliases, rt::Aliases),
            ..function
        }
    }

    fn function(&mut self, name: &str, when: &[Condition]) -> rt::FunctionRow {
        let (function, arrays) = (&self.model.functions[name], &mut self.arrays);
        let lookup = match &function.lookup {
            Lookup::Export => rt::Lookup::Export,
            Lookup::Resolver(name) => {
                let resolver = [self.model.discovery.resolvers[name]];
                rt::Lookup::Resolver(rt::ResolverId(
                    arrays.resolvers.add_as(name.clone(), &resolver),
                ))
            }
            Lookup::Bitcode(signature) => rt::Lookup::Bitcode(arrays.text(signature)),
            Lookup::Versioned { base, version, per_thread } => {
                let (base, version) = (arrays.text(base), arrays.version(unpack_version(*version)));
                per_thread.as_ref().map_or(
                    rt::Lookup::Versioned(base, version),
                    |(export, since)| {
                        let (export, since) =
                            (arrays.text(export), arrays.version(unpack_version(*since)));
                        rt::Lookup::Streamed(base, version, export, since)
                    },
                )
            }
        };
        rt::FunctionRow {
            symbol: arrays.text(&function.symbol),
            lookup,
            is_optional: false,
            is_proven: true,
            conditions: self.conditions(when),
            aliases: rt::Aliases(0, 0),
        }
    }

    pub fn fallback(&mut self, name: &str, fallback: &Fallback) -> rt::FallbackRow {
        let extensions =
            Vec::from_iter(fallback.extensions.iter().map(|own| self.extension_id(own)));
        rt::FallbackRow {
            name: self.arrays.text(&self.model.functions[name].symbol),
            extensions: self.arrays.extension_lists.add_run(&extensions, rt::ExtensionIds),
            emulation: fallback.emulation.as_ref().map(|emulation| rt::Emulation {
                conditions: self.conditions(&emulation.conditions),
                adapts: emulation.earlier.is_some(),
                timing: emulation.timing.as_ref().map(|timing| self.arrays.text(timing)),
            }),
        }
    }

    pub fn property(&mut self, name: &str) -> PropertyId {
        if let Some(place) = self.arrays.properties.get_index_of(name) {
            return PropertyId(place as u16);
        }
        let property = &self.model.properties[name];
        let within = property.object.map(|object| Condition::Within(object.to_owned()));
        let conditions = Vec::from_iter(within.into_iter().chain(property.conditions.clone()));
        let row = rt::PropertyRow {
            name: self.arrays.text(name),
            scope: property.scope.runtime(),
            conditions: self.conditions(&conditions),
            origin: self.origin(&property.origin),
            is_portable: property.is_portable,
            varies: property.varies,
        };
        PropertyId(self.arrays.properties.insert_full(name.to_owned(), row).0 as u16)
    }

    fn origin(&mut self, origin: &Origin) -> rt::Origin {
        // Calls, forms and listers that are alike have one address already.
        match *origin {
            Origin::Read(own @ rt::Read { call, form, whole, may_be_narrow, part, length, id }) => {
                let key = format!("{call:p} {form:p} {:?}", (whole, may_be_narrow, part, length));
                let read = self.arrays.reads.add_as(key, &[rt::Read { id: 0, ..own }]);
                rt::Origin::Read(rt::Query(rt::ReadId(read), self.arrays.number(id)))
            }
            Origin::Derived(form, ref cases) => {
                let cases = Vec::from_iter(cases.iter().map(|case| self.case(case)));
                let form = rt::FormId(self.arrays.forms.add(form));
                rt::Origin::Derived(form, self.arrays.cases.add_run(&cases, rt::Cases))
            }
            Origin::FileName => rt::Origin::FileName,
            Origin::Listed(ref lister) => {
                let lister: &dyn rt::ListNames = match lister {
                    Lister::Family(family) => *family,
                    Lister::OtherApi(need) => leak::one(other_api(need)),
                };
                let place = self.arrays.listers.add_as(format!("{lister:p}"), &[lister]);
                rt::Origin::Listed(rt::ListerId(place))
            }
        }
    }

    fn case(&mut self, case: &Case) -> rt::Case {
        let parts = Vec::from_iter(case.parts.iter().map(|part| match part {
            Part::Number(number) => rt::Part::Number(self.arrays.number(*number)),
            Part::Text(text) => rt::Part::Text(self.arrays.text(text)),
            Part::Value(name) => rt::Part::Value(self.property(name)),
            Part::Field(name, field) => {
                rt::Part::Field(self.property(name), self.arrays.text(field))
            }
            Part::Largest(name, field, flags) => {
                let list = self.property(name);
                rt::Part::Largest(list, self.arrays.text(field), self.arrays.number(*flags))
            }
        }));
        let parts = self.arrays.parts.add_run(&parts, rt::Parts);
        rt::Case { when: self.conditions(&case.when), parts, is_unique: case.is_unique }
    }

    fn conditions(&mut self, conditions: &[Condition]) -> rt::Conditions {
        let rows = Vec::from_iter(conditions.iter().map(|condition| self.condition(condition)));
        self.arrays.conditions.add_run(&rows, rt::Conditions)
    }

    fn condition(&mut self, condition: &Condition) -> rt::Condition {
        use rt::Condition::*;
        match *condition {
            Since(version) => Since(self.arrays.version(version)),
            EffectiveBelow(version) => EffectiveBelow(self.arrays.version(version)),
            RemovedIn(version) => RemovedIn(self.arrays.version(version)),
            Advertised(ref names) => Advertised(self.arrays.texts(names)),
            Claims(ref name) => Claims(self.arrays.text(name)),
            Revision { ref name, min, known } => {
                let [min, known] = [min, known].map(|limit| Some(self.arrays.version(limit?)));
                Revision { name: self.arrays.text(name), min, known }
            }
            EarlierRevision(ref name, limit) => {
                EarlierRevision(self.extension_id(name), self.arrays.version(limit))
            }
            Attribute { ref property, ref bits, since } => Attribute {
                property: self.property(property),
                bits: self.arrays.number(bits.as_ref().map_or(!0, |(_, mask)| *mask)),
                since: since.map(|since| self.arrays.version(since)),
            },
            Architecture(ref name, needs) => {
                Architecture(self.property(name), self.arrays.version(needs))
            }
            Compare(ref name, operator, ref operand) => {
                Compare(self.property(name), operator, self.arrays.text(operand))
            }
            Answers(ref name) => Answers(self.property(name)),
            Within(ref object) => Within(self.arrays.text(object)),
            Extension(ref name) => Extension(self.extension_id(name)),
            Without(ref name) => Without(self.extension_id(name)),
            All(ref inner) => All(self.conditions(inner)),
            Any(ref inner) => Any(self.conditions(inner)),
        }
    }
}
