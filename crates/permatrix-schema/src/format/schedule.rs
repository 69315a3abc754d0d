//! The schedules of CronJobs.

const MONTHS: &[&str] =
    &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// The least and greatest number of each field, and the names that count up from the least.
const FIELDS: [(u32, u32, &[&str]); 5] =
    [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, MONTHS), (0, 6, DAYS)];

pub fn is_schedule(text: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(text) else { return false };
    match text {
        "@yearly" | "@annually" | "@monthly" | "@weekly" | "@daily" | "@midnight" | "@hourly" => {
            true
        }
        // Older versions take a time zone here.
        _ if ["@every ", "TZ=", "CRON_TZ="].iter().any(|start| text.starts_with(start)) => true,
        _ => {
            text.split_whitespace().count() == FIELDS.len()
                && text.split_whitespace().zip(FIELDS).all(|(field, bounds)| {
                    field.split(',').all(|range| range.is_empty() || is_range(range, bounds))
                })
        }
    }
}

fn is_range(text: &str, (least, most, names): (u32, u32, &[&str])) -> bool {
    let number = |word: &str| match names.iter().position(|name| name.eq_ignore_ascii_case(word)) {
        Some(index) => Some(least + index as u32),
        None => word.parse().ok(),
    };
    let (span, step) = text.split_once('/').unwrap_or((text, "1"));
    let (first, last) = span.split_once('-').unwrap_or((span, span));
    let is_in_bounds = |(first, last)| least <= first && first <= last && last <= most;
    step.parse().is_ok_and(|step: u32| step > 0)
        && (matches!(first, "*" | "?") || number(first).zip(number(last)).is_some_and(is_in_bounds))
}
