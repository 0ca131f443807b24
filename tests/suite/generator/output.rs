//! What is written, and what is never lost.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, root, tree};

use super::inputs;
use crate::{capgen, capgen_in};

#[test]
fn the_committed_bindings_are_up_to_date() {
    capgen("generate --out bindings --runtime capabilities --check").current_dir(root()).out();
}

#[test]
fn check_compares_without_writing() {
    let scratch = Scratch::default();
    capgen_in(&scratch, "generate nvvm --out out --check").exits(1);
    assert!(!scratch.join("out").exists());
    capgen_in(&scratch, "generate nvvm --out out").out();
    capgen_in(&scratch, "generate nvvm --out out --check").out();
    scratch.write("out/nvvm/src/lib.rs", "edited");
    assert_has!(capgen_in(&scratch, "generate nvvm --out out --check").exits(1).err, "src/lib.rs");
    assert_eq!(scratch.read("out/nvvm/src/lib.rs"), "edited");
}

#[test]
fn only_its_own_files_are_replaced_or_removed() {
    let scratch = Scratch::default();
    scratch.write("taken/nvrtc/Cargo.toml", "mine");
    assert_has!(
        capgen_in(&scratch, "generate nvrtc --out taken").exits(2).err,
        "Cargo.toml is in the way"
    );
    assert_eq!(tree(&scratch.join("taken")).len(), 1);

    capgen_in(&scratch, "generate nvrtc --out out").out();
    let mine = [
        "out/notes.txt",
        "out/nvrtc/Cargo.lock",
        "out/nvrtc/src/tables/mine.rs",
        "out/nvrtc/target/a/b",
    ];
    mine.iter().for_each(|path| drop(scratch.write(path, "mine")));
    scratch.link("out/nvrtc/link", "/nonexistent");
    let private = ["out/nvrtc", "out/nvrtc/src", "out/nvrtc/target/a"].map(|it| scratch.join(it));
    private.iter().for_each(|it| fs::set_permissions(it, Permissions::from_mode(0o700)).unwrap());
    // A record that has been tampered with leads nowhere outside.
    scratch.write(
        "out/nvrtc/.capgen.toml",
        scratch.read("out/nvrtc/.capgen.toml").replace("files = [", "files = ['../notes.txt',"),
    );
    capgen_in(&scratch, "generate nvrtc --only nvrtc_core --runtime 0.1.0 --out out").out();
    assert!(
        mine.iter().all(|path| scratch.read(path) == "mine")
            && scratch.join("out/nvrtc/link").is_symlink()
    );
    assert!(
        !scratch.join("out/nvrtc/src/tables/nvrtc_cubin.rs").exists()
            && !scratch.join("out/nvrtc/runtime").exists()
    );
    assert!(private.iter().all(|it| it.metadata().unwrap().permissions().mode() & 0o777 == 0o700));
    assert_has!(
        scratch.read("out/nvrtc/.capgen.toml"),
        "only = [\"nvrtc_core\"]",
        "version = \"=0.1.0\""
    );
}

#[test]
fn a_run_that_fails_is_killed_or_races_leaves_whole_output() {
    let scratch = Scratch::default();
    let variants = ["generate nvrtc --out out", "generate nvrtc --only nvrtc_core --out out"];
    let whole = variants.map(|arguments| {
        capgen_in(&scratch, arguments)
            .out()
            .is_empty()
            .then(|| tree(&scratch.join("out/nvrtc")))
            .unwrap()
    });
    let now = || tree(&scratch.join("out/nvrtc"));

    // A limit on file size fails a write as a full disk does or, without the trap, kills the run.
    for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let script = format!("{trap} ulimit -f 8; exec \"$0\" {}", variants[0]);
        let ran = command("sh")
            .args(["-c", &script])
            .arg(capgen("").get_program())
            .current_dir(&*scratch)
            .run();
        assert!(ran.code == code && now() == whole[1], "{ran:?}");
    }
    let racers: Vec<_> = variants
        .repeat(3)
        .iter()
        .map(|it| capgen_in(&scratch, it).stderr(Stdio::null()).spawn().unwrap())
        .collect();
    assert!(racers.into_iter().all(|mut racer| racer.wait().unwrap().success()));
    assert!(whole.contains(&now()));
    assert_eq!(
        scratch.join("out").read_dir().unwrap().count(),
        1,
        "what the killed run left is gone"
    );
}

#[test]
fn a_description_gives_the_same_output_however_it_is_saved() {
    let scratch = inputs();
    capgen_in(&scratch, "generate zlib.toml --out plain").out();
    let text = format!(
        "# naïve 説明\n{}",
        scratch.read("zlib.toml").replace(" = ", "\t=\t").replace('\n', "\r\n")
    );
    let utf16: Vec<u8> =
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{FEFF}{text}").into_bytes(), utf16] {
        let path = scratch.write("my földer/zlib.toml", saved);
        capgen("generate --out").args([scratch.join("other out"), path]).current_dir("/").out();
        assert!(tree(&scratch.join("other out")) == tree(&scratch.join("plain")));
    }
}

#[test]
fn single_templates_are_overridden() {
    let scratch = Scratch::default();
    scratch.write("mine/notice.hbs", "// Ours, for {{api.name}}.\n");
    capgen_in(&scratch, "generate nvvm --templates mine --out out").out();
    assert!(
        scratch.read("out/nvvm/src/tables/nvvm_core.rs").starts_with("// Ours, for nvvm.\n\nuse")
    );
    assert_has!(scratch.read("out/nvvm/.capgen.toml"), "notice.hbs");

    let before = tree(&scratch.join("out"));
    scratch.write("mine/notice.hbs", "{{api.nmae}}");
    assert_has!(
        capgen_in(&scratch, "generate nvvm --templates mine --out out").exits(2).err,
        "nmae"
    );
    scratch.write("mine/tabel.rs.hbs", "");
    assert_has!(
        capgen_in(&scratch, "generate nvvm --templates mine --out out").exits(2).err,
        "did you mean `table.rs.hbs`?"
    );
    assert!(tree(&scratch.join("out")) == before);
}

#[test]
fn the_runtime_is_a_copy_a_path_a_url_or_a_version() {
    let scratch = Scratch::default();
    let manifest = |runtime: &str| {
        capgen_in(&scratch, &format!("generate nvvm --out out {runtime}")).out();
        scratch.read("out/nvvm/Cargo.toml")
    };
    assert_has!(manifest(""), "package = \"capgen-nvvm-capabilities\"");
    assert_has!(
        manifest("--runtime https://example.com/capgen.git"),
        "git = \"https://example.com/capgen.git\"",
        "version = \"="
    );
    scratch.write("vendor/src/catalog.rs", "");
    assert_has!(manifest("--runtime vendor"), "path = \"../../vendor\"");
    assert_has!(
        capgen_in(&scratch, "generate nvvm --out out --runtime nowhere").exits(2).err,
        "not the folder of"
    );
}
