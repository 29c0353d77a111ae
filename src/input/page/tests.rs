use super::*;
use proptest::prelude::*;

#[test]
fn text_keeps_its_structure_and_loses_its_markup() {
    let html = "<!doctype html><title>Tea &amp; cake</title><style>p{}</style><nav><a href=/a>Home</a><a>Shop</a></nav>\
        <h2><div>Brewing</div></h2><h3></h3><p>Boil  <b>fre</b>sh\n wa&shy;ter.<svg><title>icon</title></svg> Wait.\
        <ol start=3><li><p>Pour<ul><li>slowly</ul><li>Drink</ol><template><p>unused</template>\
        <pre>\nif a &lt; b:\n    <span>```</span><br><br>end</pre><s>$9</s> 10<sup>2</sup> 1<sup>st</sup><!-- note -->";
    let expected = "Title: Tea & cake\nHome Shop\n## Brewing\nBoil fresh water. Wait.\n3. Pour\n  - slowly\n4. Drink\n\
        ````\nif a < b:\n    ```\n\nend\n````\n~~$9~~ 10^2 1st\n";
    assert_eq!(text(html), expected);
}

#[test]
fn a_table_keeps_each_value_in_its_column() {
    let html = "<table><tr><th colspan=3>Staff<tr><th>team<th>user<th>password<tr><td rowspan=2>ops<td>a|b<td><pre>one</pre>\
        <tr><td><p>x<p>y<td><img alt=none><tr><td colspan=2>all<td>three</table>after";
    let expected = "Staff\n| team | user | password |\n|---|---|---|\n| ops | a\\|b | one |\n| ops | x y | none |\n\
        | all |  | three |\n\nafter\n";
    assert_eq!(text(html), expected);
}

#[test]
fn a_table_that_lays_out_the_page_is_not_drawn() {
    let html = "<table><tr><td>Menu<td><table><tr><td>a<td>b</table><tr><td>1<td><pre>x\n y</pre></table>";
    assert_eq!(text(html), "Menu\n| a | b |\n|---|---|\n\n1\n```\nx\n y\n```\n");
}

#[test]
fn a_page_that_scripts_draw_says_so() {
    let shell = "<title>App</title><div id=root></div><script>draw('<p>hello</p>')</script>";
    assert_eq!(text(shell), format!("Title: App\n{DRAWN_BY_SCRIPTS}"));
    assert!(!text(&format!("{shell}{}", "<p>Some words.".repeat(100))).contains(DRAWN_BY_SCRIPTS));
}

#[test]
fn deep_nesting_does_not_multiply_the_text() {
    for opening in ["<div>", "<ul><li>x", "<table><tr><td>x<td>", "<pre>x", "<table><tr><td colspan=999 rowspan=999>x"]
    {
        let html = opening.repeat(20_000) + "end";
        let text = text(&html);
        assert!(text.contains("end") && text.len() < html.len() * 2, "{opening}");
    }
}

#[test]
fn only_whole_pages_are_pages() {
    for page in [
        "<!DOCTYPE html>\n<html>",
        "\n<!-- saved -->\n<HTML lang=en><script>a = `{{b}}`</script><body>{% raw %}",
        "<?xml version='1.0'?>\n<!DOCTYPE html PUBLIC 'x'>",
        "HTTP/2 301\nlocation: /\n\nHTTP/2 200\n\n<!doctype html>",
    ] {
        assert!(is_page(page), "{page}");
    }
    for other in [
        "<!doctype html><title>{{ title }}</title>",
        "<html><head><?php head() ?>",
        "<template><div/></template>",
        "<?xml version='1.0'?><feed>",
        "<p align=center>Logo</p>\n\n# Title\n<html>",
        "<header>",
        "export default () => <html></html>",
    ] {
        assert!(!is_page(other), "{other}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_word_is_lost_however_tags_are_nested(
        tags in prop::collection::vec("</?(table|tr|td|td rowspan=2|th colspan=2|pre|ul|ol|li|h1|p|br|a|sup|svg)>", 0..40),
    ) {
        let html: String = tags.iter().enumerate().map(|(index, tag)| format!("{tag}é{index}é")).collect();
        let text = text(&html);
        for index in 0..tags.len() {
            let word = format!("é{index}é");
            prop_assert!(text.contains(&word), "{word} is not in {text}");
        }
    }
}
