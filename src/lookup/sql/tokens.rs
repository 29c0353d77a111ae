//! The little that qq reads of a query itself. Nothing that keeps a query harmless rests on this.

/// The offsets of the bytes that are outside strings, quoted names and comments.
fn code(query: &str) -> impl Iterator<Item = usize> {
    const QUOTES: [(&str, &str); 6] = [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some((open, close)) =
            QUOTES.iter().find(|(open, _)| query.as_bytes()[at..].starts_with(open.as_bytes()))
        {
            at += open.len();
            at = query[at..].find(close).map_or(query.len(), |inner| at + inner + close.len());
        }
        (at < query.len()).then(|| {
            at += 1;
            at - 1
        })
    })
}

/// Where the first `;` is that ends a statement.
pub fn statement_end(text: &str) -> Option<usize> {
    code(text).find(|at| text.as_bytes()[*at] == b';')
}

/// The same query with each `/` made a division of reals. `None` if it has none.
pub fn with_exact_division(query: &str) -> Option<String> {
    let (mut exact, mut copied) = (String::new(), 0);
    for at in code(query).filter(|at| query.as_bytes()[*at] == b'/') {
        // `*` binds as tightly as `/`, and both group from the left.
        exact.extend([&query[copied..at], "*1.0"]);
        copied = at;
    }
    (!exact.is_empty()).then(|| exact + &query[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_names_and_comments_are_not_code() {
        let query = "SELECT 'a;/''é', \"/;\", a/b -- ;/\n/* ; */ FROM [t;]; more";
        assert_eq!(statement_end(query), Some(query.len() - "; more".len()));
        assert_eq!(with_exact_division(query), Some(query.replace("a/b", "a*1.0/b")));
        assert_eq!((statement_end("SELECT 'open;"), with_exact_division("SELECT '/'")), (None, None));
    }
}
