//! Opens a page in a real browser, in a frame as wide as a phone.

use std::{env, fs, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use rhythm_report::Page;
use serde_json::Value;

fn is_root() -> bool {
    let id = Command::new("id").arg("-u").output();
    id.is_ok_and(|id| id.stdout.trim_ascii() == b"0")
}

/// What `steps` return. They are the body of a function, and use those of `reader.js`.
pub(crate) fn read(page: &Page, steps: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let reader = include_str!("reader.js");
    let frame = r#"<!DOCTYPE html><meta charset="utf-8"><title></title>
        <iframe width="360" height="700"></iframe><script src="steps.js"></script>"#;
    for (name, text) in [
        ("report.html", &*page.to_html()),
        ("elsewhere.html", "<p>Another page</p>"),
        (
            "steps.js",
            &format!("{reader}\nread(async () => {{ {steps} }});"),
        ),
        ("frame.html", frame),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let profile = folder.path().join("profile");
    let output = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args(["--headless", "--disable-gpu", "--disable-quic"])
        .args(["--no-first-run", "--disable-background-networking"])
        .args(["--disable-component-update", "--disable-sync"])
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .arg("--virtual-time-budget=20000")
        .args(is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(folder.path().join("frame.html"))
        .output()
        .expect("chromium on PATH, or named by CHROMIUM");
    let dom = String::from_utf8(output.stdout).unwrap();
    let Some((_, rest)) = dom.split_once("<title>") else {
        panic!("no page: {}", String::from_utf8_lossy(&output.stderr));
    };
    let title = rest.split_once("</title>").unwrap().0;
    serde_json::from_slice(&BASE64_STANDARD.decode(title).unwrap()).expect("the steps to finish")
}
