//! The list of exports for a library that stands in for a driver.

use indexmap::IndexSet;
use serde_json::json;

use super::templates::{Files, Templates};
use crate::error::{Error, Result};
use crate::facts::{IntegerKind, Lookup, Shape, Type};
use crate::model::Model;
use crate::rust::spelling::Spelling;

/// It has the functions that return a status. The library defines any other itself.
pub fn exports(model: &Model, templates: &Templates) -> Result<Files> {
    let is_status = |ty: &&Type| {
        let shape = model.types.shape(model.types.unaliased(ty));
        matches!(shape, Some(Shape::Newtype(IntegerKind::Status, _)))
    };
    let spelling = Spelling::new(model.abi);
    let (mut status, mut functions, mut per_thread_forms) = (None, IndexSet::new(), Vec::new());
    for function in model.functions.values() {
        let Some(returns) = function.signature.returns.as_ref().filter(is_status) else { continue };
        status = Some(spelling.ty(returns));
        let parameters = spelling.parameters(&function.signature).join(", ");
        let declaration = format!("{}({parameters})", function.symbol);
        if let Lookup::Versioned { base, per_thread, .. } = &function.lookup {
            // Drivers keep the first form, though its parameters are not described.
            functions.extend((!model.functions.contains_key(base)).then(|| format!("{base}()")));
            per_thread_forms
                .extend(per_thread.iter().map(|(form, _)| format!("{form} = {declaration}")));
        }
        functions.insert(declaration);
    }
    let status = status.ok_or_else(|| Error::new(format!("{} has no status", model.name)))?;
    let data = json!({
        "api": {
            "name": model.name,
            "crate": model.crate_identifier(),
            "generator": env!("CARGO_PKG_VERSION"),
        },
        "it": { "status": status, "functions": functions, "per_thread": per_thread_forms },
    });
    Ok(Files::from([("mod.rs".to_owned(), templates.render("exports.rs", &data)?)]))
}
