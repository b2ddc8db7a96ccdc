//! A JSON value that tools write sometimes as a number and sometimes as text.

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scalar<'a> {
    #[default]
    Missing,
    Integer(i64),
    /// The bits of an `f64`.
    Real(u64),
    Text(Cow<'a, str>),
}

impl Scalar<'_> {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            _ => "",
        }
    }

    pub fn unsigned(&self) -> Option<u64> {
        match self {
            Self::Integer(value) => u64::try_from(*value).ok(),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// Reads microseconds as nanoseconds.
    pub fn nanos(&self) -> Option<i64> {
        let micros = match self {
            Self::Missing => return None,
            Self::Integer(micros) => return micros.checked_mul(1000),
            Self::Real(bits) => f64::from_bits(*bits),
            Self::Text(text) => text.trim().parse().ok().filter(|value: &f64| value.is_finite())?,
        };
        // Scaling a calendar time as one float would lose its last digits.
        let whole = (micros as i64).checked_mul(1000)?;
        whole.checked_add((micros.fract() * 1000.0).round() as i64)
    }
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Integer(value) => value.fmt(out),
            Self::Real(bits) => f64::from_bits(*bits).fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl<'de> Visitor<'de> for ScalarVisitor {
    type Value = Scalar<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number or text")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Missing)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Integer(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Self::Value, E> {
        Ok(value
            .try_into()
            .map_or_else(|_| Scalar::Text(value.to_string().into()), Scalar::Integer))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Self::Value, E> {
        let is_whole = value as i64 as f64 == value;
        Ok(if is_whole { Scalar::Integer(value as i64) } else { Scalar::Real(value.to_bits()) })
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.to_owned().into()))
    }

    /// An `id2` wraps its value: `{"local": "0x1f"}`.
    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut last = Scalar::Missing;
        while let Some((IgnoredAny, value)) = map.next_entry()? {
            last = value;
        }
        Ok(last)
    }
}
