//! The fields that we read of the original's packets, by number.

use prost::Message;

#[derive(Message)]
pub struct Packet {
    #[prost(uint64, tag = "8")]
    pub timestamp: u64,
    #[prost(message, optional, tag = "11")]
    pub event: Option<Event>,
    #[prost(message, optional, tag = "12")]
    pub interned: Option<Interned>,
    #[prost(message, optional, tag = "60")]
    pub track: Option<Track>,
    #[prost(message, optional, tag = "126")]
    pub attributes: Option<Attributes>,
}

#[derive(Message)]
pub struct Track {
    #[prost(uint64, tag = "1")]
    pub uuid: u64,
}

#[derive(Message)]
pub struct Attributes {
    #[prost(message, repeated, tag = "1")]
    pub entries: Vec<Attribute>,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(int64, tag = "2")]
    pub number: i64,
    #[prost(string, tag = "3")]
    pub text: String,
}

#[derive(Message)]
pub struct Interned {
    #[prost(message, repeated, tag = "2")]
    pub names: Vec<InternedText>,
    #[prost(message, repeated, tag = "29")]
    pub values: Vec<InternedText>,
}

#[derive(Message)]
pub struct InternedText {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(bytes = "vec", tag = "2")]
    pub text: Vec<u8>,
}

pub const BEGIN: u32 = 1;
pub const END: u32 = 2;
pub const INSTANT: u32 = 3;

#[derive(Message)]
pub struct Event {
    /// A phase's detail; the format has no other annotation.
    #[prost(message, optional, tag = "4")]
    pub annotation: Option<Annotation>,
    #[prost(uint32, tag = "9")]
    pub kind: u32,
    #[prost(uint64, tag = "10")]
    pub name_id: u64,
    #[prost(uint64, tag = "11")]
    pub track: u64,
    /// Early releases did not intern names.
    #[prost(bytes = "vec", tag = "23")]
    pub name: Vec<u8>,
    #[prost(message, optional, tag = "9900")]
    pub facts: Option<Facts>,
}

#[derive(Message)]
pub struct Annotation {
    #[prost(bytes = "vec", tag = "6")]
    pub value: Vec<u8>,
    #[prost(uint64, tag = "17")]
    pub value_id: u64,
}

#[derive(Message)]
pub struct Facts {
    #[prost(bytes = "vec", tag = "1")]
    pub command: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    pub cwd: Vec<u8>,
    #[prost(uint32, optional, tag = "3")]
    pub pid: Option<u32>,
    #[prost(uint32, tag = "4")]
    pub parent_pid: u32,
    #[prost(bool, tag = "6")]
    pub execed: bool,
    #[prost(int32, optional, tag = "7")]
    pub exit_code: Option<i32>,
    #[prost(bytes = "vec", tag = "8")]
    pub path: Vec<u8>,
    #[prost(uint64, tag = "9")]
    pub flags: u64,
    #[prost(bytes = "vec", tag = "11")]
    pub from: Vec<u8>,
    #[prost(bytes = "vec", tag = "12")]
    pub to: Vec<u8>,
    #[prost(uint32, tag = "13")]
    pub owner_pid: u32,
    #[prost(string, tag = "14")]
    pub backend: String,
}
