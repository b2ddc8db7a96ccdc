//! The program. Full link-time optimisation makes this small crate the longest step.

fn main() {
    for summary in [orders::summary, stock::summary, users::summary, reports::summary] {
        println!("{}", summary(keys::PRIMES));
    }
}
