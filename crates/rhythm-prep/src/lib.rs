//! Filtering, transforms, imputation and normalisation of time-course tables.
