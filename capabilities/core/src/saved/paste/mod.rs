//! What customers paste into a ticket: the output of one or several programs, among other text.
//!
//! The text is cleaned, and split where each program's output starts. That program's [`Reader`],
//! which an API's support registers, takes its lines apart and fills in a [`Dump`]. The pastes are
//! then joined into one report, which has evidence and no verdicts.

mod cleaning;
mod dump;
mod entries;
mod identity;
mod join;
mod margin;
mod reader;
mod split;

pub(super) use self::cleaning::cleaned;
pub use self::dump::{Dump, Paste, Section};
pub use self::entries::{Ending, Labelled, Line, labelled, scan, value_after};
pub use self::identity::{Identity, SliceMark};
pub(super) use self::join::{Placed, join};
pub use self::reader::{Mark, OtherTool, Reader, Unread, opens_object};
pub(super) use self::split::{Tool, split};
