//! Many tables in one call.

pub mod pairwise;
