//! Find the rhythmic series among many noisy time courses, with calibrated p-values.
