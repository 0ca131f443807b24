//! Finding the value that a question asks for in its call's reply.

use std::ops::Range;

use capgen_capabilities::__private::{Argument, Bytes, Field, Form, Gives, RETURNED, Read, Span};
use toml::Spanned;

use super::arguments::{Place, Request};
use super::calls::Plan;
use super::forms::How;
use super::kinds::{is_integer, is_void};
use super::planner::{Asker, Planner};
use super::{idle, layout};
use crate::describe::discovery::{Question, Reading};
use crate::describe::schema::Text;
use crate::describe::values::TextOr;
use crate::error::{Error, Result};
use crate::facts::{Shape, Type};
use crate::leak;
use crate::model::KeyType;
use crate::validate::types;

pub struct Reply {
    pub read: Read,
    pub key: KeyType,
    /// The value's C type. An array of length 0 stands for one of any length.
    pub ty: Type,
}

impl Planner<'_> {
    /// Plans a question that does not belong to a property.
    pub fn ask(&mut self, question: &Spanned<Question>, asker: Asker) -> Result<Reply> {
        if question.get_ref().has_keys_of_a_property() {
            return Err(Error::at(
                question.span(),
                "this call has keys that only a property can have",
            ));
        }
        self.reply(question.get_ref(), question.span(), asker)
    }

    /// A question whose answer says how many there are.
    pub fn count(&mut self, question: &Spanned<Question>, asker: Asker) -> Result<Reply> {
        let reply = self.ask(question, asker)?;
        match reply.read.form {
            Form::Signed | Form::Unsigned | Form::Size => Ok(reply),
            _ => Err(Error::at(question.span(), "this must give a number")),
        }
    }

    /// The call that gives the length of another call's reply. Its `id` defaults to that call's.
    fn length(&mut self, mut call: Spanned<Question>, asker: Asker) -> Result<&'static Read> {
        let Question { id, args, .. } = call.get_mut();
        let mut roles = args.iter_mut().flat_map(Spanned::get_mut);
        if let (Some(role), Some(own)) =
            (roles.find(|role| role.get_ref().word() == Some("id")), &id)
        {
            (*role, *id) = (own.clone(), None);
        }
        Ok(leak::one(self.count(&call, asker)?.read))
    }

    pub fn reply(
        &mut self,
        question: &Question,
        span: Range<usize>,
        asker: Asker,
    ) -> Result<Reply> {
        let Some(written) = &question.otherwise else {
            return self.first_reply(question, span, asker, None);
        };
        let first = Question { otherwise: None, ..question.clone() };
        let other = self.reply(&written.get_ref().clone().over(first), written.span(), asker)?;
        let reply = self.first_reply(question, span, asker, Some(leak::one(other.read)))?;
        let is_counted = |reply: &Reply| reply.read.call.counted.is_some();
        if other.read.form != reply.read.form || is_counted(&other) != is_counted(&reply) {
            return Err(Error::at(written.span(), "this must give what the first call gives"));
        }
        Ok(reply)
    }

    /// A list whose items come from what the function returns: one for each call, or all at once.
    fn returned_list(
        &mut self,
        plan: Plan,
        gives: Gives,
        how: How,
        function: &Text,
    ) -> Result<Reply> {
        let (Some(item), [], None) = (plan.returned, &plan.outs[..], plan.counted) else {
            let message = format!("`{function}` must return the value, and have no `out`");
            return Err(Error::at(function.span(), message));
        };
        let is_names = matches!(gives, Gives::Names);
        let how = if is_names { How { reading: Some(Reading::Text), ..how } } else { how };
        let (form, key) = self.list(&item, how, &function.span())?;
        Ok(Reply { read: Read::new(plan.call, form), key, ty: Type::Array(item.into(), 0) })
    }

    fn first_reply(
        &mut self,
        question: &Question,
        span: Range<usize>,
        mut asker: Asker,
        otherwise: Option<&'static Read>,
    ) -> Result<Reply> {
        let function =
            question.call.as_ref().ok_or_else(|| Error::at(span.clone(), "missing key `call`"))?;
        idle::check_question(question, !asker.wants_success)?;
        let written =
            question.ty.as_ref().map(|ty| types::parse_value(ty, &self.facts.types)).transpose()?;
        let id = question.id.as_ref().map(|id| self.number(id)).transpose()?;
        asker.subject = asker.subject.or(id.map(|_| "id"));
        asker.after_init = question.after_init.unwrap_or(asker.after_init);
        let (length_field, counted_by) =
            match question.length.clone().map(|length| (length.span(), length.into_inner())) {
                None => (None, None),
                Some((span, TextOr::Text(field))) => (Some(Spanned::new(span, field)), None),
                Some((span, TextOr::Table(call))) => {
                    (None, Some(self.length(Spanned::new(span, *call), asker)?))
                }
            };
        let is_by_index = asker.subject.is_none() && question.passes("index");
        let wants_names =
            question.reading.as_ref().is_some_and(|how| *how.get_ref() == Reading::Names);
        let (gives, counted_by) = match (asker.members, counted_by) {
            (Some(members), _) => (Gives::Member(members), counted_by),
            (_, Some(count)) if is_by_index => (Gives::EachItem(count), None),
            _ if wants_names => (Gives::Names, counted_by),
            _ => (Gives::Reply, counted_by),
        };
        if matches!(gives, Gives::EachItem(_)) {
            asker.subject = Some("index");
        }
        let plan = self.plan(&Request {
            gives,
            otherwise,
            function,
            arguments: question.args.as_ref().map_or(&[], |args| args.get_ref()),
            span: question.args.as_ref().map_or(function.span(), Spanned::span),
            asker,
            id: question.id.as_ref(),
            counted_by,
            holds: written.as_ref(),
            has_status: question.status != Some(false),
        })?;
        let mut read = Read { id: id.unwrap_or(0), ..Read::new(plan.call, &Form::Success) };
        let mut how = How {
            reading: question.reading.as_ref().map(|reading| *reading.get_ref()),
            scale: question.scale.as_ref().map(|scale| *scale.get_ref()),
            numbers: question.numbers.as_ref().map(|numbers| *numbers.get_ref()),
        };
        how.reading = how.reading.or(how.scale.map(|_| Reading::Version));
        if asker.wants_success {
            return Ok(Reply { read, key: KeyType::Plain("bool"), ty: Type::named("bool") });
        }
        if matches!(gives, Gives::EachItem(_) | Gives::Names) {
            idle::check_returned_list(question)?;
            let mut reply = self.returned_list(plan, gives, how, function)?;
            reply.read.id = read.id;
            return Ok(reply);
        }
        let scale_span = question.scale.as_ref().map(Spanned::span);
        let unscaled = |form: &Form| match &scale_span {
            Some(span) if !matches!(form, Form::PackedVersion { .. } | Form::List { .. }) => Err(
                Error::at(span.clone(), format!("`{function}` gives no packed number to scale")),
            ),
            _ => Ok(()),
        };
        if plan.outs.len() > 1 && question.field.is_none() {
            read.form = self.version_of_several(&plan.outs, how, function)?;
            unscaled(read.form)?;
            return Ok(Reply { read, key: KeyType::Plain("Version"), ty: Type::named("c_int") });
        }

        let whole = self.whole(&plan, written.as_ref(), function)?;
        if plan.counted.is_some() && !matches!(whole[0].ty, Type::Array(_, 0)) {
            read.whole = Some(whole[0].span.size);
            read.may_be_narrow =
                question.narrow == Some(true) && is_integer(&whole[0].ty, &self.facts.types);
        }
        let (mut place, by_field) = self.select(&whole, question.field.as_ref())?;
        if let (None, Some(ty), Some(text)) = (&plan.counted, written, &question.ty) {
            let is_open = matches!(ty, Type::Array(_, 0));
            if !is_open
                && layout::of(&ty, &self.facts.types).map(|layout| layout.size)
                    != Some(place.span.size)
            {
                return Err(Error::at(
                    text.span(),
                    format!("`{text}` is not as large as the value"),
                ));
            }
            place.ty = if is_open { place.ty } else { ty };
        }
        read.part = Some(place.span).filter(|_| plan.counted.is_none() || question.field.is_some());
        if let Some(length) = &length_field {
            let (length_place, _) = self.select(&whole, Some(length))?;
            if !is_integer(&length_place.ty, &self.facts.types) {
                return Err(Error::at(length.span(), format!("`{length}` is not an integer")));
            }
            if !matches!(self.facts.types.underlying(&place.ty), Type::Array(..)) {
                return Err(Error::at(length.span(), "only an array has a `length`"));
            }
            read.length = Some(length_place.span);
        }
        let how = by_field.filter(|_| how.scale.is_none()).unwrap_or(how);
        let blamed = scale_span.clone().or(question.reading.as_ref().map(Spanned::span));
        let (form, key) = self.form(&place.ty, how, &blamed.unwrap_or(function.span()))?;
        unscaled(form)?;
        read.form = match (form, plan.call.counted) {
            (&Form::List { stride, item }, Some(counted)) => {
                let item = self.without_presets(item, place.span, counted.presets);
                self.share(Form::List { stride, item })
            }
            _ => self.without_presets(form, place.span, plan.call.presets),
        };
        Ok(Reply { read, key, ty: place.ty })
    }

    /// The fields of a struct that were set before the call are no part of its answer.
    fn without_presets(
        &mut self,
        form: &'static Form,
        place: Span,
        presets: &[(Span, Argument)],
    ) -> &'static Form {
        let Form::Record(fields) = form else { return form };
        let is_answer = |field: &&Field| {
            presets.iter().all(|(set, _)| *set != layout::within(place, field.span))
        };
        self.share(Form::Record(leak::all(fields.iter().filter(is_answer).copied())))
    }

    fn version_of_several(
        &mut self,
        outs: &[Place],
        how: How,
        function: &Text,
    ) -> Result<&'static Form> {
        let are_numbers =
            outs.len() <= 4 && outs.iter().all(|out| is_integer(&out.ty, &self.facts.types));
        if how.reading != Some(Reading::Version) || !are_numbers {
            let names = Vec::from_iter(outs.iter().map(|out| out.name.as_str())).join(", ");
            return Err(Error::at(function.span(), format!("`{function}` has several `out`s"))
                .help(format!(
                    "name one as the `field` ({names}), or read them `as = \"version\"`"
                )));
        }
        Ok(self.share(Form::Version(leak::all(outs.iter().map(|out| out.span)))))
    }

    /// All that the call gives: what it counted, its `out`s, or else what it returns.
    fn whole(&self, plan: &Plan, written: Option<&Type>, function: &Text) -> Result<Vec<Place>> {
        let types = &self.facts.types;
        let ty = match (&plan.counted, written, &plan.returned) {
            (Some(item), None, _) if is_void(item, types) => {
                return Err(Error::at(
                    function.span(),
                    format!("`{function}` does not say what it writes"),
                )
                .help("give the `type`, such as \"u32\", \"[usize]\" or \"text\""));
            }
            (Some(_), Some(written), _) => written.clone(),
            (Some(item), None, _) => Type::Array(item.clone().into(), 0),
            _ if !plan.outs.is_empty() => return Ok(plan.outs.clone()),
            (.., Some(returned)) => returned.clone(),
            _ => {
                return Err(Error::at(function.span(), format!("`{function}` gives no value"))
                    .help("mark the parameter that it writes to as `out`"));
            }
        };
        let no_size =
            || Error::at(function.span(), "the value has no known size, or more than 64 KiB");
        let offset = if plan.counted.is_some() { Bytes::fixed(0) } else { RETURNED };
        let span = Span { offset, size: layout::of(&ty, types).ok_or_else(no_size)?.size };
        Ok(vec![Place { name: String::new(), ty, span, chained: Vec::new() }])
    }

    /// Follows `a.b.c` through structs and the pointers that were preset. Where there are several
    /// places, it starts with the name of one. Also gives what `[read_as]` says of the last field.
    fn select(&self, places: &[Place], path: Option<&Text>) -> Result<(Place, Option<How>)> {
        let (types, mut place, mut how) = (&self.facts.types, places[0].clone(), None);
        let Some(path) = path else { return Ok((place, how)) };
        let mut choices = if places.len() > 1 { places.to_vec() } else { Vec::new() };
        for name in path.get_ref().split('.') {
            if let (true, Some(Shape::Record(record))) =
                (choices.is_empty(), types.shape(types.underlying(&place.ty)))
            {
                let fields = layout::fields(record, types).unwrap_or_default().into_iter();
                choices.clone_from(&place.chained);
                choices.extend(fields.map(|field| Place {
                    name: field.name.to_owned(),
                    ty: field.ty.clone(),
                    span: layout::within(place.span, field.span),
                    chained: Vec::new(),
                }));
            }
            let Some(index) = choices.iter().position(|choice| choice.name == name) else {
                let known: Vec<_> = choices.iter().map(|choice| choice.name.as_str()).collect();
                let otherwise = match known[..] {
                    [] => "only a struct has fields".to_owned(),
                    _ => format!("it has: {}", known.join(", ")),
                };
                let error = Error::at(path.span(), format!("the reply has no field `{name}`"));
                return Err(error.suggest(name, &known, otherwise));
            };
            how = self.read_as(&place.ty, &format!(".{name}"));
            place = std::mem::take(&mut choices).swap_remove(index);
        }
        Ok((place, how))
    }
}
