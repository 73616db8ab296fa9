//! Labels that start with `xn--`: Punycode (RFC 3492) for characters that IDNA 2008 allows (RFC 5892).
//!
//! The tables at hand have no normalization, bidirectional class or joining type. So the first two are not
//! checked, and every letter of a cursive script counts as joining.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

/// Any match makes a decoded label invalid.
const FORBIDDEN: &str = r"(?x)
      ^[\p{M}-] | -$ | ^..--
    # Anything but stable letters, digits and marks, and the listed exceptions.
    | [^[[\p{Ll}\p{Lo}\p{Lm}\p{Mn}\p{Mc}\p{Nd}]--[\p{Changes_When_Casefolded}\p{Default_Ignorable_Code_Point}]]
        \-\xDF\u03C2\u06FD\u06FE\u0F0B\u3007 \xB7\u0375\u05F3\u05F4\u30FB\u200C\u200D]
    | [\u0640\u07FA\u302E\u302F\u3031-\u3035\u303B]
    # Characters outside the one context in which they are allowed.
    | (^|[^l])\xB7 | \xB7($|[^l])
    | \u0375($|\P{Greek})
    | (^|\P{Hebrew})[\u05F3\u05F4]
    | ^[^\p{Hiragana}\p{Katakana}\p{Han}]*\u30FB[^\p{Hiragana}\p{Katakana}\p{Han}]*$
    | [\u0660-\u0669].*[\u06F0-\u06F9] | [\u06F0-\u06F9].*[\u0660-\u0669]
    | (^|\P{Grapheme_Link})\u200D
    | (^|[^\p{Grapheme_Link}\p{Mn}\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}])\u200C
    | \P{Grapheme_Link}\u200C($|[^\p{Mn}\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}])
";

/// Whether what follows `xn--` stands for a valid label.
pub(super) fn is_encoded_label(encoded: &str) -> bool {
    static RULES: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(FORBIDDEN).ok());
    decode(&encoded.to_ascii_lowercase())
        .is_some_and(|label| !label.is_ascii() && RULES.as_ref().is_some_and(|rules| !rules.is_match(&label)))
}

fn decode(encoded: &str) -> Option<String> {
    let (ascii, insertions) =
        encoded.rsplit_once('-').filter(|(ascii, _)| !ascii.is_empty()).unwrap_or(("", encoded));
    let mut label: Vec<char> = ascii.chars().collect();
    let mut digits = insertions.chars().peekable();
    let (mut code, mut place, mut bias, mut damping) = (128_u32, 0_u32, 72, 700);
    while digits.peek().is_some() {
        let (before, mut weight) = (place, 1_u32);
        for level in (36_u32..).step_by(36) {
            // Letters count from 0 and digits from 26.
            let digit = (digits.next()?.to_digit(36)? + 26) % 36;
            place = place.checked_add(digit.checked_mul(weight)?)?;
            let threshold = level.saturating_sub(bias).clamp(1, 26);
            if digit < threshold {
                break;
            }
            weight = weight.checked_mul(36 - threshold)?;
        }
        let places = u32::try_from(label.len()).ok()? + 1;
        bias = next_bias((place - before) / damping, places);
        damping = 2;
        code = code.checked_add(place / places)?;
        place %= places;
        label.insert(place as usize, char::from_u32(code)?);
        place += 1;
    }
    Some(label.into_iter().collect())
}

fn next_bias(damped: u32, places: u32) -> u32 {
    let (mut delta, mut bias) = (damped + damped / places, 0);
    while delta > 455 {
        delta /= 35;
        bias += 36;
    }
    bias + 36 * delta / (delta + 38)
}
