//! Wake-ups between nodes, over Redis or in-process.
