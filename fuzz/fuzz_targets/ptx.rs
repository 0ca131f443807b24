//! The lexer gives any text back, in tokens that are never empty.

#![no_main]

use capgen_capabilities::ptx;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let pieces = ptx::tokens(&text).map(|token| token.text);
    assert_eq!(pieces.take_while(|piece| !piece.is_empty()).collect::<String>(), text);
    assert!(ptx::version(&text).is_none() || text.contains(".version"));
    assert!(ptx::externals(&text).len() <= text.matches(".extern").count());
});
