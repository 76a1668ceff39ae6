//! Measures of agreement between two clusterings.
//!
//! Data flows one way: [`keys`] present labels as integers, [`count`] turns two columns of keys
//! into a [`table::Table`], [`stats`] sum it up, and [`measures`] see only those statistics.
//!
//! ```
//! use partiscore_core::keys::Numbers;
//! use partiscore_core::measures::{Measure, Options};
//! use partiscore_core::stats::{Memo, TableStats};
//! use partiscore_core::{Runner, count::count};
//!
//! let (truth, pred) = (Numbers(vec![0, 0, 1, 1]), Numbers(vec![7, 7, 8, 9]));
//! let runner = Runner::new(1);
//! let table = count(&truth, &pred, None, runner)?.table;
//! let purity = Measure::named("purity_score", Options::default()).unwrap();
//! assert_eq!(purity.score(&TableStats::new(&table, &Memo::default(), runner))?.as_f64(), 1.0);
//! # Ok::<(), partiscore_core::Error>(())
//! ```

pub mod batch;
pub mod consensus;
pub mod count;
pub mod cover;
mod error;
pub mod exec;
pub mod fields;
pub mod keys;
mod math;
pub mod measures;
pub mod memberships;
pub mod merges;
pub mod objects;
pub mod releases;
pub mod sample;
pub mod stats;
pub mod table;

pub use error::{Error, Result};
pub use exec::{Runner, Watch, memory};
