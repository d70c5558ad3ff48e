//! Rust without its standard library, on the corpus's own start-up code.
#![no_std]

extern "C" {
    fn write(fd: i32, data: *const u8, size: usize) -> isize;
}

#[no_mangle]
pub extern "C" fn main() -> u32 {
    let mut total = 0u32;
    for shape in shapes::all() {
        for text in [shape.name(), "\n"] {
            unsafe { write(1, text.as_ptr(), text.len()) };
        }
        total = total.wrapping_add(shape.area());
    }
    total
}
