//! Rhythm detectors: JTK_CYCLE, ARSER, COSOPT, HAYSTACK, Fisher's G, cosinor, Lomb-Scargle and more.
