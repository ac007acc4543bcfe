//! Operations and their storage, open notes and jobs.
