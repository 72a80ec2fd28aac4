//! Simulated time courses, and measures of how well a rhythm detector does on them.
