//! Turns a doc comment into a description. This happens at run time because a macro cannot read `include_str!`.

/// The text of `#[doc]` attributes without its indentation, up to the first heading.
pub(super) fn from_docs(attributes: &[&str]) -> String {
    // Each `///` line is an attribute, and they share one margin. A block comment or a file has its own.
    let is_line = |text: &str| !text.contains('\n');
    let runs = attributes.chunk_by(|before, after| is_line(before) && is_line(after));
    let lines: Vec<_> = runs.flat_map(unindented).collect();
    let prose = lines.iter().take(first_heading(&lines).unwrap_or(lines.len()));
    prose.copied().collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn unindented<'a>(run: &[&'a str]) -> Vec<&'a str> {
    let mut lines: Vec<_> = match run {
        [block] if block.contains('\n') => block_lines(block),
        lines => lines.to_vec(),
    };
    let margin = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min();
    for line in &mut lines {
        *line = line.get(margin.unwrap_or(0)..).unwrap_or("").trim_end();
    }
    lines
}

/// The lines of a file, or of a `/** .. */` comment without its column of stars.
fn block_lines(block: &str) -> Vec<&str> {
    let mut lines: Vec<_> = block.trim_start_matches('\u{feff}').lines().collect();
    let is_starred = |line: &&str| indent(line) > 0 && line.trim_start().starts_with('*');
    let is_comment = block.ends_with([' ', '\t']);
    if is_comment && lines.iter().skip(1).all(|line| line.trim().is_empty() || is_starred(line)) {
        for line in lines.iter_mut().skip(1) {
            *line = line.trim_start().strip_prefix('*').unwrap_or("");
        }
    }
    lines
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// The index of the first Markdown heading outside a code block.
fn first_heading(lines: &[&str]) -> Option<usize> {
    let mut open_fence: Option<&str> = None;
    let mut follows_text = false;
    for (index, line) in lines.iter().enumerate() {
        // Four spaces make a line code.
        let text = if indent(line) < 4 { line.trim_start() } else { "" };
        let (marks, rest) = leading_marks(text);
        let is_fence = marks.len() >= 3 && marks.starts_with(['`', '~']) && !rest.contains('`');
        let is_heading = marks.starts_with('#') && marks.len() <= 6 && (rest.is_empty() || indent(rest) > 0);
        let is_underline =
            follows_text && marks.len() >= 2 && marks.starts_with(['=', '-']) && rest.is_empty();
        match open_fence {
            Some(fence) if marks.starts_with(fence) && rest.is_empty() => open_fence = None,
            None if is_fence => open_fence = Some(marks),
            None if is_heading => return Some(index),
            None if is_underline => return index.checked_sub(1),
            _ => {}
        }
        follows_text = !text.is_empty() && !is_fence;
    }
    None
}

/// Splits off the repeats of the first character: `## Errors` gives `##` and ` Errors`.
fn leading_marks(text: &str) -> (&str, &str) {
    let rest = text.chars().next().map_or(text, |mark| text.trim_start_matches(mark));
    text.split_at(text.len() - rest.len())
}
