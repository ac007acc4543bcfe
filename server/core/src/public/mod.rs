//! Notes that anyone with the link can read.

pub mod link;
pub mod page;
