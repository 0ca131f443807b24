//! The help, the shells' completions and the manual pages.

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, installed, need, root, tree};

use crate::{capgen, capgen_in};

/// The subcommands that `--help` lists.
fn subcommands(of: &str) -> Vec<String> {
    let help = capgen(&format!("{of} --help")).out();
    let list = help.split_once("Commands:\n").map_or("", |(_, list)| list);
    let rows = list.lines().map_while(|line| line.strip_prefix("  "));
    let names = rows.filter_map(|row| row.split(' ').next().filter(|name| !name.is_empty()));
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn bash_completes_subcommands_flags_and_values() {
    let (folder, mut bash) = (Scratch::default(), need!(installed::tool("bash")));
    folder.write("capgen.bash", capgen("completions bash").out());
    // This calls the function that the script has registered, as bash does for the tab key.
    let script = r#"
        source capgen.bash
        function=$(complete -p capgen | grep -oP -- '-F \K\S+')
        for line; do
            read -ra COMP_WORDS <<<"$line"
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            "$function" capgen "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[*]}"
        done"#;
    let typed = [
        "capgen gen",
        "capgen libdevice ver",
        "capgen run --po",
        "capgen probe --color n",
        "capgen run --replay capgen.b",
    ];
    let offered = bash.args(["-c", script, "bash"]).args(typed).current_dir(&*folder).out();
    assert_eq!(offered, "generate\nverify\n--pose\nnever\ncapgen.bash\n");
}

#[test]
fn every_shell_gets_a_script_with_every_subcommand() {
    let names = subcommands("");
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = capgen(&format!("completions {shell}")).out();
        names.iter().for_each(|name| assert_has!(script, name));
    }
    assert_has!(capgen("completions csh").exits(2).err, "csh", "bash, elvish, fish");
}

#[test]
fn man_finds_a_page_for_each_subcommand_with_all_its_flags() {
    let folder = Scratch::default();
    folder.write("man1/capgen.1", "an earlier release's");
    capgen_in(&folder, "man --out man1").out();
    assert_eq!(folder.read("man1/capgen.1"), capgen("man").out());

    let mut commands = subcommands("");
    commands.extend(subcommands("libdevice").iter().map(|name| format!("libdevice {name}")));
    assert_eq!(tree(&folder.join("man1")).len(), commands.len() + 1);
    for command in commands {
        let mut man = need!(installed::tool("man"), continue);
        man.arg("--warnings").arg(format!("capgen-{}", command.replace(' ', "-")));
        let page = man.env("MANPATH", &*folder).env("MANWIDTH", "1000").env("LC_ALL", "C").exits(0);
        assert_eq!(page.err, "", "{command}");
        let help = capgen(&format!("{command} --help")).out();
        assert_has!(page.out, help.lines().next().unwrap());
        let words = help.split([' ', '\n', ',']);
        words.filter(|word| word.starts_with("--")).for_each(|flag| assert_has!(page.out, flag));
    }
}

#[test]
fn a_file_in_the_way_of_the_pages_is_named() {
    let folder = Scratch::default();
    folder.write("man1", "mine");
    assert_has!(capgen_in(&folder, "man --out man1").exits(2).err, "can't create man1");
    assert_eq!(folder.read("man1"), "mine");
}

#[test]
fn the_help_names_every_built_in_api() {
    let help = capgen("--help").out();
    let (_, apis) = help.split_once("The built-in").unwrap();
    capgen::Description::built_in_names().for_each(|name| assert_has!(apis, name));
}

#[test]
fn the_docs_name_every_subcommand() {
    let docs = std::fs::read_to_string(root().join("docs/command.md")).unwrap();
    subcommands("").iter().for_each(|name| assert_has!(docs, format!("| `{name}` |")));
}
