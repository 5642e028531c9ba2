//! The board: pages, styles and scripts.
