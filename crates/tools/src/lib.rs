//! The tools as an agent sees them: schemas, argument checks and wording.
