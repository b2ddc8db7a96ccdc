//! How much longer a running build may take, going by the earlier builds of its command.

use crate::sorting::Sorting;
use crate::text::{counted, duration_s};

/// Builds whose times are within this factor of each other give one figure.
const ALIKE: f64 = 1.25;

/// One command makes small and full builds, so only those that got this far count.
pub fn in_words(elapsed_s: f64, mut earlier_s: Vec<f64>) -> Option<String> {
    let all = counted(earlier_s.len(), "earlier build");
    let longest = earlier_s.iter().copied().reduce(f64::max)?;
    earlier_s.retain(|&wall_s| wall_s > elapsed_s);
    earlier_s.order_by(f64::total_cmp);
    let Some(&shortest) = earlier_s.first() else {
        return Some(format!("Longer than its {all}, which took up to {}.", duration_s(longest)));
    };
    let left = |wall_s: f64| duration_s((wall_s - elapsed_s).ceil());
    let figure = match longest <= shortest * ALIKE {
        true => format!("About {}", left(earlier_s[earlier_s.len() / 2])),
        false => format!("{} to {}", left(shortest), left(longest)),
    };
    Some(format!("{figure} left, going by {}.", counted(earlier_s.len(), "earlier build")))
}

#[cfg(test)]
mod tests {
    use super::in_words;

    #[test]
    fn only_builds_that_got_this_far_count() {
        let earlier = || vec![0.1, 30.0, 31.0, 0.2, 32.0, 12.0];
        assert_eq!(in_words(1.0, Vec::new()), None);
        let said = [2.0, 20.0, 40.0].map(|elapsed_s| in_words(elapsed_s, earlier()).unwrap());
        assert_eq!(said[0], "10.0 s to 30.0 s left, going by 4 earlier builds.");
        assert_eq!(said[1], "About 11.0 s left, going by 3 earlier builds.");
        assert_eq!(said[2], "Longer than its 6 earlier builds, which took up to 32.0 s.");
    }
}
