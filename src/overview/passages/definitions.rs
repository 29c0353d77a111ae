//! Telling the line that starts a definition, in any programming language. A wrong guess only moves a cut.

/// A definition's name comes within this many words, as in `public static final class Name`.
const MAX_WORDS: usize = 7;

/// What a line defines.
#[derive(Debug, PartialEq)]
pub struct Definition<'a> {
    pub name: &'a str,
    /// False where it only adds to something that is defined elsewhere, as `impl` does.
    pub is_first: bool,
}

/// `line` has no indentation. A variable counts only at the top level.
pub fn definition(line: &str, is_top_level: bool) -> Option<Definition<'_>> {
    let first = |name| Some(Definition { name, is_first: true });
    let mut rest = line.strip_prefix('#').filter(|rest| rest.starts_with("define ")).unwrap_or(line);
    let mut declares_variable = false;
    for position in 0..MAX_WORDS {
        let (word, after) = split_name(rest);
        if word.is_empty() || is_statement(word) {
            return None;
        }
        let next = skip_brackets(after, '<', '>').trim_start_matches([' ', '\t', '*', '&', '?', '!', '[', ']']);
        if is_keyword(word) && !after.starts_with('(') {
            // Go names a method's receiver first.
            let (name, after_name) = split_name(skip_brackets(next, '(', ')').trim_start());
            // C repeats `struct` wherever the type is used, and a line that ends at once only declares.
            let only_mentions = matches!(word, "struct" | "enum" | "union" | "mod" | "class")
                && (line.ends_with([';', ',']) && !after_name.starts_with('(') || after_name.starts_with(" *"));
            if !name.is_empty() && !is_keyword(name) && !only_mentions {
                return Some(Definition {
                    name: last_part(name),
                    is_first: !matches!(word, "impl" | "extension" | "instance"),
                });
            }
        } else if word == "pub" {
            rest = skip_brackets(after, '(', ')').trim_start();
            continue;
        } else if next.starts_with('(') {
            // With a type before it or a body after it, this is no call.
            let has_body = line.ends_with(") {") && !line.contains("function") && !word.contains('.');
            return if (position > 0 || has_body) && !line.ends_with(';') { first(last_part(word)) } else { None };
        } else if next.starts_with(['=', ':']) {
            let is_function = ["= function", "= async", ": function"].iter().any(|start| next.starts_with(start));
            let is_constant = declares_variable || next.starts_with(":: ") || !word.contains(char::is_lowercase);
            return if is_function || (is_top_level && is_constant) { first(last_part(word)) } else { None };
        }
        declares_variable |= matches!(word, "const" | "static" | "let" | "var" | "val");
        rest = next;
    }
    None
}

/// Whether it is a comment or an attribute, which belongs to the definition below it.
pub fn leads_in(line: &str) -> bool {
    line.starts_with(['#', '@', '*', '[', ';'])
        || ["//", "/*", "--", "template"].iter().any(|start| line.starts_with(start))
}

/// Whether it belongs to the definition above it, though it is not indented further.
pub fn carries_on(line: &str) -> bool {
    line.starts_with(['{', '}', ')', ']', '>']) || line.ends_with(':') || matches!(split_name(line).0, "end" | "where")
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(word,
        "class" | "data" | "def" | "define" | "defmacro" | "defmodule" | "defp" | "defprotocol" | "enum" | "extension"
        | "fn" | "fun" | "func" | "function" | "impl" | "instance" | "interface" | "macro_rules" | "message" | "mod"
        | "module" | "newtype" | "object" | "protocol" | "record" | "struct" | "sub" | "trait" | "type" | "typealias"
        | "union")
}

#[rustfmt::skip]
fn is_statement(word: &str) -> bool {
    matches!(word,
        "and" | "assert" | "await" | "catch" | "defer" | "do" | "elif" | "else" | "elseif" | "except" | "for"
        | "foreach" | "from" | "go" | "guard" | "if" | "import" | "in" | "is" | "match" | "new" | "not" | "of" | "or"
        | "raise" | "return" | "switch" | "the" | "throw" | "to" | "try" | "unless" | "use" | "using" | "when" | "while"
        | "with" | "yield")
}

/// A name with its qualifiers, such as `Pool::get`, and what follows it.
fn split_name(text: &str) -> (&str, &str) {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b':' | 0x80..);
    let length = text.bytes().position(|byte| !is_in_name(byte)).unwrap_or(text.len());
    text.split_at(text[..length].trim_end_matches([':', '.']).len())
}

fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

fn skip_brackets(text: &str, open: char, close: char) -> &str {
    if !text.starts_with(open) {
        return text;
    }
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    });
    end.map_or(text, |end| &text[end + 1..])
}

#[cfg(test)]
mod tests {
    use super::definition;

    #[test]
    fn definitions_are_told_from_uses() {
        for line in [
            "pub(crate) async fn retry<T>(times: u8) {",
            "func (c *Client) retry(n int) error {",
            "public static List<Map<A, B>> retry(int n)",
            "static struct conn *retry(void) {",
            "void Client::retry() {",
            "export const retry = (n) => {",
            "Client.prototype.retry = function () {",
            "retry(n) {",
            "def self.retry",
            "data class retry(val n: Int)",
            "retry :: Int -> IO ()",
            "#define retry(n) again(n)",
            "macro_rules! retry {",
        ] {
            assert_eq!(definition(line, true).map(|found| found.name), Some("retry"), "{line}");
        }
        for line in [
            "return retry(3)",
            "retry(3);",
            "x = retry(3)",
            "if (retry) {",
            "struct retry *r;",
            "mod retry;",
            "// fn retry()",
        ] {
            assert_eq!(definition(line, true), None, "{line}");
        }
    }
}
