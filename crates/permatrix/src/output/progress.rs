//! A sign of life on a terminal while work takes long.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

/// It draws nothing unless standard error is a terminal.
static SPINNER: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{spinner} working… {elapsed}");
    ProgressBar::new_spinner().with_style(style.unwrap_or(ProgressStyle::default_spinner()))
});
static IS_SHOWN: AtomicBool = AtomicBool::new(false);
static IS_OVER: AtomicBool = AtomicBool::new(false);

pub fn show_progress() {
    IS_SHOWN.store(true, Ordering::SeqCst);
    if !IS_OVER.load(Ordering::SeqCst) {
        SPINNER.tick();
    }
}

/// Turns the spinner into a bar for so many releases.
pub fn count_progress(releases: usize) {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} releases {elapsed}");
    SPINNER.set_style(style.unwrap_or(ProgressStyle::default_bar()));
    IS_SHOWN.store(true, Ordering::SeqCst);
    if !IS_OVER.load(Ordering::SeqCst) {
        SPINNER.set_length(SPINNER.length().unwrap_or(0) + releases as u64);
    }
}

pub fn advance_progress() {
    if !IS_OVER.load(Ordering::SeqCst) {
        SPINNER.inc(1);
    }
}

/// Clears the line for good, as something else is about to use the terminal.
pub fn end_progress() {
    IS_OVER.store(true, Ordering::SeqCst);
    if IS_SHOWN.load(Ordering::SeqCst) {
        SPINNER.finish_and_clear();
    }
}
