use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  rhythm completions bash > ~/.local/share/bash-completion/completions/rhythm
  rhythm completions fish > ~/.config/fish/completions/rhythm.fish";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    /// The shell to write for
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> io::Result<()> {
        // Through memory, because `generate` panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Cli::command(),
            "rhythm",
            &mut script,
        );
        io::stdout().write_all(&script)
    }
}
