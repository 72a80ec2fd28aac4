//! Numerics that the rhythm crates share. Not part of the stable interface.

pub mod blocks;
pub mod imitation;
pub mod linalg;
pub mod observed;
pub mod row_by_row;
pub mod special;
