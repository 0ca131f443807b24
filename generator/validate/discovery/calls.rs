//! Turning a described call into one that the runtime can make.

use capgen_capabilities::__private::{
    Argument, Bytes, Call, Declaration, Driver, Gives, MAX_ARGUMENTS, Manner, Meaning, Resolver,
};
use toml::Spanned;

use super::arguments::{Frame, Place, Request, lay_out};
use super::kinds::{are_numbers, is_integer, is_pointer};
use super::layout;
use super::planner::{Asker, Planner};
use crate::describe::discovery::Reading;
use crate::describe::schema::{Abi, Text};
use crate::error::{Error, Result};
use crate::facts::{Scope, Type, Types};
use crate::leak;
use crate::rust::spelling::Spelling;

/// A call, and where its answers will be.
pub struct Plan {
    pub call: &'static Call,
    pub outs: Vec<Place>,
    /// What the room of a counted call holds.
    pub counted: Option<Type>,
    pub returned: Option<Type>,
}

impl Planner<'_> {
    pub fn plan(&mut self, request: &Request<'_>) -> Result<Plan> {
        let name = self.functions.exactly(request.function)?;
        let function = self.entry_point(name, request.function.span(), request.asker.object)?;
        let (signature, types) = (&self.facts.functions[name].signature, &self.facts.types);
        let (parameters, given) = (&signature.parameters, request.arguments.len());
        let declared = format!("it is {}", Spelling::new(Abi::C).pointer(signature));
        let refuse = |why: String| Error::at(request.span.clone(), why).help(&declared);
        if signature.variadic || parameters.len() > MAX_ARGUMENTS {
            let why = format!("`{name}` is variadic, or has more than {MAX_ARGUMENTS} parameters");
            return Err(refuse(why));
        }
        if given != parameters.len() {
            let takes = parameters.len();
            return Err(refuse(format!(
                "`{name}` takes {takes} arguments, and `args` has {given}"
            )));
        }
        if let Some(Resolver { name: resolver, scope, .. }) = function.resolver
            && *scope > request.asker.scope().runtime()
            && !request.asker.is_resolver()
        {
            let why =
                format!("`{name}` comes from the resolver `{resolver}`, which needs a {scope}");
            return Err(Error::at(request.function.span(), why));
        }
        let returned = signature.returns.clone();
        let result_size = match &returned {
            None => Bytes::fixed(0),
            Some(ty) => word_size(ty, types).ok_or_else(|| {
                refuse(format!("`{name}` returns something other than an integer or a pointer"))
            })?,
        };

        let Frame { arguments, counted, end, presets, outs, buffer } =
            lay_out(self, request, parameters)?;
        let answers_otherwise =
            request.asker.wants_success || counted.is_some() || !outs.is_empty();
        let is_integer = returned.as_ref().is_some_and(|ty| is_integer(ty, types));
        // Only starting the library gives its handle.
        let mut passed = arguments.iter().chain(presets.iter().map(|(_, argument)| argument));
        let takes_library =
            passed.any(|argument| *argument == Argument::Handle(Scope::Library.runtime()));
        let is_wide = |ty| word_size(ty, types) == Some(Bytes::fixed(8));
        let declaration = Declaration {
            is_system: self.api.abi == Abi::System,
            parameters: leak::all(
                parameters.iter().map(|(_, ty)| (primitive(ty, types), is_wide(ty))),
            ),
            returns: returned.as_ref().map(|ty| primitive(ty, types)),
        };
        let is_status = request.has_status && answers_otherwise && is_integer;
        if is_status && returned.as_ref().is_some_and(|ty| self.is_boolean(ty)) {
            self.require_truth_as_success(request.function)?;
        }
        let gives_numbers = !outs.is_empty() && outs.iter().all(|out| are_numbers(&out.ty, types));
        let fails_silently = returned.is_none() && counted.is_none() && presets.is_empty();
        let gives = if gives_numbers && fails_silently { Gives::IfWritten } else { request.gives };
        let manner = self.manner(request, gives, is_status)?;
        let call = Call {
            function,
            arguments: leak::all(arguments),
            thunk: crate::untyped::thunk,
            declaration: Some(leak::one(declaration)),
            frame: end,
            presets: leak::all(presets),
            returns: (result_size, is_status),
            counted,
            after_init: (request.asker.after_init || takes_library)
                && self.discovery.init.is_some(),
            manner,
        };
        let call = *self.calls.entry(format!("{call:?}")).or_insert_with(|| leak::one(call));
        Ok(Plan { call, outs, counted: buffer, returned })
    }

    /// `None` for a call that is only made, as most are.
    fn manner(
        &mut self,
        request: &Request<'_>,
        gives: Gives,
        has_status: bool,
    ) -> Result<Option<&'static Manner>> {
        let Request { asker, otherwise, .. } = *request;
        let is_of_a_target = asker.own.or(asker.parent).is_some() && !asker.wants_error;
        let keys = self.keys_of(asker).filter(|_| is_of_a_target && !has_status);
        let error = keys.and_then(|keys| keys.error.clone()).map(|mut error| {
            let usual = self.asker_of(asker.scope(), asker.object);
            let number = Spanned::new(error.span(), Reading::Number);
            error.get_mut().reading.get_or_insert(number);
            let reply = self.count(&error, Asker { wants_error: true, after_init: false, ..usual });
            reply.map(|reply| leak::one(reply.read))
        });
        let mut written = self.api.targets.values().flat_map(|target| &target.thread_safe);
        let is_exclusive = written.any(|is_safe| !is_safe.get_ref());
        let (ask, error) = (Driver::ask_in_manner, error.transpose()?);
        let is_plain = matches!((gives, error, otherwise), (Gives::Reply, None, None));
        Ok((is_exclusive || !is_plain)
            .then(|| leak::one(Manner { ask, is_exclusive, error, otherwise, gives })))
    }

    /// Whether it is C's `bool`, a type with that in its name, or one that is read as such.
    pub fn is_boolean(&self, ty: &Type) -> bool {
        let types = &self.facts.types;
        let is_named_so =
            |ty: &Type| ty.name().is_some_and(|name| name.to_lowercase().contains("bool"));
        let is_read_so = self.read_as(ty, "").is_some_and(|how| how.reading == Some(Reading::Bool));
        is_integer(ty, types)
            && (is_named_so(ty) || is_named_so(types.underlying(ty)) || is_read_so)
    }

    fn require_truth_as_success(&self, function: &Text) -> Result<()> {
        let mut statuses = self.discovery.statuses.iter();
        if statuses.any(|status| status.code == 0 && status.meaning == Meaning::Success) {
            let message = format!("`{function}` returns a boolean, and false would mean success");
            return Err(Error::at(function.span(), message)
                .help("write `success = [1]` in [status], or `status = false` in this call"));
        }
        Ok(())
    }
}

/// The size of something that is passed as a machine word.
fn word_size(ty: &Type, types: &Types) -> Option<Bytes> {
    let is_word = is_integer(ty, types) || is_pointer(ty, types);
    Some(layout::of(ty, types).filter(|_| is_word)?.size)
}

/// The Rust type that is passed in the same way as this integer or pointer.
fn primitive(ty: &Type, types: &Types) -> &'static str {
    let integer = types.underlying(ty).name().filter(|_| is_integer(ty, types));
    integer.map_or("*mut c_void", leak::text)
}
