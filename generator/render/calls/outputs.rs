//! The places that the C function writes to, and how they become what a shaped method returns.

use super::body::Body;
use super::helpers;
use super::spelling::{self, handle, pointee, pointer};
use crate::facts::Type;
use crate::model::calls::{Extent, Output, Release, Role};
use crate::rust::names;

/// A list that the call fills: its place, its items, and the place of its room.
type Filled<'a> = (usize, &'a Output, Option<usize>);

impl<'a> Body<'a> {
    fn written_type(&self, output: &'a Output) -> &'a Type {
        match output {
            Output::Plain(ty) | Output::Prepared(ty, _) | Output::Bool(ty) | Output::Text(ty) => ty,
            Output::Handle { ty, .. } => &self.model.calls.handles[ty].raw,
        }
    }

    pub fn declare_outputs(&mut self) {
        for (place, (role, name)) in self.call.roles.iter().zip(&self.call.names).enumerate() {
            let ty = match role {
                Role::Out(output) => self.written_type(output),
                Role::Status => {
                    pointee(self.c_type(place), self.model).expect("its role is validated").0
                }
                _ => continue,
            };
            self.push(format!("let mut {name}: {} = rt::zeroed();", self.spell(ty)));
            if let Role::Out(Output::Prepared(_, presets)) = role {
                self.preset(name, presets);
            }
            let is_as_declared =
                pointee(self.c_type(place), self.model).is_some_and(|(to, _)| to == ty);
            self.arguments[place] = if is_as_declared {
                format!("&raw mut {name}")
            } else {
                format!("(&raw mut {name}).cast()")
            };
        }
    }

    fn lists(&self) -> Vec<Filled<'a>> {
        let lists = self.call.roles.iter().enumerate().filter_map(|(place, role)| match role {
            Role::Filled { item, room, .. } => Some((place, item, *room)),
            _ => None,
        });
        lists.collect()
    }

    /// Makes the lists whose length is known before the call. Returns what says the length.
    pub fn make_room(&mut self) -> Option<&'a Extent> {
        let extent = self.call.roles.iter().find_map(|role| match role {
            Role::Filled { extent, .. } => Some(extent),
            _ => None,
        })?;
        match extent {
            Extent::Fixed(length) => self.make_lists(&format!("{length}_usize")),
            Extent::Asked(function, arguments) => {
                let argument = |place: &Option<usize>| {
                    place.map_or("&raw mut length", |place| &self.arguments[place])
                };
                let arguments = Vec::from_iter(arguments.iter().map(argument)).join(", ");
                let asking =
                    format!("helpers::{}(&self.keeper, {arguments})?", names::escape(function));
                self.push("let mut length = 0;".to_owned());
                self.push(match self.call.result {
                    Some(Role::Status | Role::Outcome(_)) => format!("call.check({asking})?;"),
                    _ => format!("_ = {asking};"),
                });
                self.make_lists("length");
            }
            Extent::Counted(_) => {}
        }
        Some(extent)
    }

    fn make_lists(&mut self, length: &str) {
        for (place, item, room) in self.lists() {
            let (name, ty) = (&self.call.names[place], self.written_type(item));
            self.push(format!("let mut {name} = call.room::<{}>({length})?;", self.spell(ty)));
            self.arguments[place] = pointer(
                format!("{name}.as_mut_ptr()"),
                Some(ty),
                true,
                self.c_type(place),
                self.model,
            );
            if let Some(room) = room {
                self.pass_length(room, name, &format!("{name}.len()"));
                self.arguments[room].clone_from(&self.call.names[room]);
            }
        }
    }

    pub fn count_and_fill(&mut self, count: usize) {
        let (lists, names) = (self.lists(), &self.call.names);
        self.push(format!("let mut {} = 0;", names[count]));
        self.arguments[count] = format!("&raw mut {}", names[count]);
        for &(place, _, room) in &lists {
            "ptr::null_mut()".clone_into(&mut self.arguments[place]);
            room.into_iter().for_each(|room| self.arguments[room] = "0".to_owned());
        }
        self.invoke_and_check("check_count");
        self.make_lists(&names[count]);

        // A list with no room is an error to some libraries.
        let first = &names[lists[0].0];
        let (open, after, close) = match self.call.result {
            Some(_) => {
                (format!("let result = if {first}.is_empty() {{ result }} else {{"), "", "};")
            }
            None => (format!("if !{first}.is_empty() {{"), ";", "}"),
        };
        for statement in [open, format!("    {}", self.invocation(4, "", after)), close.to_owned()]
        {
            self.push(statement);
        }
        self.check("check");
        for (place, ..) in lists {
            self.push(format!(
                "{0}.truncate(rt::written({1}, {0}.len()));",
                names[place], names[count]
            ));
        }
    }

    pub fn collect_outputs(&mut self) {
        let call = self.call;
        let result = call.result.iter().map(|role| (call.names.len(), (role, "result")));
        let parameters = call.roles.iter().zip(call.names.iter().map(String::as_str)).enumerate();
        for (place, (role, name)) in result.chain(parameters) {
            let is_result = place == call.names.len();
            let is_written_length = |other: &Role| {
                matches!(other, Role::Slice { length, .. } if length.parameter() == Some(place))
                    && pointee(self.c_type(place), self.model).is_some()
            };
            let output = match role {
                Role::Value | Role::Outcome(_) if is_result => {
                    self.output(name, &Output::Plain(self.c_type(place).clone()))
                }
                Role::Bool if is_result => {
                    self.output(name, &Output::Bool(self.c_type(place).clone()))
                }
                Role::Out(output) => self.output(name, output),
                Role::Filled { is_text: true, .. } => {
                    (format!("rt::text_in(&{name})"), "String".to_owned())
                }
                Role::Filled { item: item @ Output::Handle { .. }, .. } => {
                    let (owned, ty) = self.output(name, item);
                    self.push(format!(
                        "let {name} = {name}.into_iter().map(|{name}| Ok({owned}));"
                    ));
                    (format!("{name}.collect::<Result<_, Error>>()?"), format!("Vec<{ty}>"))
                }
                Role::Filled { item, .. } => {
                    (name.to_owned(), format!("Vec<{}>", self.output(name, item).1))
                }
                Role::Supplied if call.roles.iter().any(is_written_length) => {
                    let before = spelling::length_before(name);
                    (format!("rt::written({name}, {before})"), "usize".to_owned())
                }
                _ => continue,
            };
            self.outputs.push(output);
        }
    }

    /// The expression and the type of what was written to this variable.
    fn output(&self, name: &str, output: &Output) -> (String, String) {
        let model = self.model;
        match output {
            Output::Plain(ty) | Output::Prepared(ty, _) => (name.to_owned(), self.spell(ty)),
            Output::Bool(ty) => {
                (format!("{} != 0", spelling::unwrapped(name, ty, model)), "bool".to_owned())
            }
            Output::Text(_) => (format!("rt::text_at({name}.cast())"), "String".to_owned()),
            Output::Handle { ty, keeps, release } => {
                let parent = match (keeps, &model.calls.handles[ty].within) {
                    (Some(place), _) => format!("{}.0.keeper()", self.call.names[*place]),
                    (None, Some(_)) => "context.0.keeper()".to_owned(),
                    (None, None) => "&self.keeper".to_owned(),
                };
                let made = format!("{parent}, call.made({name})?");
                let owned = match release {
                    Release::Usual => format!("new({made})"),
                    Release::Never => format!("borrowed({made})"),
                    Release::By(function, argument) => {
                        let releasing =
                            helpers::releasing(function, "rt::Word::from_word(word)", ty, model);
                        let word = argument.map_or(name, |place| &self.arguments[place]);
                        format!(
                            "released_by({made}, (|keeper, word| {releasing}, rt::Word::word({word})))"
                        )
                    }
                };
                let rust = handle(ty, model);
                (format!("{rust}(rt::Owned::{owned})"), rust.to_owned())
            }
        }
    }
}
