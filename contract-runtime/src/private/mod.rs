//! What the macros expand to. It is not public API, and changes without notice.
