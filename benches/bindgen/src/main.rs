//! `run_bindgen HEADER OUTPUT rustfmt|none` does what the `bindgen` command would.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, header, output, formatter] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: run_bindgen HEADER OUTPUT rustfmt|none".into());
    };
    let builder = bindgen::builder().header(header).formatter(formatter.parse()?);
    Ok(builder.generate()?.write_to_file(output)?)
}
