//! Small templates in `inputs/`, each beside a snapshot of what comes of it.
//!
//! To add a case, write it into an input file, run the tests with `INSTA_UPDATE=always`, and read the diff.

mod cases;
mod changes;
mod exact_probe;
mod guarded;
mod outlines;
mod parser;
mod plain;
mod slices;
mod space;
