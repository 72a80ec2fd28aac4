//! The search box, in a real browser.

use std::{env, fs, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use rhythm_report::{Cell, Page};

use crate::HOSTILE;

/// Types each query, as a keyboard would, and writes what the table then shows into the title.
const TYPIST: &str = r#"<script>
const box = document.querySelector("input[type=search]");
const look = () => [
  document.querySelector("output").textContent,
  ...[...document.querySelectorAll("tbody tr")].slice(0, 3).map((row) => row.innerText),
];
const type = (query) => {
  box.select();
  for (const key of query) document.execCommand("insertText", false, key);
  return look();
};
const click = (selector) => (document.querySelector(selector).click(), look());
const seen = [look(), click(".next"), type("GENE4999"), type("<b>, </script"), type("none")];
seen.push(type("gene1234"), (click("th.number"), click("th.number")), document.querySelectorAll("b").length);
document.title = btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen))));
</script>"#;

fn is_root() -> bool {
    let id = Command::new("id").arg("-u").output();
    id.is_ok_and(|id| id.stdout.trim_ascii() == b"0")
}

/// The page's title, after its scripts have run.
fn title_in_browser(html: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.html");
    fs::write(&file, html).unwrap();
    let output = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .args(["--disable-sync", "--dump-dom"])
        .args(is_root().then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(file)
        .output()
        .expect("chromium on PATH, or named by CHROMIUM");
    let dom = String::from_utf8(output.stdout).unwrap();
    let Some((_, rest)) = dom.split_once("<title>") else {
        panic!("no page: {}", String::from_utf8_lossy(&output.stderr));
    };
    rest.split_once("</title>").unwrap().0.to_owned()
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn typing_in_the_search_box_filters_the_table() {
    let row = |row: usize| match HOSTILE.get(row) {
        Some(&id) => vec![Cell::from(id), Cell::from(f64::NAN)],
        None => vec![format!("gene{}", 50_002 - row).into(), row.into()],
    };
    let page = Page::new("").searchable(&["id", "rank"], (0..50_000).map(row));
    let title = title_in_browser(&(page.to_html() + TYPIST));
    let seen: serde_json::Value =
        serde_json::from_slice(&BASE64_STANDARD.decode(title).unwrap()).unwrap();
    let expected = serde_json::json!([
        [
            "Rows 1–25 of 50,000",
            "<b>x</b>&\tNA",
            "</script><!--\tNA",
            "\"'&amp;\tNA"
        ],
        [
            "Rows 26–50 of 50,000",
            "gene49977\t25",
            "gene49976\t26",
            "gene49975\t27"
        ],
        [
            "Rows 1–11 of 11",
            "gene4999\t45003",
            "gene49999\t3",
            "gene49998\t4"
        ],
        ["Rows 1–2 of 2", "<b>x</b>&\tNA", "</script><!--\tNA"],
        ["No rows match"],
        [
            "Rows 1–11 of 11",
            "gene1234\t48768",
            "gene12349\t37653",
            "gene12348\t37654"
        ],
        [
            "Rows 1–11 of 11",
            "gene1234\t48768",
            "gene12340\t37662",
            "gene12341\t37661"
        ],
        0
    ]);
    assert_eq!(seen, expected);
}
