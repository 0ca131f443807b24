//! Uses two crates from separate runs.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

use sink_bindings::*;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
}

extern "C" fn add(item: c_int, data: *mut c_void) -> c_int {
    unsafe { *data.cast::<c_int>() += item };
    0
}

unsafe fn use_every_construct(core: &tables::Core) {
    let mut figure = shape { type_: true, box_: shape_box_ { w: 2, h: 3 }, ..shape::default() };
    (figure.sides.sides, figure.counts[1][2]) = (100, 1000);
    let (mut plain, mut odd, mut word) =
        (bits_::default(), odd_bits::default(), word { whole: 0xF0 });
    plain.set_low(-1);
    plain.set_match(31);
    plain.set_wide(1000);
    plain.after = 10_000;
    odd.set_flag(true);
    odd.set_mode(SINK_FAST);
    let mut total = 1;
    unsafe {
        word.set_nibble(5);
        assert_eq!(core.sink_area(figure, Option_ { x: 0, y: 10 }), 1160);
        assert_eq!(core.sink_bits(&mut plain, &mut odd, &mut word), 11_040);
        assert_eq!(
            (plain.low(), plain.match_(), plain.wide(), word.whole),
            (-4, 31, -300_000, 0xF5)
        );
        assert_eq!((odd.big(), odd.mode(), odd.flag()), (1 << 39, SINK_SLOW, true));
        let sizes = [
            size_of::<shape>(),
            size_of::<bits_>(),
            size_of::<odd_bits>(),
            size_of::<tight>(),
            size_of::<roomy>(),
            size_of::<tail>(),
        ];
        assert_eq!([0, 1, 2, 3, 4, 5].map(|which| core.sink_size(which)), sizes);
        assert_eq!((core.sink_each(4, Some(add), (&raw mut total).cast()), total), (SINK_OK, 5));
        assert_eq!(core.sink_each(0, None, null_mut()).to_string(), "SINK_FULL");
        assert_eq!(core.sink_sum()(2, 1.5_f64, 2.5_f64), 4);
        assert_eq!(core.type_(9, 2, value_), 12);
        assert_eq!(core.sink_put(null_mut(), null_mut(), null_mut(), [1, 2, 3, 4].as_ptr()), 4);
        assert_eq!((core.sink_renamed(), core.sink_twice(4)), (2, 8));
    }
    assert_eq!((SINK_NAME, SINK_RATIO, SINK_MASK), (c"a \"sink\"\n", 0.5, u32::MAX));
    assert_eq!([SINK_CAST, None_, SINK_LOOSE], [3, 7, 9]);
}

fn main() {
    let sink = match unsafe { load() } {
        Ok(sink) => sink,
        Err(why) => return println!("no sink: {why}"),
    };
    match sink.core() {
        Ok(core) => unsafe { use_every_construct(core) },
        Err(why) => return println!("no core: {why}"),
    }
    let (core, twice) = (sink.core().unwrap(), sink.function("sink_twice").unwrap());
    #[expect(deprecated)]
    let (has_old, has_shape) = (core.sink_old().is_some(), sink.shape().is_ok());
    println!(
        "version {}, {:?} {}",
        sink.version().unwrap(),
        twice.route(),
        twice.symbol().unwrap()
    );
    println!(
        "old {has_old}, new {}, shape {has_shape}, match {}",
        core.sink_new().is_some(),
        sink.is_match_supported()
    );
    println!(
        "cube {} {:?}",
        unsafe { sink.with_fallbacks().unwrap().sink_cube(3) },
        sink.function("sink_cube").unwrap().route()
    );

    let path = std::ffi::CString::new(sink.path().unwrap().to_str().unwrap()).unwrap();
    let handle = unsafe { dlopen(path.as_ptr(), 1) };
    let address = handle as usize;
    let resolver = move |name: &CStr| match name == c"sink_sum" {
        true => std::ptr::null(),
        false => unsafe { dlsym(address as _, name.as_ptr()) }.cast_const(),
    };
    println!("{}", unsafe { load_with(resolver) }.unwrap().core().unwrap_err());
    assert_eq!(
        unsafe { from_raw(std::ptr::NonNull::new(handle).unwrap()) }.unwrap().path(),
        sink.path()
    );

    let zlib = unsafe { zlib_bindings::load() }.unwrap();
    let (mut packed, mut packed_len, mut back, mut back_len) = ([0; 64], 64, [0; 9], 9);
    unsafe {
        let (core, sums) = (zlib.core().unwrap(), zlib.checksums().unwrap());
        assert_eq!(
            core.compress(packed.as_mut_ptr(), &mut packed_len, b"123456789".as_ptr(), 9),
            zlib_bindings::Z_OK
        );
        assert_eq!(
            core.uncompress(back.as_mut_ptr(), &mut back_len, packed.as_ptr(), packed_len),
            zlib_bindings::Z_OK
        );
        println!("crc {:x}", sums.crc32_z().unwrap()(0, back.as_ptr(), 9));
    }
}
