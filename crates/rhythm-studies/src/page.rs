use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

use rhythm::{io::write_file, report::Figure};

use crate::Result;

/// A page of the manual. A region runs from `<!-- NAME -->` to the next `<!-- end -->`.
pub(crate) struct Page {
    name: String,
    text: String,
    figures: Vec<(PathBuf, String)>,
}

impl Page {
    /// Lets `fill` rewrite the regions of `docs/NAME.md`. Nothing is written if it fails.
    pub(crate) fn update(
        docs: &Path,
        name: &str,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let path = docs.join(name).with_extension("md");
        let text =
            fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        let mut page = Self {
            name: name.to_owned(),
            text,
            figures: Vec::new(),
        };
        fill(&mut page)?;
        fs::create_dir_all(docs.join("figures"))?;
        for (file, svg) in page.figures {
            write_file(docs.join(file), svg)?;
        }
        Ok(write_file(path, page.text)?)
    }

    /// Replaces what a region holds.
    pub(crate) fn set(&mut self, region: &str, content: impl Display) -> Result<()> {
        let opening = format!("<!-- {region} -->");
        let missing = || format!("{} has no region {opening}", self.name);
        let start = self.text.find(&opening).ok_or_else(missing)? + opening.len();
        let length = self.text[start..]
            .find("<!-- end -->")
            .ok_or_else(missing)?;
        let content = format!("\n\n{}\n\n", content.to_string().trim_end());
        self.text.replace_range(start..start + length, &content);
        Ok(())
    }

    /// Saves a plot in `figures/`, and shows it in a region.
    pub(crate) fn plot(&mut self, region: &str, description: &str, figure: &Figure) -> Result<()> {
        let file = format!("figures/{}-{region}.svg", self.name);
        self.set(region, format!("![{description}]({file})"))?;
        self.figures.push((file.into(), figure.to_string()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_one_region_and_leaves_the_prose() {
        let text = "A\n<!-- one -->old<!-- end -->\nB\n<!-- two -->kept<!-- end -->".to_owned();
        let mut page = Page {
            name: "page".to_owned(),
            text,
            figures: Vec::new(),
        };
        page.set("one", "new").unwrap();
        let expected = "A\n<!-- one -->\n\nnew\n\n<!-- end -->\nB\n<!-- two -->kept<!-- end -->";
        assert_eq!(page.text, expected);
        assert!(page.set("three", "").is_err());
    }
}
