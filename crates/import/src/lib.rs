//! Reads other tools' files into plain items.
