//! Reads a CSV file of two columns, with the crate that `api.toml` gives.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use mxnet_bindings::operations::iterators::CSVIter;
use mxnet_bindings::operations::operators::{Activation, Activation_act_type};

const ROWS: usize = 2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a CSV file")?;
    // SAFETY: what is found is MXNet, and each handle is used only after it has been given out.
    unsafe {
        let mxnet = mxnet_bindings::load()?;
        let (core, data) = (mxnet.core()?, mxnet.data()?);
        let batches = CSVIter::new(&path, &[2], ROWS as u32).round_batch(true).create(&mxnet)?;
        let (mut more, mut padding, mut array) = (0, 0, null_mut());
        while data.MXDataIterNext(batches, &mut more) == 0 && more != 0 {
            let mut rows = [[0.0_f32; 2]; ROWS];
            data.MXDataIterGetData(batches, &mut array);
            core.MXNDArraySyncCopyToCPU(array, rows.as_mut_ptr().cast(), 2 * ROWS);
            core.MXNDArrayFree(array);
            // The last batch wraps around to the first rows.
            data.MXDataIterGetPadNum(batches, &mut padding);
            rows[..ROWS - padding as usize].iter().for_each(|row| println!("{row:?}"));
        }
        data.MXDataIterFree(batches);

        if mxnet.operators().is_Activation_supported() {
            let (layer, mut json) =
                (Activation::new(Activation_act_type::tanh).create(&mxnet)?, null());
            mxnet.symbols()?.MXSymbolSaveToJSON(layer, &mut json);
            let is_tanh = CStr::from_ptr(json).to_str()?.contains("\"tanh\"");
            println!("the activation is {}", if is_tanh { "tanh" } else { "another" });
        }
    }
    Ok(())
}
