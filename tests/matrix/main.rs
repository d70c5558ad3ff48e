//! The Rust program of the accuracy matrix, which is also built as a shared library.
//! It exits 42 if it was linked well.
use std::cell::Cell;
use std::collections::HashMap;
use std::{panic, process, thread};

thread_local!(static SEEN: Cell<usize> = Cell::new(0));

fn count_words(text: &str) -> usize {
    let mut counts = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word).or_insert(0) += 1;
        SEEN.with(|seen| seen.set(seen.get() + 1));
    }
    counts.len()
}

#[no_mangle]
pub extern "C" fn answer() -> i32 {
    panic::set_hook(Box::new(|_| println!("a panic, as planned")));
    let other = thread::spawn(|| count_words("to be or not to be")).join().unwrap();
    let own = count_words("a b a");
    let caught = panic::catch_unwind(|| vec![1][own]).is_err();
    (other * 9 + own + SEEN.with(Cell::get) + usize::from(caught)) as i32
}

pub fn main() {
    process::exit(answer());
}
