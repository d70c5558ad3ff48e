//! A library crate: a trait, its vtables and static data.
#![no_std]

pub trait Shape: Sync {
    fn name(&self) -> &'static str;
    fn area(&self) -> u32;
}

struct Square(u32);
struct Oblong(u32, u32);

impl Shape for Square {
    fn name(&self) -> &'static str {
        "square"
    }
    fn area(&self) -> u32 {
        self.0.wrapping_mul(self.0)
    }
}

impl Shape for Oblong {
    fn name(&self) -> &'static str {
        "oblong"
    }
    fn area(&self) -> u32 {
        self.0.wrapping_mul(self.1)
    }
}

static SHAPES: [&dyn Shape; 2] = [&Square(6), &Oblong(2, 3)];

#[inline(never)]
pub fn all() -> &'static [&'static dyn Shape] {
    &SHAPES
}
