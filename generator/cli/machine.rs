//! Asking this machine.

use capgen_capabilities::__private::Library;
use capgen_capabilities::report::Report;
use capgen_capabilities::{Options, Source};

use super::catalog;
use crate::model::Model;

pub fn ask(model: &Model, options: &Options) -> Report {
    let (api, catalog) = catalog::build(model);
    // SAFETY: loading the library that the description names is what the user asked for.
    match unsafe { Library::open(api, Source::search(), options) } {
        Ok(library) => library.report(&catalog),
        Err(error) => error.report(),
    }
}
