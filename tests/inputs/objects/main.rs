//! Asserts what each kind of object answers. Its argument chooses the part.

use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use kit_bindings::*;

fn main() {
    let kit = load().unwrap();
    match std::env::args().nth(1).unwrap().as_str() {
        "hubs" => hubs(&kit),
        "sessions" => sessions(&kit),
        "canvases" => canvases(&kit),
        "masks" => masks_and_tracing(),
        "threads" => threads(&kit),
        "save" => save(&kit),
        "elsewhere" => elsewhere(&kit),
        other => panic!("there is no part `{other}`"),
    }
}

fn key<T>(outcome: Result<T, Unsupported>) -> &'static str {
    outcome.map_or_else(|why| why.reason().key(), |_| "yes")
}

fn open_hub(kit: &Library, version: Version, shows: bool) -> Hub {
    let (names, mut raw) = ([c"KIT_screen".as_ptr()], null_mut());
    let options = hub_options { count: shows.into(), names: names.as_ptr() };
    unsafe {
        assert_eq!(kit.basics().unwrap().kit_open_hub(&options, &mut raw), 0);
        Hub::from_raw(kit, raw, version, shows.then_some("KIT_screen")).unwrap()
    }
}

fn open_session(kit: &Library, board: &Device, enabled: &[&str]) -> Session {
    unsafe {
        let raw = kit.basics().unwrap().kit_open_session(board.raw().cast());
        Session::from_raw(board, raw, enabled.iter().copied()).unwrap()
    }
}

fn canvas(kit: &Library, which: i32) -> Result<Canvas, Fault> {
    unsafe {
        kit.basics().unwrap().kit_make_current(which);
        Canvas::current(kit, "9.0".parse().unwrap())
    }
}

fn hubs(kit: &Library) {
    let listed = &kit.devices().unwrap()[0];
    assert_eq!([kit.check("KIT_screen"), listed.check("KIT_present")].map(key), ["yes"; 2]);
    assert_eq!(listed.version(), Some(Version::new(3, 0)));

    let (plain, showing) =
        (open_hub(kit, Version::new(1, 5), false), open_hub(kit, Version::new(3, 0), true));
    assert_eq!(key(plain.kit_screen()), "not-enabled");
    assert_eq!(unsafe { showing.kit_screen().unwrap().kit_show(showing.raw()) }, 1);
    assert_eq!([plain.version(), showing.version()], [Some(Version::new(1, 5)), kit.version()]);

    let (old, new) = (&plain.devices().unwrap()[0], &showing.devices().unwrap()[0]);
    assert_eq!([old.check("third"), new.check("third")].map(key), ["version", "yes"]);
    assert!(old.check("KIT_present").unwrap_err().to_string().contains("not enabled"));
    assert_eq!(showing.select(&"KIT_present".parse().unwrap()).unwrap().accepted.len(), 1);
    assert_eq!(showing.device(new.raw()).unwrap().raw(), new.raw());
    assert_eq!(showing.device(old.raw()).unwrap_err(), Fault::UnknownHandle);

    let presents = |board| open_session(kit, board, &["KIT_present"]).is_kit_present_supported();
    assert_eq!([listed, old, new].map(presents), [false, false, true]);
    let null = unsafe { Hub::from_raw(kit, null_mut(), Version::new(1, 0), [""; 0]) };
    assert_eq!(null.unwrap_err(), Fault::UnknownHandle);
}

fn sessions(kit: &Library) {
    let board = &kit.devices().unwrap()[0];
    let (bare, full) =
        (open_session(kit, board, &[]), open_session(kit, board, &["fast", "wide", "KIT_copy"]));
    for name in ["fast", "KIT_copy", "kit_run_fast"] {
        assert_eq!([bare.created_on().check(name), full.check(name)].map(key), ["yes"; 2]);
        assert!(bare.check(name).unwrap_err().to_string().contains("not enabled"), "{name}");
    }
    let is_slow = |session: &Session| session.meets(&"not fast".parse().unwrap()).is_ok();
    assert_eq!([&bare, &full].map(is_slow), [true, false]);
    assert_eq!(full.get(property::WIDE), Ok(false), "enabling does not make it supported");
    assert_eq!(Vec::from_iter(full.enabled()), ["fast", "wide", "KIT_copy"]);
    assert_eq!(unsafe { full.kit_copy().unwrap().kit_copy(full.raw()) }, 5);
}

fn canvases(kit: &Library) {
    assert_eq!(canvas(kit, 0).unwrap_err().to_string(), "no Canvas is current on this thread");
    let (first, second) = (canvas(kit, 1).unwrap(), canvas(kit, 2).unwrap());
    let calls = || unsafe { kit.basics().unwrap().kit_canvas_calls() };
    let before = calls();
    let paint = |canvas: &Canvas| unsafe { canvas.kit_paint().unwrap().kit_paint() };
    assert_eq!([&first, &second].map(paint), [1, 2]);
    assert_eq!([&first, &second].map(|canvas| canvas.is_kit_blend_supported()), [false, true]);
    assert!(second.meets(&"4.2 and KIT_screen and basics".parse().unwrap()).is_ok());
    assert_eq!(first.get(property::CANVAS_NAMES), Ok("KIT_paint"));
    assert_eq!(first.get(property::LIBRARY_NAMES), Ok("KIT_screen"));
    kit.report_with(&[&first, &second]);
    assert_eq!(calls(), before, "a canvas is asked only when it is captured");

    assert_eq!(
        kit.check("KIT_paint").unwrap_err().to_string(),
        "KIT_paint is judged for each Canvas"
    );
    assert_eq!(key(kit.get(property::CANVAS_NAMES)), "needs-object");
    assert!(kit.meets(&"not KIT_paint".parse().unwrap()).is_err());
}

fn masks_and_tracing() {
    let masked =
        load_with_options(&Options::new().disable("KIT_paint").max_version(Version::new(3, 0)));
    let masked = canvas(&masked.unwrap(), 2).unwrap();
    assert_eq!([masked.check("KIT_paint"), masked.check("KIT_blend")].map(key), ["disabled"; 2]);

    let names = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&names);
    let options = Options::new().trace(move |call| seen.lock().unwrap().push(call.name));
    let traced = canvas(&load_with_options(&options).unwrap(), 1).unwrap();
    unsafe { traced.kit_paint().unwrap().kit_paint() };
    assert_eq!(*names.lock().unwrap(), ["kit_make_current", "kit_paint"]);
}

fn threads(kit: &Library) {
    std::thread::scope(|scope| {
        for (key, label) in
            [(property::FIRST_LABEL, "label 1"), (property::SECOND_LABEL, "label 2")]
        {
            scope.spawn(move || {
                (0..30).for_each(|_| assert_eq!(kit.get_fresh(key).unwrap(), label))
            });
        }
    });
    assert_eq!(unsafe { kit.basics().unwrap().kit_overlaps() }, 0);
}

fn save(kit: &Library) {
    let hub = open_hub(kit, Version::new(1, 5), false);
    let session = open_session(kit, &hub.devices().unwrap()[0], &["fast"]);
    let (first, second) = (canvas(kit, 1).unwrap(), canvas(kit, 2).unwrap());
    let foreign = canvas(&load().unwrap(), 1).unwrap();
    let report = kit.report_with(&[&session, &first, &second, &second, &foreign, kit]);
    println!("{report}");
}

/// Prints what three canvases in a row have, and what a session has enabled.
fn elsewhere(kit: &Library) {
    for _ in 0..3 {
        match canvas(kit, 2) {
            Ok(canvas) => println!("{} {}", canvas.version_text(), canvas.is_kit_blend_supported()),
            Err(why) => println!("{why}"),
        }
    }
    let board = &kit.devices().unwrap()[0];
    let fast = |enabled| key(open_session(kit, board, enabled).check("fast"));
    println!("{} {}", fast(&[]), fast(&["fast"]));
}
