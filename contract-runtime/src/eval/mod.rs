//! Evaluation: cases in JSON Lines, a report by gate, and a release gate.
