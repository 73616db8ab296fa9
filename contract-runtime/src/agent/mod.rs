//! A bounded tool loop and typed structured output, over any model.
