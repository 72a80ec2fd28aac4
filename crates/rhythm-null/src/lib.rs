//! Background models, calibrated p-values and false discovery rates for any rhythm detector.
