//! Where the library is looked for.

use capgen_capabilities::__private::{Search, matching};

use super::context::Context;
use crate::describe::schema::Text;
use crate::error::{Error, Result};
use crate::leak;

pub fn build(context: &Context<'_>) -> Result<Search> {
    let (api, libraries) = (context.api, context.api.libraries.get_ref());
    if [&libraries.linux, &libraries.macos, &libraries.windows].iter().all(|names| names.is_empty())
    {
        return Err(Error::at(api.libraries.span(), "no library is named")
            .help("write, say, `libraries = { linux = [\"libfoo.so.1\"] }`"));
    }
    // A relative path would be taken from whatever folder the program is started in.
    let anchored = |text: &Text, is_folder: bool| {
        let path = text.get_ref();
        if path.is_empty() || path.contains(char::is_control) {
            return Err(Error::at(text.span(), "this is not the name of a file"));
        }
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        let is_relative = !is_absolute && (is_folder || path.contains(['/', '\\']));
        let resolved = context.description.file(text).into_path().filter(|_| is_relative);
        Ok(resolved
            .map_or_else(|| path.clone(), |full| full.components().as_path().display().to_string()))
    };
    let each = |list: &[Text], is_folder| {
        let paths = list.iter().map(|text| anchored(text, is_folder));
        paths.collect::<Result<Vec<_>>>().map(|paths| leak::texts(&paths))
    };
    let names = || libraries.linux.iter().chain(&*libraries.macos).chain(&*libraries.windows);
    let wheels = api.search.wheels.as_ref();
    let written_wheels = wheels.into_iter().flat_map(|wheels| wheels.iter());
    names().filter(has_star).try_for_each(|name| check_pattern(name, false))?;
    written_wheels.filter(has_star).try_for_each(|wheel| check_pattern(wheel, true))?;
    let usual_wheels = api.search.toolkit.map_or(&[][..], |toolkit| toolkit.usual_wheels);
    Ok(Search {
        linux: each(&libraries.linux, false)?,
        macos: each(&libraries.macos, false)?,
        windows: each(&libraries.windows, false)?,
        folders: each(&api.search.folders, true)?,
        subfolders: leak::texts(&api.search.subfolders.strings()),
        wheels: wheels.map_or(usual_wheels, |wheels| leak::texts(&wheels.strings())),
        matching: names().any(|name| has_star(&name)).then_some(matching),
        companions: leak::texts(&api.search.companions.strings()),
        driver: api.search.driver,
        bitcode: api.backend.support.read.is_some(),
    })
}

fn has_star(text: &&Text) -> bool {
    text.get_ref().contains('*')
}

fn check_pattern(pattern: &Text, may_have_folder: bool) -> Result<()> {
    let (start, end) = pattern.get_ref().split_once('*').unwrap_or_default();
    if end.contains(['*', '/', '\\']) || !may_have_folder && start.contains(['/', '\\']) {
        return Err(Error::at(pattern.span(), "this pattern can't be searched for").help(
            "one `*` stands for the version in a name, as in `libfoo.so.*`; a library's folder \
             goes in `search.folders`",
        ));
    }
    Ok(())
}
