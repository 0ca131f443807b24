//! The first stages: from a description, through its facts, to a model.

use std::path::PathBuf;

use crate::describe::Description;
use crate::describe::schema::Text;
use crate::error::{Error, Result};
use crate::import::{self, Imported};
use crate::lower::lower;
use crate::model::Model;
use crate::{needs, validate};

/// A model, with what else came of building it.
pub(crate) struct Validated {
    pub model: Model,
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<Error>,
}

impl Description {
    pub(crate) fn import(&self) -> Result<Imported> {
        let whole = || {
            let others = self.others()?.into_values().map(|other| other.import());
            Ok(Imported { others: others.collect::<Result<_>>()?, ..import::facts_of(self)? })
        };
        whole().map_err(|error| self.sources.locate(error))
    }

    pub(crate) fn validate(&self) -> Result<Validated> {
        self.validate_with(self.import()?)
    }

    /// The same without shaped calls, which only generated code has and which take a fifth of the time.
    pub(crate) fn validate_unshaped(mut self) -> Result<Validated> {
        self.api.calls.skip = true;
        self.validate()
    }

    pub(crate) fn validate_with(&self, mut imported: Imported) -> Result<Validated> {
        let (mut whole, mut warnings) = (self.clone(), Vec::new());
        let mut inputs = [std::mem::take(&mut imported.inputs), self.own_files()].concat();
        validate::forget_absent(&mut whole, &imported.facts);
        let model = whole.annotate(&imported.annotated, &mut warnings);
        let model = model.and_then(|()| validate::expand_fields(&mut whole.api, &imported.facts));
        let model = model.and_then(|()| whole.model(imported, &mut inputs, &mut warnings));
        let locate = |error| whole.sources.locate(error);
        let warnings = warnings.into_iter().map(locate).collect();
        Ok(Validated { model: model.map_err(locate)?, inputs, warnings })
    }

    fn model(
        &self,
        Imported { mut facts, others, .. }: Imported,
        inputs: &mut Vec<PathBuf>,
        warnings: &mut Vec<Error>,
    ) -> Result<Model> {
        let lender = self.api.backend.lender.filter(|_| self.api.targets.is_empty());
        let lender = lender.map(|name| Self::built_in(name)?.validate_unshaped()).transpose()?;
        let mut operations = std::mem::take(&mut facts.operations);
        let mut model =
            validate::validate(self, facts, lender.map(|lender| lender.model), warnings)?;
        let others = self.other_models(others, inputs)?;
        needs::add(&self.api, &others, &mut model)?;
        for (written, other) in others.iter().filter(|(written, _)| self.api.uses.contains(written))
        {
            validate::share_types(written, other, &mut model, warnings);
        }
        if model.families.iter().any(|family| !operations.contains_key(&family.name)) {
            operations = import::library::operations(lower(&model)?.api)?;
        }
        for (family, written) in model.families.iter_mut().zip(self.api.operations.values()) {
            warnings.extend(validate::fill_operations(family, written, &operations[&family.name]));
        }
        Ok(model)
    }

    /// The APIs that it uses or needs. Those whose facts are not given are imported.
    fn other_models(
        &self,
        imported: Vec<Imported>,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Vec<(Text, Model)>> {
        let (mut imported, mut models) = (imported.into_iter(), Vec::new());
        for (written, mut other) in self.others()? {
            other.api.calls.skip = true;
            let validated =
                other.validate_with(imported.next().map_or_else(|| other.import(), Ok)?)?;
            inputs.extend(validated.inputs);
            models.push((written, validated.model));
        }
        Ok(models)
    }

    /// The description's files, and the Rust files beside them.
    fn own_files(&self) -> Vec<PathBuf> {
        let shared = self.api.fallbacks.iter().flat_map(|fallbacks| fallbacks.shared.iter());
        let fallbacks =
            self.api.functions.values().filter_map(|function| function.fallback.as_ref());
        let fallback_files = fallbacks.filter_map(|fallback| fallback.get_ref().file.as_ref());
        let sources = shared
            .chain(fallback_files)
            .chain(&self.api.helpers)
            .filter_map(|file| self.file(file).into_path());
        sources.chain(self.sources.paths()).collect()
    }
}
