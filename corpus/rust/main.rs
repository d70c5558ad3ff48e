//! Rust with its standard library: formatting, thread-local data and a panic that unwinds.

use std::cell::Cell;

thread_local!(static TOTAL: Cell<u32> = Cell::new(0));

fn main() {
    std::panic::set_hook(Box::new(|_| println!("unwinding")));
    let result = std::panic::catch_unwind(|| {
        for shape in shapes::all() {
            println!("{} {}", shape.name(), shape.area());
            TOTAL.with(|total| total.set(total.get() + shape.area()));
        }
        panic!("no more shapes");
    });
    println!("caught {}", result.is_err());
    std::process::exit(TOTAL.with(Cell::get) as i32);
}
