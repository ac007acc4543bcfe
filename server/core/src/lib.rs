//! Operations and their storage, open notes and jobs.

pub mod diagrams;
