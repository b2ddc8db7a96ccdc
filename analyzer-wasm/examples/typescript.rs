//! Prints the TypeScript types of the page's questions and answers. `cargo xtask ui` runs it.

fn main() {
    print!("{}", buildprof_analyzer::view::typescript());
}
