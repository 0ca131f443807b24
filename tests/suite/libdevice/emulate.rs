//! Running the toolkits' own PTX on the interpreter.

use capgen_libdevice::{CompileOptions, Level, Number};
use capgen_tests::installed::toolkit;
use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, need, root};

use super::toolkits::{SM_75, at_level, compiler, tampering_nvvm, target, with};
use crate::{capgen, entries};

#[test]
fn every_toolkit_is_emulated_and_diff_shows_how_they_differ() {
    let scratch = Scratch::default();
    // These two are wrong near zero before 13, as `oracles` shows without the interpreter.
    let faulty = ["__nv_jn", "__nv_jnf"];
    for (major, count, failures) in [(11, 346, &faulty[..]), (12, 347, &faulty), (13, 349, &[])] {
        let mut verify =
            with(&need!(toolkit(major), continue), "libdevice verify --emulate --json");
        let ran = verify.exits((!failures.is_empty()).into());
        let found = target(&ran);
        assert_eq!(
            (at_level(&found, "emulated").len(), &at_level(&found, "compiled")[..]),
            (count, failures)
        );
        for (name, function) in
            entries(&found["functions"]).filter(|(_, function)| function["level"].is_string())
        {
            let accuracy = &function["accuracy"];
            assert!(
                accuracy["inputs"].as_u64() > Some(1000) && accuracy["worst_ulps"].is_number(),
                "{name}"
            );
        }
        let modelled = |name| found["functions"][name]["accuracy"]["modelled"].to_string();
        assert_eq!(
            [modelled("__nv_dadd_rz"), modelled("__nv_fast_sinf")],
            ["[]", r#"["approximation"]"#]
        );
        scratch.write(&format!("{major}.json"), ran.out);
    }
    let changes = capgen("diff 11.json 13.json").current_dir(&*scratch).exits(1).out;
    assert_has!(changes, "~ __nv_tgammaf, worst error: ", "+ __nv_jn no (wrong-result) -> yes");
    assert!(!changes.contains("__nv_dadd_rz"), "{changes}");

    let plain = with(&need!(toolkit(13)), "libdevice verify --arch sm_75 --ftz --json").out();
    let changes = capgen("diff 13.json")
        .arg(scratch.write("plain.json", plain))
        .current_dir(&*scratch)
        .exits(1);
    assert_has!(changes.out, "__nv_sinf: emulated -> compiled", "-prec-sqrt=1 -> -ftz=1");
}

#[test]
fn the_fastest_options_fail_only_where_a_double_is_flushed() {
    let options = "--ftz --no-fma --no-prec-div --no-prec-sqrt";
    let mut verify =
        with(&need!(toolkit(13)), &format!("libdevice verify --emulate --json {options}"));
    let found = target(&verify.exits(1));
    let failed = at_level(&found, "compiled");
    assert_eq!(failed, ["__nv_erfcinv", "__nv_log", "__nv_log10", "__nv_log2", "__nv_normcdfinv"]);
    for name in failed {
        assert_has!(found["functions"][name]["detail"], "inf for (-5e-324)", "; 1 of ");
    }
}

#[test]
fn a_planted_fault_fails_the_intrinsics_that_have_it() {
    let nvvm = need!(tampering_nvvm(&[
        ("add.rz.f64", "add.rm.f64"),
        // The first term of the sine's series is off in its sixth digit.
        ("0fBE2AAAA8", "0fBE2AAA28"),
        ("brev.b32", "frob.b32"),
        ("brev.b64 \t%", "L:bra L;// "),
    ]));
    let mut verify = with(&need!(toolkit(13)), "libdevice verify --emulate");
    let said = verify.env("CAPGEN_NVVM_PATH", &*nvvm).exits(1).out;
    assert_has!(
        said,
        "failed    __nv_dadd_rz gave ",
        "failed    __nv_sinf gave ",
        "failed    __nv_brev can't be emulated: the interpreter does not know `frob.b32`",
        "failed    __nv_brevll can't be emulated: it had not finished after",
        "modelled, and not the hardware's"
    );
    assert!(!said.contains("__nv_dadd_rd") && !said.contains("__nv_sin "), "{said}");
}

#[test]
fn eval_prints_results_that_read_back_exactly() {
    let root = need!(toolkit(13));
    let eval = |arguments| with(&root, &format!("libdevice eval {arguments}"));
    for (arguments, expected) in [
        ("fadd_ru 1 1e-30", "1.0000001"),
        ("__nv_dadd_rd 1 -1e-30 --arch sm_90", "0.9999999999999999"),
        ("atan -inf", "-1.5707963267948966"),
        ("copysignf 0 -1", "-0.0"),
        ("log -1", "NaN"),
        ("umax 0xFFFFFFFF 1", "4294967295"),
        ("llmin -0x8000000000000000 1", "-9223372036854775808"),
        ("float2half_rn -2", "49152"),
        ("frexp 48", "0.75 6"),
        ("sincospif 0.5", "1.0 0.0"),
        ("normf 3 1 -2 2", "3.0"),
        ("nan 7", "NaN"),
        ("fmul_rn 1e-40 1", "1e-40"),
        ("fmul_rn 1e-40 1 --ftz", "0.0"),
    ] {
        assert_eq!(eval(arguments).out().lines().next(), Some(expected), "{arguments}");
    }
    assert_has!(eval("fast_sinf 1").out(), "\nmodelled, and not the hardware's");
    for (arguments, expected) in [
        ("powf 2", "takes (x, y), and was given 1"),
        ("sinf 1 2", "was given 2"),
        ("umin -1 2", "is of type u32, and `-1` is not"),
        ("sinf one", "`one` is not"),
        ("norm 3 1 2", "a count of 3, and (1.0, 2.0)"),
        ("jn 2000000000 1", "had not finished after"),
        ("sine 1", "did you mean"),
    ] {
        assert_has!(eval(arguments).exits(2).err, expected);
    }
}

#[test]
fn eval_gives_cudas_names_their_meaning() {
    let root = need!(toolkit(13));
    let eval = |arguments| with(&root, &format!("libdevice eval {arguments}")).out();
    assert!(eval("__powf -2 2").starts_with("NaN\n"));
    for (arguments, same) in [
        ("__sinf 100000", "fast_sinf 100000"),
        ("__fdividef 1 3", "fast_fdividef 1 3"),
        ("__isnan nan", "isnand nan"),
        ("__finite 1e300", "isfinited 1e300"),
        ("__fadd_ru 1 1e-30", "fadd_ru 1 1e-30"),
        ("__nv_powf -2 2", "powf -2 2"),
    ] {
        assert_eq!(eval(arguments), eval(same), "{arguments}");
    }
}

#[test]
fn eval_reads_numbers_as_c_writes_them() {
    let root = need!(toolkit(13));
    let eval = |arguments| with(&root, &format!("libdevice eval {arguments}"));
    for (arguments, bits) in [
        ("float_as_uint 0x1.173412p+16", 0x478B_9A09_u64),
        ("float_as_uint -0X1.8P-1f", 0xBF40_0000),
        ("float_as_uint 0x.8", 0x3F00_0000),
        ("float_as_uint 0x1p-149", 1),
        // By way of a `double`, it would be rounded twice and give 1.
        ("float_as_uint 0x1.00000100000000001p0", 0x3F80_0001),
        ("float_as_uint 0x1p99999999999", 0x7F80_0000),
        ("float_as_uint -0x1p-99999999999", 0x8000_0000),
        ("float_as_uint -1.5f", 0xBFC0_0000),
        ("double_as_longlong 0x1.fffffffffffffp+1023", f64::MAX.to_bits()),
        ("umax 0XfF 1", 255),
    ] {
        assert_eq!(eval(arguments).out().trim(), bits.to_string(), "{arguments}");
    }
    // The first could be meant as a bit pattern or as a whole number.
    for arguments in ["cosf 0x3F800000", "cosf 0x1p", "cosf 0xp1", "cos 0.1f", "abs 0x1p3"] {
        assert_has!(eval(arguments).exits(2).err, "` is not");
    }
}

#[test]
fn the_guide_shows_what_eval_prints() {
    let guide = std::fs::read_to_string(root().join("docs/libdevice.md")).unwrap();
    let shown = Vec::from_iter(guide.split("$ capgen libdevice eval ").skip(1));
    assert!(!shown.is_empty());
    for text in shown {
        let (arguments, output) = text.split("```").next().unwrap().split_once('\n').unwrap();
        assert_eq!(
            with(&need!(toolkit(13), continue), &format!("libdevice eval {arguments}")).out(),
            output
        );
    }
}

#[test]
fn a_program_can_evaluate_and_measure() {
    let compiler = need!(compiler(12));
    let remquo = compiler.evaluator("__nv_remquof", SM_75).unwrap();
    let found = remquo.eval(&[7_f32.into(), 2_f32.into()]).unwrap();
    assert_eq!(found.results, [Number::F32(-1.0), Number::I32(4)]);
    let mistake = remquo.eval(&[7_f64.into()]).unwrap_err();
    assert_has!(mistake, "takes (float, float), and was given (double)");
    assert_has!(compiler.evaluator("__nv_nothing", SM_75).unwrap_err(), "__nv_nothing");

    let root = |options| {
        let compiler = compiler.clone().with_options(options);
        let verification =
            compiler.emulate_only(&["__nv_sqrtf", "__nv_nextafterf"], SM_75).unwrap();
        assert_eq!(verification.failures().next(), None);
        assert!(verification.level("__nv_sqrtf") >= Some(Level::Emulated));
        let accuracy = verification.accuracy("__nv_sqrtf").unwrap();
        (accuracy.bound.clone(), accuracy.modelled.approximation)
    };
    assert_eq!(root(CompileOptions::new()), ("exact".to_owned(), false));
    let fast = CompileOptions::new().precise_square_root(false).flush_subnormals(true);
    assert_eq!(root(fast), ("1 ulp".to_owned(), true));
}
