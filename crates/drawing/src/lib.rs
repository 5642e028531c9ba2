//! What the board and the card in a chat both draw with. Nothing here does I/O, or knows who looks.

pub mod assets;
pub mod criteria;
pub mod forge;
pub mod item;
pub mod marks;
pub mod proof;
