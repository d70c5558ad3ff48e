// The inputs of planted_ld.c, read by a linker in Rust. Two of its three bugs panic at one place
// inside the standard library.

#[inline(never)]
fn size_table(at: usize) -> usize {
    vec![0u64; 2].repeat(usize::MAX - at).len()
}

#[inline(never)]
fn size_strings(at: usize) -> usize {
    vec![0u64; 3].repeat(usize::MAX - at).len()
}

#[inline(never)]
fn find_symbol(at: usize) -> usize {
    vec![1, 2, 3][at + 3]
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let bytes = std::fs::read(&words[1]).unwrap_or_default();
    let start = bytes.windows(8).position(|w| w == b"PLANTED:");
    let dots = start.and_then(|at| bytes.get(at + 8..at + 8 + 1024)).unwrap_or_else(|| {
        eprintln!("planted: error: truncated");
        std::process::exit(1)
    });
    if let Some(at) = dots.iter().position(|&dot| dot != b'.') {
        let bugs = [size_table, size_strings, find_symbol];
        println!("{}", bugs[at / 8 % 3](at));
    }
    let _ = std::fs::write(&words[3], "linked\n");
}
