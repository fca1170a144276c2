//! The styles of text, each named by its [`Role`]. Colours come from the terminal's own palette, leaving out any that
//! vanish on a light or a dark background.

use ratatui::style::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Strong,
    Faint,
    Accent,
    Heading,
    Key,
    /// The shown panel's tab.
    Tab,
    Good,
    Bad,
    Warning,
    /// A digit or bit that differs from the right one.
    WrongDigit,
    Cursor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Colour,
    NoColour,
}

impl Theme {
    pub fn from_environment() -> Self {
        if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) { Self::NoColour } else { Self::Colour }
    }

    pub fn style(self, role: Role) -> Style {
        let plain = Style::new();
        let (colour, no_colour) = match role {
            Role::Plain => (plain, plain),
            Role::Strong => (plain.bold(), plain.bold()),
            Role::Faint => (plain.dim(), plain),
            Role::Accent => (plain.cyan(), plain.bold()),
            Role::Heading | Role::Key => (plain.cyan().bold(), plain.bold()),
            Role::Tab => (plain.cyan().bold().reversed(), plain.bold().reversed()),
            Role::Good => (plain.green(), plain),
            Role::Bad => (plain.red(), plain.bold()),
            Role::Warning => (plain.magenta(), plain.bold()),
            Role::WrongDigit => (plain.red().bold(), plain.reversed()),
            Role::Cursor => (plain.reversed(), plain.reversed()),
        };
        if self == Self::Colour { colour } else { no_colour }
    }
}
