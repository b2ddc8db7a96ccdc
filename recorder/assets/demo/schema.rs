//! A procedural macro. Its users cannot start until it is compiled and linked.

use proc_macro::TokenStream;

/// Defines a row type for each name, and a `summary` of them all.
#[proc_macro]
pub fn tables(names: TokenStream) -> TokenStream {
    let (mut types, mut calls) = (String::new(), String::new());
    for (index, name) in names.into_iter().enumerate() {
        let width = index + 1;
        types += &format!(
            "#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
             pub struct {name}(String, [u32; {width}]);
             impl From<u32> for {name} {{
                 fn from(key: u32) -> Self {{ Self(key.to_string(), [key; {width}]) }}
             }}"
        );
        calls += &format!("table::summarize::<{name}>(keys),");
    }
    let summary = format!("pub fn summary(keys: &[u32]) -> String {{ [{calls}].concat() }}");
    (types + &summary).parse().expect("the generated code is Rust")
}
