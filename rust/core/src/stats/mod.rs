//! What measures share.

pub(crate) mod chance;
pub(crate) mod entropy;
pub(crate) mod matching;
