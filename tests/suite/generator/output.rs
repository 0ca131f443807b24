//! What is written, and what is never lost.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use capgen_tests::process::{Ran, Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, installed, need, root, tree};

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
    let private =
        ["out/nvrtc", "out/nvrtc/src", "out/nvrtc/target/a"].map(|path| scratch.join(path));
    private
        .iter()
        .for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o700)).unwrap());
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
    assert!(
        private.iter().all(|path| path.metadata().unwrap().permissions().mode() & 0o777 == 0o700)
    );
    assert_has!(
        scratch.read("out/nvrtc/.capgen.toml"),
        "only = [\"nvrtc_core\"]",
        "version = \"=0.1.0\""
    );
}

/// Two runs that each have files which the other lacks.
const VARIANTS: [&str; 2] = [
    "generate nvrtc --only nvrtc_cubin --runtime 0.1.0 --out out",
    "generate nvrtc --only nvrtc_lto_ir --out out",
];

/// Runs the second variant from a shell that has first run `prelude`.
fn generate_after(prelude: &str, scratch: &Scratch, mut shell: std::process::Command) -> Ran {
    shell.args(["-c", &format!("{prelude}; exec \"$0\" {}", VARIANTS[1])]);
    shell.arg(capgen("").get_program()).current_dir(&**scratch).run()
}

/// What each variant writes. The first is left in place.
fn whole_outputs(scratch: &Scratch) -> [BTreeMap<String, String>; 2] {
    let [second, first] = [VARIANTS[1], VARIANTS[0]].map(|arguments| {
        capgen_in(scratch, arguments).out();
        tree(&scratch.join("out"))
    });
    [first, second]
}

#[test]
fn a_mounted_folder_is_untouched() {
    let scratch = Scratch::default();
    capgen_in(&scratch, VARIANTS[0]).out();
    scratch.write("volume/precious", "mine");
    let covered = scratch.write("out/nvrtc/data/covered", "mine");
    // Moving or linking either of them would show here, even where nothing can be mounted.
    let identities = || {
        [&covered, &scratch.join("out/nvrtc/data")].map(|file| {
            file.metadata()
                .map(|metadata| (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()))
                .unwrap()
        })
    };
    let before = identities();

    need!(installed::tool("unshare"));
    let mount = "mount --bind volume out/nvrtc/data";
    let in_private_mounts = || {
        let mut shell = command("unshare");
        shell.args(["--map-root-user", "--mount", "sh"]);
        shell
    };
    let may_mount =
        in_private_mounts().args(["-c", mount]).current_dir(&*scratch).run().code == Some(0);
    let ran = match may_mount {
        true => generate_after(mount, &scratch, in_private_mounts()),
        false => generate_after("true", &scratch, command("sh")),
    };
    assert_eq!(ran.code, Some(0), "{ran:?}");
    assert_eq!(scratch.read("volume/precious"), "mine");
    assert_eq!(identities(), before);
}

#[test]
fn folders_that_the_user_cannot_change_are_no_obstacle() {
    let scratch = Scratch::default();
    capgen_in(&scratch, VARIANTS[0]).out();
    scratch.write("out/nvrtc/target/debug/built", "mine");
    scratch.write("out/nvrtc/secret/key", "mine");
    let modes = [("out/nvrtc/target/debug", 0o555), ("out/nvrtc/secret", 0), ("out", 0o555)];
    let set = |folder: &str, mode| {
        fs::set_permissions(scratch.join(folder), Permissions::from_mode(mode)).unwrap();
    };
    modes.iter().for_each(|&(folder, mode)| set(folder, mode));

    // Without its capabilities, root is bound by permissions as anyone is.
    let mut shell = command("sh");
    if scratch.metadata().unwrap().uid() == 0 {
        shell = need!(installed::tool("setpriv"));
        shell.args(["--bounding-set=-all", "--inh-caps=-all", "sh"]);
    }
    let ran = generate_after("ls out/nvrtc/secret && exit 9", &scratch, shell);
    modes.iter().for_each(|(folder, _)| set(folder, 0o755));
    assert_eq!(ran.code, Some(0), "{ran:?}");
    capgen_in(&scratch, VARIANTS[1]).arg("--check").out();
    assert_eq!(scratch.read("out/nvrtc/target/debug/built"), "mine");
}

#[test]
fn a_file_that_is_saved_during_a_run_is_kept() {
    let scratch = Scratch::default();
    capgen_in(&scratch, VARIANTS[0]).out();
    let (notes, is_done) = (scratch.write("out/nvrtc/notes", "0"), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let runs = [1, 0, 1].map(|variant| capgen_in(&scratch, VARIANTS[variant]).run());
            is_done.store(true, Ordering::Relaxed);
            assert!(runs.iter().all(|ran| ran.code == Some(0)), "{runs:?}");
        });
        // As editors save: a new file takes the old one's name.
        for save in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
            assert_eq!(scratch.read("out/nvrtc/notes"), save.to_string());
            fs::rename(scratch.write("draft", (save + 1).to_string()), &notes).unwrap();
        }
    });
}

#[test]
fn links_are_neither_followed_nor_replaced() {
    let scratch = Scratch::default();
    // The crate's own folder may be one.
    scratch.write("elsewhere/.keep", "");
    scratch.link("out/nvrtc", "../elsewhere");
    capgen_in(&scratch, VARIANTS[0]).out();

    scratch.write("mine/mod.rs", "mine");
    scratch.write("mine/nvrtc_cubin.rs", "mine");
    let mine = tree(&scratch.join("mine"));
    let tables = "out/nvrtc/src/tables";
    for (own, target) in [(tables, "mine"), (&format!("{tables}/mod.rs"), "mine/mod.rs")] {
        fs::rename(scratch.join(own), scratch.join("aside")).unwrap();
        let link = scratch.link(own, scratch.join(target));
        assert_has!(capgen_in(&scratch, VARIANTS[1]).exits(2).err, format!("{own} is in the way"));
        assert!(link.is_symlink() && tree(&scratch.join("mine")) == mine);
        fs::remove_file(&link).unwrap();
        fs::rename(scratch.join("aside"), link).unwrap();
    }

    let stale = scratch.join(tables).join("nvrtc_cubin.rs");
    fs::remove_file(&stale).unwrap();
    std::os::unix::fs::symlink(scratch.join("mine/nvrtc_cubin.rs"), &stale).unwrap();
    fs::hard_link(scratch.join("out/nvrtc/Cargo.toml"), scratch.join("backup")).unwrap();
    let backup = scratch.read("backup");
    capgen_in(&scratch, VARIANTS[1]).out();
    assert!(stale.is_symlink() && scratch.join("out/nvrtc").is_symlink());
    assert_eq!(scratch.read("backup"), backup);
}

#[test]
fn a_run_that_cannot_write_leaves_the_earlier_output() {
    let scratch = Scratch::default();
    let whole = whole_outputs(&scratch);
    // A limit on file size fails a write as a full disk does.
    for blocks in [0, 16] {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
        let ran = generate_after(&limit, &scratch, command("sh"));
        assert!(ran.code == Some(2) && tree(&scratch.join("out")) == whole[0], "{ran:?}");
    }
    assert!(!scratch.join("out/nvrtc/runtime").exists());
}

/// Makes shell commands, after which a program is killed at its nth renaming of a file.
pub fn killer(scratch: &Scratch) -> impl Fn(u32) -> String + use<> {
    let killer = scratch.join("killer.so");
    let source = "#include <fcntl.h>\n#include <signal.h>\n#include <stdlib.h>\n\
        int renameat(int, const char *, int, const char *);\n\
        int rename(const char *from, const char *to) {\n\
            static int calls;\n\
            if (++calls == atoi(getenv(\"FATAL\"))) raise(SIGKILL);\n\
            return renameat(AT_FDCWD, from, AT_FDCWD, to);\n\
        }";
    capgen_tests::fake::compile(&killer, &[&scratch.write("killer.c", source)]);
    move |call| format!("export LD_PRELOAD={} FATAL={call}", killer.display())
}

#[test]
fn a_killed_run_is_seen_by_check_and_finished_by_the_next() {
    let scratch = Scratch::default();
    let whole = whole_outputs(&scratch);
    let at_rename = killer(&scratch);
    let deaths = ["ulimit -f 1".into(), "ulimit -f 16".into(), at_rename(1), at_rename(9)];

    for death in &deaths {
        assert_eq!(generate_after(death, &scratch, command("sh")).code, None, "{death}");
        for variant in VARIANTS {
            capgen_in(&scratch, variant).arg("--check").exits(1);
        }
        capgen_in(&scratch, VARIANTS[0]).out();
        assert!(tree(&scratch.join("out")) == whole[0], "{death}");
    }

    // A name that the killed run had not taken yet is still the user's to take.
    generate_after(&at_rename(2), &scratch, command("sh"));
    let taken = scratch.write("out/nvrtc/src/tables/nvrtc_lto_ir.rs", "mine");
    assert_has!(capgen_in(&scratch, VARIANTS[1]).exits(2).err, "nvrtc_lto_ir.rs is in the way");
    fs::rename(taken, scratch.join("moved")).unwrap();
    capgen_in(&scratch, VARIANTS[1]).out();
    assert!(scratch.read("moved") == "mine" && tree(&scratch.join("out")) == whole[1]);
}

#[test]
fn runs_that_race_leave_the_whole_output_of_one() {
    let scratch = Scratch::default();
    let whole = whole_outputs(&scratch);
    fs::remove_dir_all(scratch.join("out")).unwrap();
    let start = |arguments| capgen_in(&scratch, arguments).stderr(Stdio::null()).spawn().unwrap();
    let racers: Vec<_> = VARIANTS.repeat(3).into_iter().map(start).collect();
    assert!(racers.into_iter().all(|mut racer| racer.wait().unwrap().success()));
    assert!(whole.contains(&tree(&scratch.join("out"))));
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
    scratch.write("vendor/src/lib.rs", "pub use capgen_core::*;");
    assert_has!(manifest("--runtime vendor"), "path = \"../../vendor\"");
    assert_has!(
        capgen_in(&scratch, "generate nvvm --out out --runtime nowhere").exits(2).err,
        "not the folder of"
    );
}

#[test]
fn a_program_that_only_lists_devices_holds_no_judge() {
    let scratch = Scratch::default();
    capgen_in(&scratch, "generate cuda --only cuda_profiler --out out").out();
    let main = r#"
        fn main() {
            let Ok(cuda) = capgen_cuda::load() else { return };
            cuda.devices().into_iter().flatten().for_each(|device| println!("{}", device.name()));
        }"#;
    let program = Project::new(&scratch, "lister", &[("capgen-cuda", "cuda")], main).build();
    let symbols = need!(installed::tool("nm")).arg("--demangle").arg(program().get_program()).out();
    assert_has!(symbols, "judge::state");
    assert!(!symbols.contains("judge::conditions") && !symbols.contains("judge::comparison"));
}

#[test]
fn crates_that_share_a_runtime_share_its_types() {
    let scratch = Scratch::default();
    let generate =
        |arguments: &str| capgen_in(&scratch, &format!("generate --out out {arguments}"));
    let said =
        generate("opencl cuda --only cl_khr_fp64,cuda_profiler --runtime shared").exits(0).err;
    assert_eq!(said.matches("wrote out/capgen-runtime").count(), 1, "{said}");
    // A later run joins them, and takes nothing away.
    assert_has!(generate("nvvm --runtime shared").exits(0).err, "unchanged: out/capgen-runtime");
    assert!(!scratch.join("out/opencl/runtime").exists());

    let main = r#"
        fn main() {
            let options: capgen_opencl::Options = capgen_nvvm::Options::new();
            let opencl = capgen_opencl::load_with_options(&options);
            let cuda = capgen_cuda::load_with_options(&options);
            let mut report = opencl.map_or_else(|why| why.report(), |opencl| opencl.report());
            report.merge(cuda.map_or_else(|why| why.report(), |cuda| cuda.report()));
            println!("{:?}", report.apis.keys());
        }"#;
    let crates = [("capgen-opencl", "opencl"), ("capgen-cuda", "cuda"), ("capgen-nvvm", "nvvm")];
    let project = Project::new(&scratch, "shared", &crates, main).with_features(&["serde"]);
    assert_eq!(project.build()().out(), "[\"cuda\", \"opencl\"]\n");

    generate("nvvm --check").out();
    scratch.write("out/capgen-runtime/src/lib.rs", "edited");
    assert_has!(generate("nvvm --check").exits(1).err, "capgen-runtime/src/lib.rs");
    let nvvm = capgen::Generator::new(capgen::Description::built_in("nvvm").unwrap());
    let output = nvvm.runtime(capgen::Runtime::Shared).generate_crate(scratch.join("out/nvvm"));
    let output = output.unwrap();
    assert_eq!(output.differences().unwrap(), [scratch.join("out/capgen-runtime/src/lib.rs")]);
    assert!(output.write().unwrap() && !output.write().unwrap());
}
