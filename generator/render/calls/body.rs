//! One shaped method. `inputs` and `outputs` add what each role needs before and after the call.

use serde_json::{Value as Json, json};

use super::spelling;
use crate::facts::Type;
use crate::model::Model;
use crate::model::calls::{Extent, Role, ShapedCall};
use crate::render::docs;
use crate::render::methods::{BODY, Gives, Method};
use crate::rust::names;
use crate::rust::spelling::{list, string};

/// How far the statements in the body's `unsafe` block are indented.
const BLOCK: usize = BODY + 4;

pub struct Body<'a> {
    pub model: &'a Model,
    pub call: &'a ShapedCall,
    raw: &'a Method<'a>,
    /// What the method takes, by the place of the C parameter.
    pub parameters: Vec<Option<String>>,
    /// What the C function is given.
    pub arguments: Vec<String>,
    pub statements: Vec<String>,
    /// The expression and the type of each thing that the method returns.
    pub outputs: Vec<(String, String)>,
    pub generics: &'static str,
    pub can_fail: bool,
}

/// The methods for the function of a raw table's method.
pub fn methods(raw: &Method<'_>) -> Vec<Json> {
    let calls = raw.model.calls.functions.get(raw.name).into_iter().flatten();
    calls.map(|call| view(call, raw)).collect()
}

fn view(call: &ShapedCall, raw: &Method<'_>) -> Json {
    let model = raw.model;
    let mut body = Body {
        model,
        call,
        raw,
        parameters: vec![None; call.names.len()],
        arguments: call.names.clone(),
        statements: Vec::new(),
        outputs: Vec::new(),
        generics: "",
        can_fail: raw.gives == Gives::Result,
    };
    body.write();
    let Body { parameters, statements, outputs, generics, can_fail, .. } = body;

    let context =
        call.within.iter().map(|context| format!("context: &{}", spelling::handle(context, model)));
    let parameters =
        ["&self".to_owned()].into_iter().chain(context).chain(parameters.into_iter().flatten());
    let returns = match (can_fail, tuple(outputs.into_iter().map(|(_, ty)| ty))) {
        (true, output) => format!(" -> Result<{output}, Error>"),
        (false, output) if output == "()" => String::new(),
        (false, output) => format!(" -> {output}"),
    };
    let keywords = if call.is_safe { "pub fn" } else { "pub unsafe fn" };
    let unreviewed = call
        .is_unreviewed
        .then(|| "Its roles are unreviewed guesses, and may be wrong.".to_owned());
    let within = call
        .within
        .as_ref()
        .map(|_| "It runs within `context`, which what it makes keeps alive.".to_owned());
    let notes =
        call.doc.iter().cloned().chain(within).chain(unreviewed).chain(raw.notes.iter().cloned());
    let documented = Method { summary: raw.summary.clone(), notes: notes.collect(), ..*raw };
    json!({
        "search_alias": (raw.name != call.method).then_some(raw.name),
        "doc": documented.doc(),
        "is_safe": call.is_safe,
        "duties": docs::comment(4, [call.duties.join(" ")]),
        "deprecated": model.functions[raw.name].deprecated.as_deref().map(string),
        "head": list(4, &format!("{keywords} {}{generics}", call.method), &Vec::from_iter(parameters), &returns),
        "traced_name": statements.iter().any(|line| line.contains("call.")).then(|| raw.traced_name()),
        "body": statements,
    })
}

fn tuple(items: impl Iterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [one] => one.clone(),
        items => format!("({})", items.join(", ")),
    }
}

impl<'a> Body<'a> {
    /// The type of a parameter or, after the last, of the result.
    pub fn c_type(&self, place: usize) -> &'a Type {
        self.raw.signature().types().nth(place).expect("each role has a type")
    }

    pub fn spell(&self, ty: &Type) -> String {
        spelling::ty(ty, self.model)
    }

    pub fn take(&mut self, place: usize, ty: &str) {
        self.parameters[place] = Some(format!("{}: {ty}", self.call.names[place]));
    }

    pub fn push(&mut self, statement: String) {
        self.can_fail |= statement.contains('?');
        self.statements.push(statement);
    }

    fn write(&mut self) {
        let call = self.call;
        if self.raw.gives == Gives::OptionalPointer {
            self.push(format!(
                "let function = call.present(self.raw.{}())?;",
                names::escape(self.raw.name)
            ));
        }
        self.lengths();
        call.roles.iter().enumerate().for_each(|(place, role)| self.input(place, role));
        if call.within.is_some() {
            self.push("let _entered = call.enter(context)?;".to_owned());
        }
        for (place, role) in call.roles.iter().enumerate() {
            if let Role::Query { id, room, count, sets: false } = *role {
                return self.query(place, id, room, count);
            }
        }
        self.declare_outputs();
        match self.make_room() {
            Some(Extent::Counted(count)) => self.count_and_fill(*count),
            _ => self.invoke_and_check("check"),
        }
        self.collect_outputs();
        let output = tuple(self.outputs.iter().map(|(expression, _)| expression.clone()));
        if self.can_fail || output.contains('?') {
            self.can_fail = true;
            self.push(format!("Ok({output})"));
        } else if !self.outputs.is_empty() {
            self.push(output);
        }
    }

    /// The call of the raw table, between these two texts.
    pub fn invocation(&self, indent: usize, before: &str, after: &str) -> String {
        let callee = match self.raw.gives {
            Gives::OptionalPointer => "function".to_owned(),
            _ => format!("self.raw.{}", names::escape(self.raw.name)),
        };
        let question_mark = if self.raw.gives == Gives::Result { "?" } else { "" };
        list(
            BLOCK + indent,
            &format!("{before}{callee}"),
            &self.arguments,
            &format!("{question_mark}{after}"),
        )
    }

    pub fn invoke_and_check(&mut self, check: &str) {
        let binding = if self.call.result.is_some() { "let result = " } else { "" };
        self.push(self.invocation(0, binding, ";"));
        self.check(check);
    }

    pub fn check(&mut self, check: &str) {
        if let Some(Role::Outcome(others)) = &self.call.result {
            let ty = self.c_type(self.call.names.len());
            let others = others.iter().map(|status| spelling::number(status, ty, self.model));
            self.push(list(
                BLOCK,
                "if !matches!",
                &["result".to_owned(), Vec::from_iter(others).join(" | ")],
                " {",
            ));
            self.push(format!("    call.{check}(result)?;"));
            self.push("}".to_owned());
        }
        let names = self.call.names.iter().map(String::as_str).chain(["result"]);
        if let Some((status, _)) =
            names.zip(self.call.all_roles()).find(|(_, role)| **role == Role::Status)
        {
            self.push(format!("call.{check}({status})?;"));
        }
    }

    /// The call goes into a closure, which the type of the answer calls as often as it needs.
    fn query(&mut self, value: usize, id: usize, room: Option<usize>, count: Option<usize>) {
        let names = &self.call.names;
        self.generics = "<T: Answer>";
        self.take(id, &format!("Key<{}, T>", self.spell(self.c_type(id))));
        let length = if room.is_some() || count.is_some() { "length" } else { "_" };
        self.push(format!("call.ask({0}, |{0}, {1}, {length}| {{", names[id], names[value]));
        let start = self.statements.len();
        room.into_iter().for_each(|room| self.push(format!("let {} = *length;", names[room])));
        count.into_iter().for_each(|count| self.arguments[count] = "length".to_owned());
        self.declare_outputs();
        self.invoke_and_check("check");
        self.push("Ok(())".to_owned());
        for statement in &mut self.statements[start..] {
            *statement = format!("    {}", statement.replace('\n', "\n    "));
        }
        self.push("})".to_owned());
        (self.outputs, self.can_fail) = (vec![(String::new(), "T".to_owned())], true);
    }
}
