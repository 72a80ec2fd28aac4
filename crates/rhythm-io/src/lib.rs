//! Reading time-course tables and sample sheets, and writing results.
