use rhythm_report::{Cell, Page};

use crate::HOSTILE;

#[test]
fn text_never_becomes_markup() {
    for text in HOSTILE {
        let rows = || [vec![Cell::from(text)]].into_iter();
        let html = (Page::new(text).section(text).paragraph(text).note(text))
            .facts([(text, text)])
            .table(&[text], rows())
            .searchable(&[text], rows())
            .to_html();
        assert!(!html.contains("<b>") && !html.contains("<!--"));
        assert_eq!(html.matches("</script>").count(), 2);
    }
}

#[test]
fn a_table_too_long_for_the_page_is_cut_and_says_so() {
    let row = |row: usize| vec![Cell::from(format!("{row:0100}"))];
    let page = |rows| {
        Page::new("")
            .searchable(&["id"], (0..rows).map(row))
            .to_html()
    };
    let long = page(1_000_000);
    assert!((9_000_000..Page::MAX_BYTES).contains(&long.len()));
    assert!(long.contains("of 1,000,000 rows"));
    assert!(!page(50_000).contains("To keep this file small"));
}
